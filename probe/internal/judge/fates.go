package judge

import (
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Fate is what has become of a defect, over all the tests that ran under it. A later one outranks an earlier.
type Fate int

// The fates.
const (
	Unrun  Fate = iota
	Loaded      // Its code ran only while files were loaded, and no test had a reason to try it.
	Survived
	Idle    // It changes nothing that a test is expected to look at.
	Unknown // It does not build, or a test that reaches it was not tried or gave no result.
	Caught
)

// FateOf returns the fate of a defect under which some tests ran.
func FateOf(runs ...model.Run) (fate Fate) {
	for _, run := range runs {
		switch {
		case Noticed(run):
			return Caught
		case !run.Passed() && run.Why != report.Skipped:
			fate = Unknown
		default:
			fate = max(fate, Survived)
		}
	}
	return fate
}

// Fates holds the fate of each defect.
type Fates map[*model.Mutant]Fate

// Raise gives a defect a fate, unless it has a later one.
func (f Fates) Raise(mutant *model.Mutant, fate Fate) { f[mutant] = max(f[mutant], fate) }

// IsTelling reports whether a defect's fate shows that no test guards against it.
func (f Fates) IsTelling(m *model.Mutant) bool {
	return m.Rank <= model.RankTelling && (f[m] == Survived || f[m] < Survived && m.Handle != nil && !m.Typed)
}

// Telling returns what is to be reported of some defects: the most telling survivor of each line, and one
// defect for each function that no test runs.
func (f Fates) Telling(mutants []*model.Mutant) (found []*model.Mutant) {
	type key struct {
		model.Place
		scope string
	}
	whole := func(m *model.Mutant) key { return key{model.Place{File: m.File}, m.Scope} }
	runs := map[key]bool{}
	for _, m := range mutants {
		runs[whole(m)] = runs[whole(m)] || f[m] >= Survived && f[m] != Idle
	}
	index := map[key]int{}
	for _, m := range mutants {
		if !f.IsTelling(m) {
			continue
		}
		k := key{Place: m.Place}
		if !runs[whole(m)] {
			k = whole(m)
		}
		if i, ok := index[k]; !ok {
			index[k] = len(found)
			found = append(found, m)
		} else if m.Rank < found[i].Rank {
			found[i] = m
		}
	}
	return found
}

// Unguarded reports those of some defects that no test caught, up to a number for each function. Zero is all.
func (b *Builder) Unguarded(tree inject.Tree, fates Fates, mutants []*model.Mutant, most int) {
	reported := map[[2]string]int{}
	for _, m := range fates.Telling(mutants) {
		function := [2]string{m.File, m.Scope}
		reported[function]++
		if most > 0 && reported[function] > most {
			continue
		}
		defect := describeCandidate(tree, &model.Candidate{Mutant: m})
		message := "no test notices this defect in %s\nAdd a case in which it changes the result, and check that result."
		switch fates[m] {
		case Unrun:
			message = "no test runs this part of %s\nAdd a test that does, or remove it if nothing needs it."
		case Loaded:
			message = "%s runs only as its file loads, and no test was seen to use it\nAdd a test that depends on it."
		}
		b.find(report.Finding{
			Kind:    report.KindUnguardedCode,
			File:    m.File,
			Line:    m.Line,
			Message: fmt.Sprintf(message, m.Scope),
			Defect:  defect,
		}, m.Scope+strings.Join(strings.Fields(identity(tree, model.Candidate{Mutant: m})), " "))
	}
}

// UnguardedPart reports a part of a change that no test misses when it is undone.
func (b *Builder) UnguardedPart(tree inject.Tree, part inject.Defect) {
	defect := describe(tree, part, false)
	b.find(report.Finding{
		Kind:    report.KindUnguardedCode,
		File:    defect.File,
		Line:    defect.Line,
		Defect:  &defect,
		Message: "no test notices when this part of the change is undone\nAdd a test that needs it, or drop it if nothing does.",
	}, changes(defect.Diff))
}
