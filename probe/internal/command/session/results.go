package session

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// Results hold, by test id, the record of one clean run among the test's whole group.
type Results map[string]*model.Record

// Run returns a test's run, or the zero run.
func (r Results) Run(id string) model.Run {
	if r[id] == nil {
		return model.Run{}
	}
	return r[id].Baseline()
}

// Green returns, group by group, the records of those of some tests that passed.
func (r Results) Green(project *trial.Project, tests []model.Test) (groups [][]*model.Record) {
	tests = slices.DeleteFunc(slices.Clone(tests), func(test model.Test) bool { return !r.Run(test.ID()).Passed() })
	for _, group := range Groups(project, tests) {
		var records []*model.Record
		for _, test := range group {
			records = append(records, r[test.ID()])
		}
		groups = append(groups, records)
	}
	return groups
}

// A Lacks function says whether some tests, if they fail over a name, do so because their tree lacks it.
type Lacks func(tests []model.Test) func(name string, at model.Place) bool

// RunGroups runs each group of some tests in one process, as the plain runner would. lacks may be nil.
func (s *Session) RunGroups(ctx context.Context, p *trial.Project, tests []model.Test, lacks Lacks) (Results, error) {
	groups := Groups(p, tests)
	s.Expect(len(groups))
	records := make([][]*model.Record, len(groups))
	err := p.Each(ctx, len(groups), func(ctx context.Context, w *trial.Worker, i int) (err error) {
		var clean model.Defect
		if lacks != nil {
			clean.Lacks = lacks(groups[i])
		}
		records[i], err = runGroup(ctx, w, groups[i], clean)
		s.Done(groups[i][0].File)
		return err
	})
	results := Results{}
	for _, record := range slices.Concat(records...) {
		results[record.Guard.ID()] = record
	}
	return results, err
}

// runGroup gives a test a process of its own if it gets no turn in the group's, because another ends that.
func runGroup(ctx context.Context, w *trial.Worker, tests []model.Test, clean model.Defect) ([]*model.Record, error) {
	var records []*model.Record
	for _, test := range tests {
		records = append(records, &model.Record{Guard: model.Guard{Test: test, Company: model.Group}})
	}
	runs, err := w.Survey(ctx, records, clean)
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		if run.Why == report.WrongReason {
			alone, err := w.Survey(ctx, []*model.Record{{Guard: model.Guard{Test: tests[i]}}}, clean)
			if err != nil {
				return nil, err
			}
			run = alone[0]
		}
		records[i].AddClean(run)
	}
	return records, nil
}

// Follow runs groups of green tests under a defect until one of them notices, and returns the defect's fate.
func Follow(ctx context.Context, w *trial.Worker, groups [][]*model.Record, defect model.Defect) (judge.Fate, error) {
	fate := judge.Unrun
	for _, group := range groups {
		runs, err := w.Survey(ctx, group, defect)
		if err != nil {
			return judge.Unknown, err
		}
		fate = max(fate, judge.FateOf(runs...))
		if fate > judge.Survived {
			break
		}
	}
	return fate, nil
}
