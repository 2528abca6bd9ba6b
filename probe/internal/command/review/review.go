// Package review checks a change before merge, by rules that the change itself cannot redefine.
package review

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/gate"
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
	Budget     time.Duration
	Tries      int // The most defects for the old form of a test. Zero is the default, which only tests of the core change.
}

// A review is the state that its steps share.
type review struct {
	*session.Session
	subject, base *scratch.Snapshot
	patches       map[string][]byte // The declared patches that come from the base.
	change        *session.Change
	waivers       *session.Waivers
	budget        session.Budget
	tries         int
	files         gate.Change
	hooks         []string // The changed files that hold hooks and no tests.
	isStale       bool     // Some test would run an earlier build.

	hasFailingCommand bool // One that the change turns red fails the review, and vet might only say so again.

	entered  map[string]bool // The tests that have an entry.
	declared []judge.Case    // The cases of the guard file's guards.
	touched  map[string]bool // The subject's top-level tests that the change added or edited, or whose hooks it did.
	edited   map[string]bool // Those of them for which it is more than a hook.
	chosen   []model.Test    // The touched tests that get a verdict.
	asked    []model.Test    // The same, with only its touched members in the place of a suite.
	affected []model.Test    // The subject's tests that the change could affect.
	now      session.Results // Their results.

	old      []model.Test       // The base's tests that the change could affect.
	atBase   map[string]bool    // Their ids.
	forms    map[string]oldForm // What those gave on the new source.
	before   session.Results    // The results there of those that do not simply pass now.
	examined session.Results    // The subject's red tests, run again with care.
	skippers []model.Test       // The subject's tests that the test command may now pass over.
	suspects []suspect          // The base's tests whose strength the change may have lost.

	portedIndexes map[lang.Outliner]*outline.Index
	clean         lang.Memo[cleanKey, *model.Record]
	ingredients   lang.Memo[lang.Language, map[string]lang.Ingredients] // Each project has its own languages.
	failures      lang.Memo[string, []failure]                          // By the id of the base's test.
}

// Run reviews a change and reports the results.
func Run(ctx context.Context, s *session.Session, opts Options) error {
	budget, err := session.NewBudget(opts.Budget)
	if err != nil {
		return err
	}
	r := &review{
		Session:  s,
		budget:   budget,
		tries:    cmp.Or(opts.Tries, mostTries),
		entered:  map[string]bool{},
		touched:  map[string]bool{},
		edited:   map[string]bool{},
		atBase:   map[string]bool{},
		examined: session.Results{},

		portedIndexes: map[lang.Outliner]*outline.Index{},
	}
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
	r.change.Code = append(r.change.Code, r.change.ReadProse(r.change.Now.Sides)...)
	r.files = gate.Change{Base: r.base, Now: r.subject, Files: scratch.Changed(r.base, r.subject)}
	refused := r.settleComments()
	s.Report.Header.Review = &report.Review{Tests: []report.Selected{}}
	r.checkWorkflows()
	var steps []session.Step
	if opts.Acceptance != "" {
		accept := func(ctx context.Context) error { return r.accept(ctx, opts.Acceptance) }
		steps = append(steps, session.Step{What: "the agreed tests", Do: accept})
	}
	if len(r.change.Code)+len(r.change.TestSide)+len(r.change.Declared) == 0 {
		s.Report.Note("The change touches only prose.")
		s.Report.Measured()
		return s.Within(ctx, budget, steps...)
	}
	start := func(ctx context.Context) (err error) {
		if r.waivers, err = s.Waivers(ctx, r.change.Now); err != nil {
			return err
		}
		r.waivers.Refused = refused
		return r.runDeclared(ctx)
	}
	return s.Within(ctx, budget, append(steps,
		session.Step{What: "the declared guards", Do: start},
		session.Step{What: "the search for an earlier build", Do: r.checkBuild},
		r.ifCurrent("the affected tests", r.runAffected),
		r.ifCurrent("the base's tests on the new source", r.compareWithBase),
		r.ifCurrent("the project's test command", r.checkGates),
		r.ifCurrent("the runs of whole suites", r.runWider),
		r.ifCurrent("the reading of the changed source", r.readSource),
		r.ifCurrent("the audit of the new and edited tests, and of what their old forms caught", r.judgeTouched),
	)...)
}

// checkBuild leaves the change unverified if some test would run an earlier build in its place.
func (r *review) checkBuild(ctx context.Context) error {
	why, err := r.change.Stale(ctx)
	if err != nil || why == "" {
		return err
	}
	r.isStale = true
	r.Report.Note("The affected tests were not judged, since their results would not be of this change: %s.", why)
	r.Report.Unverified()
	return nil
}

// ifCurrent returns a step that is taken only if the tests run the change, and no earlier build.
func (r *review) ifCurrent(what string, do func(context.Context) error) session.Step {
	return session.Step{What: what, Do: func(ctx context.Context) error {
		if r.isStale {
			return nil
		}
		return do(ctx)
	}}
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
