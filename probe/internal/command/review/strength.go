package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/audit"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

const (
	mostTries     = 200 // The defects that the old form of one test is run under.
	mostWritten   = 24  // The same, where each defect costs a build.
	confirmations = 3   // The lost defects of one test that get a full trial.
)

// A catch is a defect that the old form of an edited or removed test catches on the subject's source.
type catch struct {
	suspect int // An index into the review's suspects.
	old     model.Candidate
	now     *model.Mutant // The same defect, as the subject's own project generates it.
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
	if len(r.chosen) == 0 {
		return nil, nil
	}
	done := map[*trial.Project]bool{}
	for _, s := range r.suspects {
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
	study, err := audit.Prepare(ctx, r.Session, project, tests)
	if err != nil {
		return nil, err
	}
	r.Expect(len(study.Profiles))
	found := make([]catches, len(study.Profiles))
	err = project.Each(ctx, len(found), func(ctx context.Context, w *trial.Worker, i int) error {
		profile := study.Profiles[i]
		index, known := suspectOf[profile.ID()]
		if !known {
			index = suspectOf[profile.TopID()]
		}
		caught, err := r.caughtBy(ctx, w, study, profile)
		for _, candidate := range caught {
			found[i] = append(found[i], &catch{suspect: index, old: candidate})
		}
		r.Done(profile.Name)
		return err
	})
	return slices.Concat(found...), err
}

// caughtBy returns the telling defects that fire one of a test's assertions. Those in what it calls itself go first.
func (r *review) caughtBy(
	ctx context.Context, w *trial.Worker, study *audit.Study, profile *model.Profile,
) (caught []model.Candidate, err error) {
	start, err := study.Begin(ctx, w, profile)
	if err != nil {
		return nil, err
	}
	if start.Obstacle() != "" {
		r.Report.Unmeasured(profile.Test, "it does not pass while it is watched and confined; see --allow-write")
	}
	leads, most := slices.DeleteFunc(slices.Clone(start.Leads), func(lead model.Lead) bool {
		return lead.Rank > model.RankTelling || lead.Written || lead.Reserve
	}), mostTries
	if len(leads) == 0 { // It checks constants or data files, if anything.
		leads, most = start.Leads, mostWritten
	}
	distance := func(lead model.Lead) int {
		if lead.Direct {
			return lead.Rank
		}
		return model.RankPanic + lead.Rank
	}
	slices.SortStableFunc(leads, func(a, b model.Lead) int { return cmp.Compare(distance(a), distance(b)) })
	if len(leads) > most {
		leads = leads[:most]
		r.Report.Note("Some edited or removed tests reach much code, so their old forms were tried on %d defects each.", most)
	}
	for _, lead := range leads {
		candidate := model.Candidate{Mutant: lead.Mutant, Written: lead.Written}
		if err := w.Screen(ctx, start.Record, trial.Screen{Candidate: candidate}); err != nil {
			return nil, err
		}
	}
	for _, screening := range start.Screenings() {
		if screening.Result == report.ResultFail {
			caught = append(caught, screening.Candidate)
		}
	}
	return caught, nil
}

// settleCatches reports the tests whose catches are lost. Any test may stand in for an edited one, but only one that
// the change added or edited stands in for one that it removed.
func (r *review) settleCatches(ctx context.Context, all catches, byTouched, byAny judge.Fates) error {
	for i, s := range r.suspects {
		fates := byAny
		if s.Now == nil {
			fates = byTouched
		}
		if s.Now == nil && !s.OthersCame {
			r.Report.RemovedAlone(s.History)
			continue
		}
		var lost []model.Candidate
		for _, c := range all {
			if c.suspect == i && fates[c.now] != judge.Caught {
				lost = append(lost, c.old)
			}
		}
		for _, candidate := range lost[:min(len(lost), confirmations)] {
			confirmed, err := r.confirm(ctx, s, candidate)
			if err != nil {
				return err
			}
			if confirmed {
				r.Report.Lost(s.project.Tree, s.History, candidate)
				break
			}
		}
	}
	return nil
}

// confirm makes sure of a loss with the defect written out: the old form is proven by it, and the tests that should
// have taken over stay green.
func (r *review) confirm(ctx context.Context, s suspect, candidate model.Candidate) (confirmed bool, err error) {
	defect := model.Defect{Defect: candidate.Edits(), Candidate: candidate, AssertionOnly: true}
	err = s.project.With(ctx, func(w *trial.Worker) error {
		record, err := w.Baseline(ctx, model.Guard{Test: s.Old, Confined: true})
		if err == nil && record.Sound() {
			err = w.Try(ctx, record, trial.Attempt{Defect: defect, Effort: model.Patient})
			confirmed = judge.Declared(record).Verdict == report.Proven
		}
		return err
	})
	if err != nil || !confirmed {
		return false, err
	}
	heirs := slices.DeleteFunc(slices.Clone(r.affected), func(test model.Test) bool {
		return s.Now == nil && !r.touched[test.TopID()]
	})
	green, err := r.RunGroups(ctx, r.change.Now, heirs, session.Manner{Confined: true})
	if err != nil {
		return false, err
	}
	err = r.change.Now.With(ctx, func(w *trial.Worker) error {
		fate, err := session.Follow(ctx, w, green.Green(r.change.Now, heirs), defect)
		if fate == judge.Unknown && err == nil {
			r.Report.Unmeasured(s.Old, "the tests that should take its place give no result under a defect")
		}
		confirmed = fate <= judge.Survived
		return err
	})
	return confirmed, err
}
