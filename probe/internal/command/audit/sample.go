package audit

import (
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A sample is defects of which only the first few survivors of each function are reported, one for each line.
// The others need no run.
type sample struct {
	mutants []*model.Mutant
	has     map[*model.Mutant]bool
	most    int // For each function.
}

// Sample has the study look among some defects for the first few of each function that no test notices. It comes
// before the search, and ConfirmSample after the sweeps.
func (a *Study) Sample(ctx context.Context, mutants []*model.Mutant, most int) error {
	a.sample = sample{mutants, setOf(mutants), most}
	return a.excuseIdle(ctx, mutants)
}

// due returns the defects that would be reported if their fates stayed, and those that may yet come before them.
func (s sample) due(fates judge.Fates) map[*model.Mutant]bool {
	due, lines, taken := map[*model.Mutant]bool{}, map[model.Place]bool{}, map[[2]string]int{}
	for _, m := range s.mutants {
		function := [2]string{m.File, m.Scope}
		if fates[m] > judge.Survived || lines[m.Place] || taken[function] == s.most {
			continue
		}
		due[m] = true
		if fates.IsTelling(m) {
			lines[m.Place] = true
			taken[function]++
		}
	}
	return due
}

// ConfirmSample is Confirm for the sample.
func (a *Study) ConfirmSample(ctx context.Context) error {
	if err := a.confirm(ctx, func() map[*model.Mutant]bool { return a.sample.due(a.Fates) }); err != nil {
		return err
	}
	a.closeSample()
	return nil
}

// closeSample leaves each defect unknown that was passed over, though a test reaches it.
func (a *Study) closeSample() {
	due := a.sample.due(a.Fates)
	for _, mutant := range a.sample.mutants {
		if a.Fates[mutant] == judge.Loaded {
			a.Fates.Raise(mutant, judge.Unknown)
		}
	}
	for _, r := range a.reachers {
		for _, lead := range r.leads {
			if a.sample.has[lead.Mutant] && !due[lead.Mutant] {
				a.Fates.Raise(lead.Mutant, judge.Unknown)
			}
		}
	}
}
