// Package review checks a change before merge, by rules that the change itself cannot redefine.
package review

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/report"

	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// targetVariables name a pull request's target branch in GitHub, GitLab, Bitbucket, Azure, Jenkins and Buildkite.
var targetVariables = []string{
	"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "BITBUCKET_PR_DESTINATION_BRANCH",
	"SYSTEM_PULLREQUEST_TARGETBRANCH", "CHANGE_TARGET", "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
}

// Options say which change to review.
type Options struct {
	Rev, Base  string
	Acceptance string // A revision or a folder.
}

// A review is the state that its steps share.
type review struct {
	*session.Session
	subject, base *scratch.Snapshot
	patches       map[string][]byte // The declared patches that come from the base.
	change        *session.Change
	waivers       *session.Waivers

	entered  map[string]bool // The tests that have an entry.
	declared []judge.Case    // The cases of the guard file's guards.
	touched  map[string]bool // The subject's top-level tests that the change added or edited, or whose hooks it did.
	chosen   []model.Test    // Those of them that get a verdict.
	affected []model.Test    // The subject's tests that the change could affect.
	now      session.Results // Their results.

	old      []model.Test    // The base's tests that the change could affect.
	atBase   map[string]bool // Their ids.
	suspects []suspect       // The base's tests whose strength the change may have lost.
}

// Run reviews a change and reports the results.
func Run(ctx context.Context, s *session.Session, opts Options) error {
	r := &review{Session: s, entered: map[string]bool{}, touched: map[string]bool{}}
	if err := r.choose(ctx, opts); err != nil {
		return err
	}
	if r.subject.Tree == r.base.Tree {
		s.Report.Note("The subject is the same as the base, so there is no change to review. " +
			"Name an earlier one with --base.")
		return nil
	}
	if err := r.settleRules(); err != nil {
		return err
	}
	r.change = s.Compare(r.base, r.subject)
	refused := r.settleComments()
	if opts.Acceptance != "" {
		if err := r.accept(ctx, opts.Acceptance); err != nil {
			return err
		}
	}
	if len(r.change.Code)+len(r.change.TestSide)+len(r.change.Declared) == 0 {
		s.Report.Note("The change touches only prose.")
		s.Report.Measured()
		return nil
	}
	waivers, err := s.Waivers(ctx, r.change.Now)
	if err != nil {
		return err
	}
	r.waivers, waivers.Refused = waivers, refused
	for _, step := range []func(context.Context) error{r.runDeclared, r.runAffected, r.compareWithBase, r.judgeTouched} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *review) choose(ctx context.Context, opts Options) error {
	subject, name, err := r.Subject(ctx, opts.Rev)
	if err != nil {
		return err
	}
	target := opts.Base
	if target == "" {
		target, err = r.target(ctx)
		if err != nil {
			return err
		}
	}
	base, err := r.Repo.MergeBase(ctx, subject, target)
	if err != nil {
		return err
	}
	r.subject, r.base = subject, base
	r.Measure(name, subject)
	r.MeasureAgainst("its merge base with "+target, base)
	return nil
}

// target returns the CI's target branch, else the default branch. The remote's comes first, since in CI the
// local branch is often missing or stale.
func (r *review) target(ctx context.Context) (string, error) {
	for _, variable := range targetVariables {
		if branch := strings.TrimPrefix(os.Getenv(variable), "refs/heads/"); branch != "" {
			if _, err := r.Repo.Revision(ctx, "refs/remotes/origin/"+branch); err == nil {
				return "origin/" + branch, nil
			}
			return branch, nil
		}
	}
	return r.Repo.DefaultBranch(ctx)
}

func (r *review) runDeclared(ctx context.Context) error {
	return r.tryDeclared(ctx, r.change.Now, run.Declared{Guards: r.Settings.Guards, Patches: r.patches}, r.waivers)
}

func (r *review) tryDeclared(
	ctx context.Context,
	p *trial.Project,
	guards run.Declared,
	waivers *session.Waivers,
) error {
	plans, err := guards.Plans(ctx, r.Session, p)
	if err != nil {
		return err
	}
	for _, plan := range plans {
		r.entered[plan.Guard.ID()] = true
	}
	cases, err := run.Try(ctx, r.Session, p, plans, waivers)
	if p == r.change.Now {
		r.declared = cases
	}
	return err
}

// runAffected finds the touched tests, and runs all of the subject's that the change could affect.
func (r *review) runAffected(ctx context.Context) error {
	touched, err := r.change.Touched(ctx)
	if err != nil {
		return err
	}
	for _, touch := range touched {
		r.touched[touch.TopID()] = touch.Excluded == ""
	}
	r.Report.LeftOut(outline.Chosen(touched))
	r.chosen = session.Included(outline.Chosen(touched))
	r.Report.Unsupported(outline.Chosen(touched))
	if len(r.change.Code) > 0 && len(r.change.TestSide) == 0 {
		r.Report.NoTest(r.change.Code)
	}
	r.affected, err = r.affectedIn(ctx, r.change.Now)
	if err != nil {
		return err
	}
	r.now, err = r.RunGroups(ctx, r.change.Now, r.affected, session.Manner{})
	if err != nil {
		return err
	}
	ran := func(test model.Test) bool { return r.now.Run(test.ID()).Result != report.ResultNotRun }
	if slices.ContainsFunc(r.affected, ran) || len(r.change.Code)+len(r.change.TestSide) == 0 {
		r.Report.Measured()
	} else {
		r.Report.Note("No test that this change could affect has run.")
	}
	return nil
}

// affectedIn returns a project's tests that the change could affect, and after them their listed subtests and rows.
func (r *review) affectedIn(ctx context.Context, project *trial.Project) ([]model.Test, error) {
	tests, err := session.Affected(ctx, project, slices.Concat(r.change.Code, r.change.TestSide))
	if err == nil {
		err = r.Require(ctx, project, tests...)
	}
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	var languages []lang.Language
	for _, test := range tests {
		known[test.ID()] = true
		languages = append(languages, project.Owner(test.File))
	}
	listed, err := project.Tests(ctx, slices.Compact(languages)...)
	for _, test := range session.Included(listed) {
		if !known[test.ID()] && known[test.TopID()] {
			tests = append(tests, test)
		}
	}
	return tests, err
}
