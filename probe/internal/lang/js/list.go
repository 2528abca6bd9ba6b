package js

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// findTestFiles leaves out built copies of tests, and files that no runner of ours takes.
func (l *language) findTestFiles() []string {
	return lang.Where(lang.Where(l.Tree.Paths(), l.index.HoldsTests), func(file string) bool {
		k := l.setupOf(file).kind
		return k != "" && (k != kindBun || source.NamedAsTest(file)) && !l.builtCopy(file)
	})
}

// builtCopy reports whether a file in a folder such as dist was made from a test file elsewhere in its package.
func (l *language) builtCopy(file string) bool {
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	return source.Built(file) && slices.ContainsFunc(l.Tree.Paths(), func(other string) bool {
		return stem(other) == stem(file) && l.Owns(other) && !source.Built(other)
	})
}

// List returns the tests that the files declare. A test with a computed title stands for all its rows.
func (l *language) List(ctx context.Context, c *lang.Copy) ([]model.Test, error) {
	files, asked := slices.Clone(l.testFiles()), map[string]bool{}
	for _, file := range l.testFiles() {
		key := l.setupOf(file).key()
		for _, other := range l.collect(ctx, c, file) {
			if !asked[key] && l.setupOf(other).key() == key && !l.builtCopy(other) {
				files = append(files, other)
			}
		}
		asked[key] = true
	}
	slices.Sort(files)
	return l.list(ctx, c, slices.Compact(files))
}

func (l *language) list(ctx context.Context, c *lang.Copy, files []string) (tests []model.Test, err error) {
	if err := l.index.Read(ctx, l.parser(c), files...); err != nil {
		return nil, err
	}
	for _, file := range files {
		collected, read, listed := l.collect(ctx, c, file), l.index.File(file), map[string]bool{}
		for _, declared := range read.Tests {
			forOtherFiles := collected == nil && !source.NamedAsTest(file) && declared.Titles[0].Loose
			if forOtherFiles || listed[declared.Name] {
				continue
			}
			listed[declared.Name] = true
			test := read.Listed(file, declared.Name)
			if collected != nil && !slices.Contains(collected, file) {
				test.Excluded = "the runner's settings leave its file out"
			}
			tests = append(tests, test)
		}
	}
	return tests, ctx.Err()
}

// collect asks the jest or vitest of a test file which files its settings take. It returns nil where that can't be
// known, and a run then shows what is wrong.
func (l *language) collect(ctx context.Context, c *lang.Copy, file string) []string {
	files, _ := l.collected.Get(l.setupOf(file).key(), func() ([]string, error) {
		t, err := l.toolFor(ctx, c, file)
		if err != nil || t.kind != kindJest && (t.kind != kindVitest || !t.atLeast("2.1")) {
			return nil, err
		}
		args := []string{"--listTests", "--json", "--watchman=false"}
		if t.kind == kindVitest {
			args = []string{"list", "--filesOnly", "--json"}
		}
		out, err := c.Output(ctx, t.command(c, lang.Request{}, args...))
		if err != nil {
			return nil, err
		}
		return collectedFiles(out, c.Root)
	})
	return files
}

// collectedFiles reads jest's list of paths or vitest's list of objects, after whatever the settings printed.
func collectedFiles(out []byte, root string) ([]string, error) {
	text := "\n" + string(out)
	text = text[max(strings.LastIndex(text, "\n["), 0):]
	var entries []any
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&entries); err != nil {
		return nil, err
	}
	files := []string{}
	for _, entry := range entries {
		if object, ok := entry.(map[string]any); ok {
			entry = object["file"]
		}
		if file, ok := lang.Inside(lang.RealPath(root), lang.RealPath(fmt.Sprint(entry))); ok {
			files = append(files, file)
		}
	}
	return files, nil
}
