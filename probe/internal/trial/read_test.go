package trial

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

func TestResultComesFromTheTestsOwnCases(t *testing.T) {
	own := func(state model.State) model.Case { return model.Case{Test: "own", State: state} }
	other := model.Case{State: model.Failed}
	lacking := model.Case{Test: "own", State: model.Crashed, Missing: []string{"added"}}
	d := defect
	d.Lacks = func(name string, _ model.Place) bool { return name == "added" }
	for name, c := range map[string]struct {
		cases []model.Case
		exit  int
		want  string
	}{
		"another test is red":           {[]model.Case{own(model.Passed), other}, 1, "pass"},
		"only another test ran":         {[]model.Case{other}, 1, "not-run not-found"},
		"one row of several is red":     {[]model.Case{own(model.Passed), own(model.Failed), own(model.Skipped)}, 1, "fail"},
		"all pass and the runner fails": {[]model.Case{own(model.Passed)}, 1, "crash"},
		"it is red and the runner not":  {[]model.Case{own(model.Failed)}, 0, "fail discarded"},
		"it trips over a new name":      {[]model.Case{lacking}, 1, "build-error"},
		"another row fails a check":     {[]model.Case{lacking, own(model.Failed)}, 1, "fail"},
		"it got no turn":                {[]model.Case{own(model.CutOff), other}, 1, "not-run wrong-reason"},
	} {
		events := model.Events{Cases: c.cases, Finished: true, Exit: scratch.Exit{Code: c.exit}}
		run := read(events, &model.Record{Guard: model.Guard{Test: model.Test{Name: "own"}}}, d)
		got := strings.TrimSpace(string(run.Result) + " " + string(run.Why))
		if run.Discarded {
			got += " discarded"
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWatchedRunFailsOnlyThroughACheck(t *testing.T) {
	file := &model.File{Path: "test"}
	check := func(first, last int) *model.Check {
		return &model.Check{Node: &model.Node{File: file, Line: first, EndLine: last}}
	}
	profile := &model.Profile{Test: model.Test{Name: "own"}, Checks: []*model.Check{check(1, 5), check(2, 2), check(7, 7)}}
	record := &model.Record{Guard: model.Guard{Test: profile.Test, Profile: profile}}
	at := func(line int) []model.Place {
		return []model.Place{{File: "helper", Line: 7}, {File: "test", Line: line}}
	}
	for name, c := range map[string]struct {
		state    model.State
		failures []model.Failure
		want     string // The result, then the checks that fired, were masked and were lost.
	}{
		"no check failed":     {model.Failed, nil, "crash [] [] []"},
		"a sibling's check":   {model.Failed, []model.Failure{{Test: "other", Frames: at(7), Booked: true}}, "crash [] [] []"},
		"the narrowest check": {model.Failed, []model.Failure{{Test: "own", Frames: at(2), Booked: true}}, "fail [1] [] []"},
		"a swallowed failure": {model.Passed, []model.Failure{{Test: "own", Frames: at(7)}}, "pass [] [] [2]"},
		"a masked failure": {model.Failed, []model.Failure{
			{Test: "own", Frames: at(4), Booked: true}, {Test: "own", Frames: at(7), Booked: true, Masked: true},
		}, "fail [0] [2] []"},
	} {
		run := read(model.Events{Cases: []model.Case{{Test: "own", State: c.state}}, Failures: c.failures}, record, defect)
		if got := fmt.Sprint(run.Result, " ", run.Fired, run.Masked, run.Lost); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
