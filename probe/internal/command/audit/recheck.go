package audit

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// A noticer is a test that was red under a defect.
type noticer struct {
	record *model.Record
	result report.Result
}

// isBetterThan prefers a failed check to a crash or a hang, which may be slow or the doing of another test.
func (n noticer) isBetterThan(other noticer) bool {
	return n.result.Red() && (other.record == nil || n.result == report.ResultFail && other.result != report.ResultFail)
}

// Recheck makes sure of those of some defects that count as caught, which one red run is enough for. Each stays so
// only if a test is red under it, green without it and red again. The test that noticed it is asked first, and alone.
func (a *Study) Recheck(ctx context.Context, mutants []*model.Mutant) error {
	open := map[*model.Mutant]bool{}
	for _, mutant := range mutants {
		if a.Fates[mutant] == judge.Caught {
			open[mutant], a.Fates[mutant] = true, judge.Unknown
		}
	}
	noticers := a.batches(func(r reacher, mutant *model.Mutant) bool {
		return open[mutant] && a.noticers[mutant].record == r.record
	})
	if err := a.runBatches(ctx, noticers, a.recheck); err != nil {
		return err
	}
	all := a.batches(func(_ reacher, mutant *model.Mutant) bool { return open[mutant] })
	return a.runBatches(ctx, all, a.recheck)
}

func (a *Study) recheck(ctx context.Context, w *trial.Worker, b batch) error {
	steady := slices.DeleteFunc(slices.Clone(b.records), func(record *model.Record) bool {
		return slices.ContainsFunc(record.Trials(), model.Trial.Doubtful)
	})
	if len(steady) == 0 {
		return nil
	}
	runs, err := session.SurveySurely(ctx, w, steady, model.Defect{Candidate: b.candidate})
	a.noteAll(steady, b.candidate.Mutant, runs)
	return err
}
