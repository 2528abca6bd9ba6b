package search

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// The bounds of the search for a proven test's other witnesses. Nearly all of those come within the first few tries.
const (
	fruitlessTries  = 48 // Since its last witness.
	fruitlessBuilds = 8  // Those of them that cost a build each.
	maskedTries     = 6  // For an assertion that is known to fire behind an earlier one.

	// Where more defects are left than those tries, the lack of a witness would show nothing. Then an assertion gets these.
	briefTries       = 12
	briefMaskedTries = 2
)

// widen looks for the witnesses of a proven test's other assertions.
func (s *Search) widen() (Step, bool) {
	if len(s.open()) == 0 || !s.Thorough && !s.persistent && s.tries >= s.affordable(s.patience()) {
		return s.enter(bypassing)
	}
	observing := s.needsValues()
	if observing {
		if step, ok := s.observe(); ok {
			return step, true
		}
		s.queue.learn(s.tally)
	}
	candidate, ok := s.pick()
	if !ok {
		if step, ok := s.unshare(); ok {
			return step, true
		}
		s.Coverage.Exhausted = s.written < mostWritten && s.mayBuild() || s.Thorough
		return s.enter(bypassing)
	}
	return Step{Candidate: candidate, Lenient: true, Observe: observing && s.tally.Observable}, true
}

// unshare repeats the runs that took a short cut, before a warning can say that no defect fired an assertion.
func (s *Search) unshare() (Step, bool) {
	for _, earlier := range s.record.Screenings()[s.unshared:] {
		s.unshared++
		if earlier.Shared && earlier.Mutant != nil {
			return Step{Candidate: earlier.Candidate, Lenient: true, Accuses: true}, true
		}
	}
	return Step{}, false
}

// patience returns how many tries the open checks get, together, without a new witness.
func (s *Search) patience() int {
	open := s.open()
	if !s.isBrief() || slices.ContainsFunc(open, s.isSuspect) {
		return fruitlessTries
	}
	return min(fruitlessTries, briefTries*len(open))
}

func (s *Search) isBrief() bool { return s.ample && !s.persistent }

// isSuspect reports a check that may get a finding if nothing fires it, however many defects are left.
func (s *Search) isSuspect(i int) bool {
	check := s.profile.Checks[i]
	return check.Suspicion.Rule != "" || check.Forbids || check.Inverted || check.Echoes ||
		check.Demand == model.Absence || check.Form == model.Logs
}

// needsValues reports whether an open check can be settled only by what it looks at: it is suspected of comparing a
// value with itself, or it forbids something that is not spelled out and has not fired so far.
func (s *Search) needsValues() bool {
	return slices.ContainsFunc(s.open(), func(i int) bool {
		check := s.profile.Checks[i]
		suspect := check.Suspicion.Rule != "" && len(check.Values) > 0 && s.tally.Checks[i].Example == nil
		return suspect || check.Forbids && s.tries >= leastTries && s.observed == 0
	})
}

// suitsOpenChecks admits a costly lead for a proven test if an open check names its declaration, as it may a constant.
func (s *Search) suitsOpenChecks(lead model.Lead) bool {
	return !isReserve(lead) || lead.Rank <= model.RankTelling && slices.ContainsFunc(s.open(), func(i int) bool {
		return slices.Contains(s.profile.Checks[i].Names, lead.Function())
	})
}

// open returns the checks that still need a witness. One that is masked, or dead as far as runs show, gets a few more
// tries, since a witness would overrule that.
func (s *Search) open() (checks []int) {
	for i, check := range s.profile.Checks {
		seen, picks := s.tally.Checks[i], s.queue.picks(i)
		switch {
		case seen.Witness >= 0, seen.Staged, check.Setup, s.Waived[i], check.Form == model.Compiles:
		case s.tally.NeverChecked(i):
		case check.Form == model.Tentative && s.tally.Proven:
		case seen.Masked && picks >= maskedTries && !s.Thorough:
		case seen.Masked && picks >= briefMaskedTries && !s.Thorough && s.isBrief() && !s.isSuspect(i):
		case (s.tally.Dead(i) || check.Form == model.Logs) && picks >= leastTries && s.tally.Proven:
		default:
			checks = append(checks, i)
		}
	}
	return checks
}
