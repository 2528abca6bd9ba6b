package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// A reacher is a green test, with those of the followed defects that it reaches.
type reacher struct {
	record *model.Record
	leads  []model.Lead
	tried  map[*model.Mutant]bool // Those that it has run under.
}

// A batch is one defect, and tests that can run under it in one process.
type batch struct {
	candidate model.Candidate
	records   []*model.Record
}

// Follow says which defects' fates are wanted. It comes before the search.
func (a *Study) Follow(mutants []*model.Mutant) {
	a.followed = map[*model.Mutant]bool{}
	for _, mutant := range mutants {
		a.followed[mutant] = true
	}
}

// enlist takes in what a test has shown of the followed defects, and notes the others that it reaches.
func (a *Study) enlist(record *model.Record, leads []model.Lead) {
	a.mu.Lock()
	defer a.mu.Unlock()
	coverage, _ := record.Coverage()
	if !record.Sound() || coverage.Obstacle != "" {
		a.incomplete = a.incomplete || record.Baseline().Why != report.Skipped
		return
	}
	tried := map[*model.Mutant]bool{}
	for _, s := range record.Screenings() {
		// A quick run has tight limits, so one that ran into them is made again.
		if a.followed[s.Mutant] && s.Payload == (model.Payload{}) && s.Result != report.ResultTimeout {
			tried[s.Mutant] = true
			a.Fates.Raise(s.Mutant, judge.FateOf(s.Run))
		}
	}
	r := reacher{record: record, tried: tried}
	for _, lead := range leads {
		switch {
		case !a.followed[lead.Mutant], lead.Rank > model.RankTelling:
		case lead.Written && !lead.Direct && !tried[lead.Mutant]:
			a.Fates.Raise(lead.Mutant, judge.Unknown)
		default:
			r.leads = append(r.leads, lead)
		}
	}
	if len(r.leads) > 0 {
		a.reachers = append(a.reachers, r)
	}
}

// Sweep runs each followed defect against the searched tests that reach it, until one of them notices.
func (a *Study) Sweep(ctx context.Context) error {
	wanted := func(r reacher, mutant *model.Mutant) bool {
		untried := !r.tried[mutant]
		r.tried[mutant] = true
		return untried
	}
	return a.runBatches(ctx, a.batches(wanted), func(ctx context.Context, w *trial.Worker, b batch) ([]model.Run, error) {
		return w.Survey(ctx, b.records, model.Defect{Candidate: b.candidate})
	})
}

// Confirm runs afresh those of some swept defects that would be reported as unguarded, until all of those have
// survived that too.
func (a *Study) Confirm(ctx context.Context, mutants []*model.Mutant) error {
	if err := a.excuseIdle(ctx, mutants); err != nil {
		return err
	}
	confirmed := map[*model.Mutant]bool{}
	for {
		open := map[*model.Mutant]bool{}
		for _, mutant := range a.Fates.Telling(mutants) {
			open[mutant] = !confirmed[mutant]
			confirmed[mutant] = true
		}
		batches := a.batches(func(_ reacher, mutant *model.Mutant) bool { return open[mutant] })
		err := a.runBatches(ctx, batches, func(ctx context.Context, w *trial.Worker, b batch) ([]model.Run, error) {
			return w.SurveyAfresh(ctx, b.records, b.candidate)
		})
		if err != nil || len(batches) == 0 {
			return err
		}
	}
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

func (a *Study) runBatches(
	ctx context.Context, batches []batch, run func(context.Context, *trial.Worker, batch) ([]model.Run, error),
) error {
	a.session.Expect(len(batches))
	return a.project.Each(ctx, len(batches), func(ctx context.Context, w *trial.Worker, i int) error {
		b := batches[i]
		defer a.session.Done(b.candidate.File)
		if a.fateOf(b.candidate.Mutant) == judge.Caught || a.budget.spent() {
			return nil
		}
		runs, err := run(ctx, w, b)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.Fates.Raise(b.candidate.Mutant, judge.FateOf(runs...))
		return err
	})
}

func (a *Study) fateOf(mutant *model.Mutant) judge.Fate {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.Fates[mutant]
}

// batches returns, group by group, the wanted runs of the enlisted tests under the uncaught defects.
func (a *Study) batches(wanted func(reacher, *model.Mutant) bool) (batches []batch) {
	type key struct {
		model.Candidate
		group   string
		company model.Company
		plain   bool
	}
	slices.SortFunc(a.reachers, func(x, y reacher) int {
		g, h := x.record.Guard, y.record.Guard
		return cmp.Or(cmp.Compare(g.Group, h.Group), cmp.Compare(g.File, h.File), g.Line-h.Line, cmp.Compare(g.Name, h.Name))
	})
	index := map[key]int{}
	for _, r := range a.reachers {
		for _, lead := range r.leads {
			if a.Fates[lead.Mutant] == judge.Caught || !wanted(r, lead.Mutant) {
				continue
			}
			guard := r.record.Guard
			k := key{model.Candidate{Mutant: lead.Mutant, Written: lead.Written}, guard.Group, guard.Company, guard.Plain}
			if _, known := index[k]; !known {
				index[k] = len(batches)
				batches = append(batches, batch{candidate: k.Candidate})
			}
			batches[index[k]].records = append(batches[index[k]].records, r.record)
		}
	}
	return batches
}
