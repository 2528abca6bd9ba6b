package audit

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
)

// comparesAcross reports a guard that takes a result, calls something, and checks that the result is still the same,
// where a defect in that call crashed it. Such a check is sound, though no generated defect may move the result.
func (q *quest) comparesAcross(text *sourceText) bool {
	crashed := func(word string) bool {
		for scope := range q.crashedIn {
			if text.lastWord(scope) == word {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(q.Assertions, func(a runner.Assertion) bool {
		return a.Dead == "" && slices.ContainsFunc(text.calledBetween(a), crashed)
	})
}

// calledBetween returns the names on the lines between two makings of one call whose results an assertion has.
func (s *sourceText) calledBetween(a runner.Assertion) (names []string) {
	squeezed := func(code string) string { return strings.TrimSuffix(strings.Join(strings.Fields(code), ""), ";") }
	later := []given{{a.Line, s.line(a.Place) + a.Text}}
	for _, first := range s.givens(a) {
		for _, second := range later {
			if !strings.Contains(first.value, "(") || !strings.Contains(squeezed(second.value), squeezed(first.value)) {
				continue
			}
			for line := first.line + 1; line < second.line; line++ {
				between := slices.Clone(s.words(runner.Place{File: a.File, Line: line}))
				names = append(names, slices.DeleteFunc(between, func(word string) bool { return slices.Contains(wordsOf(first.value), word) })...)
			}
		}
		later = append(later, first)
	}
	return names
}
