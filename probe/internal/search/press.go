package search

import (
	"cmp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// pressingTries bounds the search for a wrong result that a slip lets pass.
const pressingTries = 16

// press makes the runs that a proven test's slips need. Most tests have none.
func (s *Search) press() (Step, bool) {
	slips := s.tally.Slips(s.Coverage)
	isShown := func(slip model.Slip) bool {
		shown, _ := s.tally.Shows(slip)
		return shown
	}
	shown := slices.IndexFunc(slips, isShown)
	if shown >= 0 && s.tally.MayBeChance(slips[shown]) && s.tries < 2*pressingTries {
		s.tries++
		return Step{Effort: model.Patient, Observe: true}, true
	}
	if len(slips) == 0 || shown >= 0 {
		return s.enter(weighing)
	}
	if step, ok := s.observe(); ok {
		return step, true
	}
	leads := s.pressingLeads(slips)
	if !s.tally.Observable || s.tries >= min(len(leads), s.affordable(pressingTries)) {
		return s.enter(weighing)
	}
	s.tries++
	return Step{Candidate: model.Candidate{Mutant: leads[s.tries-1].Mutant}, Accuses: true, Observe: true}, true
}

// pressingLeads returns the defects that may show some slips, the likeliest first. Which way the code goes is decided
// by its conditions, and most nearly by the last.
func (s *Search) pressingLeads(slips []model.Slip) []model.Lead {
	leads := slices.DeleteFunc(slices.Clone(s.Leads), func(lead model.Lead) bool { return lead.Written || isReserve(lead) })
	slices.SortStableFunc(leads, func(a, b model.Lead) int {
		return cmp.Or(cmp.Compare(fitness(b), fitness(a)), cmp.Compare(a.Rank, b.Rank))
	})
	if slices.ContainsFunc(slips, func(slip model.Slip) bool { return !slip.ByLogic }) {
		return leads
	}
	leads = slices.DeleteFunc(leads, func(lead model.Lead) bool { return !lead.Operator().ChangesLogic() })
	lateness := func(lead model.Lead) uint32 {
		if lead.Operator().Name != model.ConditionNegated {
			return 0
		}
		return lead.First
	}
	slices.SortStableFunc(leads, func(a, b model.Lead) int { return cmp.Compare(lateness(b), lateness(a)) })
	return leads
}
