package python

import (
	"context"
	"fmt"
	"time"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// importRoom is added to the time limit of a run that has to import the project, since its baseline may not have.
const importRoom = 5 * time.Second

// switched is a defect as the Python side takes it, with its payload in its Text.
type switched struct {
	python.Mutant
	File string
}

// Run runs tests in a fork of a process that has collected their file. Where that would not be the same as
// importing the defective text, the project is imported anew.
func (a *audit) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	r := a.request(req)
	r.Audit, r.Observe, r.Record, r.Lenient, r.Work = true, req.Observe, req.Record, req.Lenient, req.Work
	if req.Switch.Mutant != nil {
		r.Mutant = &switched{*req.Switch.Handle.(*python.Mutant), req.Switch.File}
		r.Mutant.Text = req.Switch.Edits().Edits[0].Text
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
		a.addReach(&events.Trace, rec.trace)
	}
	return events, err
}

// runFrom reports false if the request needs an earlier fork point.
func (a *audit) runFrom(
	ctx context.Context, c *lang.Copy, req lang.Request, r request, point forkPoint,
) (rec record, done bool, err error) {
	key := fmt.Sprintf("%p %s %q %q", a, point, r.Dir, r.Path)
	_, never := a.cold.Load(key)
	_, notThis := a.cold.Load([...]any{key, req.Switch.Mutant})
	if never || notThis || req.Plain {
		return rec, false, nil
	}
	s, err := a.server(ctx, c, req, r.Dir, point)
	if err != nil {
		return rec, false, err
	}
	start := request{Op: "host", Host: point, Dir: r.Dir, Path: r.Path}
	start.Audit, start.Observe, start.Points = true, r.Observe, a.watched
	if hosting, err := s.host(ctx, c, start, key); !hosting {
		a.cold.Store(key, nil)
		return rec, false, err
	}
	rec, err = s.ask(ctx, c, r, req.Timeout)
	if rec.NeedsImport {
		a.cold.Store([...]any{key, req.Switch.Mutant}, nil)
	}
	return rec, !rec.NeedsImport, err
}
