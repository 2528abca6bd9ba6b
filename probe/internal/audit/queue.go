package audit

import (
	"cmp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
)

const (
	picksPerTurn = 2   // Defects tried for one assertion before the next open one has its turn.
	shortlist    = 128 // Candidates kept at hand for an assertion. The rest are scored again when half are gone.
)

// A queue holds a guard's untried candidates, and hands them out for each open assertion in turn.
type queue struct {
	waiting []waiting // It may hold some that have been tried since.
	aims    []aim     // One for each assertion, and one more for when none is open. Nil if waiting has grown.
	worn    wear
}

// A waiting candidate has a score for the assertion whose shortlist holds it. Lower goes first.
type waiting struct {
	runner.Hit
	payload string
	score   float64
}

func (w waiting) candidate() candidate { return candidate{w.Mutant, w.payload} }

// An aim is the search for one assertion's witness.
type aim struct {
	picks int
	best  []waiting
	clue  *clue
}

func (q *quest) push(hit runner.Hit, payload string) {
	w := waiting{Hit: hit, payload: payload}
	q.tried[w.candidate()], q.waiting, q.aims = untried, append(q.waiting, w), nil
}

// putBack queues a candidate that was handed out and did not get its run.
func (q *quest) putBack(c candidate) {
	q.tried[c], q.waiting = untried, append(q.waiting, waiting{Hit: runner.Hit{Mutant: c.Mutant}, payload: c.payload})
}

// pick returns the likeliest untried candidate for one of the open assertions. Unwanted ones are dropped for good.
func (q *quest) pick(text *sourceText, wanted func(candidate) bool) (candidate, bool) {
	if len(q.waiting) == 0 {
		return candidate{}, false
	}
	target := q.nextTarget()
	a := &q.aims[target]
	stale := func(w waiting) bool { return q.tried[w.candidate()] != untried || !wanted(w.candidate()) }
	if a.best = slices.DeleteFunc(a.best, stale); len(a.best) < min(shortlist/2, len(q.waiting)) {
		if q.waiting = slices.DeleteFunc(q.waiting, stale); a.clue == nil {
			a.clue = q.clueFor(target, text)
		}
		a.best = q.likeliest(a.clue)
	}
	if len(a.best) == 0 {
		return candidate{}, false
	}
	a.picks++
	return slices.MinFunc(a.best, func(a, b waiting) int {
		return cmp.Compare(a.score+q.worn.on(a.Mutant), b.score+q.worn.on(b.Mutant))
	}).candidate(), true
}

// nextTarget returns the open assertion that has had the fewest turns. With none open, it is past the last.
func (q *quest) nextTarget() int {
	none := len(q.Assertions)
	if q.aims == nil {
		q.aims = make([]aim, none+1)
	}
	target := none
	for i := range q.Assertions {
		if q.open(i) && (target == none || q.aims[i].picks/picksPerTurn < q.aims[target].picks/picksPerTurn) {
			target = i
		}
	}
	return target
}

func (q *quest) likeliest(c *clue) []waiting {
	const rememberedBonus = 100
	scored := slices.Clone(q.waiting)
	for i := range scored {
		w := &scored[i]
		if w.score = c.score(*w) + q.worn.on(w.Mutant); q.remembered[w.candidate()] {
			w.score -= rememberedBonus
		}
	}
	slices.SortStableFunc(scored, func(a, b waiting) int { return cmp.Compare(a.score, b.score) })
	best := slices.Clone(scored[:min(len(scored), shortlist)])
	for i := range best {
		best[i].score -= q.worn.on(best[i].Mutant)
	}
	return best
}
