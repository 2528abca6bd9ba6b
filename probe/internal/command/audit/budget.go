package audit

import "time"

// A budget is the time that the user allows. It only ever leaves work undone, and the report says so.
type budget struct {
	end time.Time // Zero is no limit.
}

func newBudget(limit time.Duration) budget {
	if limit == 0 {
		return budget{}
	}
	return budget{time.Now().Add(limit)}
}

func (b budget) limited() bool { return !b.end.IsZero() }

func (b budget) spent() bool { return b.limited() && time.Now().After(b.end) }

// share returns a budget with one part in so many of the time that is left.
func (b budget) share(parts int) budget {
	if !b.limited() {
		return b
	}
	return budget{time.Now().Add(time.Until(b.end) / time.Duration(max(parts, 1)))}
}

// longestRun returns one part in so many of the time that is left, as the limit for a run. Zero is no limit.
func (b budget) longestRun(parts int) time.Duration {
	if !b.limited() {
		return 0
	}
	return max(time.Until(b.share(parts).end), time.Second)
}
