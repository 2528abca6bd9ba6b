package controls_test

import (
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/report"
)

func TestAuditAccusesOnlyAfterEverythingWasTried(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*controls.Search)
		verdict report.Verdict
		reason  report.Reason
	}{
		"nothing noticed":        {func(*controls.Search) {}, report.Vacuous, report.Insensitive},
		"no assertion":           {func(s *controls.Search) { s.Asserts, s.Checks = false, false }, report.Vacuous, report.NoAssertion},
		"never checked":          {func(s *controls.Search) { s.Checks = false }, report.Vacuous, report.AssertionNeverRuns},
		"no code":                {func(s *controls.Search) { s.Reaches = false }, report.Vacuous, report.ReachesNoCode},
		"empty fixture":          {func(s *controls.Search) { s.External, s.Reaches, s.Checks = true, false, false }, report.Vacuous, report.AssertionNeverRuns},
		"cut short":              {func(s *controls.Search) { s.Complete = false }, report.Inconclusive, report.Budget},
		"pins a dependency":      {func(s *controls.Search) { s.External, s.Reaches = true, false }, report.Inconclusive, report.External},
		"returns early":          {func(s *controls.Search) { s.Gated, s.Checks = true, false }, report.Inconclusive, report.Skipped},
		"every defect crashed":   {func(s *controls.Search) { s.Survived = 0 }, report.Inconclusive, report.CrashOnly},
		"a defect kept it wait":  {func(s *controls.Search) { s.Waits = true }, report.Inconclusive, report.CrashOnly},
		"before and after":       {func(s *controls.Search) { s.Across = true }, report.Inconclusive, report.CrashOnly},
		"red once and not again": {func(s *controls.Search) { s.Unsteady = true }, report.Inconclusive, report.Unstable},
		"needs to write":         {func(s *controls.Search) { s.Confined = true }, report.Inconclusive, report.Confined},
	} {
		t.Run(name, func(t *testing.T) {
			e := evidence(trial(green, green))
			e.Search = &controls.Search{Complete: true, Asserts: true, Checks: true, Reaches: true, Survived: 9}
			c.change(e.Search)
			wantVerdict(t, e, c.verdict, c.reason)
		})
	}
}

func TestOneWitnessProvesAnAuditedGuard(t *testing.T) {
	e := controls.Evidence{Clean: runs(green), Trials: []controls.Trial{trial(green, green), trial(red, red)}, Search: &controls.Search{}}
	if got := controls.Decide(e); got.Verdict != report.Proven || got.Trial != 1 {
		t.Errorf("got %+v, want it proven by trial 1", got)
	}
}

func TestAnAssertionMustFireInEveryRun(t *testing.T) {
	twice := trial(controls.Run{Result: report.ResultFail, Fired: []int{0, 2}}, controls.Run{Result: report.ResultFail, Fired: []int{2, 3}})
	if got := twice.Fired(); !slices.Equal(got, []int{2}) {
		t.Errorf("got %v, want only assertion 2", got)
	}
}
