package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// The parts in which a batch is swept.
const (
	mostParts     = 5
	firstPartWork = 200_000 // In steps.
	partGrowth    = 8
)

// A reacher is a green test, with those of the followed defects that it reaches.
type reacher struct {
	record *model.Record
	leads  []model.Lead
	tried  map[*model.Mutant]bool // Those that it has run under.
}

// A meeting is one test under one defect.
type meeting struct {
	record *model.Record
	mutant *model.Mutant
}

// A batch is one defect, and tests that can run under it in one process.
type batch struct {
	candidate model.Candidate
	records   []*model.Record
}

// A pursuit is all that a study knows of the defects that it follows, besides their fates.
type pursuit struct {
	followed map[*model.Mutant]bool   // Those whose fate is wanted, whatever it is.
	sample   sample                   // Those that are wanted only if they would be reported.
	expected map[*model.Mutant]string // The id of a test that is likely to notice.

	reachers []reacher
	noticers map[*model.Mutant]noticer
	settled  map[meeting]bool // It has been run with nothing left from earlier runs.
}

func newPursuit() pursuit {
	return pursuit{
		followed: map[*model.Mutant]bool{},
		expected: map[*model.Mutant]string{},
		noticers: map[*model.Mutant]noticer{},
		settled:  map[meeting]bool{},
	}
}

// Follow says which defects' fates are wanted. It comes before the search.
func (a *Study) Follow(mutants []*model.Mutant) {
	for _, mutant := range mutants {
		a.followed[mutant] = true
	}
}

// Expect names a test that is likely to notice a defect, and so runs under it first.
func (a *Study) Expect(mutant *model.Mutant, id string) { a.expected[mutant] = id }

func (a *Study) follows(mutant *model.Mutant) bool { return a.followed[mutant] || a.sample.has[mutant] }

// enlist takes in what a test has shown of the followed defects, and notes the others that it reaches.
func (a *Study) enlist(record *model.Record, leads []model.Lead) {
	a.mu.Lock()
	defer a.mu.Unlock()
	coverage, _ := record.Coverage()
	if !record.Sound() || coverage.Obstacle != "" {
		a.incomplete = a.incomplete || record.Baseline().Why != report.Skipped
		return
	}
	tried := map[*model.Mutant]bool{}
	for _, s := range record.Screenings() {
		// A quick run has tight limits, so one that ran into them is made again.
		if a.follows(s.Mutant) && s.Payload == (model.Payload{}) && s.Result != report.ResultTimeout {
			tried[s.Mutant] = true
			a.note(record, s.Mutant, s.Run)
		}
	}
	r := reacher{record: record, tried: tried}
	for _, lead := range leads {
		switch {
		case !a.follows(lead.Mutant), lead.Rank > model.RankTelling:
		case lead.Written && !lead.Direct && !tried[lead.Mutant]:
			a.Fates.Raise(lead.Mutant, judge.Unknown)
		default:
			r.leads = append(r.leads, lead)
		}
	}
	if len(r.leads) > 0 {
		a.reachers = append(a.reachers, r)
	}
}

// noteLoaded takes in the followed defects whose code ran before a test. It returns those of the sample that are cheap
// to try, though nothing in the test may lead to them.
func (a *Study) noteLoaded(reached []model.Reach) (leads []model.Lead) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, reach := range reached {
		if !reach.Loading || reach.Written || !a.follows(reach.Mutant) {
			continue
		}
		a.Fates.Raise(reach.Mutant, judge.Loaded)
		if a.sample.has[reach.Mutant] && !reach.Costly {
			leads = append(leads, model.Lead{Mutant: reach.Mutant})
		}
	}
	return leads
}

// Sweep runs each followed defect against the searched tests that reach it, until one of them notices.
func (a *Study) Sweep(ctx context.Context) error {
	for {
		due := a.sample.due(a.Fates)
		batches := a.batches(func(r reacher, mutant *model.Mutant) bool {
			wanted := !r.tried[mutant] && (a.followed[mutant] || due[mutant])
			r.tried[mutant] = r.tried[mutant] || wanted
			return wanted
		})
		if err := a.runBatches(ctx, batches, a.sweep); err != nil || len(batches) == 0 {
			return err
		}
	}
}

