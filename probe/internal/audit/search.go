package audit

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

const (
	// A proven guard's other assertions are given up as unproven after this much of its own running time, and at
	// least so many defects, without a new witness. No guard is ever accused before everything has been tried.
	patience      = 1100 * time.Millisecond
	patienceTries = 25
	// A quick guard chooses no more than so many, since a witness seldom comes later. It still joins others' batches.
	mostChosen = 60
	// A slow guard gets fewer defects: as many as fit into this time.
	longestPatience = 10 * time.Second

	// A guard that would end as external whatever is tried gets this much running time for a proof.
	externalEffort = 20 * time.Second

	cheap        = 15 * time.Millisecond // A guard that adds no more than this to a process may ride in batches.
	largestBatch = 200
)

// A search finds the witnesses of one group's guards, on all workers. A defect is first screened on every cheap
// guard that still needs it, in one process. What fires there is then put through a full trial of its own.
type search struct {
	*auditor
	quests []*quest
	text   *sourceText
	// After shareEnds, unless it is zero, the budget goes to verdicts and no longer to a proven guard's other assertions.
	shareEnds time.Time

	mu       sync.Mutex
	changed  *sync.Cond
	busy     int  // Screenings under way. They may hand candidates back.
	turn     int  // Where the round of the quests stands.
	sweeping bool // Every defect that nothing has caught yet is wanted.
}

// A batch is one screening. Its first quest chose the defect.
type batch struct {
	candidate
	quests []*quest
}

func (s *search) run(ctx context.Context) error {
	s.changed = sync.NewCond(&s.mu)
	phases := []func(context.Context) error{s.findCheap, s.drain, s.escalate, s.drain, s.conclude}
	if s.swept != nil {
		phases = append(phases, s.sweep)
	}
	for _, phase := range phases {
		if err := phase(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findCheap decides which guards may share a process: those that are quick, and green together on clean code.
func (s *search) findCheap(ctx context.Context) error {
	live := slices.DeleteFunc(slices.Clone(s.quests), func(q *quest) bool { return q.over })
	startUp := time.Hour
	for _, q := range live {
		startUp = min(startUp, q.exam.Evidence.Clean[0].Elapsed)
	}
	slow := map[string]bool{}
	for _, q := range live {
		q.cost = q.exam.Evidence.Clean[0].Elapsed - startUp
		q.solo = q.solo || q.cost > cheap+startUp/4 || q.exam.Guard.Probe.Plain != s.Plain
		slow[q.Family] = slow[q.Family] || q.solo
	}
	for _, q := range live {
		q.solo = q.solo || q.Family != "" && slow[q.Family]
	}
	together := batch{quests: slices.DeleteFunc(live, func(q *quest) bool { return q.solo })}
	if len(together.quests) < 2 {
		return nil
	}
	return s.lab.With(ctx, func(b *trial.Bench) error {
		results, err := b.Screen(ctx, together.exams(), together.defect(), false)
		for i, result := range results {
			together.quests[i].solo = result.Result != report.ResultPass
		}
		return err
	})
}

// drain screens defects until no quest wants another.
func (s *search) drain(ctx context.Context) error {
	if !slices.ContainsFunc(s.quests, s.wants) {
		return nil
	}
	return s.lab.Each(ctx, s.lab.Jobs(), func(ctx context.Context, b *trial.Bench, _ int) error {
		for {
			next, d, ok := s.next()
			if !ok {
				return ctx.Err()
			}
			err := s.screen(ctx, b, next, d)
			s.locked(func() { s.busy--; s.changed.Broadcast() })
			if err != nil {
				return err
			}
		}
	})
}

func (s *search) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// wants reports whether another defect could still tell something about a guard.
func (s *search) wants(q *quest) bool {
	switch {
	case q.over:
		return false
	case s.sweeping:
		return s.Effort == 0 || q.spent < s.Effort
	case !q.judged, q.leftExternal() && !s.All:
		return false
	case !q.proven:
		return !q.proving && (!q.CrashGuard || q.asserts() || len(q.crashes) < keptCrashes || q.careful)
	case s.pastShare():
		return false
	}
	if q.survivor == nil && q.tries < patienceTries && slices.ContainsFunc(q.Assertions, func(a runner.Assertion) bool { return a.Dead != "" }) {
		return true // Its finding should show a defect that went unnoticed.
	}
	return q.anyOpen() && (s.All || q.spent < patience || q.tries < patienceTries && q.spent < longestPatience)
}

func (s *search) mayChoose(q *quest) bool {
	return s.wants(q) && (!q.proven || s.All || s.sweeping || q.chosen < mostChosen)
}

func (s *search) pastShare() bool { return !s.shareEnds.IsZero() && time.Now().After(s.shareEnds) }

// next waits for work. Guards without any witness go first, so that a budget is spent on verdicts.
func (s *search) next() (batch, trial.Defect, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.outOfTime() {
		for _, proven := range []bool{false, true} {
			for range s.quests {
				s.turn = (s.turn + 1) % len(s.quests)
				if q := s.quests[s.turn]; q.proven == proven && s.mayChoose(q) {
					if c, ok := s.pick(q); ok {
						s.busy++
						q.chosen++
						next := s.fill(batch{c, []*quest{q}})
						return next, next.defect(), true
					}
				}
			}
		}
		if s.busy == 0 {
			break
		}
		s.changed.Wait()
	}
	return batch{}, trial.Defect{}, false
}

func (s *search) pick(q *quest) (candidate, bool) {
	return q.pick(s.text, func(c candidate) bool { return !s.sweeping || s.undecided(c) })
}

// fill adds the other guards that want the defect.
func (s *search) fill(b batch) batch {
	first := b.quests[0]
	for _, q := range s.quests {
		if !first.solo && q != first && !q.solo && len(b.quests) < largestBatch && q.tried[b.candidate] == untried && s.wants(q) {
			b.quests = append(b.quests, q)
		}
	}
	for _, q := range b.quests {
		q.worn.add(b.Mutant)
		if q.tried[b.candidate] = triedAlone; len(b.quests) > 1 {
			q.tried[b.candidate] = triedInBatch
		}
	}
	return b
}

func (b batch) exams() []*trial.Exam {
	exams := make([]*trial.Exam, len(b.quests))
	for i, q := range b.quests {
		exams[i] = q.exam
	}
	return exams
}

// defect gives the batch the most steps that any of its guards gets, and time for them all.
func (b batch) defect() trial.Defect {
	d := b.quests[0].defect(b.candidate)
	for _, q := range b.quests[1:] {
		d.Steps, d.Timeout = max(d.Steps, q.defect(b.candidate).Steps), d.Timeout+2*q.cost
	}
	return d
}
