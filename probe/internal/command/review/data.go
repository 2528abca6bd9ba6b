package review

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// undoData runs the tests that pass in both forms with the base's version of the data that only tests name. No rule
// can tell whether such a file is their expectation or what they guard, so a red one is a warning.
func (r *review) undoData(ctx context.Context, forms map[string]oldForm) error {
	files := lang.Where(r.change.OnlyTestsName(r.change.Now.Sides, r.affected), isProduct)
	if len(files) == 0 {
		return nil
	}
	tests := lang.Where(r.affected, func(test model.Test) bool {
		return test.Holder == "" && forms[test.ID()].Passed() && r.now.Run(test.ID()).Passed()
	})
	undone := slices.Concat(r.change.TestSide, files)
	overlay, err := r.ofBase(undone)
	if err != nil {
		return err
	}
	project := r.Project(r.subject, overlay...)
	tests = slices.Concat(lang.Where(session.Groups(project, tests), func(group []model.Test) bool {
		return !r.runsAlike(ctx, project, group, undone)
	})...)
	results, err := r.RunGroups(ctx, project, tests, session.Manner{})
	if err != nil {
		return err
	}
	for _, test := range tests {
		if forms[test.ID()].ported || !results.Run(test.ID()).Result.Red() {
			continue
		}
		record, err := baseline(ctx, project, test)
		if err != nil {
			return err
		}
		if judge.Declared(record).Verdict == report.Failing {
			r.Report.DataFollows(r.subject, test, files, record.Baseline())
		}
	}
	return nil
}
