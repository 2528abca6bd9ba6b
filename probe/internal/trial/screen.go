package trial

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Screen says how to run a guard once.
type Screen struct {
	model.Candidate // Zero is the clean code.
	Effort          model.Effort
	Observe         bool           // Note the values that the test receives and checks.
	Lenient         bool           // Let it go on after a fatal check has failed.
	Accuses         bool           // A warning may rest on its passing.
	Trace           bool           // Note which checks it comes to.
	Follow          []model.Sequel // Note what it reaches in these.
}

// Screen adds one run under a generated defect to a record. It shows what is worth a trial, and proves nothing.
func (w *Worker) Screen(ctx context.Context, record *model.Record, screen Screen) error {
	j := w.project.pool.bounded(screen.Effort, model.Defect{Candidate: screen.Candidate}, record)
	j.watch.Observe, j.watch.Lenient = screen.Observe, screen.Lenient
	j.watch.Record = screen.Trace || len(screen.Follow) > 0
	j.watch.Accuses = screen.Accuses
	j.watch.Hasty = screen.Effort < model.Patient
	if screen.Effort > model.Quick || w.project.Settings.Build != "" && screen.Written {
		if err := w.Reset(ctx); err != nil {
			return err
		}
	}
	runs, err := w.runUnder(ctx, j)
	if err != nil {
		return err
	}
	if runs[0].Passed() {
		runs[0].Output = ""
	}
	runs[0].Reached = slices.Clone(slices.DeleteFunc(runs[0].Reached, func(reach model.Reach) bool {
		return !slices.ContainsFunc(screen.Follow, func(sequel model.Sequel) bool { return sequel.Holds(reach.Place) })
	}))
	careful := screen.Effort > model.Quick || screen.Accuses
	traced := screen.Trace && !runs[0].Cut
	record.AddScreening(model.Screening{Candidate: screen.Candidate, Run: runs[0], Careful: careful, Traced: traced})
	return nil
}

// Survey runs some guards of one group together, once, under a defect or with the zero defect on clean code.
// It takes no controls, so it proves nothing. It shows which of them notice.
func (w *Worker) Survey(ctx context.Context, records []*model.Record, d model.Defect) ([]model.Run, error) {
	pool := w.project.pool
	j := job{records: records, defect: d}
	for _, record := range records {
		j.timeout = max(j.timeout, pool.timeLimit(record))
	}
	if d.Generated() && records[0].Guard.Profile != nil {
		j = pool.bounded(model.Careful, d, records...)
		j.watch.Careful = false
	}
	return w.runUnder(ctx, j)
}

// SurveyWithout runs some guards of one group together in a copy that lacks some files, which they may make anew.
func (w *Worker) SurveyWithout(ctx context.Context, records []*model.Record, paths []string) ([]model.Run, error) {
	var gone []inject.File
	for _, path := range paths {
		gone = append(gone, inject.File{Path: path, Absent: true})
	}
	if err := w.write(ctx, gone); err != nil {
		return nil, err
	}
	runs, err := w.run(ctx, job{records: records, timeout: w.project.pool.timeLimit(&model.Record{})})
	if err != nil {
		return nil, err
	}
	return runs, w.Reset(ctx)
}

// Scout runs the tests of one group together on clean code. Each run's trace is that of them all.
func (w *Worker) Scout(ctx context.Context, group []*model.Profile) ([]model.Run, error) {
	if err := w.Reset(ctx); err != nil {
		return nil, err
	}
	j := job{timeout: w.project.pool.timeLimit(&model.Record{})}
	j.watch.Record = true
	for _, profile := range group {
		j.records = append(j.records, &model.Record{Guard: model.Guard{Test: profile.Test, Profile: profile, Confined: true}})
	}
	return w.run(ctx, j)
}

// Inputs runs some guards of one group together on clean code, to see what they ask the system for. Each run's trace is
// that of them all.
func (w *Worker) Inputs(ctx context.Context, records ...*model.Record) ([]model.Run, error) {
	j := job{records: records, timeout: w.project.pool.timeLimit(&model.Record{}), trace: true}
	j.watch.Record = true
	return w.runUnder(ctx, j)
}

// SurveyAfresh is Survey under a generated defect, in a reset copy and with as little as possible left from earlier
// runs. A value that a warm process has kept may hide the defect.
func (w *Worker) SurveyAfresh(ctx context.Context, records []*model.Record, c model.Candidate) ([]model.Run, error) {
	if err := w.Reset(ctx); err != nil {
		return nil, err
	}
	return w.runUnder(ctx, w.project.pool.bounded(model.Careful, model.Defect{Candidate: c}, records...))
}

// runUnder puts a job's defect in, runs the job and takes the defect out.
func (w *Worker) runUnder(ctx context.Context, j job) ([]model.Run, error) {
	d := j.defect
	if d.Generated() && !switches(j.records[0].Guard, d) {
		d.Defect = d.Candidate.Edits()
	}
	if d.Generated() || len(d.Edits) > 0 {
		w.project.pool.count(d)
	}
	if len(d.Edits) > 0 && !switches(j.records[0].Guard, d) {
		files, err := filesOf(d, w.project.Tree)
		if err != nil {
			return unbuilt(j, err.Error()), nil
		}
		if err := w.write(ctx, files); err != nil {
			return nil, err
		}
	}
	spoilable := w.ran
	runs, err := w.run(ctx, j)
	if err != nil {
		return nil, err
	}
	if runs[0].Why == report.Stale && spoilable {
		if err := w.Reset(ctx); err != nil {
			return nil, err
		}
		return w.runUnder(ctx, j)
	}
	if !w.holdsDefect() {
		runs = unbuilt(j, "The tests or the build command rewrote the defect's file.")
	}
	return runs, w.restore(ctx)
}

func unbuilt(j job, why string) (runs []model.Run) {
	for range j.records {
		runs = append(runs, model.Run{Run: controls.Run{Result: report.ResultBuildError, Output: why}})
	}
	return runs
}
