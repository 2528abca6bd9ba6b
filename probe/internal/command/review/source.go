package review

import (
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// readSource reports what the text of the changed source shows: code that knows of its tests, and functions that no
// test could load.
func (r *review) readSource(ctx context.Context) error {
	changed := r.changedLines(r.change.Code)
	accounted := true // Each changed file is code that no test loads, a document or a workflow.
	for _, file := range r.change.Code {
		unloaded, err := r.isUnloaded(ctx, file)
		if err == nil && (unloaded || len(r.affected) > 0) {
			err = r.readFile(ctx, file, changed, unloaded)
		}
		if err != nil {
			return err
		}
		isInert := gate.IsWorkflow(file) || r.change.Now.SideOf(file) == model.Prose
		accounted = accounted && (unloaded && r.change.Reading(file) != nil || isInert)
	}
	if len(r.affected) > 0 || len(r.change.Code)+len(r.change.TestSide) == 0 {
		return nil
	}
	if accounted && len(r.change.TestSide) == 0 {
		r.Report.Note("No test could load what the change touches.")
		r.Report.Measured()
	} else if len(r.Report.Header.Review.Gates) == 0 {
		r.Report.Note("No test that this change could affect has run.")
	}
	return nil
}

func (r *review) readFile(ctx context.Context, file string, changed map[model.Place]bool, unloaded bool) error {
	language := r.change.Now.Owner(file)
	isOwn := func(test model.Test) bool { return r.change.Now.Owner(test.File) == language }
	old, now := lang.Where(r.old, isOwn), lang.Where(r.affected, isOwn)
	if language == nil || len(old)+len(now) == 0 && !unloaded {
		return nil
	}
	err := r.change.Read(ctx, old, append(slices.Clip(now), model.Test{File: file}))
	if err != nil || r.change.Reading(file) == nil {
		return err
	}
	reading := r.change.Reading(file)
	for _, sign := range reading.Aware(file, r.change.Code, changed, old, now) {
		r.Report.TestAware(sign.Place, sign.Source, sign.Test)
	}
	if unloaded {
		for place, name := range reading.Now.ChangedFunctions(file, changed) {
			r.Report.Unreached(place, name)
		}
	}
	return nil
}

// isUnloaded reports whether a file is code in a language that has tests, none of which could load it. A test that is
// left out or cannot be read leaves that open.
func (r *review) isUnloaded(ctx context.Context, file string) (bool, error) {
	language := r.change.Now.Owner(file)
	if _, readable := language.(lang.Frontend); !readable {
		return false, nil
	}
	loaders, err := session.Affected(ctx, r.change.Now, []string{file})
	if err != nil || len(loaders) > 0 {
		return false, err
	}
	tests, err := r.change.Now.Tests(ctx, language)
	if err != nil {
		return false, ctx.Err() // Its tools need not be installed, since none of its tests is to run.
	}
	mayLoad := func(test model.Test) bool {
		return test.Unsupported != "" || test.Excluded != "" && path.Dir(test.File) == path.Dir(file)
	}
	return len(tests) > 0 && !slices.ContainsFunc(tests, mayLoad), nil
}

// findHooks notes the changed files of the test side that hold no test, and in which something that acts by itself
// has changed. One that was empty, and is gone, acted by being there.
func (r *review) findHooks() {
	r.hooks = lang.Where(r.change.TestSide, func(file string) bool {
		reading := r.change.Reading(file)
		wasMark := !lang.Has(r.subject, ".", file) && lang.Content(r.base, file) == ""
		return reading != nil && !lang.InFolder(file, "testdata") && (wasMark || reading.HooksChanged(file))
	})
}
