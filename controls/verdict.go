package controls

import (
	"cmp"
	"slices"

	"github.com/guardprobe/guardprobe/report"
)

// A Decision is a verdict, and the trial that it rests on.
type Decision struct {
	Verdict report.Verdict
	Reason  report.Reason
	Trial   int // An index into the evidence's trials, or -1 if no single trial decided.
}

// worstFirst ranks the verdicts of a guard's trials.
var worstFirst = []report.Verdict{
	report.Failing, report.Flaky, report.Vacuous, report.Blind, report.Inconclusive, report.Proven,
}

// Decide is the one place where evidence becomes a verdict.
func Decide(e Evidence) Decision {
	if e.Waived {
		return Decision{report.Waived, "", -1}
	}
	if baseline(e.Clean) != report.Held {
		verdict, reason := withoutBaseline(e.Clean)
		return Decision{verdict, reason, -1}
	}
	if e.Search != nil {
		return afterSearch(e)
	}
	worst := Decision{report.Inconclusive, report.NotLanded, -1}
	for i, t := range e.Trials {
		if t.Superseded {
			continue
		}
		verdict, reason := judge(e.Clean, t)
		if worst.Trial < 0 || slices.Index(worstFirst, verdict) < slices.Index(worstFirst, worst.Verdict) {
			worst = Decision{verdict, reason, i}
		}
	}
	return worst
}

// afterSearch decides an audited guard. One witness proves it, and it is accused only when all was tried.
func afterSearch(e Evidence) Decision {
	for _, wanted := range []report.Verdict{report.Flaky, report.Vacuous, report.Proven} {
		for i, t := range e.Trials {
			if verdict, reason := judge(e.Clean, t); verdict == wanted {
				return Decision{verdict, reason, i}
			}
		}
	}
	verdict, reason := withoutWitness(*e.Search)
	return Decision{verdict, reason, -1}
}

func withoutWitness(s Search) (report.Verdict, report.Reason) {
	switch {
	case s.Confined:
		return report.Inconclusive, report.Confined
	case s.Unwatched, s.Unsteady:
		return report.Inconclusive, report.Unstable
	case !s.Complete:
		return report.Inconclusive, report.Budget
	case s.Gated && !s.Checks:
		return report.Inconclusive, report.Skipped
	case s.Unseen:
		return report.Inconclusive, report.Unwatched
	case s.External && !s.Reaches && (s.Checks || !s.Asserts):
		return report.Inconclusive, report.External
	case !s.Asserts:
		return report.Vacuous, report.NoAssertion
	case s.Waits, s.Reaches && s.Checks && (s.Survived == 0 || s.Across):
		return report.Inconclusive, report.CrashOnly
	case !s.Checks:
		return report.Vacuous, report.AssertionNeverRuns
	case !s.Reaches:
		return report.Vacuous, report.ReachesNoCode
	case s.Unmoved:
		return report.Inconclusive, report.NoWitness
	}
	return report.Vacuous, report.Insensitive
}

// withoutBaseline names what is wrong with a guard that did not pass every clean run.
func withoutBaseline(clean []Run) (report.Verdict, report.Reason) {
	broken := func(r Run) bool {
		return red(r) || r.Result == report.ResultBuildError || r.Why == report.BuildError
	}
	switch {
	case len(clean) == 0:
		return report.Inconclusive, report.NotFound
	case all(clean, func(r Run) bool { return passed(r) || r.Why == report.TooSlow }):
		return report.Inconclusive, report.TooSlow
	case some(clean, passed):
		return report.Flaky, ""
	case some(clean, broken):
		return report.Failing, ""
	}
	return report.Inconclusive, cmp.Or(clean[0].Why, report.NotFound)
}

// judge decides one trial of a guard whose baseline held.
func judge(clean []Run, t Trial) (report.Verdict, report.Reason) {
	c := Check(clean, t)
	switch {
	case some(t.Recheck, red):
		return report.Flaky, ""
	case c.Landed != report.Held:
		return report.Inconclusive, report.NotLanded
	case t.disagrees():
		return report.Inconclusive, report.Unstable
	case t.Result() == report.ResultBuildError:
		return report.Inconclusive, report.BuildError
	case len(t.Injected) == 0:
		return report.Inconclusive, report.NotFound
	case t.Result() == report.ResultNotRun:
		return report.Inconclusive, cmp.Or(t.Injected[len(t.Injected)-1].Why, report.NotFound)
	case c.Restored != report.Held, c.Fresh == report.Broken:
		return report.Inconclusive, report.Stale
	case all(t.telling(), red):
		return judgeRed(clean, t)
	case c.OwnCode == report.Broken:
		return report.Inconclusive, report.NotLoaded
	case c.Reached == report.Broken:
		return report.Blind, report.NotReached
	}
	return report.Blind, report.Survived
}

// judgeRed decides a trial that was green, red and green again: was it red for a good reason?
func judgeRed(clean []Run, t Trial) (report.Verdict, report.Reason) {
	reds := t.telling()
	asserted := all(reds, func(r Run) bool { return r.Result == report.ResultFail })
	outnumbersLoad := t.Race && len(reds) >= raceReds
	switch {
	case !asserted && t.AssertionOnly:
		return report.Inconclusive, report.CrashOnly
	case !asserted && !repeatedAlone(reds) && !outnumbersLoad, barelyLate(clean, reds):
		return report.Inconclusive, report.Unstable
	case t.Expect != nil && !all(reds, func(r Run) bool { return t.Expect.MatchString(r.Output) }):
		return report.Inconclusive, report.WrongReason
	case some(reds, func(r Run) bool { return r.Discarded }):
		return report.Vacuous, report.ResultDiscarded
	case t.NewCode:
		return report.Proven, report.NewCode
	case len(reds) < len(t.Injected):
		return report.Proven, report.Intermittent
	}
	return report.Proven, ""
}

// repeatedAlone rules out that load on the machine caused a crash, a hang or a lack of memory.
func repeatedAlone(injected []Run) bool {
	return len(injected) >= 2 && injected[len(injected)-1].Solitary
}

// barelyLate reports a time limit so close to the clean run's time that passing it shows no hang.
func barelyLate(clean, injected []Run) bool {
	return some(injected, func(late Run) bool {
		return late.Result == report.ResultTimeout && some(clean, func(r Run) bool { return late.Elapsed < 2*r.Elapsed })
	})
}
