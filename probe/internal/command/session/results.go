package session

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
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

// IsGreen reports whether a test passed with no help from the other groups of its suite.
func (r Results) IsGreen(id string) bool {
	return r.Run(id).Passed() && r[id].Guard.Company <= model.Group
}

func (r Results) needsSuite(id string) bool {
	return r[id] != nil && r[id].Guard.Company == model.Suite
}

// Green returns, group by group, the records of those of some tests that passed so.
func (r Results) Green(project *trial.Project, tests []model.Test) (groups [][]*model.Record) {
	tests = slices.DeleteFunc(slices.Clone(tests), func(test model.Test) bool { return !r.IsGreen(test.ID()) })
	for _, group := range Groups(project, tests) {
		var records []*model.Record
		for _, test := range group {
			records = append(records, r[test.ID()])
		}
		groups = append(groups, records)
	}
	return groups
}

// Manner says how groups are run. The zero Manner is as the plain runner would.
type Manner struct {
	Confined bool
	Inputs   bool // Note what each group asks the system for, where its language can.
	// Lacks, if set, returns what tells whether some tests fail over a name only because their tree lacks it.
	Lacks func(tests []model.Test) func(name string, at model.Place) bool
	// Like has the results of other forms of the tests. One that needed its whole suite there is judged among it.
	Like Results
}

// RunGroups runs each group of some tests in one process.
func (s *Session) RunGroups(ctx context.Context, p *trial.Project, tests []model.Test, how Manner) (Results, error) {
	groups := Groups(p, tests)
	s.Expect(len(groups))
	records := make([][]*model.Record, len(groups))
	err := p.Each(ctx, len(groups), func(ctx context.Context, w *trial.Worker, i int) (err error) {
		own := how
		_, itemizes := p.Owner(groups[i][0].File).(lang.Itemizer)
		own.Inputs = how.Inputs && itemizes
		records[i], err = runGroup(ctx, w, groups[i], own)
		s.Done(groups[i][0].File)
		return err
	})
	results := Results{}
	for _, record := range slices.Concat(records...) {
		results[record.Guard.ID()] = record
	}
	return results, err
}

// runGroup gives a test a process of its own if it gets no turn in the group's, because that ends early.
func runGroup(ctx context.Context, w *trial.Worker, tests []model.Test, how Manner) ([]*model.Record, error) {
	var clean model.Defect
	if how.Lacks != nil {
		clean.Lacks = how.Lacks(tests)
	}
	var records []*model.Record
	for _, test := range tests {
		guard := model.Guard{Test: test, Company: model.Group, Confined: how.Confined}
		records = append(records, &model.Record{Guard: guard})
	}
	var runs []model.Run
	var err error
	if how.Inputs {
		runs, err = w.Inputs(ctx, records...)
	} else {
		runs, err = w.Survey(ctx, records, clean)
	}
	if err != nil {
		return nil, err
	}
	for i, run := range runs {
		if run.Why == report.WrongReason || run.Why == report.TooSlow && len(tests) > 1 {
			guard := model.Guard{Test: tests[i], Confined: how.Confined}
			alone, err := w.Survey(ctx, []*model.Record{{Guard: guard}}, clean)
			if err != nil {
				return nil, err
			}
			run = alone[0]
		}
		records[i].AddClean(run)
	}
	return records, retryInSuite(ctx, w, records, clean, how.Like)
}

// retryInSuite gives a group's red tests one run among their whole suite, as the plain runner would run them, and
// replaces the records of those that pass there, or that are known to need it.
func retryInSuite(
	ctx context.Context, w *trial.Worker, records []*model.Record, clean model.Defect, like Results,
) error {
	var places []int
	var again []*model.Record
	for i, record := range records {
		guard, run := record.Guard, record.Baseline()
		if guard.Suite != "" && (run.Result.Red() || run.Unbuilt() && like.needsSuite(guard.ID())) {
			guard.Company = model.Suite
			places, again = append(places, i), append(again, &model.Record{Guard: guard})
		}
	}
	if len(again) == 0 {
		return nil
	}
	if err := w.Reset(ctx); err != nil {
		return err
	}
	runs, err := w.Survey(ctx, again, clean)
	for i, run := range runs {
		if run.Passed() || like.needsSuite(again[i].Guard.ID()) {
			again[i].AddClean(run)
			records[places[i]] = again[i]
		}
	}
	return err
}

// Follow runs groups of green tests under a defect until one of them surely notices, and returns the defect's fate.
func Follow(ctx context.Context, w *trial.Worker, groups [][]*model.Record, defect model.Defect) (judge.Fate, error) {
	fate := judge.Unrun
	for _, group := range groups {
		runs, err := SurveySurely(ctx, w, group, defect)
		if err != nil {
			return judge.Unknown, err
		}
		fate = max(fate, judge.FateOf(runs...))
		if fate == judge.Caught || runs[0].Result == report.ResultBuildError {
			break
		}
	}
	return fate, nil
}

// SurveySurely runs green tests of one group under a defect. If one notices, they run without the defect and under it
// again, and a red run counts only for a test that follows. Any other has no result.
func SurveySurely(ctx context.Context, w *trial.Worker, group []*model.Record, d model.Defect) ([]model.Run, error) {
	runs, err := w.Survey(ctx, group, d)
	for _, next := range []model.Defect{{}, d} {
		if err != nil || !slices.ContainsFunc(runs, judge.Noticed) {
			break
		}
		var again []model.Run
		again, err = w.Survey(ctx, group, next)
		for i, run := range again {
			follows := next.IsClean() && run.Passed() || !next.IsClean() && judge.Noticed(run)
			if judge.Noticed(runs[i]) && !follows {
				runs[i].Result, runs[i].Why = report.ResultNotRun, report.Unstable
			}
		}
	}
	return runs, err
}
