package judge

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// lostToDefect reports a check that a defect made fail without turning the test red. One that fails on clean code too
// is expected to, or is tried until it holds.
func (t *Tally) lostToDefect(i int) bool {
	return t.Checks[i].Lost && !t.lostOnClean(i)
}

// lostOnClean reports a check that fails on clean code without turning the test red.
func (t *Tally) lostOnClean(i int) bool {
	failsClean := func(s model.Screening) bool { return s.Mutant == nil && slices.Contains(s.Lost, i) }
	return slices.Contains(t.record.Baseline().Lost, i) || slices.ContainsFunc(t.record.Screenings(), failsClean)
}

// failsInVain reports such a check that has failed in no red run.
func (t *Tally) failsInVain(i int) bool { return t.lostToDefect(i) && !t.Checks[i].FailedInRed }

// mayYetFail reports whether a check could fail a test that a defect keeps waiting, if that were given more time.
func (t *Tally) mayYetFail(i int) bool { return t.Counts(i) && !t.Dead(i) && !t.failsInVain(i) }

// MayYetWitness reports whether more time for such a test could also give a witness.
func (t *Tally) MayYetWitness(firstCall uint32) bool {
	return t.Hidden(firstCall) || t.any(func(i int) bool { return t.mayYetFail(i) && !t.NeverChecked(i) })
}

const takeItOut = "Something catches that failure. Take the check out of its handler or callback, into the test itself."

// lostFailure names a check that was seen to fail without turning its test red. It is "" if there is none.
func (c Case) lostFailure() string {
	for i, check := range c.Guard.Profile.Checks {
		if c.Tally.Counts(i) && c.Tally.lostToDefect(i) {
			return fmt.Sprintf("check in line %d was seen to fail, and the test did not", check.Node.Line)
		}
	}
	return ""
}

// cureOfUnproven says what to do about a test that has no witness, and is not accused.
func (c Case) cureOfUnproven() string {
	if lost := c.lostFailure(); lost != "" {
		return "Its " + lost + ".\n" + takeItOut
	}
	for i, check := range c.Guard.Profile.Checks {
		if c.Tally.Counts(i) && !c.Tally.Checks[i].Staged && c.Tally.lostOnClean(i) {
			const failure = "Its check in line %d fails on clean code, and the test does not.\n" +
				"Unless that is meant, take the check out of whatever catches its failure."
			return fmt.Sprintf(failure, check.Node.Line)
		}
	}
	if coverage, _ := c.Coverage(); !c.Tally.Checked(coverage.FirstCall) {
		return "On clean code none of its assertions runs.\n" + c.cureOfUnchecked()
	}
	return "See that it waits for its checks, and that they look at what the code gives.\n" +
		"If that is so, declare a defect in the guard file."
}
