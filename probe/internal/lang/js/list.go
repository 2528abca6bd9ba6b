package js

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// unsupported is said of a file of tests that none of the runners takes.
const unsupported = "neither its imports nor its package show bun, jest, mocha, vitest or node --test as its runner\n" +
	"If it is one of them, name it under `js: {runner: ...}` in the guard file. " +
	"Otherwise declare its defects with `runners:` or `run:`, and leave it out of the audit's paths"

// onlyBuilt is said of a file of tests that is compiled before the runner starts.
const onlyBuilt = "the runner takes only its built copy, %s\n" +
	"Build the project and audit that copy's folder. To measure a change, have the runner load the source, as tsx does"

var (
	typeTests     = regexp.MustCompile(`[.-](test|spec)-d\.[cm]?tsx?$`)
	inSourceTests = regexp.MustCompile(`(?m)^if \(import\.meta\.vitest\b`)
)

// findTestFiles returns the files that a runner of ours may take, but for built copies of tests.
func (l *language) findTestFiles() []string {
	return lang.Where(l.Tree.Paths(), func(file string) bool {
		if !l.Owns(file) || source.Foreign(file) {
			return false
		}
		declares := l.index.HoldsTests(file) || typeTests.MatchString(file) || l.testsItself(file)
		return declares && l.setupOf(file).kind != "" && !l.builtCopy(file)
	})
}

func (l *language) testsItself(file string) bool {
	text := lang.Content(l.Tree, file)
	return strings.Contains(text, "import.meta.vitest") && inSourceTests.MatchString(text) && !l.isTestSide(file)
}

// builtCopy reports whether a file in a folder such as dist was made from a test file elsewhere in its package.
func (l *language) builtCopy(file string) bool {
	return source.Built(file) && slices.ContainsFunc(l.Tree.Paths(), func(other string) bool {
		return l.Owns(other) && mayBeBuiltFrom(file, other) && l.index.HoldsTests(other)
	})
}

func mayBeBuiltFrom(built, file string) bool {
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	return stem(built) == stem(file) && source.Built(built) && !source.Built(file)
}

// compiledCopy returns what the runner has collected in the place of a file that needs a compiler, or "".
func compiledCopy(file string, collected []string) string {
	i := slices.IndexFunc(collected, func(other string) bool {
		return path.Ext(other) != path.Ext(file) && mayBeBuiltFrom(other, file)
	})
	if i < 0 || slices.Contains(collected, file) {
		return ""
	}
	return collected[i]
}

// List returns the tests that the files declare. A test with a computed title stands for all its rows, and a
// nameless one for a file of another runner.
func (l *language) List(ctx context.Context, c *lang.Copy) ([]model.Test, error) {
	files, asked := slices.Clone(l.testFiles()), map[string]bool{}
	for _, file := range l.testFiles() {
		key := l.setupOf(file).key()
		collected := l.collect(ctx, c, file)
		for _, other := range collected {
			standsFor := func(own string) bool { return compiledCopy(own, collected) == other }
			isOwn := !asked[key] && l.setupOf(other).key() == key
			if isOwn && (!l.builtCopy(other) || slices.ContainsFunc(l.testFiles(), standsFor)) {
				files = append(files, other)
			}
		}
		asked[key] = true
	}
	slices.Sort(files)
	tests, err := l.list(ctx, c, slices.Compact(files))
	for _, file := range l.Tree.Paths() {
		if l.index.HoldsTests(file) && l.setupOf(file).kind == "" && !l.builtCopy(file) {
			tests = append(tests, model.Test{File: file, Line: 1, Excluded: "its runner is unknown", Unsupported: unsupported})
		}
	}
	return tests, err
}

func (l *language) list(ctx context.Context, c *lang.Copy, files []string) (tests []model.Test, err error) {
	if err := l.index.Read(ctx, l.parser(c), files...); err != nil {
		return nil, err
	}
	for _, file := range files {
		collected, read, listed := l.collect(ctx, c, file), l.index.File(file), map[string]bool{}
		excluded := l.whyLeftOut(file, collected)
		if built := compiledCopy(file, collected); built != "" {
			why := fmt.Sprintf(onlyBuilt, built)
			tests = append(tests, model.Test{File: file, Line: 1, Excluded: excluded, Unsupported: why})
			continue
		}
		uninstalled := l.whyUninstalled(file)
		lacksRunner := false
		if uninstalled != "" {
			_, missing := l.toolFor(ctx, c, file)
			lacksRunner = missing != nil
		}
		for _, declared := range read.Tests {
			forOtherFiles := declared.ForOthers && !source.NamedAsTest(file) && !slices.Contains(collected, file)
			if forOtherFiles || listed[declared.Name] {
				continue
			}
			listed[declared.Name] = true
			test := read.Listed(file, declared.Name)
			test.Excluded = excluded
			test.Uninstalled, test.LacksRunner = uninstalled, lacksRunner
			if s := l.setupOf(file); s.kind == kindMocha {
				test.Suite = s.key()
			}
			tests = append(tests, test)
		}
	}
	return withoutLent(tests), ctx.Err()
}

// withoutLent drops a test that its own file does not run, if another file takes it in.
func withoutLent(tests []model.Test) []model.Test {
	lent := map[model.Position]bool{}
	for _, test := range tests {
		for _, body := range test.Bodies {
			lent[body] = lent[body] || body.File != test.File
		}
	}
	return slices.DeleteFunc(tests, func(test model.Test) bool {
		return test.Excluded != "" && len(test.Bodies) > 0 && test.Bodies[0].File == test.File && lent[test.Bodies[0]]
	})
}

// whyLeftOut returns why a file's tests are not measured, or "". collected is nil if the runner lists no files.
func (l *language) whyLeftOut(file string, collected []string) string {
	switch {
	case typeTests.MatchString(file):
		return "its file only checks types"
	case collected != nil && !slices.Contains(collected, file),
		l.setupOf(file).kind == kindBun && !source.NamedAsTest(file):
		return "the runner's settings leave its file out"
	case l.testsItself(file):
		return "no check can be watched in the guarded code's own file"
	}
	return ""
}

// collect asks the runner of a test file which files its settings take. It returns nil where that can't be
// known, and a run then shows what is wrong.
func (l *language) collect(ctx context.Context, c *lang.Copy, file string) []string {
	files, _ := l.collected.Get(l.setupOf(file).key(), func() ([]string, error) {
		t, err := l.toolFor(ctx, c, file)
		if err == nil && t.kind == kindMocha {
			return l.collectMocha(ctx, c, t)
		}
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
