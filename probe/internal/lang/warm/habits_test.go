package warm_test

import (
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

func TestTheRealRunnerIsAskedAboutARedTestUntilItHasAgreed(t *testing.T) {
	ended := func(state model.State, code int) model.Events {
		return model.Events{Finished: true, Exit: scratch.Exit{Code: code}, Cases: []model.Case{{Test: "it", State: state}}}
	}
	for name, row := range map[string]struct {
		cold model.Events
		want int
	}{
		"it fails there too":       {ended(model.Failed, 1), 1},
		"it seems to crash there":  {ended(model.Crashed, 1), 1},
		"its result is discarded":  {ended(model.Crashed, 0), 3},
		"it is green in that case": {ended(model.Passed, 0), 3},
	} {
		var habits warm.Habits
		asked := 0
		req := lang.Request{Tests: []model.Test{{File: "it.js", Name: "it"}}}
		req.Switch.Mutant = &model.Mutant{}
		ways := warm.Ways{
			Warm: func(bool) (model.Events, error) { return ended(model.Failed, 1), nil },
			Cold: func() (model.Events, error) {
				asked++
				return row.cold, nil
			},
		}
		for range 3 {
			if _, err := habits.Run(req, ways); err != nil {
				t.Fatal(err)
			}
		}
		if asked != row.want {
			t.Errorf("%s: the real runner made %d of 3 runs, want %d", name, asked, row.want)
		}
	}
}

func TestATestThatIsRedInAnyWorkerCostsItsNeighboursNoNewOnes(t *testing.T) {
	red := model.Events{Finished: true, Exit: scratch.Exit{Code: 1}}
	red.Cases = []model.Case{{Test: "it", State: model.Failed}}
	var habits warm.Habits
	wasFresh := false
	ways := warm.Ways{
		Warm: func(fresh bool) (model.Events, error) {
			wasFresh = fresh
			return red, nil
		},
		Cold: func() (model.Events, error) { return red, nil },
	}
	for _, run := range []struct {
		name               string
		records, getsFresh bool
	}{
		{"red", true, true}, {"red", false, false}, {"other", false, false}, {"other", false, true},
	} {
		req := lang.Request{Tests: []model.Test{{File: "it.js", Name: run.name}}}
		req.Record = run.records
		if _, err := habits.Run(req, ways); err != nil || wasFresh != run.getsFresh {
			t.Errorf("%+v got a new worker: %t, %v", run, wasFresh, err)
		}
	}
}
