package review

import (
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// baseline runs a test with all the care of a trial: again if it is red, and among its neighbours.
func baseline(ctx context.Context, project *trial.Project, test model.Test) (*model.Record, error) {
	return baselineOf(ctx, project, model.Guard{Test: test})
}

func baselineOf(ctx context.Context, project *trial.Project, guard model.Guard) (record *model.Record, err error) {
	err = project.With(ctx, func(w *trial.Worker) error {
		record, err = w.Baseline(ctx, guard)
		return err
	})
	return record, err
}

// written returns a generated defect as edits to the copy. Every run under it is confined.
func written(candidate model.Candidate) model.Defect {
	return model.Defect{Defect: candidate.Edits(), Candidate: candidate}
}

// under runs a guard once with a defect written out.
func under(ctx context.Context, p *trial.Project, clean *model.Record, c model.Candidate) (run model.Run, err error) {
	err = p.With(ctx, func(w *trial.Worker) error {
		runs, err := w.Survey(ctx, []*model.Record{clean}, written(c))
		if err == nil {
			run = runs[0]
		}
		return err
	})
	return run, err
}

// tried returns the verdict of a full trial of a guard whose baseline held.
func tried(ctx context.Context, p *trial.Project, clean *model.Record, c model.Candidate) (judge.Case, error) {
	record := &model.Record{Guard: clean.Guard}
	for _, run := range clean.Clean() {
		record.AddClean(run)
	}
	err := p.With(ctx, func(w *trial.Worker) error { return w.Try(ctx, record, trial.Attempt{Defect: written(c)}) })
	return judge.Declared(record), err
}
