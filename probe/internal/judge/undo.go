package judge

import (
	"errors"
	"slices"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// The reasons why a change could not be undone under a test.
var (
	errNoSource = errors.New("the change alters no code, so there is nothing to undo; " +
		"`guardprobe audit` tries tests against generated defects")
	errNeighbours = errors.New("the test passes only after other tests, and some of those don't build against the old " +
		"source; make it pass alone")
	errInstalled = errors.New("the change edits only manifests and lock files, and what is installed stays as it is; " +
		"install the old dependencies, and run the test by hand")
	errNoRevert = errors.New("the test builds against no earlier form of the code that it uses, and runs no new " +
		"function; `guardprobe audit` tries it against generated defects")
)

// An Undoing is the evidence on one test under a change that was undone in ever smaller steps.
type Undoing struct {
	*model.Record
	Trouble      error // Why some step could not be made.
	NeedsOthers  bool  // Some step was left out, because it takes away tests that this one needs.
	NeedsNew     bool  // The whole old source was left out, because the test imports or starts something that it lacks.
	OnlyChores   bool  // All that can be undone is prose and dot files, such as a change log or CI settings.
	OnlyComments bool  // The changed code differs only in layout and comments.

	OnlyDependencies bool // All that can be undone says what is to be installed.
}

// deciding returns the trial that decides, or -1. That is the first that builds. A later one can only improve on it:
// a test need not use the new functions to notice the change.
func deciding(record *model.Record, trials []model.Trial) int {
	found := -1
	for i, trial := range trials {
		switch {
		case found < 0:
			found = i
		case trial.Result() == report.ResultBuildError:
		case trials[found].Result() == report.ResultBuildError, isClear(byItself(record, trial)):
			found = i
		}
	}
	return found
}

func isClear(d controls.Decision) bool {
	return d.Verdict != report.Blind && d.Verdict != report.Inconclusive
}

// Settled reports whether no further step is needed. After a partial one, only a clear result is enough.
func (u Undoing) Settled(afterPartial bool) bool {
	trials := standing(u.Trials())
	last := len(trials) - 1
	return last >= 0 && deciding(u.Record, trials) == last && trials[last].Result() != report.ResultBuildError &&
		(!afterPartial || isClear(byItself(u.Record, trials[last])))
}

// Case judges the test. Where nothing could be undone, or the deciding trial would accuse it without cause, a defect
// that did not land stands for that, with the reason.
func (u Undoing) Case() Case {
	c := Case{Record: u.Record, Standing: standing(u.Trials())}
	c.decideBy(deciding(u.Record, c.Standing))
	if problem := u.problem(c); problem != nil && u.Sound() {
		c.Standing = append(c.Standing, model.Trial{Hint: problem.Error()})
		c.decideBy(len(c.Standing) - 1)
		if u.NeedsNew && len(u.Trials()) == 0 {
			c.Reason = report.BuildError // As if it had been tried, in a language that compiles.
		}
	}
	return c
}

func (c *Case) decideBy(trial int) {
	e := evidence(c.Record, c.Standing...)
	for i := range e.Trials {
		e.Trials[i].Superseded = i != trial
	}
	c.Decision = controls.Decide(e)
}

func (u Undoing) problem(c Case) error {
	switch {
	case u.NeedsOthers && (c.Trial < 0 || c.Reason == report.BuildError):
		return errNeighbours
	case c.Trial < 0 && u.Trouble != nil:
		return u.Trouble
	case c.Trial < 0 && u.NeedsNew, c.Reason == report.NotReached && c.Standing[c.Trial].NewCode:
		return errNoRevert
	case c.Trial < 0, c.Verdict == report.Blind && u.OnlyComments:
		return errNoSource
	case c.Verdict == report.Blind && u.OnlyDependencies:
		return errInstalled
	case c.Verdict == report.Blind && u.OnlyChores && c.Standing[c.Trial].Trace.Loaded != report.Held:
		return errNoSource
	}
	return nil
}

// Verifies reports whether a test went red on the old behaviour.
func (c Case) Verifies() bool { return c.Verdict == report.Proven && c.Reason != report.NewCode }

// FixStatus says whether a change's tests show that it fixed something.
func FixStatus(cases []Case) report.FixStatus {
	switch {
	case slices.ContainsFunc(cases, func(c Case) bool { return c.Verdict == report.Failing }):
		return report.FixRefused
	case slices.ContainsFunc(cases, Case.Verifies):
		return report.FixVerified
	}
	return report.FixNotVerifiable
}
