package audit

import (
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// unwatchedRuns is how often a test must pass as its own runner runs it, before a red run is put down to the audit.
const unwatchedRuns = 10

// confirmFlaky lets a test be called flaky only if it also fails unwatched. Otherwise the audit's presence may have
// turned it red, as tracing does to a test that times itself. Only a declared defect, which is tried
// unwatched, can then prove it.
func confirmFlaky(ctx context.Context, w *trial.Worker, q *inquiry) error {
	seen := judge.Audited(q.Record)
	wasWatched := q.Guard.Confined // The baseline has fallen back on unwatched runs otherwise.
	if seen.Verdict != report.Flaky || !wasWatched {
		return nil
	}
	guard := model.Guard{Test: q.Guard.Test, Company: q.Guard.Company, Alone: true}
	unwatched, err := w.Repeat(ctx, guard, unwatchedRuns)
	if err != nil || !unwatched.Sound() {
		return err
	}
	unwatched.Guard.Profile = q.Guard.Profile
	coverage := model.Coverage{Obstacle: model.Watching, Hindered: seen.RedOutput(), Wavers: true}
	q.start = Start{Record: unwatched, coverage: coverage}
	q.Record, q.search = unwatched, nil
	return nil
}
