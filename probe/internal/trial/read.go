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
		run.Missed = slices.Concat(gravest.Missing, gravest.Quoted)
	case run.Passed() && events.Finished && events.Exit.Code != 0 && !slices.ContainsFunc(events.Cases, wentWrong):
		run.Result = report.ResultCrash
		run.Output = fmt.Sprintf("Every test passed, and the runner exited with %d all the same:\n%s",
			events.Exit.Code, events.Exit.Output)
	}
	run.Missing = events.Missing
	for _, c := range own {
		run.Missing = append(run.Missing, c.Missing...)
		run.Partly = run.Partly || c.Partly || c.State == model.Skipped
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
		isGone := func(name string) bool { return defect.Lacks(name, model.Place{}) }
		trips := slices.ContainsFunc(c.Missing, lacks) || slices.ContainsFunc(c.Quoted, isGone)
		return wentWrong(c) && c.State != model.CutOff && !trips
	})
}
