package plan

import (
	"maps"
	"slices"
)

// A Problem is a reason why a revert does not hold together.
type Problem struct {
	Message  string         // The same in each revert that has the problem.
	Suspects func() []*Pair // The undone declarations that may have caused it. None means any.
}

// A Search looks for the fullest revert that holds together. New declarations stay, changed ones get their old
// form back, and removed ones return where they are needed.
type Search struct {
	*Change
	Words      Words // What the files that are put back whole use.
	Everything bool  // Code may look up any name at run time, so every removed declaration is needed.
	// Try returns the problems of one revert. The result of the search is the last that had none.
	Try func(undone []*Pair) ([]Problem, error)
}

// A Revert is the result of a search.
type Revert struct {
	Undone  []*Pair
	Found   bool
	Partial bool // Something had to keep the subject's form, so the result may be a program that never existed.
}

// kept is the declarations that stay as the subject has them.
type kept map[*Pair]bool

func (k kept) with(pairs ...*Pair) kept {
	more := maps.Clone(k)
	for _, p := range pairs {
		more[p] = true
	}
	return more
}

// Run starts from the fullest revert, keeps what the problems blame until none is left, and then gives up
// each kept declaration that turns out not to be needed.
func (s Search) Run() (Revert, error) {
	keep := kept{}
	for {
		problems, err := s.Try(s.undone(keep))
		if err != nil {
			return Revert{Partial: true}, err
		}
		if len(problems) == 0 {
			break
		}
		blamed, err := s.blame(keep, problems)
		if err != nil || len(blamed) == 0 {
			return Revert{Partial: true}, err
		}
		keep = keep.with(blamed...)
	}
	if err := s.shrink(keep); err != nil {
		return Revert{Partial: true}, err
	}
	undone := s.undone(keep)
	partial := len(keep) > 0 || slices.ContainsFunc(s.Pairs, s.regrouped) ||
		slices.ContainsFunc(undone, (*Pair).Extended)
	return Revert{Undone: undone, Found: true, Partial: partial}, nil
}

func (s Search) undone(keep kept) []*Pair {
	var undone []*Pair
	words := Words{}
	maps.Copy(words, s.Words)
	for _, p := range s.Pairs {
		if p.Changed() && !keep[p] {
			undone = append(undone, p)
			words.Add(p.Old.Words...)
		}
	}
	unnamed := func(p *Pair) bool { return s.Everything || p.Old.Acts }
	return append(undone, s.needed(words, unnamed, func(p *Pair) bool { return keep[p] })...)
}

func (s Search) shrink(keep kept) error {
	for shrunk := true; shrunk; {
		shrunk = false
		for _, p := range s.Pairs {
			if !keep[p] {
				continue
			}
			delete(keep, p)
			problems, err := s.Try(s.undone(keep))
			switch {
			case err != nil:
				return err
			case len(problems) > 0:
				keep[p] = true
			default:
				shrunk = true
			}
		}
	}
	return nil
}

// blame returns the declarations to keep next: all that are some problem's only suspect, or else
// the suspect that cures the first problem, or else all of that problem's suspects.
func (s Search) blame(keep kept, problems []Problem) ([]*Pair, error) {
	var sure, doubtful []*Pair
	var first Problem
	for _, problem := range problems {
		switch suspects := problem.Suspects(); {
		case len(suspects) == 1:
			sure = append(sure, suspects[0])
		case len(doubtful) == 0:
			doubtful, first = suspects, problem
		}
	}
	if sure != nil {
		return sure, nil
	}
	if len(doubtful) == 0 {
		doubtful, first = s.undone(keep), problems[0]
	}
	for _, p := range doubtful {
		left, err := s.Try(s.undone(keep.with(p)))
		if err != nil {
			return nil, err
		}
		if count(left, first) < count(problems, first) {
			return []*Pair{p}, nil
		}
	}
	return doubtful, nil
}

func count(problems []Problem, like Problem) int {
	n := 0
	for _, p := range problems {
		if p.Message == like.Message {
			n++
		}
	}
	return n
}
