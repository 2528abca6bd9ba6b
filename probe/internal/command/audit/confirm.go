package audit

import (
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// Confirm runs afresh those of some swept defects that would be reported as unguarded, until all of those have
// survived that too.
func (a *Study) Confirm(ctx context.Context, mutants []*model.Mutant) error {
	if err := a.excuseIdle(ctx, mutants); err != nil {
		return err
	}
	return a.confirm(ctx, func() map[*model.Mutant]bool { return setOf(a.Fates.Telling(mutants)) })
}

func (a *Study) confirm(ctx context.Context, due func() map[*model.Mutant]bool) error {
	afresh := func(ctx context.Context, w *trial.Worker, b batch) error {
		runs, err := w.SurveyAfresh(ctx, b.records, b.candidate)
		a.noteAll(b.records, b.candidate.Mutant, runs)
		return err
	}
	for {
		open := due()
		batches := a.batches(func(r reacher, mutant *model.Mutant) bool {
			wanted := open[mutant] && !a.settled[meeting{r.record, mutant}]
			if wanted {
				a.settled[meeting{r.record, mutant}] = true
			}
			return wanted
		})
		if err := a.runBatches(ctx, batches, afresh); err != nil || len(batches) == 0 {
			return err
		}
	}
}

func setOf(mutants []*model.Mutant) map[*model.Mutant]bool {
	set := map[*model.Mutant]bool{}
	for _, mutant := range mutants {
		set[mutant] = true
	}
	return set
}

// excuseIdle keeps the defects that no test is expected to notice from being reported.
func (a *Study) excuseIdle(ctx context.Context, mutants []*model.Mutant) error {
	return a.project.With(ctx, func(w *trial.Worker) error {
		for _, mutant := range mutants {
			p := a.parts[a.project.Owner(mutant.File)]
			if p == nil || a.Fates[mutant] > judge.Survived || mutant.Rank > model.RankTelling {
				continue
			}
			if err := p.index.Load(ctx, &w.Copy, mutant.File); err != nil {
				return err
			}
			if p.index.IsIdle(mutant) {
				a.Fates.Raise(mutant, judge.Idle)
			}
		}
		return nil
	})
}
