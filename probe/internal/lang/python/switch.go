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

// switched is a defect as the Python side takes it.
type switched struct {
	File  string `json:"file"`
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	Line  int    `json:"line"`
	From  int    `json:"from"`
	To    int    `json:"to"`
	Unit  [2]int `json:"unit"`
	Scope string `json:"scope"`
}

// A coldRun is a test file that can't be run from a fork point: under one mutant, or with nil under any.
type coldRun struct {
	point  forkPoint
	file   string
	mutant *model.Mutant
}

// Run runs tests in a fork of a process that has collected their file. Where that would not be the same as
// importing the defective text, the project is imported anew.
func (a *audit) Run(ctx context.Context, c *lang.Copy, req lang.Request) (events model.Events, err error) {
	r := a.request(c, req)
	r.Record, r.Lenient, r.Work = req.Record, req.Lenient, req.Work
	if req.Switch.Mutant != nil {
		m, edit := req.Switch.Handle.(*python.Mutant), req.Switch.Edits().Edits[0]
		r.Mutant = &switched{edit.File, m.Start, m.End, edit.Text, m.Line, m.From, m.To, m.Unit, m.Scope}
	}
	r.Points, err = a.writePoints(c, req.Observe)
	if err != nil {
		return events, err
	}
	rec, err := a.runLatest(ctx, c, req, r)
	events = a.reader.read(rec, req.Tests)
	a.addTrace(&events.Trace, rec, req.Watch)
	return events, err
}

// runLatest meets a request from the latest fork point that allows it.
func (a *audit) runLatest(ctx context.Context, c *lang.Copy, req lang.Request, r request) (record, error) {
	rec, done, err := a.runFrom(ctx, c, req, r, collected)
	r.Timeout += importRoom.Seconds()
	if err == nil && !done && !r.Record {
		rec, done, err = a.runFrom(ctx, c, req, r, configured)
	}
	if err != nil || done {
		return rec, err
	}
	return a.execute(ctx, c, req, r)
}

// runFrom reports false if the request needs an earlier fork point.
func (a *audit) runFrom(
	ctx context.Context, c *lang.Copy, req lang.Request, r request, point forkPoint,
) (rec record, done bool, err error) {
	file := fmt.Sprint(r.File, req.Company == model.Suite)
	_, never := a.cold.Load(coldRun{point, file, nil})
	_, notThis := a.cold.Load(coldRun{point, file, req.Switch.Mutant})
	if never || notThis || req.Plain {
		return rec, false, nil
	}
	s, err := a.server(ctx, c, req, r.Dir, point)
	if err != nil {
		return rec, false, err
	}
	if hosting, err := s.host(ctx, r, point); !hosting {
		a.cold.Store(coldRun{point, file, nil}, nil)
		return rec, false, err
	}
	rec, err = s.run(ctx, c, r)
	if rec.has("needs-import") {
		a.cold.Store(coldRun{point, file, req.Switch.Mutant}, nil)
		return rec, false, err
	}
	return rec, true, err
}
