package audit

import (
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// A candidate is a defect to try: a mutant with its payload.
type candidate struct {
	*runner.Mutant
	payload string
}

// A progress is how far a quest has come with one candidate.
type progress uint8

const (
	notReached progress = iota
	untried
	triedInBatch // Another test in the same process may have hidden its effect.
	triedAlone
)

// A quest is the search for one guard's witnesses. The search's lock guards it.
type quest struct {
	*runner.Profile
	exam       *trial.Exam
	reach      *runner.Reach
	direct     map[*runner.Mutant]bool // Its hits in functions that it calls by name.
	opened     []string
	waiver     string
	judged     bool               // It gets a verdict. Otherwise it only takes part in the sweep.
	remembered map[candidate]bool // Its witnesses of an earlier audit.
	finding    controls.Search

	queue
	tried    map[candidate]progress
	mentions map[string]int // For each word, how many of the lines that it reaches have it.

	witness []int  // For each assertion, the trial that fired it, or -1.
	claimed []bool // For each assertion, whether a worker is confirming a witness.
	proving bool
	proven  bool
	over    bool // Nothing more is to be learned.
	slow    bool // Its baseline did not fit into the budget.
	counted bool // The progress display has it.

	cost    time.Duration // What one more run of it adds to a process.
	spent   time.Duration // On defects since the last witness.
	tries   int           // The same, counted.
	chosen  int           // Those of them that were picked for it.
	solo    bool          // It runs in no batch.
	careful bool          // It is about to be accused.
	strikes int           // Results in a batch that did not repeat alone.

	survivor *candidate  // The most telling defect that it passed.
	crashes  []candidate // The first few that crashed it.
	hangs    []candidate // Those that were stopped.

	crashedIn map[string]bool // The functions in which a telling defect crashed it.
}

// start queues what the guard reaches.
func (q *quest) start() {
	q.over, q.tried, q.queue, q.mentions = false, map[candidate]progress{}, queue{}, nil
	q.solo = q.exam.Guard.Suite || q.exam.Guard.Family
	q.finding.Reaches = q.reach.Code
	q.finding.Checks = q.Opaque || slices.ContainsFunc(q.reach.Checks, func(step uint32) bool { return step > 0 })
	q.direct, q.crashedIn = map[*runner.Mutant]bool{}, map[string]bool{}
	for _, hit := range q.reach.Hits {
		if hit.Direct {
			q.direct[hit.Mutant] = true
		}
		if q.judged && !hit.Reserve && hit.Rank < runner.RankPanic {
			q.enqueue(hit)
		}
	}
}

// mostPayloads bounds the strings and numbers that are planted for one guard.
const mostPayloads = 6

// enqueue queues a mutant, once plainly and once with each payload that the guard forbids.
func (q *quest) enqueue(hit runner.Hit) {
	payloads := []string{""}
	for _, assertion := range q.Assertions {
		if hit.Text {
			payloads = append(payloads, assertion.Bans...)
		} else if hit.Number {
			payloads = append(payloads, assertion.Numbers...)
		}
	}
	slices.Sort(payloads)
	payloads = slices.Compact(payloads)
	if !q.careful {
		payloads = payloads[:min(len(payloads), 1+mostPayloads)]
	}
	for _, payload := range payloads {
		if c := (candidate{hit.Mutant, payload}); q.tried[c] == notReached || q.careful && q.tried[c] == triedInBatch {
			q.push(hit, payload)
		}
	}
}

// open reports whether an assertion still needs a witness.
func (q *quest) open(i int) bool {
	a := q.Assertions[i]
	return q.witness[i] < 0 && !q.claimed[i] && !a.Setup && a.Dead == "" && a.Waiver == "" && !slices.Contains(q.reach.Staged, i)
}

func (q *quest) anyOpen() bool {
	for i := range q.Assertions {
		if q.open(i) {
			return true
		}
	}
	return false
}

// asserts reports whether the guard has a check of the guarded code, live or not.
func (q *quest) asserts() bool {
	return q.Opaque || slices.ContainsFunc(q.Assertions, func(a runner.Assertion) bool { return !a.Setup })
}

// leftExternal reports a guard that is in no danger of being accused, and has had its time.
func (q *quest) leftExternal() bool {
	return !q.proven && q.External && !q.finding.Reaches && q.finding.Checks && q.spent > externalEffort
}

// defect returns a candidate as a trial takes it. Runaway code is stopped by counting its steps, and blocked
// code by a short time limit. Before an accusation both limits are far wider.
func (q *quest) defect(c candidate) trial.Defect {
	const stepRoom, timeRoom, factor, wider = 30_000, 300 * time.Millisecond, 6, 20
	d := trial.Defect{
		Mutant: c.Mutant, Payload: c.payload, AssertionOnly: true,
		Steps: factor*q.reach.Steps + stepRoom, Timeout: factor*q.exam.Evidence.Clean[0].Elapsed + timeRoom,
	}
	if q.careful {
		d.Steps, d.Timeout = d.Steps*wider, d.Timeout+2*time.Second
	}
	return d
}
