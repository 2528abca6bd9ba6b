package trial

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// A Worker is one scratch copy, while it holds a project.
type Worker struct {
	Copy lang.Copy

	project *Project
	disk    Disk
	busy    bool // The pool has lent it.

	used      bool          // Something may have changed the copy since the last reset.
	ran       bool          // Tests have run in it since then.
	tidied    bool          // A runner has started a lasting process in it since then.
	generated bool          // A generated defect has been in it since then, so every run is confined.
	intended  []inject.File // The defect's files as they were written, adaptations included.
	build     *build        // Nil if the build command has not run since the last change.
	longest   time.Duration // For any one run. Zero is no limit beyond the run's own.
}

// A build is one run of the guard file's build command.
type build struct {
	complaint string
	elapsed   time.Duration
}

// Reset makes the copy hold the clean tree and nothing else.
func (w *Worker) Reset(ctx context.Context) error {
	if !w.used {
		return nil
	}
	if err := w.disk.Reset(ctx, w.project.snapshot); err != nil {
		return err
	}
	w.Copy.Defect = nil
	if err := w.disk.Write(w.project.overlay...); err != nil {
		return err
	}
	if err := w.write(ctx, nil); err != nil {
		return err
	}
	w.used, w.ran, w.tidied, w.generated = false, false, false, false
	return nil
}

// tidy resets the copy in the course of a run, for a runner that starts a process which outlives it.
func (w *Worker) tidy(ctx context.Context) error {
	needed, generated := w.ran || w.tidied, w.generated
	if needed && len(w.Copy.Defect) == 0 {
		if err := w.Reset(ctx); err != nil {
			return err
		}
	}
	w.used, w.tidied, w.generated = true, true, generated
	return w.runBuild(ctx)
}

// renew starts again from an empty folder.
func (w *Worker) renew(ctx context.Context) error {
	if err := w.disk.Wipe(); err != nil {
		return err
	}
	w.used = true
	return w.Reset(ctx)
}

// write takes the present defect's files out and puts these in. Whatever runs have left in the copy stays.
func (w *Worker) write(ctx context.Context, files []inject.File) error {
	w.used, w.build = true, nil
	if err := w.disk.Commit(ctx); err != nil {
		return err
	}
	var changes []inject.File
	for _, old := range w.Copy.Defect {
		if slices.ContainsFunc(files, func(f inject.File) bool { return f.Path == old.Path }) {
			continue
		}
		clean, err := inject.Read(w.project.Tree, old.Path)
		if err != nil {
			return err
		}
		changes = append(changes, clean)
	}
	if err := w.disk.Write(append(changes, files...)...); err != nil {
		return err
	}
	w.Copy.Defect = files
	w.Copy.Tree = lang.Over(w.project.Tree, files)
	w.Copy.State = ""
	if w.project.Settings.Build == "" {
		w.Copy.State = w.project.name + fingerprint(files)
	}
	w.intended = slices.Clone(files)
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	if err := w.disk.Commit(ctx, paths...); err != nil { // Otherwise the edit itself could turn a guard red.
		return err
	}
	return w.prepare(ctx)
}

// restore takes the defect's files out. A switch is off as soon as a request does not name it.
func (w *Worker) restore(ctx context.Context) error {
	if len(w.Copy.Defect) == 0 {
		return nil
	}
	return w.write(ctx, nil)
}

// prepare has each language point the copy at itself.
func (w *Worker) prepare(ctx context.Context) error {
	w.Copy.Env = nil
	for _, language := range w.project.Languages() {
		adaptation, err := language.Prepare(ctx, &w.Copy)
		if err != nil {
			return err
		}
		w.Copy.Env = append(w.Copy.Env, adaptation.Env...)
		for _, f := range adaptation.Files {
			if i := slices.IndexFunc(w.intended, func(other inject.File) bool { return other.Path == f.Path }); i >= 0 {
				w.intended[i] = f
			}
			if w.disk.Holds(f) {
				continue
			}
			if err := w.disk.Write(f); err != nil {
				return err
			}
		}
	}
	return nil
}

// holdsDefect reports whether the disk has the defect's bytes.
func (w *Worker) holdsDefect() bool {
	return !slices.ContainsFunc(w.intended, func(f inject.File) bool { return !w.disk.Holds(f) })
}

