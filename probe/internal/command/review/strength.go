package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/guardprobe/guardprobe/probe/internal/command/audit"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

const (
	mostTries   = 1500 // The defects that the old form of one test is run under, unless there is a budget.
	mostWritten = 24   // The same, where each defect costs a build.
	mostWaits   = 8    // The old forms that one defect may keep waiting, which is as long as it takes to follow it.

	// An old form that reaches too many defects leaves the review not verified, however many are tried.
	nearestTries = 200
)

// A catch is a defect that the old form of an edited or removed test catches on the subject's source.
type catch struct {
	suspect int // An index into the review's suspects.
	old     model.Candidate
	now     *model.Mutant // The same defect, as the subject's own project generates it.

	// untried is the old form, if it only reaches the defect and has not run under it. The defect is followed for the
	// sake of another, and if a test still catches it, this one has lost nothing either way.
	untried *model.Record
}

// A hunt is what the old forms in one project have shown so far of each defect.
type hunt struct {
	mu     sync.Mutex
	caught map[model.Candidate]bool
	waits  map[model.Candidate]int
}

func (h *hunt) note(screening model.Screening) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if screening.Result == report.ResultFail {
		h.caught[screening.Candidate] = true
	}
	if screening.Result == report.ResultTimeout {
		h.waits[screening.Candidate]++
	}
}

// follows reports whether it is cheaper to ask the subject's tests about a defect than one more old form.
func (h *hunt) follows(candidate model.Candidate) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.caught[candidate] || h.waits[candidate] >= mostWaits
}

type catches []*catch

// match finds each catch's defect among the subject's, and returns those. Each project generates its own mutants of the
// one source, so only their edits can match them.
func (all catches) match(mutants []*model.Mutant) (matched []*model.Mutant) {
	byPlace := map[model.Place][]*model.Mutant{}
	for _, m := range mutants {
		byPlace[m.Place] = append(byPlace[m.Place], m)
	}
	for _, c := range all {
		for _, m := range byPlace[c.old.Place] {
			if m.Kind == c.old.Kind && slices.Equal(m.Defect(model.Payload{}).Edits, c.old.Edits().Edits) {
				c.now = m
				matched = append(matched, m)
				break
			}
		}
	}
	return matched
}

// catches finds the telling defects that fire an assertion of each suspect's old form.
func (r *review) catches(ctx context.Context) (all catches, err error) {
	if len(r.chosen) == 0 && !slices.ContainsFunc(r.suspects, func(s suspect) bool { return s.Now != nil }) {
		return nil, nil
	}
	done := map[*trial.Project]bool{}
	for _, s := range slices.Clone(r.suspects) {
		if done[s.project] {
			continue
		}
		done[s.project] = true
		found, err := r.catchesIn(ctx, s.project)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b *catch) int { return cmp.Compare(a.old.Rank, b.old.Rank) })
	return all, nil
}

