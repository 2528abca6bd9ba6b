package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

const leftOut = "pytest's settings leave it out of the suite"

// List returns the tests by their bare names. Those that a plain run of pytest would not select are excluded, and so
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

// listIn adds to the collected tests of a project those that only seem to be there. If their file could not be
// collected they count, so that a run shows why. Otherwise they are excluded.
func (l *language) listIn(ctx context.Context, c *lang.Copy, dir string) (tests []model.Test, err error) {
	files := lang.Where(l.code(model.TestSide), l.layout().namedAsTest)
	rec, err := l.execute(ctx, c, lang.Request{Memory: c.Memory}, request{Op: "list", Dir: dir, Files: files})
	if rec.Listed == nil && strings.Contains(rec.exit.Output, "error: unrecognized arguments") {
		const cure = "pytest does not accept the project's settings; install the plugins that they need"
		return nil, fmt.Errorf("%s:\n%s", cure, strings.TrimSpace(rec.exit.Output))
	}
	seen := map[string]bool{}
	for i, t := range slices.Concat(rec.Listed, rec.Apparent) {
		t.Group, t.Suite = t.File, "pytest "+dir
		if i >= len(rec.Listed) && rec.Listed != nil && rec.uncollected(t.File).State == "" {
			t.Excluded = leftOut
		}
		if _, inTree := l.Tree.Mode(t.File); inTree && !seen[t.ID()] && l.layout().home(t.File) == dir {
			seen[t.ID()] = true
			tests = append(tests, t)
		}
	}
	slices.SortStableFunc(tests, func(a, b model.Test) int { return cmp.Compare(a.File, b.File) })
	return tests, err
}
