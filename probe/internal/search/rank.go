package search

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A ranker guesses which defects are likely to fire a check. Its points only order the tries. They were set by running
// every reached defect on about 400 real tests, and replaying the search on the results.
type ranker struct {
	profile  *model.Profile
	baseline model.Run
	lines    map[model.Place][]string // The folded words of each reached line.
	mentions map[string]int           // For each word, how many of those lines have it.
	crashed  map[model.Candidate]bool // Or kept the test waiting, in a quick run.
	wear     wear
}

// A clue is what is known of the check that a pick is for.
type clue struct {
	*ranker
	check     *model.Check // The zero check if none is open.
	at        uint32       // The step at which it was first made.
	from, to  uint32       // The steps of the checks before and after it.
	names     map[string]bool
	phrases   [][]string // The folded words of the texts that it looks for.
	forbidden []model.Payload
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

// folded makes a field, its getter and its special method one word.
func folded(name string) string { return strings.ToLower(strings.Trim(name, "_")) }

func (r *ranker) countWords(leads []model.Lead, words func(model.Place) []string) {
	r.lines, r.mentions = map[model.Place][]string{}, map[string]int{}
	for _, lead := range leads {
		if _, isCounted := r.lines[lead.Place]; isCounted {
			continue
		}
		var line []string
		for _, word := range words(lead.Place) {
			line = append(line, folded(word))
			r.mentions[folded(word)]++
		}
		r.lines[lead.Place] = line
	}
}

// clueFor looks only at checks that were over before this one began, or began after its end. The rows of a table may
// run in any order, and that must not change the search.
func (r *ranker) clueFor(target int) *clue {
	c := &clue{ranker: r, check: &model.Check{}, to: math.MaxUint32, names: map[string]bool{}}
	if target == len(r.profile.Checks) {
		return c
	}
	c.check = r.profile.Checks[target]
	for _, name := range c.check.Names {
		c.names[folded(name)] = true
	}
	for _, text := range c.check.Texts {
		phrase := identifier.FindAllString(text, -1)
		for i := range phrase {
			phrase[i] = folded(phrase[i])
		}
		if slices.ContainsFunc(phrase, c.isRare) && !c.check.Forbids {
			c.phrases = append(c.phrases, phrase)
		}
	}
	const ownSteps = 3 // Checks that follow each other at once look at the same results.
	own := judge.Visit(c.check, r.baseline)
	c.at = own.First
	for _, check := range r.profile.Checks {
		switch other := judge.Visit(check, r.baseline); {
		case own.First == 0, other.First == 0, inLoop(c.check) && inLoop(check):
		case other.First > own.Last+ownSteps:
			c.to = min(c.to, other.First)
		case other.Last+ownSteps < own.First:
			c.from = max(c.from, other.Last)
		}
	}
	return c
}

func inLoop(check *model.Check) bool {
	return check.Node.Around(model.Loop) != nil || check.Gate != nil && check.Gate.Node.Around(model.Loop) != nil
}

func (c *clue) score(e entry) float64 {
	points := c.kindPoints(e) + c.payloadPoints(e) + c.namePoints(e) + c.phrasePoints(e)
	if c.crashed[e.candidate()] && !c.profile.Fuzzes {
		points += 20
	}
	switch {
	case e.First > c.to:
		points += 16
	case e.First < c.from: // It may spoil an earlier check, and end the test there.
		points += 4
	}
	switch {
	case e.GuardClause, len(e.Rejections) > 0:
		points -= 16
	case e.Written:
		points += 16
	case e.Reserve:
		points += 24 + c.declarationPoints(e)
	case e.Reloads:
		points += 10
	}
	return points
}

func (c *clue) kindPoints(e entry) float64 {
	// Defects past the telling ones say little about the code, but are hardly less likely to fire a check.
	points := 1.5 * float64(e.Rank)
	if e.Rank > model.RankTelling && e.Rank < model.RankPanic {
		points -= 4
	}
	if e.Apt {
		points -= 3
	}
	crashes := e.Rank == model.RankPanic || e.Operator().Name == model.ErrorForced
	switch name := e.Operator().Name; {
	case e.Kind == model.NaNReturned:
		points -= 12 // Only a test that asks about it gets it.
	case name == model.Gut && c.check.Node != nil && c.check.Demand == model.Exact:
		points += 4 // A plausible witness shows better what the check is for.
	case crashes && c.check.Node == nil && c.profile.CrashGuard && c.wear.total > 0:
		points -= 6
	case name == model.ErrorForced && c.check.OnError:
		points -= 16
	case name == model.ErrorForced:
		points += 4
	case name == model.ConditionFixed, name == model.LogicSwapped, name == model.ErrorSwallowed && !c.expectsError():
		points += 8 // These often change nothing on the path that the test takes.
	}
	return points
}

func (c *clue) expectsError() bool {
	n := c.check.Node
	if n == nil || c.check.OnError {
		return false
	}
	return n.Claim != nil && n.Claim.Relation == model.Throws ||
		slices.ContainsFunc(c.check.Values, func(value *model.Point) bool { return value.Node.Holds(isError) })
}

func isError(n *model.Node) bool { return n.Is(model.Error) }

func (c *clue) payloadPoints(e entry) float64 {
	switch {
	case e.payload == model.Payload{}:
		return 0
	case slices.Contains(c.forbidden, e.payload), e.Sets != nil && e.Kind != model.MethodStubbed:
		return -10
	}
	return 6
}

func (c *clue) namePoints(e entry) (points float64) {
	if !e.Direct {
		points += 4
	}
	if c.names[folded(e.Function())] {
		points -= 3
	}
	shared := 0.0
	for _, word := range c.lines[e.Place] {
		if c.names[word] && c.isRare(word) {
			shared = 6
		} else if c.names[word] {
			shared = max(shared, 2)
		}
	}
	return points - shared
}

// declarationPoints order the costly defects, of which a test gets few.
func (c *clue) declarationPoints(e entry) (points float64) {
	if e.Spelled {
		points -= 10
	} else if e.Kin {
		points -= 5
	}
	if e.Used > 0 { // The last object before a check is the likeliest to be what it is about.
		points -= 12 / (1 + math.Log1p(math.Abs(float64(c.at)-float64(e.Used))))
	}
	return points
}

// isRare reports whether so few of the reached lines have a word that it points to them.
func (r *ranker) isRare(word string) bool { return r.mentions[word] <= 6 }

// rareFields returns the fields that the checks read, and that few lines name. A declaration in such a line is not
// far-fetched, though a library may stand between it and the test.
func (r *ranker) rareFields() map[string]bool {
	fields := map[string]bool{}
	for _, check := range r.profile.Checks {
		for _, field := range check.Fields {
			fields[folded(field.Name)] = r.isRare(folded(field.Name))
		}
	}
	return fields
}

// phrasePoints favour a line that spells a text which the check looks for, and most of all a change to a constant there.
func (c *clue) phrasePoints(e entry) float64 {
	line := c.lines[e.Place]
	for _, phrase := range c.phrases {
		for at := range len(line) - len(phrase) + 1 {
			if !slices.Equal(line[at:at+len(phrase)], phrase) {
				continue
			}
			if e.Kind == model.ConstantChanged {
				return -14
			}
			return -6
		}
	}
	return 0
}

// wear counts the defects that a test has run, by line, function and kind. Like defects tend to end alike, so each try
// makes its kin less promising.
type wear struct {
	total  int
	lines  map[model.Place]int
	scopes map[[2]string]int
	kinds  map[string]int
}

func (w *wear) add(m *model.Mutant) {
	if w.total == 0 {
		w.lines, w.scopes, w.kinds = map[model.Place]int{}, map[[2]string]int{}, map[string]int{}
	}
	w.total++
	w.lines[m.Place]++
	w.kinds[m.Kind]++
	w.scopes[[2]string{m.File, m.Scope}]++
}

func (w *wear) on(m *model.Mutant) float64 {
	log := func(tries int) float64 { return math.Log1p(float64(tries)) }
	return 4*log(w.lines[m.Place]) + log(w.scopes[[2]string{m.File, m.Scope}]) + 2*log(w.kinds[m.Kind])
}
