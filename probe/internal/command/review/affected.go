package review

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// mostNamed bounds the changed files for which it is asked, one by one, which tests they affect.
const mostNamed = 20

// runAffected finds the touched tests, and runs all of the subject's that the change could affect.
func (r *review) runAffected(ctx context.Context) error {
	touched, err := r.change.Touched(ctx)
	if err != nil {
		return err
	}
	for _, touch := range touched {
		r.touched[touch.TopID()] = touch.Excluded == ""
		r.edited[touch.TopID()] = !touch.Indirect
	}
	r.Report.LeftOut(outline.Chosen(touched))
	r.chosen = session.Included(outline.Chosen(touched))
	if r.asked, err = r.change.Narrowed(ctx, r.chosen); err != nil {
		return err
	}
	if err := r.reportUnreadable(ctx, outline.Chosen(touched)); err != nil {
		return err
	}
	source := lang.Where(r.change.Code, func(file string) bool {
		return isProduct(file) && r.change.Now.SideOf(file) != model.Prose
	})
	if len(source) > 0 && len(r.change.TestSide) == 0 {
		r.Report.NoTest(source)
	}
	if err := r.selectTests(ctx); err != nil {
		return err
	}
	reasons, err := r.reasons(ctx)
	if err != nil {
		return err
	}
	r.now, err = r.RunGroups(ctx, r.change.Now, r.affected, session.Manner{Inputs: r.changesData()})
	if err != nil {
		return err
	}
	r.Report.Unlisted(lang.Where(slices.Collect(maps.Values(r.now)), func(record *model.Record) bool {
		return slices.Contains(r.change.TestSide, record.Guard.File)
	}))
	ran := &r.Report.Header.Review.Tests
	for _, test := range r.affected {
		if r.now.Run(test.ID()).Result != report.ResultNotRun && (test.Holder == "" || r.now[test.TopID()] == nil) {
			*ran = append(*ran, report.Selected{ID: test.ID(), Why: reasons[test.TopID()]})
		}
	}
	started := func(test report.Selected) bool { return !r.now.Run(test.ID).Unbuilt() }
	switch {
	case slices.ContainsFunc(*ran, started), len(r.change.Code)+len(r.change.TestSide) == 0:
		r.Report.Measured()
	case len(*ran) > 0:
		r.Report.Note("No test that this change could affect builds and starts.")
		r.Report.Unverified()
	case len(r.affected) > 0:
		r.Report.Note("No test that this change could affect has run.")
	}
	return nil
}

// reportUnreadable gives an entry to each file whose tests cannot be read, if it is touched or is itself changed data.
func (r *review) reportUnreadable(ctx context.Context, touched []model.Test) error {
	data := slices.DeleteFunc(slices.Concat(r.change.Code, r.change.TestSide), r.change.IsCode)
	tests, err := session.AffectedOrLeftOut(ctx, r.change.Now, data)
	isTouched := func(test model.Test) bool { return slices.Contains(outline.Files(touched), test.File) }
	tests = lang.Where(tests, func(test model.Test) bool { return slices.Contains(data, test.File) && !isTouched(test) })
	r.Report.Unsupported(slices.Concat(touched, tests))
	return err
}

// isProduct tells the project's own code and data from the files that only say how to test it.
func isProduct(file string) bool {
	return !gate.IsWorkflow(file) && !gate.IsSettings(file) && !gate.IsRecipe(file)
}

// selectTests finds the tests of both trees that the change could affect. One that counts in either tree counts in
// both, or it would seem to have come or gone.
func (r *review) selectTests(ctx context.Context) error {
	files := slices.Concat(r.change.Code, r.change.TestSide)
	now, err := session.Affected(ctx, r.change.Now, files)
	if err != nil {
		return err
	}
	old, err := session.Affected(ctx, r.change.Before, files)
	if err != nil {
		return err
	}
	r.affected, err = r.completed(ctx, r.change.Now, now, old)
	if err != nil {
		return err
	}
	r.old, err = r.completed(ctx, r.change.Before, old, now)
	r.setAsideRunnerless()
	for _, test := range r.old {
		r.atBase[test.ID()] = true
	}
	return err
}

// setAsideRunnerless leaves out the tests of inner packages whose runner is not installed, such as a repository's
// examples, and so leaves the change unverified. If there are no other tests they stay, and fail with what they lack.
func (r *review) setAsideRunnerless() {
	lacksRunner := func(test model.Test) bool { return test.LacksRunner }
	all := slices.Concat(r.affected, r.old)
	aside := lang.Where(all, lacksRunner)
	if len(aside) == 0 || len(aside) == len(all) {
		return
	}
	r.affected = slices.DeleteFunc(r.affected, lacksRunner)
	r.old = slices.DeleteFunc(r.old, lacksRunner)
	r.chosen = slices.DeleteFunc(r.chosen, lacksRunner)
	files := slices.Compact(slices.Sorted(slices.Values(outline.Files(aside))))
	r.Report.Note("The change could affect tests whose runner is not installed: %s. Install their package's dependencies.",
		strings.Join(files, ", "))
	r.Report.Unverified()
}

// completed returns some of a project's tests, and after them its listed subtests, rows and tests that go with those or
// with others.
func (r *review) completed(ctx context.Context, p *trial.Project, tests, others []model.Test) ([]model.Test, error) {
	has, wanted := map[string]bool{}, map[string]bool{}
	for _, test := range tests {
		has[test.ID()] = true
	}
	var languages []lang.Language
	for _, test := range slices.Concat(tests, others) {
		wanted[test.ID()] = true
		if language := p.Owner(test.File); language != nil && !slices.Contains(languages, language) {
			languages = append(languages, language)
		}
	}
	listed, err := p.Tests(ctx, languages...)
	if err != nil {
		return nil, err
	}
	tests = slices.Clone(tests)
	for _, test := range session.Included(listed) {
		if !has[test.ID()] && wanted[test.TopID()] {
			tests = append(tests, test)
		}
	}
	return tests, r.Require(ctx, p, tests...)
}

// reasons says why each affected test is run. A file that is no code may be read by any test near it, which is worth a
// note where that alone brings tests in.
func (r *review) reasons(ctx context.Context) (map[string]string, error) {
	reasons := map[string]string{}
	for id, isEdited := range r.edited {
		reasons[id] = "the change edits a hook or data that it may use"
		if isEdited {
			reasons[id] = "the change adds or edits it"
		}
	}
	isCode := r.change.IsCode
	files := slices.Concat(r.change.Code, r.change.TestSide)
	files = append(lang.Where(files, isCode), slices.DeleteFunc(files, isCode)...)
	isOpen := func(test model.Test) bool { return reasons[test.TopID()] == "" }
	for _, file := range files[:min(len(files), mostNamed)] {
		for _, project := range []*trial.Project{r.change.Now, r.change.Before} {
			if !slices.ContainsFunc(r.affected, isOpen) {
				return reasons, nil
			}
			tests, err := session.Affected(ctx, project, []string{file})
			if err != nil {
				return nil, err
			}
			why := "it could load " + file
			if !isCode(file) {
				why = "it could read " + file
			}
			tests = lang.Where(tests, isOpen)
			for _, test := range tests {
				reasons[test.TopID()] = why
			}
			if len(tests) > 0 && !isCode(file) && isProduct(file) && slices.Contains(r.change.Code, file) {
				r.Report.Note("Some tests were run only because they could read %s.", file)
			}
		}
	}
	for _, test := range lang.Where(r.affected, isOpen) {
		reasons[test.TopID()] = "it could load or read one of the many changed files"
	}
	return reasons, nil
}
