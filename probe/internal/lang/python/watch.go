package python

import (
	"context"
	"fmt"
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
		r.Switch = &switched{*req.Switch.Handle.(*python.Mutant), req.Switch.File}
		r.Switch.Text = req.Switch.Edits().Edits[0].Text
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
	if err != nil {
		return rec, false, err
	}
	host := request{Op: "host", Host: point, Dir: r.Dir, Path: r.Path, Audit: true, Points: a.watched}
	host.Observe = r.Observe
	if hosting, err := s.Host(ctx, key, host); !hosting {
		a.cold.Store(key, nil)
		return rec, false, err
	}
	log, exit, err := s.Meet(ctx, r, req.Timeout)
	rec = readRecord(log, exit)
	if rec.NeedsImport {
		a.cold.Store([...]any{key, req.Switch.Mutant}, nil)
	}
	return rec, !rec.NeedsImport, err
}

// addReach adds the points and the mutants that a recorded run came to.
func (a *audit) addReach(into *model.Trace, t record) {
	lines := t.Lines()
	into.Checked = lines.Checked(a.points)
	for _, folder := range t.Twins {
		into.Unwatched = append(into.Unwatched, lang.Below(a.code(model.SourceSide), folder)...)
	}
	for _, file := range lines.Files() {
		mutants, changeable := a.mutants[file]
		if !changeable && lines.Ran(file) && a.SideOf(file) == model.SourceSide {
			into.Unwatched = append(into.Unwatched, file)
		}
		written := slices.Contains(t.Unhooked, file)
		for _, mutant := range mutants {
			edit := mutant.Handle.(*python.Mutant)
			visit, early := lines.Span(file, edit.From, edit.To)
			if ran := visit.First > 0 || t.Lost && edit.Unit[0] > 0; ran || early {
				reach := model.Reach{Mutant: mutant, Visit: visit, Loading: !ran, Written: written}
				into.Reached = append(into.Reached, reach)
			}
		}
	}
}
