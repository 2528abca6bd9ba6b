// Package controls decides whether an experiment was sound and what it shows.
// It runs nothing: evidence goes in, and a verdict comes out.
package controls

import (
	"regexp"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/report"
)

// Evidence is everything that was observed about one guard.
type Evidence struct {
	Waived bool
	Clean  []Run // Runs on the clean subject, before any defect. The first is the baseline.
	Trials []Trial
	Search *Search // Set in an audit. Its trials are witnesses and examples, and no one of them can make it blind.
}

// A Search is what an audit found while it looked for defects that fire a guard's assertions.
type Search struct {
	Complete  bool // Everything was tried, or enough for a guard that is External and so cannot be accused.
	Asserts   bool // It has an assertion beyond set-up, or may have one that could not be read.
	Checks    bool // Some assertion was checked on clean code.
	Reaches   bool // It runs guarded code.
	External  bool // It checks something outside the guarded code.
	Gated     bool // It returns before its assertions on a condition outside the guarded code.
	Confined  bool // It is red only where its writes are confined.
	Unwatched bool // Counts as Unsteady. guardprobe itself sets Unseen instead.
	Unsteady  bool // Some defect turned it red and did not do so again.
	Waits     bool // Some defect kept it waiting for longer than the audit would.
	Across    bool // Makes it crash-only although it survived some defect. guardprobe itself does not set it.
	Unmoved   bool // Nothing that it receives or checks was seen to change while it passed.
	Unseen    bool // Guarded code may have run where it could not be watched.
	Survived  int  // The defects under which it ran to its end and passed.
}

// A Run is one execution of a guard, as told by the guard's own record.
type Run struct {
	Result    report.Result
	Why       report.Reason // Why it did not run: not-found, skipped, build-error or wrong-reason.
	Output    string
	Elapsed   time.Duration
	Fresh     report.Status // Whether the runner knows that no cache answered for other bytes. Empty is unchecked.
	Solitary  bool          // Nothing else was running.
	Discarded bool          // It was red, and the process exited 0 all the same.
	Fired     []int         // In an audit: which of the guard's assertions fired.
}

// A Trial is what was observed while one defect was injected and taken out again.
type Trial struct {
	Expect        *regexp.Regexp // What the failure's output must match, if anything.
	AssertionOnly bool           // A crash or a hang does not count as red.
	NewCode       bool           // The defect is in code that the base lacks.
	Superseded    bool           // A later trial decides in its place.
	Race          bool           // The defect need not show in every run, if it shows in ten.

	Written  bool  // The defect changed the copy exactly as intended.
	Standing bool  // The change was still there after the last injected run.
	Injected []Run // The runs under the defect.
	Between  []Run // The clean runs between those, which keep chance from passing for a proof.
	Restored *Run  // The run in the same copy, with the clean bytes back.
	Recheck  []Run // Clean runs in a new copy, made when the others disagree.
	Trace    Trace
}

// A Trace is what an extra run with markers showed about a defect that left the guard green.
// An empty status is unchecked.
type Trace struct {
	Loaded  report.Status // Whether the process used the injected file.
	Foreign bool          // The process used a twin of it from somewhere else.
	Ran     report.Status // Whether the injected line ran.
}

// Result sums up the injected runs: the last one's result, since that is the one that was repeated with care. For a
// race that showed often enough, it is the last red one's.
func (t Trial) Result() report.Result {
	runs := t.telling()
	if len(runs) == 0 {
		return report.ResultNotRun
	}
	return runs[len(runs)-1].Result
}

// raceReds is how often a race must show. Among as many clean runs as injected ones, a guard that ignores the code has
// so many reds in a row fall on the injected ones once in 1,024 times.
const raceReds = 10

// telling returns the injected runs that count: all of them, but for the green ones of a race that showed often enough.
func (t Trial) telling() []Run {
	rest := slices.DeleteFunc(slices.Clone(t.Injected), passed)
	if t.Race && len(rest) >= raceReds {
		return rest
	}
	return t.Injected
}

// Fired returns the assertions that fired in every injected run.
func (t Trial) Fired() []int {
	if len(t.Injected) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Injected[0].Fired), func(assertion int) bool {
		return !all(t.Injected, func(r Run) bool { return slices.Contains(r.Fired, assertion) })
	})
}

// Doubtful reports whether the runs contradict each other, so that clean runs in a new copy are needed.
func (t Trial) Doubtful() bool {
	return t.disagrees() || restored(t) == report.Broken
}

func (t Trial) disagrees() bool {
	runs := t.telling()
	return some(runs, passed) && !all(runs, passed) || some(runs, red) && !all(runs, red)
}

func passed(r Run) bool { return r.Result == report.ResultPass }

func notPassed(r Run) bool { return !passed(r) }

func red(r Run) bool { return r.Result.Red() }

func some(runs []Run, holds func(Run) bool) bool {
	for _, r := range runs {
		if holds(r) {
			return true
		}
	}
	return false
}

// all is false for no runs: missing evidence shows nothing.
func all(runs []Run, holds func(Run) bool) bool {
	return len(runs) > 0 && !some(runs, func(r Run) bool { return !holds(r) })
}
