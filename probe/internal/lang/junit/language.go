// Package junit runs the tests of any language through a command of the guard file that writes JUnit XML.
// It reads no code, so it can run a named test and undo whole files, and nothing finer.
package junit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

const unread = "its tests run through a command under `runners:`, whose code guardprobe cannot read\n" +
	"Declare their defects in the guard file, and leave the file out of the audit's paths."

type language struct {
	lang.Project
	files []string        // Those that hold tests.
	roots map[string]bool // The test folders above them, such as src/test.
	kinds map[string]bool // Their extensions.
}

// New returns the language of the guard file's runners, or nil if it has none.
func New(project lang.Project) lang.Language {
	if len(project.Settings.Runners) == 0 {
		return nil
	}
	l := &language{Project: project, roots: map[string]bool{}, kinds: map[string]bool{}}
	for _, file := range project.Tree.Paths() {
		if !l.Owns(file) {
			continue
		}
		l.files = append(l.files, file)
		l.kinds[path.Ext(file)] = true
		if root := testRoot(file); root != "" {
			l.roots[root] = true
		}
	}
	return l
}

// command returns the command of the first runner that names the file, or "".
func (l *language) command(file string) string {
	for _, r := range l.Settings.Runners {
		if matchesAny(r.Files, file) {
			return r.Command
		}
	}
	return ""
}

// matchesAny reports whether one of the globs names the file or a folder above it.
func matchesAny(globs []string, file string) bool {
	return file != "" && slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(path.Join(glob, "*", "**"), file)
	})
}

// Owns is true only of the files that hold tests.
func (l *language) Owns(file string) bool { return l.command(file) != "" }

// Side counts the helpers and data in a test folder with the tests, since undoing those would pass for a proof.
func (l *language) Side(file string) model.Side {
	if l.Owns(file) || l.roots[testRoot(file)] {
		return model.TestSide
	}
	return model.Unknown
}

// List returns a hidden, nameless test for each file, since only a run reveals the real ones.
func (l *language) List(context.Context, *lang.Copy) ([]model.Test, error) {
	tests := make([]model.Test, len(l.files))
	for i, file := range l.files {
		tests[i] = model.Test{File: file, Line: 1, Excluded: "only a run reveals its tests", Unsupported: unread}
	}
	return tests, nil
}

// Within accepts a name whose last word the file spells, which ties the id's two halves together.
// A name that the command could take for an option is refused.
func (l *language) Within(parent model.Test, name string) (model.Test, bool) {
	data, err := l.Tree.ReadFile(parent.File)
	if err != nil || parent.Name != "" || strings.HasPrefix(name, "-") || strings.ContainsRune(name, 0) {
		return model.Test{}, false
	}
	line := lineOf(data, lastWord(name))
	return model.Test{File: parent.File, Name: name, Line: line, Group: name}, line > 0
}

// Tools names no program: which ones a shell command needs shows only when it runs.
func (l *language) Tools(context.Context, *lang.Copy) ([]report.Tool, error) { return nil, nil }

// Prepare makes the clean code newer than any build output that was copied from the checkout.
// A build tool that goes by modification times would otherwise run that output, whatever it was built from.
func (l *language) Prepare(_ context.Context, c *lang.Copy) (lang.Adaptation, error) {
	if len(c.Defect) > 0 {
		return lang.Adaptation{}, nil
	}
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return lang.Adaptation{}, err
	}
	defer root.Close()
	now := time.Now()
	for _, file := range l.Tree.Paths() {
		mode, _ := l.Tree.Mode(file)
		if path.Ext(file) == "" || !l.kinds[path.Ext(file)] || mode&fs.ModeSymlink != 0 {
			continue
		}
		if err := root.Chtimes(filepath.FromSlash(file), now, now); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return lang.Adaptation{}, fmt.Errorf("marking %s as new in the copy: %w", file, err)
		}
	}
	return lang.Adaptation{}, nil
}
