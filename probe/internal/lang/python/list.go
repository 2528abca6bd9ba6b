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

// A listing is the tests of one project folder.
type listing struct {
	tests      []model.Test
	benchmarks map[string]bool // By id, the tests that only time code.
}

// A declaration is a class or a function that is in no function.
type declaration struct {
	Name                string // As in a test's id.
	Line, First, Offset int    // Its decorators start on the first line, and at the offset.
	Apparent, Benchmark bool   // It looks like a test, or like one that only times code.
}

// List returns the tests by their bare names. Those that a plain run of pytest would not select are excluded.
func (l *language) List(ctx context.Context, c *lang.Copy) ([]model.Test, error) {
	return l.listIn(ctx, c, func(string) bool { return true })
}

func (l *language) listIn(ctx context.Context, c *lang.Copy, wanted func(dir string) bool) ([]model.Test, error) {
	var tests []model.Test
	for _, dir := range l.layout().suites {
		if !wanted(dir) {
			continue
		}
		found, err := l.listing(ctx, c, dir)
		if err != nil {
			return nil, err
		}
		tests = append(tests, found.tests...)
	}
	return tests, nil
}

func (l *language) listing(ctx context.Context, c *lang.Copy, dir string) (listing, error) {
	return l.listings.Get(dir, func() (listing, error) {
		rec, err := l.execute(ctx, c, lang.Request{}, request{Op: "list", Dir: dir, Args: options(c)})
		if errors.Is(err, errNoTools) && l.layout().incidental(dir) {
			return listing{}, nil
		} else if err != nil {
			return listing{}, err
		}
		if !rec.has("listed") && strings.Contains(rec.Output, "error: unrecognized arguments") {
			return listing{}, fmt.Errorf("pytest does not accept the project's settings; install the plugins that "+
				"they need:\n%s", strings.TrimSpace(rec.Output))
		}
		files := l.code(model.TestSide)
		for _, r := range rec.rows("listed") {
			files = append(files, r.File, r.Source)
		}
		var declared map[string][]declaration
		err = l.read(ctx, c, dir+"/", "declared", l.Tree, files, &declared)
		return l.merge(dir, rec, declared), err
	})
}

// merge adds to the collected tests those that only seem to be there. If their file could not be collected they
// count, so that a run shows why. Otherwise they are excluded.
func (l *language) merge(dir string, rec record, declared map[string][]declaration) listing {
	found, seen := listing{benchmarks: map[string]bool{}}, map[string]bool{}
	add := func(r row, excluded string) {
		t := model.Test{File: r.File, Name: r.Bare, Line: 1, Group: r.File, Suite: "pytest " + dir, Excluded: excluded}
		if _, inTree := l.Tree.Mode(r.File); inTree && !seen[t.ID()] && l.layout().home(r.File) == dir {
			seen[t.ID()] = true
			found.benchmarks[t.ID()] = locate(&t, r, declared).Benchmark
			found.tests = append(found.tests, t)
		}
	}
	for _, r := range rec.rows("listed") {
		add(r, "")
	}
	for file, declarations := range declared {
		excluded := "pytest's settings leave it out of the suite"
		if !rec.has("listed") || rec.uncollected(file) != nil {
			excluded = ""
		}
		for _, d := range declarations {
			if d.Apparent && l.layout().namedAsTest(file) {
				add(row{File: file, Bare: d.Name}, excluded)
			}
		}
	}
	slices.SortStableFunc(found.tests, func(a, b model.Test) int { return cmp.Compare(a.File, b.File) })
	return found
}

// locate tells a test where its function is, and returns that. Of two with one name, the later has replaced the first.
// An inherited method may be in another file.
func locate(t *model.Test, r row, declared map[string][]declaration) (function declaration) {
	file, class := r.Source, r.Bare[:max(0, strings.LastIndex(r.Bare, "::"))]
	for _, d := range declared[r.Source] {
		if d.First <= r.Line && r.Line <= d.Line {
			function = d
		}
	}
	for _, d := range declared[r.File] {
		if d.Name == class {
			t.Classes = []model.Position{{File: r.File, Offset: d.Offset}}
		} else if d.Name == r.Bare && (function.Name != d.Name || r.Source == "") {
			file, function = r.File, d
		}
	}
	if function.Name == r.Bare && file == r.File {
		t.Classes = nil
	}
	if function.Name != "" {
		t.Bodies = []model.Position{{File: file, Offset: function.Offset}}
		t.Heads = []model.Place{{File: file, Line: function.First}, {File: file, Line: function.Line}}
	}
	if file == r.File {
		t.Line = max(1, function.Line)
	}
	return function
}
