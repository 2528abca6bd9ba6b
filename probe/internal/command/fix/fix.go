// Package fix asks whether a change's tests fail on the previous source and pass now.
package fix

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// Options say which change to prove, and how.
type Options struct {
	Rev, Base   string
	Tests       []string
	Hunks, Save bool
	QARoot      string
	Record      bool
	Budget      time.Duration
}

// Run proves a fix and reports the results.
func Run(ctx context.Context, s *session.Session, opts Options) error {
	budget, err := session.NewBudget(opts.Budget)
	if err != nil {
		return err
	}
	qa, err := openQA(s, &opts)
	if err != nil {
		return err
	}
	change, err := choose(ctx, s, opts.Rev, opts.Base)
	if err != nil {
		return err
	}
	result := &report.Fix{
		Status:   report.FixNotVerifiable,
		Carried:  append([]string{}, slices.Concat(change.TestSide, change.Declared, change.Kept)...),
		Reverted: append([]string{}, change.Undone()...),
	}
	s.Report.Header.Fix = result
	var cases []judge.Case
	proveAll := func(ctx context.Context) error {
		tests, err := guards(ctx, s, change, qa, opts.Tests)
		if err == nil {
			cases, err = prove(ctx, s, change, tests, len(opts.Tests) > 0 || qa != nil)
		}
		return err
	}
	err = s.Within(ctx, budget, session.Step{What: "the trials of the tests that the report does not list", Do: proveAll})
	if err != nil || s.Report.Header.OutOfTime {
		return err // A test that was not tried might refuse the fix, so nothing is recorded or saved.
	}
	if opts.Record {
		if err := qa.record(s, cases); err != nil {
			return err
		}
	}
	result.Status = judge.FixStatus(cases)
	if result.Status != report.FixVerified {
		s.Report.Unverified()
	}
	if result.Status == report.FixRefused {
		why, err := change.Stale(ctx)
		if err != nil {
			return err
		}
		if why != "" {
			s.Report.Note("A test may fail only because %s.", why)
		}
	}
	if len(change.MaybeFixtures) > 0 && len(cases) > 0 {
		s.Report.Note("Reverted as source, though only tests name it: %s. "+
			"If that is test data, list it under `tests:` in the guard file.", strings.Join(change.MaybeFixtures, ", "))
	}
	if len(change.Kept) > 0 && result.Status == report.FixNotVerifiable {
		s.Report.Note("Not reverted, since it may only serve the tests: %s. If that is the fix, give it a commit of its own.",
			strings.Join(change.Kept, ", "))
	}
	if opts.Hunks && result.Status != report.FixRefused {
		parts := func(ctx context.Context) error { return tryParts(ctx, s, change) }
		if err := s.Within(ctx, budget, session.Step{What: "the parts of the change", Do: parts}); err != nil {
			return err
		}
	}
	if opts.Save && result.Status == report.FixRefused {
		s.Report.Note("Nothing was saved, because a guard is failing.")
	} else if opts.Save {
		return save(ctx, s, change, cases)
	}
	return nil
}

// guards returns the tests that the user or a QA folder names, and else those that the change touched.
func guards(
	ctx context.Context,
	s *session.Session,
	change *session.Change,
	qa *qaRoot,
	ids []string,
) ([]model.Test, error) {
	if qa != nil {
		open, err := qa.tests(ctx, s, change.Now)
		if err != nil {
			return nil, err
		}
		ids = slices.Concat(ids, open)
		if len(ids) == 0 {
			s.Report.Note("No open finding has a test.")
			return nil, nil
		}
	}
	if len(ids) > 0 {
		return session.Named(ctx, change.Now, ids, nil)
	}
	touched, err := change.Touched(ctx)
	switch {
	case len(touched) > 0:
	case len(change.Code) > 0:
		s.Report.NoTest(change.Code)
	default:
		s.Report.Note("The change touches no test and no source.")
	}
	return outline.Chosen(touched), err
}

func prove(
	ctx context.Context,
	s *session.Session,
	change *session.Change,
	tests []model.Test,
	named bool,
) ([]judge.Case, error) {
	project := change.Now
	if err := s.Require(ctx, project, tests...); err != nil {
		return nil, err
	}
	if err := change.Read(ctx, nil, tests); err != nil {
		return nil, err
	}
	waivers, err := s.Waivers(ctx, project)
	if err != nil {
		return nil, err
	}
	each := func(tests []model.Test, counts func(judge.Case) bool) ([]judge.Case, error) {
		s.Expect(len(tests))
		cases := make([]judge.Case, len(tests))
		err := project.Each(ctx, len(tests), func(ctx context.Context, w *trial.Worker, i int) (err error) {
			cases[i], err = Undo(ctx, w, change, tests[i])
			if err != nil {
				return err
			}
			if counts(cases[i]) {
				policy := judge.Policy{Required: named, Undone: true, Waiver: waivers.Reason(cases[i].Guard)}
				s.Report.Record(project.Tree, cases[i], policy)
			}
			s.Done(tests[i].Name)
			return nil
		})
		return lang.Where(cases, counts), err
	}
	narrowed := tests
	if !named {
		if narrowed, err = change.Narrowed(ctx, tests); err != nil {
			return nil, err
		}
	}
	cases, err := each(narrowed, func(judge.Case) bool { return true })
	if err != nil {
		return nil, err
	}
	suites, err := each(withBlindMembers(tests, cases), judge.Case.Verifies)
	return append(cases, suites...), err
}

// withBlindMembers returns the suites of which only members were tried, and all stayed green. Such a suite may yet go
// red, since its hooks and its other members may check what one of them does.
func withBlindMembers(tests []model.Test, cases []judge.Case) []model.Test {
	return lang.Where(tests, func(suite model.Test) bool {
		return !slices.ContainsFunc(cases, func(c judge.Case) bool {
			return c.Guard.ID() == suite.ID() || c.Guard.IsWithin(suite) && c.Verdict != report.Blind
		})
	})
}
