package judge

import (
	"regexp"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// hasLittleToPin reports a test that would gain little by comparing its result: it is there only to get through, it
// only builds an object, or many mistakes within the code left that result as it was, and only tampering with the
// result itself changed it.
func (t *Tally) hasLittleToPin(w *Weakness) bool {
	const many = 12
	harmless := 0
	for _, s := range t.record.Screenings() {
		if s.Mutant != nil && s.Passed() && s.Seen != nil && !s.Operator().Tampers() {
			harmless++
		}
	}
	return t.record.Guard.Profile.Smoke || t.isNewObject(w.Subject) || w.Example.Operator().Tampers() && harmless >= many
}

// constructor matches the name that Go gives to one. In other languages a new object is always there, so a test that
// asks no more is vacuous.
var constructor = regexp.MustCompile(`^[Nn]ew($|[A-Z])`)

// isNewObject reports the whole result of a constructor. What an object was made of shows in what it does.
func (t *Tally) isNewObject(subject model.Subject) bool {
	sort := t.steady[subject.ID].Sort
	isConstructor := strings.HasSuffix(subject.Call.File.Path, ".go") && constructor.MatchString(subject.Callee)
	return isConstructor && (sort == model.Object || sort == model.Data) && !subject.IsPart()
}
