package judge_test

import (
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

func TestExitCodeIsZeroOnlyWhenEarned(t *testing.T) {
	tried := func(result report.Result, policy judge.Policy) func(*judge.Builder) {
		return func(b *judge.Builder) {
			record := &model.Record{Guard: model.Guard{Test: model.Test{Name: string(result)}}}
			record.AddClean(ended(report.ResultPass))
			record.AddTrial(trialOf(ended(result)))
			b.Record(tree, judge.Declared(record), policy)
		}
	}
	proven, required := tried(report.ResultFail, judge.Policy{}), judge.Policy{Required: true}
	undone := tried(report.ResultPass, judge.Policy{Undone: true})
	for name, c := range map[string]struct {
		work   []func(*judge.Builder)
		strict bool
		want   int
	}{
		"nothing":                  {want: report.ExitNotVerified},
		"a proof":                  {work: steps(proven), want: report.ExitVerified},
		"a blind guard":            {work: steps(proven, tried(report.ResultPass, required)), want: report.ExitFindings},
		"a waived one":             {work: steps(tried(report.ResultPass, judge.Policy{Waiver: "known"})), want: report.ExitVerified},
		"a warning":                {work: steps(proven, undone), want: report.ExitVerified},
		"a warning under --strict": {work: steps(proven, undone), strict: true, want: report.ExitFindings},
		"an unknown that matters":  {work: steps(proven, tried(report.ResultBuildError, required)), want: report.ExitNotVerified},
		"only an unknown":          {work: steps(tried(report.ResultBuildError, judge.Policy{})), want: report.ExitNotVerified},
	} {
		b := judge.New("run", judge.Terms{Strict: c.strict})
		for _, step := range c.work {
			step(b)
		}
		if got := b.Finish(false).Exit; got != c.want {
			t.Errorf("%s: exit %d, want %d", name, got, c.want)
		}
	}
}

func steps(work ...func(*judge.Builder)) []func(*judge.Builder) { return work }

func TestQuotedOutputHasNoColourCodes(t *testing.T) {
	b := judge.New("review", judge.Terms{})
	b.GateUnmeasured(judge.Gate{}, "it fails", "\x1b[31;1mFAIL\x1b[0m shop")
	if got := b.Finish(false).Findings[0].Output; got != "FAIL shop" {
		t.Errorf("the output is %q", got)
	}
}
