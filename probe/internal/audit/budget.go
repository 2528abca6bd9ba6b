package audit

import "time"

func (a *auditor) outOfTime() bool { return !a.deadline.IsZero() && time.Now().After(a.deadline) }

// takeShare returns when some tests will have had their share of the budget, or zero if there is none. The tests to
// come count double, since they may be slower and still need their verdicts.
func (a *auditor) takeShare(tests int) time.Time {
	later := a.untaken - tests
	if a.untaken = later; a.deadline.IsZero() {
		return a.deadline
	}
	return time.Now().Add(time.Until(a.deadline) / time.Duration(tests+2*later) * time.Duration(tests))
}

// longestBaseline returns how long one clean run may take, or zero without a budget. A test that needs more at first
// is put off until all others are done. Then it gets a quarter of what is left, since a proof takes four runs.
func (a *auditor) longestBaseline() time.Duration {
	const atFirst, atLast, least = 20, 4, time.Second
	switch {
	case a.deadline.IsZero():
		return 0
	case a.lastCall:
		return max(time.Until(a.deadline)/atLast, least)
	}
	return max(time.Until(a.deadline)/atFirst, least)
}
