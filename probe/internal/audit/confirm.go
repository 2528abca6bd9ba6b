package audit

import (
	"context"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

const (
	// longWait is given to a few defects that keep a guard waiting, since its own time-out may be its assertion.
	longWait  = 35 * time.Second
	longWaits = 2
)

// confirm puts what a screening saw through the trial loop, alone.
func (s *search) confirm(ctx context.Context, b *trial.Bench, q *quest, seen batch, fired []int) error {
	var d trial.Defect
	s.locked(func() { d = q.defect(seen.candidate) })
	d.Timeout += 2 * time.Second
	held, err := s.try(ctx, b, q, d)
	s.locked(func() {
		q.proving = false
		for _, i := range fired {
			q.claimed[i] = false
		}
		switch {
		case held:
		case len(seen.quests) == 1:
			q.finding.Unsteady = true
		default:
			q.strikes++
			q.solo = q.solo || q.strikes > 3
		}
	})
	return err
}

// try runs a full trial and keeps it if it is a witness, or settles the guard in another way.
func (s *search) try(ctx context.Context, b *trial.Bench, q *quest, d trial.Defect) (held bool, err error) {
	fork := q.exam.Fork()
	d.Defect = d.Mutant.Defect(d.Payload)
	if err := b.Try(ctx, fork, d); err != nil {
		return false, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := fork.Evidence.Trials[0]
	switch fork.Decide().Verdict {
	case report.Proven:
		fresh := slices.DeleteFunc(t.Fired(), func(i int) bool { return q.witness[i] >= 0 })
		if q.proven && len(fresh) == 0 {
			return true, nil
		}
		for _, i := range fresh {
			q.witness[i] = len(q.exam.Defects)
		}
		q.proven, q.spent, q.tries, q.chosen = true, 0, 0, 0
	case report.Flaky, report.Vacuous:
		q.over = true
	default:
		if t.Result() == report.ResultTimeout && d.Timeout == longWait {
			q.finding.Waits = q.finding.Waits || t.Injected[0].Elapsed > time.Second
		}
		return false, nil
	}
	q.exam.Join(fork)
	if !q.counted && (q.over || !q.anyOpen()) {
		q.counted = true
		s.session.Done(q.Name)
	}
	return true, nil
}

// escalate queues everything else for the guards that have no witness yet: again and alone what was tried only in
// a batch or was stopped, then constants, code that ran before the test, and the files that it reads.
func (s *search) escalate(ctx context.Context) error {
	return s.each(ctx, func(q *quest) bool { return !q.over }, func(ctx context.Context, b *trial.Bench, q *quest) error {
		if q.proven {
			q.queueNeeds()
			return nil
		}
		if q.CrashGuard && !q.asserts() {
			if err := s.proveByCrash(ctx, b, q); err != nil || q.proven {
				return err
			}
		}
		if err := s.widen(ctx, b, q); err != nil {
			return err
		}
		q.careful, q.solo = true, true
		for _, c := range q.hangs {
			q.tried[c] = triedInBatch
		}
		q.hangs, q.crashes = nil, nil
		for _, hit := range slices.Concat(q.reach.Hits, fileDefects(s.lab, q)) {
			if hit.Rank < runner.RankPanic || q.CrashGuard || q.asserts() {
				q.enqueue(hit)
			}
		}
		return nil
	})
}

// queueNeeds gives a proven guard's open assertions the costly defects that they name.
func (q *quest) queueNeeds() {
	if q.spent >= patience || q.chosen >= mostChosen {
		q.queue = queue{}
	}
	for i, assertion := range q.Assertions {
		for _, m := range assertion.Needs {
			if q.open(i) {
				q.spent, q.tries, q.chosen = 0, 0, 0
				q.enqueue(runner.Hit{Mutant: m})
			}
		}
	}
}

// widen moves a guard among its neighbours if its assertions run only there.
func (s *search) widen(ctx context.Context, b *trial.Bench, q *quest) error {
	if q.finding.Checks || !q.asserts() || q.exam.Guard.Suite {
		return nil
	}
	guard := q.exam.Guard
	guard.Suite = true
	exam, err := b.Examine(ctx, guard)
	if err == nil && exam.Sound() && slices.ContainsFunc(exam.Baseline.Reach.Checks, func(step uint32) bool { return step > 0 }) {
		q.exam, q.reach = exam, exam.Baseline.Reach
		q.start()
	}
	return err
}

// conclude makes the last trials of the guards that still have no witness.
func (s *search) conclude(ctx context.Context) error {
	return s.each(ctx, func(q *quest) bool { return !q.over && !q.proven }, func(ctx context.Context, b *trial.Bench, q *quest) error {
		if q.CrashGuard {
			if err := s.proveByCrash(ctx, b, q); err != nil || q.proven {
				return err
			}
		}
		if err := s.outwait(ctx, b, q); err != nil || q.proven {
			return err
		}
		if err := s.proveOtherwise(ctx, b, q); err != nil || q.proven {
			return err
		}
		var more bool
		s.locked(func() {
			_, more = s.pick(q)
			q.finding.Across = q.comparesAcross(s.text)
		})
		q.finding.Complete = q.careful && (!more || q.leftExternal()) && !s.outOfTime()
		if q.survivor == nil {
			return nil
		}
		example := q.defect(*q.survivor)
		example.Defect, example.Timeout = example.Mutant.Defect(example.Payload), 0
		return b.Try(ctx, q.exam, example)
	})
}

// proveOtherwise takes over the trials of a guard that catches a defect which was not generated.
func (s *search) proveOtherwise(ctx context.Context, b *trial.Bench, q *quest) error {
	exam, err := s.Proofs(ctx, b, q.ID())
	if exam == nil {
		return err
	}
	for i, t := range exam.Evidence.Trials {
		t.Superseded = false
		one := controls.Evidence{Clean: exam.Evidence.Clean, Trials: []controls.Trial{t}}
		if d := controls.Decide(one); d.Verdict == report.Proven && (d.Reason == "" || t.Result() == report.ResultFail) {
			q.exam.Join(&trial.Exam{Evidence: one, Defects: exam.Defects[i : i+1], Hints: exam.Hints[i : i+1]})
			q.proven = true
			break
		}
	}
	return err
}

func (s *search) proveByCrash(ctx context.Context, b *trial.Bench, q *quest) error {
	for _, c := range slices.Concat(q.crashes, q.hangs[:min(len(q.hangs), 1)]) {
		d := q.defect(c)
		d.AssertionOnly, d.Steps, d.Timeout = false, 1000*d.Steps, 0
		if held, err := s.try(ctx, b, q, d); held || err != nil {
			return err
		}
	}
	return nil
}

// outwait gives a guard with assertions the time for a time-out of its own.
func (s *search) outwait(ctx context.Context, b *trial.Bench, q *quest) error {
	waited := 0
	for _, c := range q.hangs {
		if !q.asserts() || waited >= longWaits || q.proven || s.outOfTime() {
			break
		}
		d, started := q.defect(c), time.Now()
		d.Timeout = longWait
		if _, err := s.try(ctx, b, q, d); err != nil {
			return err
		}
		if time.Since(started) > time.Second {
			waited++
		}
	}
	return nil
}

// each works on the chosen quests, one worker to a quest, while there is time.
func (s *search) each(ctx context.Context, chosen func(*quest) bool, work func(context.Context, *trial.Bench, *quest) error) error {
	quests := slices.DeleteFunc(slices.Clone(s.quests), func(q *quest) bool { return !q.judged || !chosen(q) || q.proven && !q.anyOpen() })
	return s.lab.Each(ctx, len(quests), func(ctx context.Context, b *trial.Bench, i int) error {
		if s.outOfTime() {
			return nil
		}
		return work(ctx, b, quests[i])
	})
}
