package controls

import (
	"cmp"

	"github.com/guardprobe/guardprobe/report"
)

// Check returns the state of the six controls for one of a guard's trials.
func Check(clean []Run, t Trial) report.Controls {
	return report.Controls{
		Baseline: baseline(clean),
		Landed:   landed(t),
		Fresh:    fresh(t),
		OwnCode:  ownCode(t),
		Reached:  reached(t),
		Restored: restored(t),
	}
}

// baseline holds when the guard has its own pass record on clean code, every time.
func baseline(clean []Run) report.Status {
	if len(clean) == 0 {
		return report.Unchecked
	}
	return status(all(clean, passed))
}

// landed holds when the copy's bytes changed as intended and still stood after the runs.
func landed(t Trial) report.Status {
	return status(t.Written && t.Standing)
}

// fresh holds when no cache could answer for the old bytes in any injected run.
func fresh(t Trial) report.Status {
	if some(t.Injected, func(r Run) bool { return r.Fresh == report.Broken }) {
		return report.Broken
	}
	if all(t.Injected, func(r Run) bool { return r.Fresh == report.Held }) || redBetweenGreens(t) {
		return report.Held
	}
	return report.Unchecked
}

// ownCode holds when the process used the injected file in the copy, and no twin of it.
func ownCode(t Trial) report.Status {
	if redBetweenGreens(t) {
		return report.Held
	}
	if t.Trace.Foreign {
		return report.Broken
	}
	return cmp.Or(t.Trace.Loaded, report.Unchecked)
}

// reached holds when the injected line ran. That it did not run is known only of the copy's own code.
func reached(t Trial) report.Status {
	if redBetweenGreens(t) {
		return report.Held
	}
	if ownCode(t) != report.Held {
		return report.Unchecked
	}
	return cmp.Or(t.Trace.Ran, report.Unchecked)
}

// restored holds when the guard is green again in the same copy, with the clean bytes back.
func restored(t Trial) report.Status {
	if t.Restored == nil {
		return report.Unchecked
	}
	return status(passed(*t.Restored) && !some(t.Between, notPassed))
}

// redBetweenGreens is its own evidence that the injected code was the code that ran.
func redBetweenGreens(t Trial) bool {
	return all(t.telling(), red) && t.Restored != nil && passed(*t.Restored) && !some(t.Between, notPassed)
}

func status(holds bool) report.Status {
	if holds {
		return report.Held
	}
	return report.Broken
}
