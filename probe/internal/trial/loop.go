package trial

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

const (
	fullRepeat  = 5
	leastRepeat = 2
	// A slow guard gets as many runs as fit into this time, and its entry says how many.
	proofTime = time.Minute
)

var errNoChange = errors.New("the defect changes nothing")

// An Attempt says how to try a defect.
type Attempt struct {
	model.Defect
	Effort model.Effort // For a generated defect that must fire a check.
	// Earlier is a run under the defect that counts as the first. It is for a guard that a full trial has shown to be
	// steady, and that now needs just one more run each way.
	Earlier *model.Run
}

// Try adds a trial to a record whose baseline held.
//
// If its runs contradict each other, the guard is run on clean code in a new copy with nothing else running. If it is
// steady there and others had run beside it, the trial is repeated alone.
func (w *Worker) Try(ctx context.Context, record *model.Record, attempt Attempt) error {
	files, err := filesOf(attempt.Defect, w.project.Tree)
	if err != nil {
		record.AddTrial(model.Trial{Defect: attempt.Defect, Hint: err.Error()})
		return nil
	}
	for _, again := range []bool{false, true} {
		l := loop{Worker: w, record: record, attempt: attempt, files: files, alone: again}
		if err := l.run(ctx); err != nil {
			return err
		}
		l.trial.Replaces = again
		record.AddTrial(l.trial)
		steady := !slices.ContainsFunc(l.trial.Recheck, func(run controls.Run) bool { return run.Result.Red() })
		if !l.trial.Doubtful() || !l.crowded || !steady {
			break
		}
		attempt.Earlier = nil
	}
	return nil
}

func filesOf(d model.Defect, tree inject.Tree) ([]inject.File, error) {
	if d.Problem != nil {
		return nil, d.Problem
	}
	files, err := d.Apply(tree)
	if err == nil && len(files) == 0 {
		err = errNoChange
	}
	return files, err
}

// A loop is one trial in the making.
type loop struct {
	*Worker
	record  *model.Record
	attempt Attempt
	files   []inject.File
	alone   bool

	trial   model.Trial
	repeat  int  // How many runs under the defect are wanted.
	crowded bool // Some run had another beside it.
}

func (l *loop) run(ctx context.Context) error {
	d := l.attempt.Defect
	l.trial.Defect, l.trial.Expect = d, l.record.Guard.Expect
	l.trial.AssertionOnly, l.trial.NewCode = d.AssertionOnly, d.NewCode
	l.trial.Written, l.trial.Standing = true, true
	if err := l.Reset(ctx); err != nil {
		return err
	}
	if earlier := l.attempt.Earlier; earlier != nil {
		l.trial.Injected, l.crowded, l.repeat = []controls.Run{earlier.Run}, earlier.Crowded, leastRepeat
	}
	runs := l.interleave
	if l.record.Guard.Repeat > 0 {
		runs = l.race
	}
	if err := runs(ctx); err != nil {
		return err
	}
	if l.trial.Result() == report.ResultBuildError && len(l.trial.Injected) == 1 {
		return nil
	}
	l.project.pool.count(d)
	return l.finish(ctx)
}

// interleave makes the runs under the defect, and the clean ones between them.
func (l *loop) interleave(ctx context.Context) (err error) {
	for err == nil && l.wantsAnother() {
		if l.wantsClean() {
			err = l.runBetween(ctx)
		} else {
			err = l.runInjected(ctx)
		}
	}
	return err
}

// wantsAnother reports whether more runs could still add to a proof.
func (l *loop) wantsAnother() bool {
	runs := l.trial.Injected
	switch {
	case len(runs) == 0:
		return true
	case l.trial.Result() == report.ResultBuildError, l.trial.Doubtful(), !l.trial.Standing:
		return false
	case slices.ContainsFunc(l.trial.Between, notGreen):
		return false
	case l.trial.Result() == report.ResultPass && l.project.pool.Repeat > 0 && !l.attempt.Generated():
		return len(runs) < l.repeat // The defect may show in only some runs.
	case !l.trial.Result().Red(), l.attempt.AssertionOnly && l.trial.Result() != report.ResultFail:
		return len(runs) < min(l.repeat, leastRepeat)
	}
	return len(runs) < l.repeat || l.died() && !runs[len(runs)-1].Solitary
}