// sweep runs a batch part by part, until a test notices.
func (a *Study) sweep(ctx context.Context, w *trial.Worker, b batch) error {
	for _, part := range a.partsOf(b) {
		if err := w.Reset(ctx); err != nil {
			return err
		}
		runs, err := w.Survey(ctx, part, model.Defect{Candidate: b.candidate})
		if a.noteAll(part, b.candidate.Mutant, runs) == judge.Caught || err != nil {
			return err
		}
	}
	return nil
}

// partsOf divides a batch so that a defect which is caught costs little: first the test that is expected to notice,
// then the others from the shortest up, in parts of ever more work.
func (a *Study) partsOf(b batch) (parts [][]*model.Record) {
	if b.candidate.Written || b.records[0].Guard.Plain || b.records[0].Guard.Company > model.Nobody {
		return [][]*model.Record{b.records}
	}
	var byPart [mostParts][]*model.Record
	byWork := func(x, y *model.Record) int { return cmp.Compare(x.Baseline().Work, y.Baseline().Work) }
	partOf, part, work, room := map[*model.Record]int{}, 1, int64(0), int64(firstPartWork)
	for _, record := range slices.SortedStableFunc(slices.Values(b.records), byWork) {
		if record.Guard.TopID() == a.expected[b.candidate.Mutant] {
			continue
		}
		for work += record.Baseline().Work; work > room && part < mostParts-1; room *= partGrowth {
			part++
		}
		partOf[record] = part
	}
	for _, record := range b.records {
		byPart[partOf[record]] = append(byPart[partOf[record]], record)
	}
	return lang.Where(byPart[:], func(part []*model.Record) bool { return len(part) > 0 })
}

func (a *Study) runBatches(
	ctx context.Context, batches []batch, run func(context.Context, *trial.Worker, batch) error,
) error {
	a.session.Expect(len(batches))
	return a.project.Each(ctx, len(batches), func(ctx context.Context, w *trial.Worker, i int) error {
		b := batches[i]
		defer a.session.Done(b.candidate.File)
		if a.isDecided(b.candidate.Mutant) || a.budget.spent() {
			return nil
		}
		return run(ctx, w, b)
	})
}

// noteAll takes in the runs of some tests under a defect in a reset copy, and returns its fate.
func (a *Study) noteAll(records []*model.Record, mutant *model.Mutant, runs []model.Run) judge.Fate {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, run := range runs {
		a.note(records[i], mutant, run)
		if run.Cold && run.Passed() {
			a.settled[meeting{records[i], mutant}] = true
		}
	}
	return a.Fates[mutant]
}

// note takes in one run under a defect. The caller holds the lock.
func (a *Study) note(record *model.Record, mutant *model.Mutant, run model.Run) {
	a.Fates.Raise(mutant, judge.FateOf(run))
	if n := (noticer{record, run.Result}); n.isBetterThan(a.noticers[mutant]) {
		a.noticers[mutant] = n
	}
}

func (a *Study) isDecided(mutant *model.Mutant) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return !a.isOpen(mutant)
}

// isOpen reports whether another run under a defect could change what is reported.
func (a *Study) isOpen(mutant *model.Mutant) bool {
	fate := a.Fates[mutant]
	return a.followed[mutant] && fate != judge.Caught || a.sample.has[mutant] && fate <= judge.Survived
}

// batches returns, group by group, the wanted runs of the enlisted tests under the open defects.
func (a *Study) batches(wanted func(reacher, *model.Mutant) bool) (batches []batch) {
	type key struct {
		model.Candidate
		group   string
		company model.Company
		plain   bool
	}
	slices.SortFunc(a.reachers, func(x, y reacher) int {
		g, h := x.record.Guard, y.record.Guard
		return cmp.Or(cmp.Compare(g.Group, h.Group), cmp.Compare(g.File, h.File), g.Line-h.Line, cmp.Compare(g.Name, h.Name))
	})
	index := map[key]int{}
	for _, r := range a.reachers {
		for _, lead := range r.leads {
			if !a.isOpen(lead.Mutant) || !wanted(r, lead.Mutant) {
				continue
			}
			guard := r.record.Guard
			k := key{model.Candidate{Mutant: lead.Mutant, Written: lead.Written}, guard.Group, guard.Company, guard.Plain}
			if _, known := index[k]; !known {
				index[k] = len(batches)
				batches = append(batches, batch{candidate: k.Candidate})
			}
			batches[index[k]].records = append(batches[index[k]].records, r.record)
		}
	}
	return batches
}
