package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// oldFiles is the step before those of a language: the changed files are put back whole.
const oldFiles = lang.OldSource - 1

// allSteps are the ways to undo a change, from the whole old source down to gutting what is new.
var allSteps = []lang.Step{oldFiles, lang.OldSource, lang.OldBodies, lang.GutNew}

// Undo tries one test against the change undone, in ever smaller steps until one settles it. The change must have
// read the test.
func Undo(ctx context.Context, w *trial.Worker, change *session.Change, test model.Test) (judge.Case, error) {
	return undo(ctx, w, change, test, allSteps)
}

// UndoBriefly is Undo for a change that need not be a fix. The old bodies cost each test a search for a revert that
// builds, so a test that needs new code gets them only if it does not notice that code being gutted.
func UndoBriefly(ctx context.Context, w *trial.Worker, change *session.Change, test model.Test) (judge.Case, error) {
	c, err := undo(ctx, w, change, test, []lang.Step{oldFiles, lang.OldSource, lang.GutNew})
	isClear := c.Verdict == report.Proven || c.Verdict == report.Blind && !c.Standing[c.Trial].NewCode
	if err != nil || isClear || !c.Sound() {
		return c, err
	}
	return Undo(ctx, w, change, test)
}

func undo(
	ctx context.Context,
	w *trial.Worker,
	change *session.Change,
	test model.Test,
	steps []lang.Step,
) (judge.Case, error) {
	record, err := w.Baseline(ctx, model.Guard{Test: test})
	if err != nil {
		return judge.Case{}, err
	}
	u := judge.Undoing{Record: record, OnlyChores: onlyChores(change), OnlyComments: onlyComments(change)}
	u.OnlyDependencies = change.OnlyNamesDependencies()
	if !record.Sound() || len(change.Source) == 0 {
		return u.Case(), nil
	}
	reading := change.Reading(test.File)
	u.NeedsNew = reading != nil && (reading.Added.Imported(reading.Now, test) || reading.Added.Starts(reading.Now, test))
	for _, step := range steps {
		if u.NeedsNew && step <= lang.OldSource {
			continue
		}
		if err := w.Reset(ctx); err != nil {
			return judge.Case{}, err
		}
		defect, err := defectOf(ctx, w, change, test, step)
		switch {
		case err != nil:
			u.Trouble = fmt.Errorf("the change could not be undone: %w", err)
			continue
		case record.Guard.Company > model.Nobody && change.Now.EditsTests(defect):
			u.NeedsOthers = true
			continue
		case len(defect.Edits) == 0 || wasTried(record, defect):
			continue
		}
		if err := w.Try(ctx, record, trial.Attempt{Defect: defect}); err != nil {
			return judge.Case{}, err
		}
		if u.Settled(step == lang.OldBodies) {
			break
		}
	}
	return u.Case(), ctx.Err()
}

// defectOf returns one step's defect for a test. It has no edits if the test's language has no such step.
func defectOf(
	ctx context.Context, w *trial.Worker, change *session.Change, test model.Test, step lang.Step,
) (defect model.Defect, err error) {
	language := change.Now.Owner(test.File)
	undone := lang.Change{Base: change.Base, Source: change.Undone()}
	defect.Lacks = func(string, model.Place) bool { return true } // Without outlines, any missing name may be new.
	if reading := change.Reading(test.File); reading != nil {
		undone.Lacks = reading.Added.Names
		trips, handed := reading.Added.Trips(reading.Now, test), reading.Added.Handed(reading.Now, test)
		defect.Lacks = func(name string, at model.Place) bool {
			return trips(name, at) || at.File == "" && slices.Contains(handed, name)
		}
	}
	if step == lang.GutNew {
		defect.NewCode, defect.Lacks = true, nil
	}
	fileReverter, revertsFiles := language.(lang.FileReverter)
	reverter, reverts := language.(lang.Reverter)
	switch {
	case step == oldFiles && revertsFiles:
		defect.Defect, err = fileReverter.OldFiles(undone, change.TestSide)
	case step == oldFiles:
		defect.Defect, err = lang.PutBack(change.Now.Tree, undone)
	case reverts:
		var reversal lang.Reversal
		reversal, err = reverter.Undo(ctx, &w.Copy, undone, test, step)
		defect.Defect, defect.AssertionOnly = reversal.Defect, reversal.Partial
	}
	return defect, err
}

func wasTried(record *model.Record, defect model.Defect) bool {
	return slices.ContainsFunc(
		record.Trials(),
		func(t model.Trial) bool { return slices.Equal(t.Defect.Edits, defect.Edits) },
	)
}

// onlyChores reports whether all that can be undone is prose and dot files, such as a change log or CI settings.
func onlyChores(change *session.Change) bool {
	return !slices.ContainsFunc(change.Code, func(file string) bool {
		return change.Now.Sides.Claimed(file) || !strings.HasPrefix(file, ".")
	})
}

// onlyComments reports whether every changed file of the guarded code differs only in layout and comments.
func onlyComments(change *session.Change) bool {
	return len(change.Code) > 0 && !slices.ContainsFunc(change.Code, func(file string) bool {
		reading := change.Reading(file)
		return reading == nil || !outline.SameCode(reading.Base, reading.Now, file)
	})
}
