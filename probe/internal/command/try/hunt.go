package try

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// mostTrials bounds the tests of one group that get a full trial, of those that went red together.
const mostTrials = 5

// A Hunter looks for the tests that catch a defect. It runs each group on clean code only once.
type Hunter struct {
	session *session.Session
	project *trial.Project
	clean   session.Results
}

// NewHunter returns a hunter for a project.
func NewHunter(s *session.Session, project *trial.Project) *Hunter {
	return &Hunter{s, project, session.Results{}}
}

// A hunt is the search for one defect's tests.
type hunt struct {
	*Hunter
	judge.Hunt
	title  string         // The name of each guard. Empty is its test's.
	passed [][]model.Test // The groups that stayed green.
}

// Catch runs the tests that a defect could affect, the likeliest first, until one is proven to catch it.
func (h *Hunter) Catch(ctx context.Context, defect model.Defect, title string) (judge.Hunt, error) {
	search := &hunt{Hunter: h, Hunt: judge.Hunt{Defect: defect}, title: title}
	err := search.catch(ctx, 1)
	return search.Hunt, err
}

// catch stops after the first group that has a proof. wanted is how many proofs that group is asked for.
func (h *hunt) catch(ctx context.Context, wanted int) error {
	var files []string
	for _, edit := range h.Defect.Edits {
		files = append(files, edit.File)
	}
	affected, err := session.Affected(ctx, h.project, slices.Compact(files))
	if err != nil {
		return err
	}
	if err := h.session.Require(ctx, h.project, affected...); err != nil {
		return err
	}
	for _, group := range session.Groups(h.project, affected) {
		if err := h.runClean(ctx, group); err != nil {
			return err
		}
		err := h.project.With(ctx, func(w *trial.Worker) error { return h.putTo(ctx, w, group, wanted) })
		if err != nil || len(h.Proven()) > 0 || h.Unbuilt {
			return err
		}
	}
	return h.weighUnseen(ctx, files)
}

// weighUnseen raises a doubt if the tests that stayed green use another copy of the code, or if there are tests that
// cannot be listed, and so were not run.
func (h *hunt) weighUnseen(ctx context.Context, files []string) error {
	languages := lang.Where(h.project.Languages(), func(language lang.Language) bool {
		_, canRead := language.(lang.Frontend)
		return !canRead || slices.ContainsFunc(files, language.Owns)
	})
	tests, err := h.project.Tests(ctx, languages...)
	if i := slices.IndexFunc(tests, func(test model.Test) bool { return test.Unsupported != "" }); i >= 0 {
		h.Doubt = "guardprobe cannot list the tests of " + tests[i].File + ", and tries one only if it is named"
	}
	if err != nil || len(h.passed) == 0 {
		return err
	}
	return h.project.With(ctx, func(w *trial.Worker) error {
		trace, hint, err := w.Reach(ctx, h.passed[0][:1], h.Defect)
		if trace.Foreign {
			h.Doubt = hint
		}
		return err
	})
}

func (h *Hunter) runClean(ctx context.Context, group []model.Test) error {
	unrun := lang.Where(group, func(test model.Test) bool { return h.clean[test.ID()] == nil })
	results, err := h.session.RunGroups(ctx, h.project, unrun, session.Manner{})
	maps.Copy(h.clean, results)
	return err
}

// putTo runs one group under the defect, and gives a full trial to those that notice.
func (h *hunt) putTo(ctx context.Context, w *trial.Worker, group []model.Test, wanted int) error {
	if err := h.weighUnsound(ctx, w, group); err != nil {
		return err
	}
	green := slices.Concat(h.clean.Green(h.project, group)...)
	if len(green) == 0 {
		return nil
	}
	if err := w.Reset(ctx); err != nil {
		return err
	}
	runs, err := w.Survey(ctx, green, h.Defect)
	if err != nil {
		return err
	}
	var red, unclear, passed []model.Test
	for i, run := range runs {
		switch test := green[i].Guard.Test; {
		case run.Passed():
			passed = append(passed, test)
		case run.Result.Red():
			red = append(red, test)
		case run.Why != report.Skipped:
			unclear = append(unclear, test)
			h.Unbuilt = h.Unbuilt || run.Unbuilt()
		}
	}
	if len(passed) > 0 {
		h.passed = append(h.passed, passed)
	}
	return h.prove(ctx, w, slices.Concat(red, unclear), wanted)
}

// weighUnsound raises a doubt if a test that is not green on clean code may reach the defect.
func (h *hunt) weighUnsound(ctx context.Context, w *trial.Worker, group []model.Test) error {
	unsound := lang.Where(group, func(test model.Test) bool {
		return !h.clean.IsGreen(test.ID()) && h.clean.Run(test.ID()).Why != report.Skipped
	})
	if len(unsound) == 0 || h.Doubt != "" {
		return nil
	}
	reaching, err := h.reaching(ctx, w, unsound, 1)
	if len(reaching) > 0 {
		h.Doubt = reaching[0].ID() + " may run that code, and does not pass on clean code"
	}
	return err
}

// prove gives full trials to tests that did not stay green beside their group.
func (h *hunt) prove(ctx context.Context, w *trial.Worker, tests []model.Test, wanted int) error {
	for i, test := range tests {
		if i == mostTrials || len(h.Proven()) == wanted || i > 0 && h.Unbuilt && len(h.Proven()) == 0 {
			break
		}
		if err := h.try(ctx, w, test); err != nil {
			return err
		}
		if h.Cases[len(h.Cases)-1].Verdict == report.Blind {
			h.Doubt = test.ID() + " passes under it alone, but did not beside its neighbours"
		}
	}
	return nil
}

func (h *hunt) try(ctx context.Context, w *trial.Worker, test model.Test) error {
	guard := model.Guard{Test: test, Title: cmp.Or(h.title, test.Name)}
	record, err := run.Plan{Guard: guard, Defects: []model.Defect{h.Defect}}.Try(ctx, w)
	if err == nil {
		h.Cases = append(h.Cases, judge.Declared(record))
	}
	return err
}

// reaching returns up to so many tests of one group that may run the defect's code. It finds them by halving.
func (h *hunt) reaching(ctx context.Context, w *trial.Worker, tests []model.Test, most int) ([]model.Test, error) {
	if most <= 0 {
		return nil, nil
	}
	trace, _, err := w.Reach(ctx, tests, h.Defect)
	if err != nil || trace.Loaded == report.Broken || trace.Ran == report.Broken {
		return nil, err
	}
	if len(tests) == 1 || trace.Ran != report.Held {
		return tests[:min(most, len(tests))], nil
	}
	first, err := h.reaching(ctx, w, tests[:len(tests)/2], most)
	if err != nil {
		return nil, err
	}
	second, err := h.reaching(ctx, w, tests[len(tests)/2:], most-len(first))
	return slices.Concat(first, second), err
}
