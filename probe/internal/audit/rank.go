package audit

import (
	"math"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
)

// A clue is what shows which defects are likely to fire one assertion. The points below only order the tries.
// They were set by running every reached defect on about 400 real tests, and replaying the search on the results.
type clue struct {
	runner.Assertion
	text *sourceText

	check, from, to uint32 // The step of the check, and those of the checks before and after it.
	expectsError    bool
	words           map[string]bool // The names in the assertion. True marks those that few reached lines have.
	feeders         []string        // The names in the statements that gave its variables their values.
}

var speaksOfError = regexp.MustCompile(`(?i)err|raise|throw|reject`)

func (q *quest) clueFor(target int, text *sourceText) *clue {
	c := &clue{text: text, to: math.MaxUint32, words: map[string]bool{}}
	if target == len(q.Assertions) {
		return c
	}
	c.Assertion, c.check = q.Assertions[target], q.reach.Checks[target]
	c.expectsError = !c.OnError && speaksOfError.MatchString(c.Text)
	for _, g := range text.givens(c.Assertion) {
		c.feeders = append(c.feeders, wordsOf(g.value)...)
	}
	const rare, ownSteps = 6, 3 // Checks that follow each other at once look at the same results.
	for _, word := range wordsOf(c.Text) {
		c.words[word] = q.linesWith(word, text) <= rare
	}
	for _, other := range q.reach.Checks {
		if c.check > 0 && other > c.check+ownSteps {
			c.to = min(c.to, other)
		} else if other+ownSteps < c.check {
			c.from = max(c.from, other)
		}
	}
	return c
}

// linesWith counts the lines that the guard reaches and that have a word.
func (q *quest) linesWith(word string, text *sourceText) int {
	if q.mentions == nil {
		q.mentions = map[string]int{}
		counted := map[runner.Place]bool{}
		for _, hit := range q.reach.Hits {
			if !counted[hit.Place] {
				counted[hit.Place] = true
				for _, w := range text.words(hit.Place) {
					q.mentions[w]++
				}
			}
		}
	}
	return q.mentions[word]
}

func (c *clue) score(w waiting) float64 {
	points := c.kindPoints(w) + c.timePoints(w) + c.namePoints(w)
	if w.Plain {
		points += 16
	} else if w.Reserve { // Code that ran before the test, and that nothing in it names.
		points += 24
	}
	return points
}

func (c *clue) kindPoints(w waiting) float64 {
	// Defects past the telling ones say little about the code, but are hardly less likely to fire an assertion.
	points := 1.5 * float64(w.Rank)
	if w.Rank > runner.RankTelling && w.Rank < runner.RankPanic {
		points -= 4
	}
	switch {
	case w.Kind == runner.KindErrorForced && c.OnError:
		points -= 16
	case w.Kind == runner.KindErrorForced:
		points += 4
	case w.Kind == "condition-fixed", w.Kind == "condition-forced", w.Kind == "logic-swapped", w.Kind == "error-swallowed" && !c.expectsError:
		points += 8 // These often change nothing on the path that the test takes.
	}
	switch {
	case w.payload == "":
	case slices.Contains(c.Bans, w.payload), slices.Contains(c.Numbers, w.payload):
		points -= 10
	default:
		points += 6
	}
	return points
}

func (c *clue) timePoints(w waiting) (points float64) {
	const justBefore = 6
	if w.Last > 0 && w.Last <= c.check && c.check-w.Last <= justBefore {
		points -= 2
	}
	switch {
	case w.First > c.to:
		points += 16
	case w.First < c.from: // It may spoil an earlier check, and end the test there.
		points += 4
	}
	return points
}

func (c *clue) namePoints(w waiting) (points float64) {
	if !w.Direct {
		points += 4
	}
	function := c.text.lastWord(w.Scope)
	if _, named := c.words[function]; named {
		points -= 3
	}
	if slices.Contains(c.feeders, function) {
		points -= 2
	}
	shared := 0.0
	for _, word := range c.text.words(w.Place) {
		if rare, ok := c.words[word]; rare {
			shared = 6
		} else if ok {
			shared = max(shared, 2)
		}
	}
	return points - shared
}

// wear counts the defects that a guard has run, by line, function and kind. Like defects tend to end alike, so each
// try makes its kin less promising.
type wear struct {
	lines  map[runner.Place]int
	scopes map[[2]string]int
	kinds  map[string]int
}

func (w *wear) add(m *runner.Mutant) {
	if w.lines == nil {
		w.lines, w.scopes, w.kinds = map[runner.Place]int{}, map[[2]string]int{}, map[string]int{}
	}
	w.lines[m.Place]++
	w.kinds[m.Kind]++
	w.scopes[[2]string{m.File, m.Scope}]++
}

func (w *wear) on(m *runner.Mutant) float64 {
	log := func(tries int) float64 { return math.Log1p(float64(tries)) }
	return 4*log(w.lines[m.Place]) + log(w.scopes[[2]string{m.File, m.Scope}]) + 2*log(w.kinds[m.Kind])
}
