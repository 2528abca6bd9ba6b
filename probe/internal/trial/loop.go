package trial

import (
	"context"
	"errors"
	"slices"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/report"
)

var errNoChange = errors.New("the defect changes nothing")

// Try adds one trial to an exam whose baseline held: the defect's runs, then a clean run in the same copy.
func (b *Bench) Try(ctx context.Context, e *Exam, d Defect) error {
	t := controls.Trial{Expect: e.Guard.Expect, AssertionOnly: d.AssertionOnly, NewCode: d.NewCode}
	var hint string
	files, err := d.files(b.lab.Tree)
	if err != nil {
		hint = err.Error()
	} else if hint, err = b.cycle(ctx, e, d, files, &t); err != nil {
		return err
	}
	e.Evidence.Trials, e.Defects, e.Hints = append(e.Evidence.Trials, t), append(e.Defects, d), append(e.Hints, hint)
	return nil
}

func (d Defect) files(tree inject.Tree) ([]inject.File, error) {
	if d.Problem != nil {
		return nil, d.Problem
	}
	files, err := d.Apply(tree)
	if err == nil && len(files) == 0 {
		err = errNoChange
	}
	return files, err
}

func (b *Bench) cycle(ctx context.Context, e *Exam, d Defect, files []inject.File, t *controls.Trial) (hint string, err error) {
	if err := b.Reset(ctx); err != nil {
		return "", err
	}
	if err := b.inject(ctx, e, d, files); err != nil {
		return "", err
	}
	t.Written = b.holdsDefect()
	if t.Injected, err = b.runInjected(ctx, e, d); err != nil {
		return "", err
	}
	if t.Standing = b.holdsDefect(); !t.Standing {
		hint = "the guard or the build command rewrote the injected file; inject into what that file is made from"
	}
	if t.Result() == report.ResultBuildError && len(t.Injected) == 1 {
		return hint, nil
	}
	b.lab.site.count(d)
	if t.Standing && t.Result() == report.ResultPass && e.Guard.Probe == nil {
		if t.Trace, hint, err = b.trace(ctx, e, d.Defect); err != nil {
			return "", err
		}
	}
	if err := b.restore(ctx); err != nil {
		return "", err
	}
	restored, err := b.runGuard(ctx, e, Defect{}, false)
	if err != nil {
		return "", err
	}
	if t.Restored = &restored; t.Doubtful() {
		t.Recheck, err = b.recheck(ctx, e)
	}
	return hint, err
}

// inject writes the defect's files, unless a switch holds it.
func (b *Bench) inject(ctx context.Context, e *Exam, d Defect, files []inject.File) error {
	b.generated = d.Mutant != nil
	if e.switches(d) {
		return nil
	}
	return b.Lay(ctx, files)
}

// restore takes the defect's files out. A switch is off as soon as a request does not name it.
func (b *Bench) restore(ctx context.Context) error {
	if len(b.Stage.Laid) == 0 {
		return nil
	}
	return b.Lay(ctx, nil)
}

// runInjected runs the guard under the defect. A crash, a hang or a lack of memory is repeated with nothing
// else running, since load can cause all three.
func (b *Bench) runInjected(ctx context.Context, e *Exam, d Defect) ([]controls.Run, error) {
	var runs []controls.Run
	for {
		died := slices.ContainsFunc(runs, func(r controls.Run) bool { return r.Result.Red() && r.Result != report.ResultFail })
		mustRepeat := died && !d.AssertionOnly && !runs[len(runs)-1].Solitary
		if len(runs) >= b.lab.site.limits.Repeat && !mustRepeat {
			return runs, nil
		}
		run, err := b.runGuard(ctx, e, d, died && !d.AssertionOnly)
		if err != nil {
			return nil, err
		}
		if len(runs) == 0 && run.Result.Red() {
			if run, err = b.unlessUnbuildable(ctx, e, d, run); err != nil {
				return nil, err
			}
		}
		if runs = append(runs, run); run.Result == report.ResultBuildError {
			return runs, nil
		}
	}
}

// unlessUnbuildable turns a red run into a build error where the guard itself can't tell the two apart.
func (b *Bench) unlessUnbuildable(ctx context.Context, e *Exam, d Defect, run controls.Run) (controls.Run, error) {
	if d.Lacks != nil && d.Lacks(run.Output) {
		run.Result = report.ResultBuildError
	}
	if e.Guard.File != "" || e.Guard.Expect != nil {
		return run, nil
	}
	for _, lang := range b.lab.Languages {
		complaint, err := lang.Rejects(ctx, &b.Stage)
		if err != nil || complaint != "" {
			return controls.Run{Result: report.ResultBuildError, Output: complaint}, err
		}
	}
	return run, nil
}

// recheck runs the guard several times in a new copy, to tell a flaky guard from a spoiled copy.
func (b *Bench) recheck(ctx context.Context, e *Exam) ([]controls.Run, error) {
	if err := b.renew(ctx); err != nil {
		return nil, err
	}
	var runs []controls.Run
	for range rechecks {
		run, err := b.runGuard(ctx, e, Defect{}, false)
		if err != nil {
			return nil, err
		}
		if runs = append(runs, run); run.Result.Red() {
			break
		}
	}
	return runs, nil
}
