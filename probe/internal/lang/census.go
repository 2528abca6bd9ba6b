package lang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Declared test is one that the source seems to hold, whether or not the runner finds it.
type Declared struct {
	model.Test
	Replaced bool // A later declaration has its name, or that of a class around it.
}

// Census returns each test that a runner listed once, and with them the declared tests whose code none of those runs,
// sorted by file. leftOut says why the runner would not run one of the latter, or "" if it would try.
func Census(listed []model.Test, declared []Declared, leftOut func(model.Test) string) (tests []model.Test) {
	ids, bodies := map[string]bool{}, map[model.Position]bool{}
	add := func(test model.Test) {
		if !ids[test.ID()] {
			tests = append(tests, test)
		}
		ids[test.ID()] = true
	}
	for _, test := range listed {
		add(test)
		for _, body := range test.Bodies {
			bodies[body] = true
		}
	}
	unrun := Where(declared, func(d Declared) bool {
		return !slices.ContainsFunc(d.Bodies, func(body model.Position) bool { return bodies[body] })
	})
	for _, d := range Where(unrun, func(d Declared) bool { return !d.Replaced }) {
		d.Excluded = cmp.Or(leftOut(d.Test), d.Excluded)
		add(d.Test)
	}
	for _, d := range Where(unrun, func(d Declared) bool { return d.Replaced }) {
		d.Excluded = "a later declaration takes its name"
		if ids[d.ID()] {
			d.Name += fmt.Sprintf(" (line %d)", d.Line)
		}
		add(d.Test)
	}
	slices.SortStableFunc(tests, func(a, b model.Test) int { return cmp.Compare(a.File, b.File) })
	return tests
}
