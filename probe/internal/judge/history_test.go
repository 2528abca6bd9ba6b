package judge_test

import (
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

func TestRedTestIsExcusedOnlyIfTheBaseWasNoBetter(t *testing.T) {
	red, unbuilt, green := ended(report.ResultFail), ended(report.ResultBuildError), ended(report.ResultPass)
	skipped, slow := ended(report.ResultNotRun), ended(report.ResultNotRun)
	skipped.Why, slow.Why = report.Skipped, report.TooSlow
	for name, c := range map[string]struct {
		before, now model.Run
		waiver      string
		exit        int
	}{
		"it broke":                  {before: green, now: red, exit: report.ExitFindings},
		"it was red":                {before: red, now: red},
		"it is waived":              {before: green, now: red, waiver: "known"},
		"it was skipped":            {before: skipped, now: unbuilt, exit: report.ExitFindings},
		"it was red, and built":     {before: red, now: unbuilt, exit: report.ExitFindings},
		"it is waived, and unbuilt": {before: green, now: unbuilt, waiver: "known", exit: report.ExitFindings},
		"it is too slow":            {before: green, now: slow, exit: report.ExitNotVerified},
		"it was red, and too slow":  {before: red, now: slow, exit: report.ExitNotVerified},
		"it was too slow too":       {before: slow, now: slow, exit: report.ExitNotVerified},
		"it was too slow, and red":  {before: slow, now: red, exit: report.ExitNotVerified},
	} {
		b, record := judge.New("review", judge.Terms{}), &model.Record{}
		record.AddClean(c.now)
		b.Measured()
		b.Red(tree, record, c.before, judge.Policy{Waiver: c.waiver})
		if got := b.Finish(false).Exit; got != c.exit {
			t.Errorf("%s: exit %d, want %d", name, got, c.exit)
		}
	}
}

func TestBorrowedWitnessTakesThePlaceOfNoTrial(t *testing.T) {
	alone := trialOf(ended(report.ResultFail))
	alone.Replaces = true
	declared := &model.Record{}
	declared.AddClean(ended(report.ResultPass))
	declared.AddTrial(trialOf(ended(report.ResultPass)))
	declared.AddTrial(alone)
	witness, _ := judge.Declared(declared).Witness()
	a := newAudit()
	a.trials = []model.Trial{trialOf(ended(report.ResultFail, 0)), witness}
	if got := len(a.report().Guards[0].Trials); got != 2 {
		t.Errorf("the entry has %d trials", got)
	}
}
