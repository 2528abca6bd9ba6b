package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

type company = func(context.Context, *trial.Bench, runner.Test) (bool, error)

// companyOf runs a group as a whole at most once, however many of its tests are red alone. Only those that pass
// there, and not alone without the audit, are worth runs of their own among their neighbours.
func (a *auditor) companyOf(profiles []*runner.Profile) company {
	var once runner.Memo[bool, map[string]report.Result]
	return func(ctx context.Context, b *trial.Bench, test runner.Test) (bool, error) {
		if err := b.Reset(ctx); err != nil {
			return false, err
		}
		if alone, err := b.RunAlone(ctx, a.ordinary(test)); err != nil || alone.Result == report.ResultPass {
			return false, err
		}
		together, err := once.Get(true, func() (map[string]report.Result, error) { return a.runTogether(ctx, b, profiles) })
		// If the process died before a subtest had its turn, its parent alone may still be company enough.
		result := together[test.ID()]
		return result == report.ResultPass || !result.Red() && test.Top().Name != test.Name, err
	}
}

func (a *auditor) runTogether(ctx context.Context, b *trial.Bench, profiles []*runner.Profile) (map[string]report.Result, error) {
	tests, byID := make([]runner.Test, len(profiles)), map[string]report.Result{}
	for i, profile := range profiles {
		tests[i] = a.ordinary(profile.Test)
	}
	if err := b.Reset(ctx); err != nil {
		return nil, err
	}
	results, err := b.RunSuite(ctx, tests)
	for i, result := range results {
		byID[tests[i].ID()] = result.Result
	}
	return byID, err
}

// ordinary returns a test as its own runner runs it, with nothing of the audit's.
func (a *auditor) ordinary(test runner.Test) runner.Test {
	test.Runner = a.lab.Owner(test.File)
	return test
}

// begin starts a guard's quest, which is over at once if the guard is waived, unsound or too slow for the budget.
func (a *auditor) begin(ctx context.Context, b *trial.Bench, profile *runner.Profile, judged bool, among company) (*quest, error) {
	guard := trial.Guard{Test: profile.Test, Probe: &runner.Probe{Confine: true}, Company: among}
	q := &quest{Profile: profile, exam: &trial.Exam{Guard: guard}, judged: judged, over: true}
	if judged {
		q.waiver = a.waivers.Reason(guard)
	}
	for i, assertion := range q.Assertions {
		if assertion.Waiver != "" && !a.waivers.Honours(assertion.File, assertion.Waiver) {
			q.Assertions[i].Waiver, q.Assertions[i].Waived = "", false
		}
	}
	q.witness, q.claimed = slices.Repeat([]int{-1}, len(profile.Assertions)), make([]bool, len(profile.Assertions))
	if q.waiver != "" || a.outOfTime() {
		return q, nil
	}
	err := b.Within(a.longestBaseline(), func() error { return a.takeBaseline(ctx, b, q) })
	if q.slow = errors.Is(err, trial.ErrTooSlow); q.slow {
		q.exam, q.reach, err = &trial.Exam{Guard: guard}, nil, nil
	}
	return q, err
}

// takeBaseline records a guard's reach. A guard that is not green under the switch is tried as its runner would
// run it, then without the switch, and then without confinement, to find out what stands in its way.
func (a *auditor) takeBaseline(ctx context.Context, b *trial.Bench, q *quest) (err error) {
	if q.exam, err = b.Examine(ctx, q.exam.Guard); err != nil {
		return err
	}
	q.reach, q.opened = q.exam.Baseline.Reach, q.exam.Baseline.Opened
	if verdict := q.exam.Decide().Verdict; verdict == report.Failing {
		err = a.diagnose(ctx, b, q)
	} else if a.Plain && q.exam.Sound() {
		q.exam.Guard.Probe.Plain = true
	}
	if err != nil {
		return err
	}
	if q.exam.Sound() && !q.finding.Confined && !q.finding.Unwatched {
		q.remembered = a.memory.witnesses(q)
		q.start()
	}
	q.exam.Baseline.Reach = nil
	return nil
}

func (a *auditor) diagnose(ctx context.Context, b *trial.Bench, q *quest) error {
	among := q.exam.Guard.Company
	examine := func(probe runner.Probe) (*trial.Exam, error) {
		return b.Examine(ctx, trial.Guard{Test: q.Test, Probe: &probe, Company: among})
	}
	var err error
	if q.exam, err = b.Examine(ctx, trial.Guard{Test: a.ordinary(q.Test), Company: among}); err != nil || !q.exam.Sound() {
		return err
	}
	plain, err := examine(runner.Probe{Plain: true, Confine: true})
	if err != nil || plain.Sound() {
		if err == nil {
			q.exam, q.reach, q.opened = plain, plain.Baseline.Reach, plain.Baseline.Opened
		}
		return err
	}
	free, err := examine(runner.Probe{Plain: true})
	if err == nil {
		q.finding.Confined, q.finding.Unwatched = free.Sound(), !free.Sound()
	}
	return err
}
