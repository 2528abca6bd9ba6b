package fix

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// Trials try tests against a change undone.
type Trials struct {
	*session.Session
	Change  *session.Change
	Undo    func(context.Context, *trial.Worker, *session.Change, model.Test) (judge.Case, error)
	Whole   bool             // A suite is one test, and not its touched members.
	Settled func(judge.Case) // It is told of each case as soon as that stands, by any worker.
}

// Run returns the cases of some touched tests. If no member of a suite is proven, the suite may be: its hooks and its
// other members may check what one of them does.
func (t Trials) Run(ctx context.Context, tests []model.Test) (cases []judge.Case, err error) {
	narrowed := tests
	if !t.Whole {
		if narrowed, err = t.Change.Narrowed(ctx, tests); err != nil {
			return nil, err
		}
	}
	isOpen := func(c judge.Case) bool {
		isAsked := slices.ContainsFunc(tests, func(test model.Test) bool { return test.ID() == c.Guard.ID() })
		return !isAsked && !isProven(c)
	}
	cases, err = t.each(ctx, narrowed, func(c judge.Case) bool { return !isOpen(c) })
	if err != nil {
		return nil, err
	}
	suites, err := t.each(ctx, lang.Where(tests, func(suite model.Test) bool {
		return !slices.ContainsFunc(cases, func(c judge.Case) bool { return c.Guard.IsWithin(suite) && !isOpen(c) })
	}), isProven)
	if err != nil {
		return nil, err
	}
	for _, suite := range lang.Where(suites, isProven) {
		cases = slices.DeleteFunc(cases, func(c judge.Case) bool { return c.Guard.IsWithin(suite.Guard.Test) })
		cases = append(cases, suite)
	}
	for _, c := range lang.Where(cases, isOpen) {
		t.Settled(c)
	}
	return cases, nil
}

func isProven(c judge.Case) bool { return c.Verdict == report.Proven }

func (t Trials) each(ctx context.Context, tests []model.Test, stands func(judge.Case) bool) ([]judge.Case, error) {
	t.Expect(len(tests))
	cases := make([]judge.Case, len(tests))
	return cases, t.Change.Now.Each(ctx, len(tests), func(ctx context.Context, w *trial.Worker, i int) (err error) {
		if cases[i], err = t.Undo(ctx, w, t.Change, tests[i]); err != nil {
			return err
		}
		if stands(cases[i]) {
			t.Settled(cases[i])
		}
		t.Done(tests[i].Name)
		return nil
	})
}
