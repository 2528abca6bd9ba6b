package python

import (
	"cmp"
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A trace is the lines that a test and its child processes ran.
type trace struct {
	lines    map[model.Place]model.Visit
	early    map[model.Place]bool // Lines that ran before the test, as modules were imported.
	loaded   map[string]bool
	unhooked map[string]bool // Files that ran without being imported, so that no switch reaches them.
	lost     bool            // Something else took the trace, so any line may have run.
}

func (r record) trace() trace {
	t := trace{lines: map[model.Place]model.Visit{}, early: map[model.Place]bool{}, loaded: map[string]bool{}}
	t.unhooked = map[string]bool{}
	for _, e := range r.events {
		for file, lines := range e.Lines {
			t.loaded[file] = t.loaded[file] || len(lines) > 0
			for line, steps := range lines {
				t.lines[model.Place{File: file, Line: line}] = model.Visit{First: steps[0], Last: steps[1]}
			}
		}
		for file, lines := range e.Early {
			for _, line := range lines {
				t.early[model.Place{File: file, Line: line}] = true
			}
		}
		for _, file := range e.Unhooked {
			t.unhooked[file] = true
		}
		t.lost = t.lost || e.Lost
	}
	return t
}

// span returns the first and the last step on some lines, and whether one of them ran before the test.
func (t trace) span(file string, from, to int) (all model.Visit, early bool) {
	for line := from; line <= to; line++ {
		place := model.Place{File: file, Line: line}
		if visit, ok := t.lines[place]; ok {
			all = model.Visit{First: min(cmp.Or(all.First, visit.First), visit.First), Last: max(all.Last, visit.Last)}
		}
		early = early || t.early[place]
	}
	return all, early
}

// addTrace adds what a run was asked to record or to observe.
func (a *audit) addTrace(into *model.Trace, rec record, watch lang.Watch) {
	if watch.Observe {
		into.Seen = map[int]model.Sighting{}
	}
	for _, e := range rec.events {
		maps.Copy(into.Seen, e.Seen)
		into.Steps += e.Steps
		into.Work += e.Work
		into.Outward = into.Outward || e.Outward
	}
	if !watch.Record {
		return
	}
	t := rec.trace()
	into.Checked = map[int]model.Visit{}
	for _, point := range a.points {
		n := point.Node
		if _, loaded := t.loaded[n.File.Path]; !loaded || point.Kind == model.ValuePoint {
			continue
		}
		if visit, early := t.span(n.File.Path, n.Line, n.EndLine); visit.First > 0 {
			into.Checked[point.ID] = visit
		} else if t.lost || early {
			into.Checked[point.ID] = model.Visit{First: 1, Last: 1}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(t.loaded)) {
		mutants, changeable := a.mutants[file]
		if !changeable && t.loaded[file] && a.SideOf(file) == model.SourceSide {
			into.Unwatched = append(into.Unwatched, file)
		}
		for _, mutant := range mutants {
			edit := mutant.Handle.(*python.Mutant)
			visit, early := t.span(file, edit.From, edit.To)
			if ran := visit.First > 0 || t.lost && edit.Unit[0] > 0; ran || early {
				reach := model.Reach{Mutant: mutant, Visit: visit, Loading: !ran, Written: t.unhooked[file]}
				into.Reached = append(into.Reached, reach)
			}
		}
	}
}
