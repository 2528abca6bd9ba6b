package judge_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

func TestFirstStepThatBuildsDecidesUnlessALaterOneIsClearer(t *testing.T) {
	unbuilt, green := trialOf(ended(report.ResultBuildError)), trialOf(ended(report.ResultPass))
	red, gutted := trialOf(ended(report.ResultFail)), trialOf(ended(report.ResultFail))
	gutted.NewCode = true
	for name, c := range map[string]struct {
		trials       []model.Trial
		onlyComments bool
		want         string
	}{
		"red on the old source":   {trials: []model.Trial{red}, want: "proven/ by 0: verified"},
		"red once it builds":      {trials: []model.Trial{unbuilt, red}, want: "proven/ by 1: verified"},
		"it never builds":         {trials: []model.Trial{unbuilt, unbuilt}, want: "inconclusive/build-error by 0: not-verifiable"},
		"green twice":             {trials: []model.Trial{green, green}, want: "blind/survived by 0: not-verifiable"},
		"red only on gutted code": {trials: []model.Trial{green, gutted}, want: "proven/new-code by 1: not-verifiable"},
		"nothing to undo":         {want: "inconclusive/not-landed by 0: not-verifiable"},
		"only comments changed": {
			trials: []model.Trial{green}, onlyComments: true, want: "inconclusive/not-landed by 1: not-verifiable",
		},
	} {
		record := &model.Record{}
		record.AddClean(ended(report.ResultPass))
		for _, trial := range c.trials {
			record.AddTrial(trial)
		}
		judged := judge.Undoing{Record: record, OnlyComments: c.onlyComments}.Case()
		got := fmt.Sprintf("%s/%s by %d: %s", judged.Verdict, judged.Reason, judged.Trial, judge.FixStatus([]judge.Case{judged}))
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if len(record.Trials()) != len(c.trials) || slices.ContainsFunc(record.Trials(), isSuperseded) {
			t.Errorf("%s: judging changed the record", name)
		}
	}
}

func isSuperseded(trial model.Trial) bool { return trial.Superseded }
