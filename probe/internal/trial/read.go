package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// gravity orders the states of a test's rows. The gravest is the test's.
var gravity = []model.State{
	model.Absent, model.Skipped, model.Passed, model.CutOff, model.Unclear, model.Unprepared, model.Unloadable,
	model.Crashed, model.Running, model.Late, model.Runaway, model.Failed,
}

// read turns what a process told into one guard's run. The result comes from the guard's own records, and the exit
// code only adds what no record shows.
func read(events model.Events, record *model.Record, defect model.Defect) model.Run {
	own := ownCases(events, record.Guard.Name)
	gravest := own[0]
	run := model.Run{At: gravest.At, Runaway: gravest.State == model.Runaway, Trace: events.Trace}
	run.Result, run.Why = resultOf(gravest.State, events.Exit, defect.IsClean())
	run.Output = outputOf(own, events.Exit)
	run.Elapsed, run.Fresh = events.Exit.Elapsed, events.Fresh
	switch {
	case events.Unbuilt != "" && slices.Index(gravity, gravest.State) < slices.Index(gravity, model.Passed):
		run.Result, run.Why, run.Output = report.ResultBuildError, "", events.Unbuilt
		run.Unloaded = gravest.State == model.Absent
	case defect.Lacks != nil && onlyTripsOverNames(own, defect):
		run.Result, run.Why = report.ResultBuildError, ""
	case run.Passed() && events.Finished && events.Exit.Code != 0 && !slices.ContainsFunc(events.Cases, wentWrong):
		run.Result = report.ResultCrash
		run.Output = fmt.Sprintf("Every test passed, and the runner exited with %d all the same:\n%s",
			events.Exit.Code, events.Exit.Output)
	}
	run.Missing = events.Missing
	for _, c := range own {
		run.Missing = append(run.Missing, c.Missing...)
	}
	run.Discarded = run.Result.Red() && events.Finished && events.Exit.Code == 0
	if record.Guard.Profile != nil {
		readFailures(&run, events.Failures, record)
		readRows(&run, own, record)
	}
	return run
}

// ownCases returns a test's records, the gravest first. There is always one.
func ownCases(events model.Events, name string) []model.Case {
	own := slices.DeleteFunc(slices.Clone(events.Cases), func(c model.Case) bool { return c.Test != name })
	slices.SortStableFunc(own, func(a, b model.Case) int {
		return cmp.Compare(slices.Index(gravity, b.State), slices.Index(gravity, a.State))
	})
	if len(own) == 0 {
		return []model.Case{{State: model.Absent, Output: events.Exit.Output}}
	}
	return own
}

func wentWrong(c model.Case) bool {
	return slices.Index(gravity, c.State) > slices.Index(gravity, model.Passed)
}

// resultOf says what a state means. A hook that crashes is the subject's fault on clean code, and under a defect it is
// no doing of the test's.
func resultOf(state model.State, exit scratch.Exit, clean bool) (report.Result, report.Reason) {
	switch {
	case state == model.Passed:
		return report.ResultPass, ""
	case state == model.Failed:
		return report.ResultFail, ""
	case state == model.Late, state == model.Runaway, state == model.Running && exit.TimedOut:
		return report.ResultTimeout, ""
	case state == model.Running && exit.OutOfMemory:
		return report.ResultOutOfMemory, ""
	case state == model.Crashed, state == model.Running, state == model.Unprepared && clean:
		return report.ResultCrash, ""
	case state == model.Unloadable:
		return report.ResultBuildError, ""
	case state == model.Skipped:
		return report.ResultNotRun, report.Skipped
	case state == model.Unclear:
		return report.ResultNotRun, report.Unstable
	case state == model.Absent:
		return report.ResultNotRun, report.NotFound
	}
	return report.ResultNotRun, report.WrongReason
}

// outputOf returns what the rows that went wrong printed, or else what the gravest did.
func outputOf(own []model.Case, exit scratch.Exit) string {
	var output lang.Excerpt
	for i, c := range own {
		if i > 0 && (!wentWrong(c) || c.State == model.CutOff) {
			continue
		}
		if c.Row != "" && wentWrong(c) {
			output.Add([]byte(c.Row + "\n"))
		}
		output.Add([]byte(c.Output))
		if c.Output == "" && (c.State == model.Running || c.State == model.CutOff) {
			output.Add(fmt.Appendf(nil, "%s\nThe process %s before the test's end.", exit.Output, howItEnded(exit)))
		}
	}
	return strings.TrimLeft(output.String(), "\n")
}

func howItEnded(exit scratch.Exit) string {
	switch {
	case exit.TimedOut:
		return "ran out of time"
	case exit.OutOfMemory:
		return "ran out of memory"
	}
	return fmt.Sprint("exited with ", exit.Code)
}

// onlyTripsOverNames reports whether every row that went wrong did so over a name that the defect takes away.
func onlyTripsOverNames(own []model.Case, defect model.Defect) bool {
	return wentWrong(own[0]) && own[0].State != model.CutOff && !slices.ContainsFunc(own, func(c model.Case) bool {
		lacks := func(name string) bool { return defect.Lacks(name, c.At) }
		return wentWrong(c) && c.State != model.CutOff && !slices.ContainsFunc(c.Missing, lacks)
	})
}

