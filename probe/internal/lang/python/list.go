package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

const leftOut = "the runner's settings leave it out of the suite"

// List returns the tests by their bare names. Those that a plain run would not select are excluded, and so
// are those that only time code.
func (l *language) List(ctx context.Context, c *lang.Copy) ([]model.Test, error) {
	return l.Affected(ctx, c, l.Tree.Paths())
}

// Affected returns every test if Python code is among the files, and else those of the projects that hold them.
// Imports are made at run time, so no narrower answer would be safe.
func (l *language) Affected(ctx context.Context, c *lang.Copy, files []string) (tests []model.Test, err error) {
	for _, dir := range l.layout().suites {
		if !slices.ContainsFunc(files, func(file string) bool { return l.Owns(file) || within(dir, file) }) {
			continue
		}
		found, err := l.listings.Get(dir, func() ([]model.Test, error) { return l.listIn(ctx, c, dir) })
		if err != nil && (!errors.Is(err, errNoTools) || !l.layout().incidental(dir)) {
			return nil, err
		}
		tests = append(tests, found...)
	}
	return tests, nil
}

// testFiles returns the files of one project that seem to hold tests.
func (l *language) testFiles(dir string) []string {
	return lang.Where(l.code(model.TestSide), func(file string) bool {
		return l.layout().home(file) == dir && l.layout().holdsTests(file)
	})
}

// listingLimit allows the time of one run for each file, and some more.
func listingLimit(run time.Duration, files int) time.Duration {
	const spareRuns = 5
	return min(cmp.Or(run, lang.ToolLimit)*time.Duration(files+spareRuns), lang.ToolLimit)
}

// listIn returns the tests of one project. Those of a file that could not be collected count, so that a run shows why.
func (l *language) listIn(ctx context.Context, c *lang.Copy, dir string) ([]model.Test, error) {
	files := l.testFiles(dir)
	limits := lang.Request{Memory: c.Memory, Timeout: listingLimit(c.Timeout, len(files))}
	rec, err := l.execute(ctx, c, limits, request{Op: "list", Dir: dir, Files: files})
	if rec.Listed == nil && strings.Contains(rec.exit.Output, "error: unrecognized arguments") {
		const cure = "pytest does not accept the project's settings; install the plugins that they need"
		return nil, fmt.Errorf("%s:\n%s", cure, strings.TrimSpace(rec.exit.Output))
	}
	l.collected.Store(dir, rec.Modules)
	for _, t := range rec.Deselected {
		t.Excluded = leftOut
		rec.Listed = append(rec.Listed, t)
	}
	tests := lang.Census(rec.Listed, rec.Apparent, func(t model.Test) string {
		if rec.Listed == nil || rec.uncollected(t.File).State != "" {
			return ""
		}
		return leftOut
	})
	for i, t := range tests {
		tests[i].Group, tests[i].Suite = t.File, suiteOf(dir)
		complaint := rec.uncollected(t.File).Output
		if rec.Listed == nil {
			complaint = rec.exit.Output
		}
		tests[i].Uninstalled = l.whyUninstalled(dir, complaint)
	}
	if rec.Listed == nil && rec.exit.TimedOut {
		l.stalled.Store(dir, nil)
		tests = append(tests, unlisted(files, limits.Timeout)...)
	}
	isOwn := func(t model.Test) bool { return lang.Has(l.Tree, ".", t.File) && l.layout().home(t.File) == dir }
	return lang.Where(tests, isOwn), err
}

// unlisted returns an entry for each file of a suite whose listing was stopped. It stands for the tests that the source
// does not show, such as inherited ones.
func unlisted(files []string, limit time.Duration) (entries []model.Test) {
	why := fmt.Sprintf("the runner did not list its tests in %s, so some may be missing\n"+
		"Mend the import that waits, or raise --timeout", limit)
	for _, file := range files {
		entries = append(entries, model.Test{File: file, Line: 1, Excluded: "it was not listed", Unsupported: why})
	}
	return entries
}
