package search

// Persist has a search that has ended go on with what it gave up, and reports whether there is any: the assertions of a
// proven test, or the defects that were too costly for a test without a witness.
func (s *Search) Persist() bool {
	if s.tally.Unsound || s.tally.Unsteady >= mostUnsteady || s.persistent || s.Coverage.Exhausted {
		return false
	}
	s.persistent = true // That opens the masked checks again which it has treated briefly.
	s.wasProven = s.tally.Proven
	next, hasMore := widening, len(s.open()) > 0
	if !s.tally.Proven {
		next, hasMore = combing, s.wasSparing && s.tally.Lives(s.firstCall) && s.tally.Checked(s.firstCall)
	}
	if hasMore {
		s.queue.fill(s.queue.admit) // It has dropped the defects that were too costly.
		s.enter(next)
	}
	return hasMore
}

// Persistent reports whether the search has done all that it would without a budget.
func (s *Search) Persistent() bool { return s.persistent }

// CutShort notes that the budget has ended the search. It has lost nothing only if it had proven and weighed its test
// before it persisted.
func (s *Search) CutShort() { s.Coverage.OutOfTime = !s.wasProven }
