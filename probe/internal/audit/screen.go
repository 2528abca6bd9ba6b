package audit

import (
	"context"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// screen runs a batch, and confirms what it promises.
func (s *search) screen(ctx context.Context, b *trial.Bench, next batch, d trial.Defect) error {
	began := time.Now()
	results, err := b.Screen(ctx, next.exams(), d, next.quests[0].careful)
	if err != nil {
		return err
	}
	if next.Plain && next.quests[0].careful && !s.sweeping {
		s.locked(func() { next.quests[0].spent += time.Since(began) - results[0].Elapsed }) // Its build.
	}
	started := slices.ContainsFunc(results, func(r runner.Result) bool { return r.Result == report.ResultPass || r.Result.Red() })
	// A defect that hangs one test would cost the time limit again for each of the others. They can do without it
	// until they are about to be accused.
	again := started && (s.swept != nil || results[0].Elapsed < d.Timeout)
	for i, q := range next.quests {
		var promising bool
		s.locked(func() { promising = s.note(q, next, results[i], again) })
		if promising {
			if err := s.confirm(ctx, b, q, next, results[i].Fired); err != nil {
				return err
			}
		}
	}
	return nil
}

// keptCrashes is how many crashes are remembered for a guard that a crash would prove.
const keptCrashes = 3

// note takes in one guard's result, and reports whether it promises a new witness. If so, it claims the assertions.
func (s *search) note(q *quest, b batch, result runner.Result, again bool) (promising bool) {
	c := b.candidate
	if result.Why == report.WrongReason && again && len(b.quests) > 1 {
		q.putBack(c) // Another test ended the process before this one had run.
		return false
	}
	s.fates.note(c, q.ID(), result.Run)
	if q.tries++; q == b.quests[0] {
		q.spent += result.Elapsed
	} else {
		q.spent += q.cost / 4
	}
	switch result.Result {
	case report.ResultPass:
		if q.finding.Survived++; q.survivor == nil || q.tellsMore(c, *q.survivor) {
			q.survivor = &c
		}
	case report.ResultTimeout, report.ResultOutOfMemory:
		q.hangs = append(q.hangs, c)
	case report.ResultCrash:
		if c.Rank <= runner.RankTelling {
			q.crashedIn[c.Scope] = true
		}
		if len(q.crashes) < keptCrashes {
			q.crashes = append(q.crashes, c)
		}
	case report.ResultFail:
		promising = !q.proven && !q.proving || slices.ContainsFunc(result.Fired, q.open)
	}
	if promising = promising && q.judged; promising {
		q.proving = !q.proven
		for _, i := range result.Fired {
			q.claimed[i] = true
		}
	}
	return promising
}

// tellsMore prefers a defect in code that the guard calls by name, and one that a reader can take in at a glance.
func (q *quest) tellsMore(c, than candidate) bool {
	weight := func(c candidate) int {
		points := c.Rank
		if c.Rank == 0 {
			points = 3
		}
		if !q.direct[c.Mutant] {
			points += runner.RankPanic
		}
		return points
	}
	return weight(c) < weight(than) || weight(c) == weight(than) && c.File == than.File && c.Line < than.Line
}
