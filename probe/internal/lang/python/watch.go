package python

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// importRoom is added to the time limit of a run that has to import the project, since its baseline may not have.
const importRoom = 5 * time.Second

// The fork points say how far pytest has come in the process that a run is forked from.
const (
	configured = "configured" // The project's settings, plugins and conftest files are loaded.
	collected  = "collected"  // So are a test file and all that it imports.
)

// Run runs tests in a fork of a process that has collected their file. Where that would not be the same as
// importing the defective text, the project is imported anew.
func (a *audit) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	r := a.request(req)
	r.Audit, r.Watch = true, req.Watch
	if req.Switch.Mutant != nil {
		filled := *req.Switch.Handle.(*python.Mutant)
		filled.Text = req.Switch.Edits().Edits[0].Text
		r.Switch = &filled
	}
	rec, done, err := a.runFrom(ctx, c, req, r, collected)
	req.Timeout += importRoom
	if err == nil && !done && !r.Record {
		rec, done, err = a.runFrom(ctx, c, req, r, configured)
	}
	if err == nil && !done {
		r.Points = a.watched
		rec, err = a.execute(ctx, c, req, r)
	}
	events := rec.events(req.Tests)
	events.Steps, events.Work, events.Outward, events.Seen = rec.Steps, rec.Work, rec.Outward, rec.Seen
	if req.Record {
		a.addReach(&events.Trace, rec)
	}
	return events, err
}

// runFrom reports false if the request needs an earlier fork point.
func (a *audit) runFrom(
	ctx context.Context, c *lang.Copy, req lang.Request, r request, point string,
) (rec record, done bool, err error) {
	key := fmt.Sprintf("%x %s %q %q", a.digest, point, r.Dir, r.Path)
	_, never := a.cold.Load(key)
	_, notThis := a.cold.Load([...]any{key, req.Switch.Mutant})
	if never || notThis || req.Plain {
		return rec, false, nil
	}
	s, err := a.server(ctx, c, req, r.Dir, fmt.Sprint(point, r.Observe))
	if err == nil && s.Ready != key && s.Ready != "" {
		_, err = ask(ctx, c, s, request{Op: "leave"}, 0)
	}
	if err == nil && s.Ready == "" {
		host := request{Op: "host", Host: point, Dir: r.Dir, Path: r.Path, Audit: true, Points: a.watched}
		host.Observe, s.Ready = r.Observe, key
		_, err = ask(ctx, c, s, host, 0)
	}
	if err != nil || s.Ready != key {
		a.cold.Store(key, nil)
		return rec, false, err
	}
	rec, err = ask(ctx, c, s, r, req.Timeout)
	if rec.NeedsImport {
		a.cold.Store([...]any{key, req.Switch.Mutant}, nil)
	}
	return rec, !rec.NeedsImport, err
}

// addReach adds the points and the mutants that a recorded run came to.
func (a *audit) addReach(into *model.Trace, t record) {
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
