package audit

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// leastScouted is the size from which a group is first run as a whole, in the hope that none of its tests need run alone.
const leastScouted = 3

// SweepWith gives more tests a chance at the followed defects that are still uncaught, one group at a time. They get
// no verdict.
func (a *Study) SweepWith(ctx context.Context, profiles []*model.Profile) error {
	for len(profiles) > 0 && a.anyOpen() {
		n := slices.IndexFunc(profiles, func(p *model.Profile) bool { return p.Group != profiles[0].Group })
		if n < 0 {
			n = len(profiles)
		}
		if err := a.sweepWithGroup(ctx, profiles[:n]); err != nil {
			return err
		}
		profiles = profiles[n:]
	}
	return nil
}

func (a *Study) sweepWithGroup(ctx context.Context, group []*model.Profile) error {
	if may, err := a.mayReach(ctx, group); err != nil || !may {
		return err
	}
	a.session.Expect(len(group))
	err := a.project.Each(ctx, len(group), func(ctx context.Context, w *trial.Worker, i int) error {
		start, err := baseline(ctx, w, group[i])
		if err == nil && start.Sound() && start.Obstacle() == "" && a.comesToOpen(start.Baseline().Trace) {
			err = a.findLeads(ctx, w, &start)
		}
		if err != nil {
			return err
		}
		start.AddCoverage(start.coverage)
		a.enlist(start.WithoutReach(), slices.Concat(start.Leads, start.loaded))
		a.session.Done(group[i].Name)
		return nil
	})
	if err != nil {
		return err
	}
	return a.Sweep(ctx)
}

// mayReach is false if one run of a whole group shows that none of its tests comes to an open defect.
func (a *Study) mayReach(ctx context.Context, group []*model.Profile) (bool, error) {
	if len(group) < leastScouted {
		return true, nil
	}
	var runs []model.Run
	err := a.project.With(ctx, func(w *trial.Worker) (err error) {
		runs, err = w.Scout(ctx, group)
		return err
	})
	if err != nil {
		return false, err
	}
	isAmiss := func(run model.Run) bool { return !run.Passed() && run.Why != report.Skipped }
	trace := runs[0].Trace
	trace.Reached = lang.Where(trace.Reached, func(reach model.Reach) bool {
		isBuiltIn := reach.Written && reach.Loading
		return a.isOpen(reach.Mutant) && (!isBuiltIn || isNamed(reach.Mutant, group))
	})
	return slices.ContainsFunc(runs, isAmiss) || a.comesToOpen(trace), nil
}

// comesToOpen is false if a run shows that it comes to no open defect.
func (a *Study) comesToOpen(trace model.Trace) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	isOpen := func(reach model.Reach) bool { return a.isOpen(reach.Mutant) }
	return trace.Cut || trace.Outward || len(trace.Unwatched) > 0 || slices.ContainsFunc(trace.Reached, isOpen)
}

// isNamed reports whether some test mentions the declaration that a mutant is in. Only such a test gets a defect that
// costs a build.
func isNamed(mutant *model.Mutant, group []*model.Profile) bool {
	return slices.ContainsFunc(group, func(p *model.Profile) bool {
		return p.Names[mutant.Function()] || p.Names[mutant.Owner()] || p.Calls[mutant.Function()]
	})
}

func (a *Study) anyOpen() bool {
	for mutant := range a.followed {
		if a.isOpen(mutant) {
			return true
		}
	}
	return slices.ContainsFunc(a.sample.mutants, a.isOpen)
}
