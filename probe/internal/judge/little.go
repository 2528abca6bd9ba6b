package judge

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// hasLittleToPin reports a test that would gain little by comparing its result: it is there only to get through, it
// only builds an object, the wrong result is remote from its subject, or many mistakes within the code left that
// result as it was, and only tampering with the result itself changed it.
func (t *Tally) hasLittleToPin(w *Weakness) bool {
	const many = 12
	harmless := 0
	for _, s := range t.record.Screenings() {
		if s.Mutant != nil && s.Passed() && s.Seen != nil && !s.Operator().Tampers() {
			harmless++
		}
	}
	profile := t.record.Guard.Profile
	// A test that logs what it finds has shown that it wants more of the result.
	logs := slices.ContainsFunc(profile.Checks, func(check *model.Check) bool { return check.Form == model.Logs })
	return profile.Smoke || t.isNewObject(w.Subject) || w.Remote && !logs ||
		w.Example.Operator().Tampers() && harmless >= many
}

// isTelling reports a mistake in the logic of the function that the test calls, or of a line that its title points to.
func (d Doubt) isTelling(w *Weakness) bool {
	isNear := w.Subject.Made(w.Example.Mutant) || slices.Contains(d.topical, w.Example.Place)
	return isNear && w.Example.Operator().ChangesLogic()
}

// isRemote reports an example that is not telling, of a test that runs so much code that most of it is for other tests
// to guard.
func (d Doubt) isRemote(w *Weakness) bool {
	const fewFunctions = 5
	return d.functions > fewFunctions && !d.isTelling(w)
}

// isNewObject reports the whole result of a constructor. What an object was made of shows in what it does.
func (t *Tally) isNewObject(subject model.Subject) bool {
	sort := t.steady[subject.ID].Sort
	return subject.Call.Is(model.Constructs) && (sort == model.Object || sort == model.Data) && !subject.IsPart()
}
