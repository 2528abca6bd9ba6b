package search

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// siftingTries bounds the search for defects that fire a test's quiet rows. Nothing is said of a row until it has had
// them all, so a test that reaches more gets none.
const siftingTries = 400

// sift tries defects until a check has failed in each row of a proven test.
func (s *Search) sift() (Step, bool) {
	if len(s.tally.QuietRows()) == 0 {
		return s.enter(done)
	}
	if s.tries == 0 {
		if s.Left() > s.affordable(siftingTries) && !s.Thorough {
			return s.enter(done)
		}
		s.queue.fill(func(lead model.Lead) bool { return lead.Rank < model.RankPanic })
		s.unsifted = slices.Clone(s.record.Screenings())
	}
	for len(s.unsifted) > 0 {
		earlier := s.unsifted[0]
		s.unsifted = s.unsifted[1:]
		if s.endedBeforeQuietRow(earlier) || earlier.Shared && earlier.Mutant != nil {
			s.tries++
			return Step{Candidate: earlier.Candidate, Accuses: true}, true
		}
	}
	candidate, ok := s.pick()
	if !ok {
		s.Coverage.Sifted = s.written < mostWritten || s.Thorough
		return s.enter(done)
	}
	return Step{Candidate: candidate, Accuses: true}, true
}

// endedBeforeQuietRow reports a run in which a row went red, and one that is still quiet had no turn.
func (s *Search) endedBeforeQuietRow(run model.Screening) bool {
	hadNoTurn := func(row int) bool { return run.RowEndings[row] != model.Green }
	return slices.Contains(run.RowEndings, model.Fired) && slices.ContainsFunc(s.tally.QuietRows(), hadNoTurn)
}
