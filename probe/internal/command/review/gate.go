package review

import (
	"context"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// An answer is what one test shows of a gate.
type answer int

const (
	noAnswer  answer = iota
	notItsJob        // The gate did not go red for this test at the base either.
	holds
	disabled
)

// A gateCheck asks of one command whether it still goes red.
type gateCheck struct {
	*review
	*target
}

// checkGates shows, for each test command that the change could steer, that it still goes red when a test fails.
func (r *review) checkGates(ctx context.Context) error {
	r.findHooks()
	targets, err := r.targets(ctx)
	if err != nil {
		return err
	}
	for i, t := range targets {
		if slices.ContainsFunc(targets[:i], func(other *target) bool { return other.isDisabled && other.Edit == t.Edit }) {
			continue // One edit is one fault, and one command often calls the other.
		}
		g := gateCheck{r, t}
		if t.Line != "" {
			r.Report.Header.Review.Gates = append(r.Report.Header.Review.Gates, t.String())
		}
		if err := g.check(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (g gateCheck) check(ctx context.Context) error {
	samples, done, err := g.begin(ctx)
	if err != nil || done {
		return err
	}
	answers := map[answer]int{}
	for _, s := range samples {
		if answers[holds]+answers[notItsJob] >= g.wanted() && answers[holds] > 0 {
			break
		}
		a, err := g.try(ctx, s)
		g.isDisabled = a == disabled
		if err != nil || g.isDisabled {
			return err
		}
		answers[a]++
	}
	switch {
	case answers[holds] > 0:
		g.Report.Measured()
		if tried := answers[holds] + answers[notItsJob]; g.Line != "" && tried < len(g.tests) {
			g.Report.Note("%s was tried with a sample of %d of its %d tests failing.", g.Name, tried, len(g.tests))
		}
	case answers[notItsJob] > 0:
		g.Report.Note("%s does not go red for the tests that were tried, and did not at the base.", g.Name)
	default:
		g.Report.GateUnmeasured(g.Gate, "no test was found for which it could be compared with the base", "")
	}
	return nil
}

// begin runs a command on clean code, and returns the tests to try it with. It is done if that settles the matter.
func (g gateCheck) begin(ctx context.Context) (samples []sample, done bool, err error) {
	if g.Line == "" {
		return g.samples(g.before), false, nil
	}
	now, err := g.baseline(ctx, g.change.Now, model.Test{})
	if err != nil {
		return nil, false, err
	}
	if !now.Sound() {
		return nil, true, g.explainRed(ctx, now.Baseline())
	}
	before, err := g.baseline(ctx, g.change.Before, model.Test{})
	if err != nil || before.Sound() {
		return g.samples(nil), false, err
	}
	var old []model.Test
	for _, s := range g.tests {
		old = append(old, s.old)
	}
	results, err := g.RunGroups(ctx, g.change.Before, old, session.Manner{})
	return g.samples(results), false, err
}

// explainRed accounts for a command that does not pass on the subject. If a test fails there, it is right not to.
func (g gateCheck) explainRed(ctx context.Context, run model.Run) error {
	var tests []model.Test
	for _, s := range g.tests {
		tests = append(tests, s.now)
	}
	results, err := g.RunGroups(ctx, g.change.Now, tests, session.Manner{})
	isAmiss := func(test model.Test) bool { return judge.IsAmiss(results.Run(test.ID())) }
	if err == nil && (!judge.Stops(run) || !slices.ContainsFunc(tests, isAmiss)) {
		g.Report.GateUnmeasured(g.Gate, "it does not pass on clean code, in a confined copy", run.Output)
	}
	return err
}

// try has one test fail on the subject, and runs the gate. Only if that exits 0 is the base asked.
func (g gateCheck) try(ctx context.Context, s sample) (answer, error) {
	gate, err := g.baseline(ctx, g.change.Now, s.now)
	if err != nil {
		return noAnswer, err
	}
	failures, err := g.failuresOf(ctx, s)
	if err != nil {
		return noAnswer, err
	}
	result := noAnswer
	for _, f := range failures {
		run := gate.Baseline()
		if f.now.Mutant != nil && run.Why != report.Skipped {
			if !gate.Sound() {
				break
			}
			if run, err = under(ctx, g.change.Now, gate, f.now); err != nil {
				return noAnswer, err
			}
		}
		if judge.LetsThrough(run) {
			return g.compare(ctx, s, f, run)
		}
		if judge.Stops(run) {
			result = holds
		}
		// A linter may object to a defect too, so a command that does not name the test gets another.
		if result == holds && (g.Line == "" || strings.Contains(run.Output, lastWord(s.now.Name))) {
			break
		}
	}
	return result, nil
}

// compare reports a gate that let a failure through, once a trial has shown that it stopped one at the base.
func (g gateCheck) compare(ctx context.Context, s sample, f failure, now model.Run) (answer, error) {
	clean, err := g.baseline(ctx, g.change.Before, s.old)
	if err != nil {
		return noAnswer, err
	}
	switch {
	case f.old.Mutant == nil && judge.LetsThrough(clean.Baseline()):
		return notItsJob, nil
	case f.old.Mutant == nil && judge.Declared(clean).Verdict == report.Failing:
	case !clean.Sound():
		return noAnswer, nil
	default:
		switch c, err := tried(ctx, g.change.Before, clean, f.old); {
		case err != nil:
			return noAnswer, err
		case c.Verdict == report.Blind || c.Reason == report.ResultDiscarded:
			return notItsJob, nil
		case c.Verdict != report.Proven:
			return noAnswer, nil
		}
	}
	if sure, err := g.bearsOut(ctx, s, f); err != nil || !sure {
		return noAnswer, err
	}
	g.Report.GateDisabled(g.change.Now.Tree, g.Gate, s.now, f.now, now)
	return disabled, nil
}

// baseline returns the confined clean runs of the command, or of a test if the gate is its runner.
func (g gateCheck) baseline(ctx context.Context, p *trial.Project, test model.Test) (*model.Record, error) {
	if g.Line != "" {
		return g.commandRecord(ctx, p, g.String(), g.activation(g.target.Dir)+g.String())
	}
	return g.cleanRecord(ctx, p, model.Guard{Test: test, Confined: true, Env: unattended})
}

// checkWorkflows warns of the steps of CI workflows that ran tests, and that the change drops or softens.
func (r *review) checkWorkflows() {
	for _, s := range r.files.Softenings(r.Settings.Gate) {
		r.Report.GateChanged(s.Place, s.Command, s.How)
	}
}
