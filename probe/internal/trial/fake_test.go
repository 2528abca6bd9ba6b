package trial

import (
	"context"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang/toy"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

// A turn is what a fake guard knows of one of its runs.
type turn struct {
	lang.Request
	number    int // From 0.
	defective bool
	disk      *toy.Disk
}

// A rig is a project with one file and one guard, whose results a function makes up.
type rig struct {
	*Project
	disk    toy.Disk
	behave  func(turn) model.State
	elapsed time.Duration
	stopped bool // The time limit ends each process.
	repeat  int
	turns   []turn
}

var defect = model.Defect{Defect: inject.Defect{Kind: "edit", Edits: []inject.Edit{{File: "fee", End: 1, Text: "8"}}}}

func newRig(limits Limits, behave func(turn) model.State) *rig {
	r := &rig{behave: behave}
	pool := NewPool(limits, func(context.Context) (Disk, error) { return &r.disk, nil })
	r.Project = pool.Open(Setup{Project: lang.Project{Tree: memtree.Tree{"fee": "7"}, Settings: &guardfile.File{}}, Shell: r})
	return r
}

func (r *rig) Run(_ context.Context, _ *lang.Copy, req lang.Request) (model.Events, error) {
	now := turn{Request: req, number: len(r.turns), defective: r.disk.Files["fee"] == "8", disk: &r.disk}
	r.turns = append(r.turns, now)
	events := req.Each(r.behave(now), "")
	events.Exit.Elapsed, events.Exit.TimedOut = r.elapsed, r.stopped
	return events, nil
}

// try returns the guard's record after one trial.
func (r *rig) try(t *testing.T, d model.Defect) (record *model.Record) {
	t.Helper()
	err := r.With(t.Context(), func(w *Worker) (err error) {
		record, err = w.Baseline(t.Context(), model.Guard{Test: model.Test{Name: "guard"}, Repeat: r.repeat})
		if err != nil || !record.Sound() {
			return err
		}
		return w.Try(t.Context(), record, Attempt{Defect: d})
	})
	if err != nil {
		t.Fatal(err)
	}
	return record
}

// order spells the runs so far: D under the defect, and C on clean code.
func (r *rig) order() (letters string) {
	for _, turn := range r.turns {
		letters += map[bool]string{true: "D", false: "C"}[turn.defective]
	}
	return letters
}

// redIf returns a guard that ends in a state when something holds, and otherwise passes.
func redIf(state model.State, holds func(turn) bool) func(turn) model.State {
	return func(now turn) model.State {
		if holds(now) {
			return state
		}
		return model.Passed
	}
}

func defective(now turn) bool { return now.defective }
