package search

import (
	"cmp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// weighingTries bounds the search for a wrong result that a proven test accepts.
const weighingTries = 40

// weigh looks for a run that bears out a doubt about a proven test's strength. Most tests raise none.
func (s *Search) weigh() (Step, bool) {
	if len(s.profile.Questions) > 0 {
		if step, ok := s.observe(); ok {
			return step, true
		}
	}
	doubt := s.tally.Doubt(s.Coverage)
	if s.topics == nil && len(doubt.Subjects)+len(doubt.Refusals)+len(doubt.Aims)+len(s.profile.Questions) > 0 {
		s.survey()
		doubt = s.tally.Doubt(s.Coverage)
	}
	doubt.Aims = slices.Concat(doubt.Aims, s.tally.Unheard()) // The call may be there for what it does besides.
	weakness := s.tally.Weakness(doubt)
	isSettled := weakness != nil && !doubt.Bans && (!weakness.Remote || s.profile.Smoke) &&
		(weakness.Subject.IsPart() || len(doubt.Parts()) == 0)
	if isSettled || s.tries >= s.affordable(weighingTries) {
		return s.endWeighing()
	}
	if len(doubt.Subjects) > 0 {
		if step, ok := s.observe(); ok {
			return step, true
		}
	}
	var wanted []model.Lead
	for _, lead := range s.Leads {
		if !s.weighed[lead.Mutant] && bearsOn(doubt, lead) {
			wanted = append(wanted, lead)
		}
	}
	if len(wanted) == 0 {
		return s.endWeighing()
	}
	points := func(lead model.Lead) float64 { return s.remoteness(doubt, lead) }
	if s.tries < s.affordable(weighingTries)/4 && !s.profile.Smoke {
		points = s.irrelevance
	}
	inner := slices.DeleteFunc(slices.Clone(wanted), func(lead model.Lead) bool { return lead.Operator().Tampers() })
	if len(inner) > 0 && s.tries < s.affordable(weighingTries)*3/4 && !s.profile.Smoke {
		wanted = inner
	}
	lead := slices.MinFunc(wanted, func(a, b model.Lead) int { return cmp.Compare(points(a), points(b)) })
	s.weighed[lead.Mutant] = true
	s.weighingWear.add(lead.Mutant)
	s.tries++
	step := Step{Candidate: model.Candidate{Mutant: lead.Mutant}, Accuses: true}
	step.Observe = len(doubt.Subjects) > 0
	for _, refusal := range doubt.Refusals {
		step.Follow = append(step.Follow, refusal.Sequels...)
	}
	return step, true
}

func (s *Search) endWeighing() (Step, bool) {
	s.Coverage.Weighed = true
	return s.enter(sifting)
}

func bearsOn(doubt judge.Doubt, lead model.Lead) bool {
	makes := func(subject model.Subject) bool { return subject.Made(lead.Mutant) }
	switch {
	case lead.Written:
		return false
	case slices.ContainsFunc(doubt.Refusals, func(r model.Refusal) bool { return r.Off == lead.Mutant }):
		return true
	case lead.Operator().Name == model.Gut:
		return slices.ContainsFunc(doubt.Aims, makes)
	}
	return len(doubt.Subjects) > 0 && lead.Operator().Class == model.Plausible && !isReserve(lead)
}

// irrelevance puts first the defects that undo what the test is about. They less often change its result, but make the
// best example.
func (s *Search) irrelevance(lead model.Lead) float64 {
	points := float64(lead.Rank) + s.weighingWear.on(lead.Mutant) - 8*s.topics[lead.Place]
	if name := lead.Operator().Name; name != model.ConditionNegated && name != model.StatementDropped {
		points += 6
	}
	return points
}

// remoteness puts first the telling defects of the functions whose results are in doubt.
func (s *Search) remoteness(doubt judge.Doubt, lead model.Lead) float64 {
	points := float64(lead.Rank) + s.weighingWear.on(lead.Mutant)
	if !slices.ContainsFunc(doubt.Subjects, func(subject model.Subject) bool { return subject.Made(lead.Mutant) }) {
		points += 6
	}
	if lead.Operator().ChangesCondition() || lead.Operator().Name == model.ErrorSwallowed {
		points += 3 // These mostly end in an error, or change nothing.
	}
	return points
}
