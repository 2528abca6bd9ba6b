package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/search"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// A round is one pass over the tests. Without a budget there is just one. With a budget, verdicts come first.
type round struct {
	baselineParts int  // A clean run may take one part in so many of the time that is left.
	shared        bool // Each test gets only its share of that time.
	untilProven   bool
	persists      bool // What is left of the budget goes to what a search has given up.
}

var rounds = []round{
	{baselineParts: 20, shared: true, untilProven: true},
	{baselineParts: 4, shared: true, untilProven: true}, // A proof takes at least four runs.
	{baselineParts: 4, untilProven: true},
	{baselineParts: 4, persists: true},
	{baselineParts: 4, shared: true},
	{baselineParts: 4},
}

// An inquiry is one test's audit in progress.
type inquiry struct {
	judge.AuditedTest
	start   Start
	search  *search.Search
	pending *search.Step // A step that the budget put off.
	inputs  string       // What its remembered witnesses are filed under.
	done    bool
}

// Search looks for the witnesses of some tests. After an error it returns those that it has finished.
func (a *Study) Search(
	ctx context.Context, profiles []*model.Profile, waivers *session.Waivers,
) (audited []judge.AuditedTest, err error) {
	a.session.Expect(len(profiles))
	memory := recall(a.session.Repo)
	defer memory.save()
	inquiries := make([]*inquiry, len(profiles))
	for i, profile := range profiles {
		inquiries[i] = newInquiry(profile, waivers)
	}
	plan := rounds
	if !a.budget.limited() {
		plan = rounds[len(rounds)-1:]
	}
	for i := 0; i < len(plan) && err == nil; i++ {
		open := slices.DeleteFunc(slices.Clone(inquiries), func(q *inquiry) bool { return q.done || a.budget.spent() })
		err = a.project.Each(ctx, len(open), func(ctx context.Context, w *trial.Worker, n int) error {
			return a.advance(ctx, w, open[n], plan[i], len(open)-n, memory)
		})
	}
	for _, q := range inquiries {
		if !q.done && (err == nil || q.search != nil && q.search.Proven()) {
			q.cutShort()
			a.finish(q, memory)
		}
		if q.done {
			audited = append(audited, q.AuditedTest)
		}
	}
	return audited, err
}

func newInquiry(profile *model.Profile, waivers *session.Waivers) *inquiry {
	q := &inquiry{}
	q.Record = &model.Record{Guard: model.Guard{Test: profile.Test, Profile: profile}}
	q.Waiver = waivers.Reason(q.Guard)
	for _, check := range profile.Checks {
		q.Waivers = append(q.Waivers, waivers.Comment(profile.Test, check.Node.Place(), check.Place))
	}
	return q
}

// advance takes a test as far as a round allows. waiting counts it and the tests that come after it in the round.
func (a *Study) advance(ctx context.Context, w *trial.Worker, q *inquiry, r round, waiting int, memory *memory) error {
	allowed := a.budget
	if r.shared {
		allowed = a.budget.share(2*waiting/a.session.Pool.Jobs + 1) // The tests to come count double: they may be slower.
	}
	if q.search == nil && q.Waiver == "" {
		if a.budget.spent() {
			return nil
		}
		err := w.Within(a.budget.longestRun(r.baselineParts), func() error { return a.open(ctx, w, q, memory) })
		if errors.Is(err, trial.ErrTooSlow) {
			return nil
		} else if err != nil {
			return err
		}
	}
	isEarly := r.persists || r.untilProven
	for q.search != nil {
		if isEarly && q.search.Persistent() {
			return nil
		}
		step, more := q.next()
		if !more && isEarly && q.search.Persist() {
			return nil
		}
		if !more {
			break
		}
		if step.Action == search.Screen && (allowed.spent() || r.untilProven && q.search.Proven()) {
			q.pending = &step
			return nil
		}
		if err := take(ctx, w, q.Record, step); err != nil {
			return err
		}
	}
	if err := confirmFlaky(ctx, w, q); err != nil {
		return err
	}
	a.finish(q, memory)
	return nil
}

// open takes a test's baseline and, if that holds, starts its search.
func (a *Study) open(ctx context.Context, w *trial.Worker, q *inquiry, memory *memory) error {
	start, err := a.Begin(ctx, w, q.Guard.Profile)
	if err != nil {
		return err
	}
	q.start, q.Record = start, start.Record
	if !q.Sound() || start.coverage.Obstacle != "" {
		return nil
	}
	q.inputs = memory.inputsOf(a.project.Tree, start)
	input := search.Input{Leads: start.Leads, Words: a.words, Coverage: start.coverage, Thorough: a.thorough}
	input.Shortcuts = memory.witnesses(q.Guard.ID(), q.inputs, start.Leads)
	for _, waiver := range q.Waivers {
		input.Waived = append(input.Waived, waiver != "")
	}
	q.search = search.New(q.Record, input)
	return nil
}

func (q *inquiry) next() (search.Step, bool) {
	if step := q.pending; step != nil {
		q.pending = nil
		return *step, true
	}
	return q.search.Next()
}

func (q *inquiry) cutShort() {
	q.start.coverage.OutOfTime = true
	if q.search != nil {
		q.search.CutShort()
	}
}

// take carries out one step of a search.
func take(ctx context.Context, w *trial.Worker, record *model.Record, step search.Step) error {
	if step.Action == search.Screen {
		return w.Screen(ctx, record, trial.Screen{
			Candidate: step.Candidate,
			Effort:    step.Effort,
			Observe:   step.Observe,
			Lenient:   step.Lenient,
			Accuses:   step.Accuses,
			Trace:     step.Trace,
			Follow:    step.Follow,
		})
	}
	defect := model.Defect{
		Defect:        step.Edits(),
		Candidate:     step.Candidate,
		AssertionOnly: step.Action != search.ProveByCrash,
	}
	return w.Try(ctx, record, trial.Attempt{Defect: defect, Effort: step.Effort, Earlier: step.Earlier})
}

// finish closes a test's record, and lets go of all that only its search needed.
func (a *Study) finish(q *inquiry, memory *memory) {
	coverage := q.start.coverage
	if q.search != nil {
		coverage = q.search.Coverage
		coverage.Left += q.search.Left()
		memory.keep(q.Guard.ID(), q.inputs, q.search.Reusable())
	}
	q.AddCoverage(coverage)
	q.Record = q.WithoutReach()
	a.enlist(q.Record, slices.Concat(q.start.Leads, q.start.loaded))
	q.done, q.search, q.start = true, nil, Start{}
	a.session.Done(q.Guard.Name)
}
