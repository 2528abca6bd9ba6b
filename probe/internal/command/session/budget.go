package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// A Step is one part of a command's work.
type Step struct {
	What string // For the reader who is told that it was not finished.
	Do   func(context.Context) error
}

// A Budget is the time that the user allows a command. The zero Budget has no limit.
type Budget struct{ end time.Time }

// NewBudget starts a budget. Zero is no limit.
func NewBudget(limit time.Duration) (Budget, error) {
	switch {
	case limit < 0:
		return Budget{}, fmt.Errorf("--budget %s is negative; give a time such as 5m, or leave it out", limit)
	case limit == 0:
		return Budget{}, nil
	}
	return Budget{time.Now().Add(limit)}, nil
}

// Limited reports whether the user set a limit.
func (b Budget) Limited() bool { return !b.end.IsZero() }

// Within takes some steps in order. The end of the budget stops them as an interrupt would: a run that it cuts short is
// no result. The report then names the steps that were not finished.
func (s *Session) Within(ctx context.Context, budget Budget, steps ...Step) error {
	limited := ctx
	if budget.Limited() {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadline(ctx, budget.end)
		defer cancel()
	}
	for i, step := range steps {
		err := limited.Err()
		if err == nil {
			err = errors.Join(step.Do(limited), limited.Err())
		}
		if err == nil {
			continue
		}
		if limited.Err() == nil || ctx.Err() != nil {
			return err
		}
		var undone []string
		for _, left := range steps[i:] {
			undone = append(undone, left.What)
		}
		s.Report.OutOfTime(strings.Join(undone, "; "))
		break
	}
	return nil
}