// fingerprint is equal for equal sets of files.
func fingerprint(files []inject.File) string {
	hash := sha256.New()
	for _, f := range files {
		fmt.Fprintf(hash, "%q %o %t %d\n", f.Path, f.Mode, f.Absent, len(f.Data))
		hash.Write(f.Data)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}

// ErrTooSlow says that a run took longer than Within allows. It is no result of the test.
var ErrTooSlow = errors.New("the run did not end in the time that it could be given")

// Within does some work in which a run that takes longer than a limit ends with ErrTooSlow. Zero is no limit.
func (w *Worker) Within(longest time.Duration, work func() error) error {
	w.longest = longest
	defer func() { w.longest = 0 }()
	return work()
}

// A job is one process to start, for guards of one group that are all run in the same way.
type job struct {
	records []*model.Record
	defect  model.Defect // The one that is in place, if any.
	watch   lang.Watch
	trace   bool
	timeout time.Duration
	alone   bool
}

// run runs a job on the copy as it stands, and returns one run for each of its guards.
func (w *Worker) run(ctx context.Context, j job) ([]model.Run, error) {
	alone := j.alone || slices.ContainsFunc(j.records, (*model.Record).NeedsQuiet)
	end := w.project.pool.admit(alone)
	events, hurried, err := w.start(ctx, j)
	crowded := end()
	if w.ran && errors.Is(err, fs.ErrNotExist) {
		output := "An earlier run removed what this one needs: " + err.Error()
		spoiled := model.Run{Run: controls.Run{Result: report.ResultNotRun, Why: report.Stale, Output: output}}
		return slices.Repeat([]model.Run{spoiled}, len(j.records)), ctx.Err()
	}
	w.ran = true
	if err != nil {
		return nil, err
	}
	if hurried && events.Exit.TimedOut {
		return nil, ErrTooSlow
	}
	runs := make([]model.Run, len(j.records))
	for i, record := range j.records {
		runs[i] = read(events, record, j.defect)
		runs[i].Solitary, runs[i].Crowded = alone, crowded
		runs[i].Output = w.fromRoot(runs[i].Output)
		if hurried && runs[i].Result == report.ResultTimeout {
			return nil, ErrTooSlow
		}
		if j.defect.IsClean() && j.wasStopped(runs[i], events.Exit) {
			runs[i].Result, runs[i].Why = report.ResultNotRun, report.TooSlow // That shows nothing about the guard.
			runs[i].Unloaded = false
			runs[i].Output = fmt.Sprintf("It was stopped after %s.\n%s", j.timeout, runs[i].Output)
		}
		if err := w.outOfSpace(runs[i]); err != nil {
			return nil, err
		}
	}
	return runs, ctx.Err()
}

// wasStopped reports whether the job's time limit ended one of its runs, in the test or on the way to it.
func (j job) wasStopped(run model.Run, exit scratch.Exit) bool {
	isAlone := len(j.records) == 1 && j.records[0].Guard.Company == model.Nobody
	unstarted := exit.TimedOut && (run.Unbuilt() || isAlone && run.Why == report.WrongReason)
	return (run.Result == report.ResultTimeout || unstarted) && run.Elapsed >= j.timeout
}

// fromRoot has the copy's paths in some output start at its root, so that they are the same in each copy, and lead to
// the user's files.
func (w *Worker) fromRoot(output string) string {
	if output == "" || w.Copy.Copy == nil {
		return output
	}
	root := lang.RealPath(w.Copy.Root) + "/"
	return strings.NewReplacer("file://"+root, "./", root, "./", w.Copy.Root+"/", "./").Replace(output)
}

// start builds the copy if need be, and hands a job to its runner. hurried says that Within shortened its time limit.
func (w *Worker) start(ctx context.Context, j job) (events model.Events, hurried bool, err error) {
	w.used = true
	w.generated = w.generated || j.defect.Generated()
	if err := w.runBuild(ctx); err != nil || w.build.complaint != "" {
		return model.Events{Unbuilt: w.build.complaint}, false, err
	}
	guard, limits := j.records[0].Guard, w.project.pool.Limits
	if err := w.commit(ctx, guard.Committed); err != nil {
		return model.Events{}, false, err
	}
	req := lang.Request{
		Company:  guard.Company,
		Trace:    j.trace,
		Env:      guard.Env,
		Timeout:  j.timeout,
		Memory:   limits.Memory,
		Confine:  guard.Confined || w.generated,
		Writable: limits.Writable,
		Watch:    j.watch,
	}
	for _, record := range j.records {
		req.Tests = append(req.Tests, record.Guard.Test)
		if record.Sound() {
			req.Usual += record.Baseline().Elapsed
		}
	}
	req.Plain = guard.Plain || len(w.Copy.Defect) > 0
	if j.defect.Generated() && !req.Plain {
		req.Switch = j.defect.Candidate
	}
	hurried = w.longest > 0 && w.longest < req.Timeout
	if hurried {
		req.Timeout = w.longest
	}
	if !req.Confine {
		w.project.pool.unconfined.Add(1)
		defer w.project.pool.unconfined.Add(1)
	}
	w.Copy.Tidy = w.tidy
	events, err = w.project.runner(guard).Run(ctx, &w.Copy, req)
	return events, hurried, err
}

// commit has the copy's git take some more files as committed, beside those of the defect.
func (w *Worker) commit(ctx context.Context, more []string) error {
	if len(more) == 0 {
		return nil
	}
	paths := slices.Clone(more)
	for _, f := range w.Copy.Defect {
		paths = append(paths, f.Path)
	}
	return w.disk.Commit(ctx, slices.Compact(slices.Sorted(slices.Values(paths)))...)
}

// UnconfinedRuns returns a number that changes whenever any worker starts or ends a run without confinement.
func (w *Worker) UnconfinedRuns() int64 { return w.project.pool.unconfined.Load() }

// runOne runs a job that has one guard.
func (w *Worker) runOne(ctx context.Context, j job) (model.Run, error) {
	runs, err := w.run(ctx, j)
	if err != nil {
		return model.Run{}, err
	}
	return runs[0], nil
}

// runBuild runs the guard file's build command, once after each change to the copy.
func (w *Worker) runBuild(ctx context.Context) error {
	if w.build != nil {
		return nil
	}
	w.build = &build{}
	command := w.project.Settings.Build
	if command == "" {
		return nil
	}
	exit, err := w.Copy.Run(ctx, lang.Request{Timeout: lang.ToolLimit}.Command(&w.Copy, ".", "sh", "-c", command))
	if err != nil {
		return fmt.Errorf("running the build command: %w", err)
	}
	w.build.elapsed = exit.Elapsed
	if exit.Code != 0 {
		w.build.complaint = fmt.Sprintf("%s\nThe build command %q exited with %d.", exit.Output, command, exit.Code)
	}
	return nil
}