// readFailures adds what the watch saw. A watched run fails only through a check, and anything else is a crash.
// What the test side raises on clean code too is part of the test, and no check.
func readFailures(run *model.Run, failures []model.Failure, record *model.Record) {
	profile, asserted, unprepared := record.Guard.Profile, false, false
	for _, failure := range failures {
		if failure.Test != profile.Name || isLibrarys(failure, profile) {
			continue
		}
		if failure.Kind == model.RaisePoint && len(failure.Frames) > 0 {
			run.Raised = append(run.Raised, failure.Frames[0])
			if slices.Contains(record.Baseline().Raised, failure.Frames[0]) {
				continue
			}
		}
		if isOfSetUp(failure, record) {
			unprepared = true
			continue
		}
		list := &run.Lost
		if failure.Masked {
			list = &run.Masked
		} else if failure.Booked && run.Result.Red() {
			list, asserted = &run.Fired, true
		}
		if i := locate(failure.Frames, profile.Checks); i >= 0 && !slices.Contains(*list, i) {
			*list = append(*list, i)
		}
	}
	run.Fired = append(run.Fired, relayed(run, profile.Checks)...)
	switch {
	case run.Result == report.ResultTimeout || run.Result == report.ResultOutOfMemory:
		run.Fired = nil
	case unprepared && run.Result.Red() && len(run.Fired) == 0:
		run.Result, run.Why = report.ResultNotRun, report.WrongReason
	case asserted:
		run.Result = report.ResultFail
	case run.Result == report.ResultFail:
		run.Result = report.ResultCrash
	}
}

// isLibrarys reports an assertion that a library failed while the test asked it for a value. It is that library's check
// of itself or of the code, however it is raised and whatever it is named, unless the library was handed the test.
func isLibrarys(failure model.Failure, profile *model.Profile) bool {
	if profile.Opaque || len(failure.Frames) == 0 {
		return false
	}
	innermost := failure.Frames[:1]
	holds := func(n *model.Node) bool { return spans(n, innermost[0]) }
	return slices.ContainsFunc(profile.Fetches, holds) &&
		locate(innermost, profile.Checks) < 0 && locate(innermost, profile.Hidden) < 0
}

// isOfSetUp reports the failure of a check that a hook or a fixture makes before the test begins.
func isOfSetUp(failure model.Failure, record *model.Record) bool {
	profile := record.Guard.Profile
	failed := func(check *model.Check) bool {
		isAt := func(frame model.Place) bool { return covers(check, frame) }
		return profile.Prepares(check, record.Baseline().Trace) && slices.ContainsFunc(failure.Frames, isAt)
	}
	if !slices.ContainsFunc(profile.Hidden, failed) {
		return false
	}
	code := profile.Opening.Node.Around(model.Function)
	return !slices.ContainsFunc(failure.Frames, func(frame model.Place) bool { return spans(code, frame) })
}

// relayed returns the checks whose failure a handler caught, and answered with a failed check of its own.
func relayed(run *model.Run, checks []*model.Check) []int {
	return lang.Where(run.Lost, func(lost int) bool {
		try := checks[lost].Node.Around(model.Try)
		return try != nil && !slices.Contains(run.Fired, lost) && slices.ContainsFunc(run.Fired, func(fired int) bool {
			handler := checks[fired].Node.Around(model.Catch)
			return handler != nil && handler.Parent == try && checks[lost].Node.Within(try.Kid(model.Body))
		})
	})
}

// locate returns the check that a failure belongs to, or -1: the narrowest around the innermost frame that is in one.
func locate(frames []model.Place, checks []*model.Check) int {
	if len(frames) == 0 {
		return slices.IndexFunc(checks, func(check *model.Check) bool { return check.Form == model.Afterwards })
	}
	for _, frame := range frames {
		found := -1
		for i, check := range checks {
			if covers(check, frame) && (found < 0 || length(check) <= length(checks[found])) {
				found = i
			}
		}
		if found >= 0 {
			return found
		}
	}
	// The call of a helper is not on the stack if that was deferred, or left a callback behind. Two calls of one such
	// helper cannot be told apart, so neither is credited.
	for _, frame := range frames {
		leads := func(check *model.Check) bool { return leadsTo(check, frame) }
		if first := slices.IndexFunc(checks, leads); first >= 0 && !slices.ContainsFunc(checks[first+1:], leads) {
			return first
		}
	}
	return -1
}

func covers(check *model.Check, frame model.Place) bool {
	return spans(check.Node, frame) && check.Form != model.Compiles ||
		slices.ContainsFunc(check.Twins, func(twin *model.Check) bool { return covers(twin, frame) })
}

func spans(n *model.Node, frame model.Place) bool {
	return n.File.Path == frame.File && n.Line <= frame.Line && frame.Line <= n.EndLine
}

func length(check *model.Check) int { return check.Node.EndLine - check.Node.Line }

func leadsTo(check *model.Check, frame model.Place) bool {
	return slices.ContainsFunc(check.Inner, func(inner *model.Check) bool {
		return covers(inner, frame) || leadsTo(inner, frame)
	})
}
