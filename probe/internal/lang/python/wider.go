package python

import (
	"context"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// plainArguments are what the interpreter is given for a run of all tests.
var plainArguments = map[runner]string{
	byPytest:   "-m pytest",
	byDjango:   "manage.py test --noinput",
	byUnittest: "-m unittest",
}

// WiderRuns returns a plain run of each affected suite that has several files, a test that is left out, or changed code
// with a doctest.
func (l *language) WiderRuns(
	ctx context.Context, c *lang.Copy, change lang.Change, affected []model.Test,
) (runs []lang.WiderRun, err error) {
	for _, dir := range l.layout().suites {
		isItsTest := func(test model.Test) bool { return test.Suite == suiteOf(dir) }
		isItsCode := func(file string) bool { return l.Owns(file) && l.layout().home(file) == dir }
		if !slices.ContainsFunc(affected, isItsTest) && !slices.ContainsFunc(change.Source, isItsCode) {
			continue
		}
		found, r, err := l.runnerOf(ctx, c, dir)
		if err != nil {
			continue // Listing its tests has given that error, or they are no part of the project.
		}
		tests, err := l.listings.Get(dir, func() ([]model.Test, error) { return l.listIn(ctx, c, dir) })
		if err != nil {
			return nil, err
		}
		isApart := func(t model.Test) bool { return t.File != tests[0].File || t.Excluded != "" }
		hadExamples := func(file string) bool {
			return isItsCode(file) && strings.Contains(lang.Content(change.Base, file), ">>> ")
		}
		if len(tests) == 0 || !slices.ContainsFunc(tests, isApart) && !slices.ContainsFunc(change.Source, hadExamples) {
			continue
		}
		runs = append(runs, lang.WiderRun{
			Name:   lang.InDir(dir, "python "+plainArguments[r]),
			Line:   lang.InDir(dir, shellquote.Join(found.Path)+" "+plainArguments[r]),
			File:   tests[0].File,
			Why:    "it runs doctests too, and all files in one process",
			Stands: lang.InPlace,
		})
	}
	return runs, ctx.Err()
}

func suiteOf(dir string) string { return "pytest " + dir }
