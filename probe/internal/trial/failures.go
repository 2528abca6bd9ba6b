package trial

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// readFailures adds what the watch saw. A watched run fails only through a check, and anything else is a crash.
// What the test side raises on clean code too is part of the test, and no check.
func readFailures(run *model.Run, failures []model.Failure, record *model.Record) {
	profile, asserted, unprepared := record.Guard.Profile, false, false
	for _, failure := range failures {
		if failure.Test != profile.Name || isLibrarys(failure, profile) || isOfDriver(failure, record) {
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

// isOfDriver reports the error of a library that was only told to run the code, as a web framework's is when a view
// gives it a malformed answer.
func isOfDriver(failure model.Failure, record *model.Record) bool {
	checks, baseline := record.Guard.Profile.Checks, record.Baseline()
	if !failure.IsOtherError || len(failure.Frames) == 0 || baseline.Outward { // A child process counts its own steps.
		return false
	}
	i := locate(failure.Frames[:1], checks)
	if i < 0 || !checks[i].Orders {
		return false
	}
	call := baseline.Checked[checks[i].Gate.ID]
	isInCall := func(step uint32) bool { return call.First < step && step < call.Last }
	return slices.ContainsFunc(baseline.Reached, func(reach model.Reach) bool {
		return !reach.Reloads && (isInCall(reach.First) || isInCall(reach.Last)) // To load a module is not to run it.
	})
}

// isOfSetUp reports the failure of a check that a hook or a fixture makes before the test begins.
func isOfSetUp(failure model.Failure, record *model.Record) bool {
	profile := record.Guard.Profile
	var outermost *model.Check // A helper may serve a tear-down too, so its caller decides.
	for _, frame := range failure.Frames {
		if i := slices.IndexFunc(profile.Hidden, func(check *model.Check) bool { return covers(check, frame) }); i >= 0 {
			outermost = profile.Hidden[i]
		}
	}
	if outermost == nil || !profile.Prepares(outermost, record.Baseline().Trace) {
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
