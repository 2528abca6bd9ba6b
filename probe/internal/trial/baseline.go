package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// steadyRuns is how many clean runs in a row, with nothing else running, show that a guard is steady by itself.
const steadyRuns = 5

// Baseline runs a guard on the clean tree, and starts its record.
//
// A guard that is red gets more runs. If it is green whenever nothing runs beside it, it goes on alone. If it is green
// only among its neighbours, it goes on among them.
func (w *Worker) Baseline(ctx context.Context, guard model.Guard) (*model.Record, error) {
	record, err := w.begin(ctx, guard)
	if err != nil || !record.Baseline().Result.Red() {
		return record, err
	}
	if record.Baseline().Crowded {
		guard.Alone = true
		record, err = w.Repeat(ctx, guard, steadyRuns)
		if err != nil || len(record.Clean()) > 1 {
			return record, err
		}
	}
	if err := w.addClean(ctx, record, true); err != nil || record.Clean()[1].Passed() || guard.File == "" {
		return record, err
	}
	return w.findCompany(ctx, record)
}

// An unloaded is a test that did not build or load, with the error.
type unloaded struct {
	id, output string
}

// begin returns a record with a guard's first clean run. Once one test of a group was seen not to build or load under
// its own runner, the group runs as a whole, and that run stands for each test that the same error kept from it.
func (w *Worker) begin(ctx context.Context, guard model.Guard) (*model.Record, error) {
	record, key := &model.Record{Guard: guard}, keyOf(guard, model.Group)
	known, _ := w.project.unloaded.Load(key)
	if first, isDoubted := known.(unloaded); isDoubted && first.id != guard.ID() {
		runs, err := w.together(ctx, guard, model.Group)
		if run := runs[guard.ID()]; err != nil || run.Unloaded && run.Output == first.output {
			record.AddClean(run)
			return record, err
		}
	}
	err := w.addClean(ctx, record, false)
	if err == nil && guard.Profile == nil && guard.File != "" && record.Baseline().Unloaded {
		w.project.unloaded.LoadOrStore(key, unloaded{guard.ID(), record.Baseline().Output})
	}
	return record, err
}

// Repeat runs a guard on the clean tree up to a number of times, as long as it passes and with nothing beside it.
func (w *Worker) Repeat(ctx context.Context, guard model.Guard, times int) (*model.Record, error) {
	record := &model.Record{Guard: guard}
	for len(record.Clean()) == 0 || record.Sound() && len(record.Clean()) < times {
		if err := w.addClean(ctx, record, true); err != nil {
			return nil, err
		}
	}
	return record, nil
}

// addClean adds a run in a reset copy.
func (w *Worker) addClean(ctx context.Context, record *model.Record, alone bool) error {
	if err := w.Reset(ctx); err != nil {
		return err
	}
	j := job{records: []*model.Record{record}, timeout: w.project.pool.timeLimit(record), alone: alone}
	j.watch.Record = record.Guard.Profile != nil && len(record.Clean()) == 0
	j.trace = j.watch.Record
	run, err := w.runOne(ctx, j)
	if err != nil {
		return err
	}
	record.AddClean(run)
	return nil
}

// findCompany returns the record of a guard among the fewest neighbours that make it green, or else the one given.
func (w *Worker) findCompany(ctx context.Context, alone *model.Record) (*model.Record, error) {
	guard := alone.Guard
	if guard.Profile != nil {
		plain := &model.Record{Guard: model.Guard{Test: guard.Test}}
		if err := w.addClean(ctx, plain, false); err != nil || plain.Sound() {
			return alone, err // It is the audit that stands in its way.
		}
	}
	for _, company := range []model.Company{model.Siblings, model.Group, model.Imports, model.Suite} {
		if company <= alone.Guard.Company {
			continue
		}
		worth, err := w.mayPassAmong(ctx, guard, company)
		if err != nil {
			return nil, err
		}
		if !worth {
			continue
		}
		guard.Company, guard.Alone = company, false
		among := &model.Record{Guard: guard}
		if err := w.addClean(ctx, among, false); err != nil {
			return nil, err
		}
		if among.Sound() {
			return among, w.addClean(ctx, among, false)
		}
	}
	return alone, nil
}

// mayPassAmong reports whether a guard is worth a run in some company. However many tests are red, a group or a suite
// runs as a whole only once.
func (w *Worker) mayPassAmong(ctx context.Context, guard model.Guard, company model.Company) (bool, error) {
	if company == model.Siblings {
		return guard.Holder != "", nil
	}
	if company > model.Group && guard.Suite == "" {
		return false, nil
	}
	runs, err := w.together(ctx, guard, company)
	run, listed := runs[guard.ID()]
	return run.Passed() || !listed && runs[guard.TopID()].Result != "", err
}

func keyOf(guard model.Guard, company model.Company) string {
	return fmt.Sprintf("%d %q %q", company, guard.Group, guard.Env)
}

// A groupRun is a run of a whole group, with the limit that Within had set for it.
type groupRun struct {
	runs    map[string]model.Run
	allowed time.Duration
}

// together returns the one clean run of a guard's whole group in some company, by the ids of its tests. A run that
// Within has stopped is made again only when it can be given more time.
func (w *Worker) together(ctx context.Context, guard model.Guard, company model.Company) (map[string]model.Run, error) {
	key := keyOf(guard, company)
	run := func() (groupRun, error) {
		runs, err := w.runTogether(ctx, guard, company)
		return groupRun{runs, w.longest}, err
	}
	made, err := w.project.together.Get(key, run)
	if errors.Is(err, ErrTooSlow) && (w.longest == 0 || w.longest > made.allowed) {
		w.project.together.Forget(key)
		made, err = w.project.together.Get(key, run)
	}
	return made.runs, err
}

func (w *Worker) runTogether(
	ctx context.Context,
	guard model.Guard,
	company model.Company,
) (map[string]model.Run, error) {
	if err := w.Reset(ctx); err != nil {
		return nil, err
	}
	language := w.project.Owner(guard.File)
	listed, err := w.project.neighbours.Get(language, func() ([]model.Test, error) { return language.List(ctx, &w.Copy) })
	listed = slices.DeleteFunc(slices.Clone(listed), func(t model.Test) bool {
		return t.Group != guard.Group || t.Excluded != ""
	})
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	j := job{timeout: w.project.pool.timeLimit(&model.Record{}), alone: true}
	for _, test := range listed {
		j.records = append(j.records, &model.Record{Guard: model.Guard{Test: test, Company: company, Env: guard.Env}})
	}
	runs, err := w.run(ctx, j)
	results := map[string]model.Run{}
	for i, run := range runs {
		results[listed[i].ID()] = run
	}
	return results, err
}
