package audit

import (
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// A Start is what the clean runs show of a test, before any defect.
type Start struct {
	*model.Record
	Leads    []model.Lead
	loaded   []model.Lead // Those that are only to be swept.
	coverage model.Coverage
}

// Obstacle returns what of guardprobe's own keeps the test from being tried, if anything.
func (s Start) Obstacle() model.Obstacle { return s.coverage.Obstacle }

// Begin takes a test's baseline, and finds the defects that could affect it. It has none if the baseline did not hold.
func (a *Study) Begin(ctx context.Context, w *trial.Worker, profile *model.Profile) (Start, error) {
	start, err := baseline(ctx, w, profile)
	if err != nil || !start.Sound() || start.Obstacle() != "" {
		return start, err
	}
	start.Guard.Plain = start.Guard.Plain || a.plain
	return start, a.findLeads(ctx, w, &start)
}

// baseline takes a test's clean runs. One whose trace was cut shows nothing of what the test runs or checks.
func baseline(ctx context.Context, w *trial.Worker, profile *model.Profile) (Start, error) {
	start, err := watchedBaseline(ctx, w, profile)
	if err == nil && start.Sound() && start.Baseline().Cut {
		start.coverage.Obstacle = model.CutTrace
	}
	return start, err
}

// watchedBaseline runs a test under the switch. If it is red there, it is run as its own runner would run it, then
// without the switch, and then without confinement, to find out what stands in its way.
//
// A run without confinement may leave outside the copy what a confined one could not make, such as a folder in the
// user's home. So a confined baseline that was red before such a run is taken again after it.
func watchedBaseline(ctx context.Context, w *trial.Worker, profile *model.Profile) (Start, error) {
	guard := model.Guard{Test: profile.Test, Profile: profile, Confined: true}
	unconfined := w.UnconfinedRuns()
	record, err := w.Baseline(ctx, guard)
	if err == nil && judge.Declared(record).Verdict == report.Flaky && w.UnconfinedRuns() != unconfined {
		record, err = w.Baseline(ctx, guard)
	}
	if err != nil || judge.Declared(record).Verdict != report.Failing {
		return Start{Record: record}, err
	}
	ordinary, err := w.Baseline(ctx, model.Guard{Test: profile.Test})
	if err != nil {
		return Start{}, err
	}
	ordinary.Guard.Profile = profile
	if !ordinary.Sound() {
		return Start{Record: ordinary}, nil
	}
	guard.Company, guard.Alone = ordinary.Guard.Company, ordinary.Guard.Alone
	for _, plain := range []bool{false, true} {
		guard.Plain = plain
		record, err = w.Baseline(ctx, guard)
		if err != nil || record.Sound() {
			return Start{Record: record}, err
		}
	}
	coverage := model.Coverage{Obstacle: model.Watching, Hindered: record.Baseline().Output}
	guard.Confined = false
	record, err = w.Baseline(ctx, guard)
	if err == nil && record.Sound() {
		coverage.Obstacle = model.Confinement
	}
	return Start{Record: ordinary, coverage: coverage}, err
}
