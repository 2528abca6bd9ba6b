package audit

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// Recheck makes sure of those of some defects that count as caught, which one red run is enough for. Each stays so
// only if a test is red under it, green without it and red again.
func (a *Study) Recheck(ctx context.Context, mutants []*model.Mutant) error {
	open := map[*model.Mutant]bool{}
	for _, mutant := range mutants {
		if a.Fates[mutant] == judge.Caught {
			open[mutant], a.Fates[mutant] = true, judge.Unknown
		}
	}
	batches := a.batches(func(_ reacher, mutant *model.Mutant) bool { return open[mutant] })
	return a.runBatches(ctx, batches, func(ctx context.Context, w *trial.Worker, b batch) ([]model.Run, error) {
		steady := slices.DeleteFunc(slices.Clone(b.records), func(record *model.Record) bool {
			return slices.ContainsFunc(record.Trials(), model.Trial.Doubtful)
		})
		if len(steady) == 0 {
			return nil, nil
		}
		return session.SurveySurely(ctx, w, steady, model.Defect{Candidate: b.candidate})
	})
}
