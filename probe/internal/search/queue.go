package search

import (
	"cmp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

const (
	picksPerTurn = 2   // Defects tried for one check before the next open one has its turn.
	shortlist    = 128 // Candidates kept at hand for a check. The rest are scored again when half are gone.
	mostPayloads = 12  // Texts, numbers and errors that are planted for one test.
	mostWaits    = 2   // Defects of one function that may keep a test waiting before the others are passed over.
)

// A queue holds a test's untried candidates, and hands them out for each open check in turn.
type queue struct {
	ranker
	leads   []model.Lead
	byOwner map[*model.Mutant]model.Lead
	clauses int // How many leads may prove a test by a crash.

	waiting []entry // It may hold some that have been taken since.
	taken   map[model.Candidate]bool
	aims    []aim // One for each check, and one more for when none is open.
	admit   func(model.Lead) bool
	learned map[int][]model.Payload // For each check, the values that runs showed it to forbid.
	waits   map[[2]string]int
}

// An entry is a candidate, with its score for the check whose shortlist holds it. Lower goes first.
type entry struct {
	model.Lead
	payload model.Payload
	score   float64
}

func (e entry) candidate() model.Candidate {
	return model.Candidate{Mutant: e.Mutant, Payload: e.payload, Written: e.Written}
}

// An aim is the search for one check's witness.
type aim struct {
	picks int
	best  []entry
}

func newQueue(profile *model.Profile, baseline model.Run, leads []model.Lead, words func(model.Place) []string) *queue {
	q := &queue{
		ranker:  ranker{profile: profile, baseline: baseline},
		leads:   slices.Clone(leads),
		byOwner: map[*model.Mutant]model.Lead{},
		taken:   map[model.Candidate]bool{},
		aims:    make([]aim, len(profile.Checks)+1),
		waits:   map[[2]string]int{},
	}
	q.countWords(leads, words)
	fields := q.rareFields()
	for i, lead := range leads {
		if isCheap := !lead.Written && !lead.Reloads; isCheap && lead.Reserve {
			lead.Reserve = !slices.ContainsFunc(q.lines[lead.Place], func(word string) bool { return fields[word] })
		}
		q.leads[i], q.byOwner[lead.Mutant] = lead, lead
		if lead.GuardClause || len(lead.Rejections) > 0 {
			q.clauses++
		}
	}
	return q
}

func (q *queue) leadOf(m *model.Mutant) model.Lead { return q.byOwner[m] }

func (q *queue) picks(check int) int { return q.aims[check].picks }

// fill queues the leads that pass a test, each once plainly and once with each payload that it takes.
func (q *queue) fill(admit func(model.Lead) bool) {
	q.admit, q.waiting = admit, nil
	for i := range q.aims {
		q.aims[i].best = nil
	}
	var payloads []model.Payload
	for i := range q.profile.Checks {
		for _, payload := range q.forbidden(i) {
			if !slices.Contains(payloads, payload) && len(payloads) < mostPayloads {
				payloads = append(payloads, payload)
			}
		}
	}
	for _, lead := range q.leads {
		if !admit(lead) {
			continue
		}
		if lead.Sets != nil {
			q.waiting = append(q.waiting, q.settings(lead)...)
			continue
		}
		q.waiting = append(q.waiting, entry{Lead: lead})
		for _, payload := range payloads {
			if takes(lead.Mutant, payload) {
				q.waiting = append(q.waiting, entry{Lead: lead, payload: payload})
			}
		}
	}
}

// settings returns a lead that sets a field, with each field that a check looks at.
func (q *queue) settings(lead model.Lead) (entries []entry) {
	kinds := []model.PayloadKind{model.FilledPayload, model.ClearedPayload}
	if lead.Kind == model.MethodStubbed {
		kinds = kinds[:1]
	}
	for _, field := range q.profile.FieldsOf(lead.Mutant) {
		for _, kind := range kinds {
			entries = append(entries, entry{Lead: lead, payload: model.Payload{Kind: kind, Value: field}})
		}
	}
	return entries
}

func takes(m *model.Mutant, payload model.Payload) bool {
	switch payload.Kind {
	case model.TextPayload:
		return m.Text
	case model.NumberPayload:
		return m.Number
	}
	return m.Operator().Name == model.ErrorForced
}

// forbidden returns what a check forbids.
func (q *queue) forbidden(i int) (payloads []model.Payload) {
	check := q.profile.Checks[i]
	add := func(kind model.PayloadKind, values []string) {
		for _, value := range values {
			payloads = append(payloads, model.Payload{Kind: kind, Value: value})
		}
	}
	payloads = slices.Clone(q.learned[i])
	add(model.TextPayload, check.Bans)
	add(model.NumberPayload, check.Numbers)
	add(model.ErrorPayload, check.Errors)
	return payloads
}

// learn takes the values that forbidding checks were seen to look at for payloads too. It does so once.
func (q *queue) learn(tally *judge.Tally) {
	if q.learned != nil {
		return
	}
	q.learned = map[int][]model.Payload{}
	kinds := map[model.Sort]model.PayloadKind{model.Word: model.TextPayload, model.Whole: model.NumberPayload}
	for i, check := range q.profile.Checks {
		for _, value := range tally.Values(check) {
			if check.Forbids && kinds[value.Sort] != "" && value.Shown != "" {
				q.learned[i] = append(q.learned[i], model.Payload{Kind: kinds[value.Sort], Value: value.Shown})
			}
		}
	}
	q.fill(q.admit)
}

// again lets every candidate be taken once more. Those that only crashed or stalled the test will wait for the others.
func (q *queue) again(screenings []model.Screening) {
	clear(q.taken)
	q.wear = wear{}
	q.crashed = map[model.Candidate]bool{}
	for _, screening := range screenings {
		q.crashed[screening.Candidate] = screening.Result == report.ResultCrash || screening.Result == report.ResultTimeout
	}
}

func (q *queue) take(c model.Candidate) {
	q.taken[c] = true
	q.wear.add(c.Mutant)
}

// noteWait counts a defect that kept the test waiting. Each costs the whole time limit.
func (q *queue) noteWait(m *model.Mutant) { q.waits[[2]string{m.File, m.Scope}]++ }

func (q *queue) blocks(m *model.Mutant) bool { return q.waits[[2]string{m.File, m.Scope}] >= mostWaits }

// pick takes the likeliest wanted candidate for the open check that has had the fewest turns.
func (q *queue) pick(open []int, wanted func(model.Candidate) bool) (model.Candidate, bool) {
	target := len(q.profile.Checks)
	if len(open) > 0 {
		target = slices.MinFunc(open, func(a, b int) int { return q.picks(a)/picksPerTurn - q.picks(b)/picksPerTurn })
	}
	a := &q.aims[target]
	stale := func(e entry) bool { return q.taken[e.candidate()] || !wanted(e.candidate()) }
	a.best = slices.DeleteFunc(a.best, stale)
	if len(a.best) < min(shortlist/2, len(q.waiting)) {
		q.waiting = slices.DeleteFunc(q.waiting, stale)
		a.best = q.likeliest(target)
	}
	if len(a.best) == 0 {
		return model.Candidate{}, false
	}
	a.picks++
	best := slices.MinFunc(a.best, func(a, b entry) int {
		return cmp.Compare(a.score+q.wear.on(a.Mutant), b.score+q.wear.on(b.Mutant))
	})
	q.take(best.candidate())
	return best.candidate(), true
}

func (q *queue) likeliest(target int) []entry {
	c := q.clueFor(target)
	if target < len(q.profile.Checks) {
		c.forbidden = q.forbidden(target)
	}
	order, worn := make([]int, len(q.waiting)), make([]float64, len(q.waiting))
	for i, e := range q.waiting {
		q.waiting[i].score = c.score(e)
		order[i], worn[i] = i, q.waiting[i].score+q.wear.on(e.Mutant)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(worn[a], worn[b]), a-b) })
	var best []entry
	for _, i := range order[:min(len(order), shortlist)] {
		best = append(best, q.waiting[i])
	}
	return best
}

// untried returns how many candidates are queued.
func (q *queue) untried() (n int) {
	for _, e := range q.waiting {
		if !q.taken[e.candidate()] {
			n++
		}
	}
	return n
}

// left returns how many leads no screening has tried.
func (q *queue) left(screenings []model.Screening) int {
	tried := map[*model.Mutant]bool{}
	for _, screening := range screenings {
		tried[screening.Mutant] = true
	}
	untried := func(lead model.Lead) bool { return !tried[lead.Mutant] }
	return len(q.leads) - len(slices.DeleteFunc(slices.Clone(q.leads), untried))
}
