package python

import (
	"cmp"
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A trace is what a test and its child processes did.
type trace struct {
	Visits   growing[visit]
	Early    map[string][]int // For each file, the sorted lines that ran before the test, as modules were imported.
	Unhooked growing[string]  // Files that ran without being imported, so that no switch reaches them.
	Opened   growing[string]
	Lost     bool // Something else took the trace, so any line may have run.

	Outward     bool
	Steps, Work int64
	Seen        map[int]model.Sighting
}

// A visit is when a line ran.
type visit struct {
	model.Place
	model.Visit
}

// addReach adds the points and the mutants that a recorded run came to.
func (a *audit) addReach(into *model.Trace, t trace) {
	visits, loaded := map[model.Place]model.Visit{}, map[string]bool{}
	for file := range t.Early {
		loaded[file] = false
	}
	for _, v := range t.Visits {
		visits[v.Place], loaded[v.File] = v.Visit, true
	}
	// span returns the first and the last step on some lines, and whether one of them ran before the test.
	span := func(file string, from, to int) (all model.Visit, early bool) {
		for line := from; line <= to; line++ {
			if v, ok := visits[model.Place{File: file, Line: line}]; ok {
				all = model.Visit{First: min(cmp.Or(all.First, v.First), v.First), Last: max(all.Last, v.Last)}
			}
		}
		next, _ := slices.BinarySearch(t.Early[file], from)
		return all, next < len(t.Early[file]) && t.Early[file][next] <= to
	}
	into.Checked = map[int]model.Visit{}
	for _, point := range a.points {
		n := point.Node
		if _, ok := loaded[n.File.Path]; !ok || point.Kind == model.ValuePoint {
			continue
		}
		if visit, early := span(n.File.Path, n.Line, n.EndLine); visit.First > 0 || t.Lost || early {
			into.Checked[point.ID] = cmp.Or(visit, model.Visit{First: 1, Last: 1})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(loaded)) {
		mutants, changeable := a.mutants[file]
		if !changeable && loaded[file] && a.SideOf(file) == model.SourceSide {
			into.Unwatched = append(into.Unwatched, file)
		}
		written := slices.Contains(t.Unhooked, file)
		for _, mutant := range mutants {
			edit := mutant.Handle.(*python.Mutant)
			visit, early := span(file, edit.From, edit.To)
			if ran := visit.First > 0 || t.Lost && edit.Unit[0] > 0; ran || early {
				reach := model.Reach{Mutant: mutant, Visit: visit, Loading: !ran, Written: written}
				into.Reached = append(into.Reached, reach)
			}
		}
	}
}
