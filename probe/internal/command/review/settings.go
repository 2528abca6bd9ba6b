package review

import (
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// withOldSettings returns those of the base's tests that pass a filter and whose runner settings the change edits, and
// the subject with the base's test side and settings.
func (r *review) withOldSettings(wanted func(model.Test) bool) ([]model.Test, *trial.Project, error) {
	var settings []string
	tests := lang.Where(lang.Where(r.old, wanted), func(test model.Test) bool {
		own := lang.Where(r.files.Settings(test.File), func(file string) bool {
			return slices.Contains(r.change.Code, file) && path.Base(file) != "go.mod"
		})
		settings = slices.Compact(slices.Sorted(slices.Values(append(settings, own...))))
		return len(own) > 0
	})
	overlay, err := r.ofBase(slices.Concat(r.change.TestSide, settings))
	if err != nil || len(tests) == 0 {
		return nil, nil, err
	}
	return tests, r.Project(r.subject, overlay...), nil
}

// buildWithOldSettings gives the base's settings to the old forms that do not build, since the new ones may name a
// file of the test side that the base lacks. A crash there may only show that the new source needs the new settings.
func (r *review) buildWithOldSettings(ctx context.Context, forms map[string]oldForm) error {
	tests, project, err := r.withOldSettings(func(test model.Test) bool { return forms[test.ID()].Unbuilt() })
	if err != nil || len(tests) == 0 {
		return err
	}
	results, err := r.RunGroups(ctx, project, tests, session.Manner{Lacks: r.tripsOverLostName})
	for id, record := range results {
		if run := record.Baseline(); run.Passed() || run.Result == report.ResultFail {
			forms[id] = oldForm{Run: run, project: project, oldSettings: true}
		}
	}
	return err
}

// undoSettings runs the old forms that pass under the base's runner settings too, if the change edits those. One that
// is red there has had its way eased by a setting, and not by a fix.
func (r *review) undoSettings(ctx context.Context, forms map[string]oldForm) error {
	tests, project, err := r.withOldSettings(func(test model.Test) bool {
		form := forms[test.ID()]
		return form.Passed() && !form.ported && !form.oldSettings
	})
	if err != nil || len(tests) == 0 {
		return err
	}
	before, err := r.RunGroups(ctx, r.change.Before, tests, session.Manner{})
	if err != nil {
		return err
	}
	red := lang.Where(tests, func(test model.Test) bool { return before.Run(test.ID()).Result.Red() })
	results, err := r.RunGroups(ctx, project, red, session.Manner{})
	for id, record := range results {
		if record.Baseline().Result.Red() {
			forms[id] = oldForm{Run: record.Baseline(), project: project, oldSettings: true}
		}
	}
	return err
}