// wantsClean gives a trial its order: with D for a run under the defect and C for a clean one, CDDDDCCCDC. A guard that
// is red at random follows that once in 1,024 times at most. Of all orders, it is also the one that a guard which is
// red in windows of time follows least often, since its stretches differ most in length.
func (l *loop) wantsClean() bool {
	return l.trial.Result().Red() && len(l.trial.Injected) == l.repeat-1 && len(l.trial.Between) < l.repeat-2
}

// died reports a crash, a hang or a lack of memory that may count as red. Load can cause all three, so the last run
// under the defect then has the machine to itself.
func (l *loop) died() bool {
	return !l.attempt.AssertionOnly && slices.ContainsFunc(l.trial.Injected, func(run controls.Run) bool {
		return run.Result.Red() && run.Result != report.ResultFail
	})
}

func (l *loop) runInjected(ctx context.Context) error {
	d, pool := l.attempt.Defect, l.project.pool
	if len(l.Copy.Defect) == 0 && !switches(l.record.Guard, d) {
		if err := l.write(ctx, l.files); err != nil {
			return err
		}
		l.trial.Written = l.trial.Written && l.holdsDefect()
	}
	j := job{records: []*model.Record{l.record}, defect: d, timeout: pool.timeLimit(l.record)}
	if d.Generated() && d.AssertionOnly {
		j = pool.bounded(max(l.attempt.Effort, model.Careful), d, l.record)
		j.watch.Careful = false
	}
	j.alone = l.alone || l.died() && len(l.trial.Injected)+1 >= l.repeat
	run, err := l.runOne(ctx, j)
	if err == nil && len(l.trial.Injected) == 0 {
		l.repeat = l.affordable(run)
		run, err = l.unlessUnbuildable(ctx, run)
	}
	if !l.holdsDefect() {
		l.trial.Standing = false
		l.trial.Hint = "the guard or the build command rewrote the injected file; inject into what that file is made from"
	}
	l.trial.Injected = append(l.trial.Injected, run.Run)
	l.crowded = l.crowded || run.Crowded
	return err
}

// switches reports whether a defect is switched on instead of written.
func switches(guard model.Guard, d model.Defect) bool {
	return d.Generated() && !d.Candidate.Written && guard.Profile != nil && !guard.Plain
}

// affordable returns how many runs under the defect the guard gets, given the first.
func (l *loop) affordable(first model.Run) int {
	if repeat := l.project.pool.Repeat; repeat > 0 {
		return repeat
	}
	pair := first.Elapsed + l.record.Baseline().Elapsed + time.Millisecond
	if l.build != nil {
		pair += l.build.elapsed
	}
	return min(max(int(proofTime/pair), leastRepeat), fullRepeat)
}

// runClean runs the guard in the same copy, with the clean bytes back.
func (l *loop) runClean(ctx context.Context, alone bool) (controls.Run, error) {
	if err := l.restore(ctx); err != nil {
		return controls.Run{}, err
	}
	j := job{records: []*model.Record{l.record}, timeout: l.project.pool.timeLimit(l.record), alone: alone}
	run, err := l.runOne(ctx, j)
	l.crowded = l.crowded || run.Crowded
	return run.Run, err
}

func (l *loop) runBetween(ctx context.Context) error {
	run, err := l.runClean(ctx, l.alone)
	l.trial.Between = append(l.trial.Between, run)
	return err
}

// finish makes the last clean run, and the extra runs that a green or a doubtful trial needs.
func (l *loop) finish(ctx context.Context) (err error) {
	stayedGreen := l.trial.Standing && l.trial.Result() == report.ResultPass && !l.trial.Doubtful()
	if stayedGreen && l.record.Guard.Profile == nil && !l.attempt.Generated() {
		l.trial.Trace, l.trial.Hint, err = l.trace(ctx, []*model.Record{l.record}, l.attempt.Defect)
		if err != nil {
			return err
		}
	}
	restored, err := l.runClean(ctx, l.alone)
	l.trial.Restored = &restored
	if err != nil || !l.trial.Doubtful() {
		return err
	}
	if err := l.renew(ctx); err != nil {
		return err
	}
	for range max(steadyRuns, l.record.Guard.Repeat) {
		run, err := l.runClean(ctx, true)
		l.trial.Recheck = append(l.trial.Recheck, run)
		if err != nil || run.Result.Red() {
			return err
		}
	}
	return nil
}