func (r *review) catchesIn(ctx context.Context, project *trial.Project) (catches, error) {
	var tests []model.Test
	suspectOf := map[string]int{}
	for i, s := range r.suspects {
		if s.project != project {
			continue
		}
		test, err := project.Resolve(ctx, s.Old.ID(), nil) // Porting and pruning move a test within its file.
		if err != nil {
			test = s.Old
		}
		tests = append(tests, test)
		suspectOf[test.ID()] = i
	}
	if project == r.change.Now { // That gets another audit, and the untried old forms need this one.
		project = r.Project(r.subject)
		for _, i := range suspectOf {
			r.suspects[i].project = project
		}
	}
	study, err := audit.Prepare(ctx, r.Session, project, tests)
	if err != nil {
		return nil, err
	}
	r.Expect(len(study.Profiles))
	found, reaches := make([]catches, len(study.Profiles)), make([]reach, len(study.Profiles))
	h := &hunt{caught: map[model.Candidate]bool{}, waits: map[model.Candidate]int{}}
	err = project.Each(ctx, len(found), func(ctx context.Context, w *trial.Worker, i int) error {
		profile := study.Profiles[i]
		index, known := suspectOf[profile.ID()]
		if !known {
			index = suspectOf[profile.TopID()]
		}
		caught, leads, err := r.caughtBy(ctx, w, study, profile, h)
		found[i], reaches[i] = caught, reach{index, profile, leads}
		for _, c := range caught {
			c.suspect = index
		}
		r.Done(profile.Name)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, reach := range reaches {
		r.suspects[reach.suspect].reaches = append(r.suspects[reach.suspect].reaches, reach)
	}
	return slices.Concat(found...), nil
}

// A reach is the code that a suspect's old form runs.
type reach struct {
	suspect int
	profile *model.Profile
	leads   []model.Lead // The nearest first.
}

// nearestFirst orders leads: those in what the test calls itself go first.
func nearestFirst(leads []model.Lead) []model.Lead {
	distance := func(lead model.Lead) int {
		if lead.Direct {
			return lead.Rank
		}
		return model.RankPanic + lead.Rank
	}
	return slices.SortedStableFunc(slices.Values(leads), func(a, b model.Lead) int { return distance(a) - distance(b) })
}

// caughtBy returns the telling defects that fire one of a test's assertions or may do so, and all that it reaches.
func (r *review) caughtBy(
	ctx context.Context, w *trial.Worker, study *audit.Study, profile *model.Profile, h *hunt,
) (caught catches, reached []model.Lead, err error) {
	start, err := study.Begin(ctx, w, profile)
	if err != nil {
		return nil, nil, err
	}
	switch {
	case start.Obstacle() == model.CutTrace:
		r.Report.Unmeasured(profile.Test, "its process ends before it can tell what has run")
	case start.Obstacle() != "":
		r.Report.Unmeasured(profile.Test, "it does not pass while it is watched and confined; see --allow-write")
	case !start.Sound() && start.Baseline().Why != report.Skipped:
		r.Report.Unmeasured(profile.Test, "it gives no steady result on the new source")
	}
	reached = nearestFirst(start.Leads)
	leads, most := slices.DeleteFunc(slices.Clone(reached), func(lead model.Lead) bool {
		return lead.Rank > model.RankTelling || (lead.Written || lead.Reserve) && !lead.Direct
	}), r.tries
	if len(leads) == 0 { // It checks constants or data files, if anything.
		leads, most = reached, mostWritten
	}
	if len(leads) > most && !r.budget.Limited() {
		const why = "it reaches %d defects, and %d were tried. With --budget, as many are as the time allows"
		nearest := min(most, nearestTries)
		r.Report.Unmeasured(profile.Test, fmt.Sprintf(why, len(leads), nearest))
		leads = leads[:nearest]
	}
	clean := start.WithoutReach()
	for _, lead := range leads {
		candidate := model.Candidate{Mutant: lead.Mutant, Written: lead.Written}
		if h.follows(candidate) {
			caught = append(caught, &catch{old: candidate, untried: clean})
			continue
		}
		screening, err := screened(ctx, w, clean, candidate)
		if err != nil {
			return nil, nil, err
		}
		h.note(screening)
		if screening.Result == report.ResultFail {
			caught = append(caught, &catch{old: candidate})
		}
	}
	return caught, reached, nil
}

// screened runs a watched test once under a defect.
func screened(ctx context.Context, w *trial.Worker, clean *model.Record, c model.Candidate) (model.Screening, error) {
	record := clean.WithoutReach()
	if err := w.Screen(ctx, record, trial.Screen{Candidate: c}); err != nil {
		return model.Screening{}, err
	}
	return record.Screenings()[0], nil
}

// borneOut returns the defects of those catches that their old forms do catch. It runs the untried ones.
func borneOut(ctx context.Context, project *trial.Project, all catches) (caught []model.Candidate, err error) {
	if len(all) == 0 {
		return nil, nil
	}
	err = project.With(ctx, func(w *trial.Worker) error {
		for _, c := range all {
			if c.untried != nil {
				screening, err := screened(ctx, w, c.untried, c.old)
				if err != nil {
					return err
				}
				if screening.Result != report.ResultFail {
					continue
				}
			}
			caught = append(caught, c.old)
		}
		return nil
	})
	return caught, err
}
