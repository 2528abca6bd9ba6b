package judge

import (
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
	"github.com/guardprobe/guardprobe/report"
)

// A Tally sums up the record of an audited test as it grows. The search reads it too, to know what is still open.
type Tally struct {
	Checks []CheckTally // One for each check of the profile.

	Proven   bool
	Unsound  bool // A trial showed that it is flaky, or that its result is discarded.
	Unsteady int  // How often it was red under a defect, and no trial bore that out.
	Survived int  // How many runs under a defect it passed.

	Observable bool              // Its values have been seen in two clean runs.
	Survivors  []model.Candidate // The defects that it passed, in order.
	Received   *model.Candidate  // The first of those that changed a result which it received.
	Waiting    map[model.Candidate]bool

	record             *model.Record
	screenings, trials int                    // How many have been taken in.
	observed           int                    // How many clean runs have shown its values.
	rows               []rowTally             // One for each row of the baseline.
	first              map[int]model.Sighting // The values that the first clean run saw.
	steady             map[int]model.Sighting // The values that all clean runs saw alike.
}

// A CheckTally is what runs have shown of one check.
type CheckTally struct {
	rule.Seen
	Witness int              // The standing trial that fired it, or -1.
	Masked  bool             // It fired once an earlier fatal check was let through.
	Unaided bool             // A defect fired it that had no banned value planted in it.
	Loose   bool             // One of the values that it looks at changed, and it passed.
	Example *model.Candidate // A defect under which it was lost, moved or loose.

	FailedInRed bool // It saw a mismatch in a run that was red, for whatever reason.
}

// NewTally returns the tally of a record whose baseline has been taken.
func NewTally(record *model.Record) *Tally {
	t := &Tally{record: record, Waiting: map[model.Candidate]bool{}}
	baseline := record.Baseline()
	t.rows = make([]rowTally, len(baseline.Rows))
	for i, check := range record.Guard.Profile.Checks {
		seen := rule.Seen{Checked: wasChecked(check, baseline), Staged: isStaged(check, baseline)}
		seen.Staged = seen.Staged ||
			check.Form != model.Raises && check.Form != model.Helper && slices.Contains(baseline.Lost, i)
		t.Checks = append(t.Checks, CheckTally{Seen: seen, Witness: -1})
	}
	t.Update()
	return t
}

// Visit returns when a check was evaluated on clean code. It is zero if that is not known.
func Visit(check *model.Check, baseline model.Run) model.Visit {
	if check.Gate == nil {
		return model.Visit{}
	}
	return baseline.Checked[check.Gate.ID]
}

func wasChecked(check *model.Check, baseline model.Run) bool {
	return check.Gate == nil || Visit(check, baseline).First > 0 ||
		slices.ContainsFunc(check.Twins, func(twin *model.Check) bool { return wasChecked(twin, baseline) })
}

// isStaged reports whether the test side raises at this place on clean code too, as a stand-in that gives an error
// does.
func isStaged(check *model.Check, baseline model.Run) bool {
	return check.Form == model.Raises && slices.ContainsFunc(baseline.Raised, func(at model.Place) bool {
		return at.File == check.File && check.Node.Line <= at.Line && at.Line <= check.Node.EndLine
	})
}

// Update takes in what has been added to the record.
func (t *Tally) Update() {
	for _, screening := range t.record.Screenings()[t.screenings:] {
		t.addScreening(screening)
	}
	t.screenings = len(t.record.Screenings())
	trials := standing(t.record.Trials())
	for i := t.trials; i < len(trials); i++ {
		t.addTrial(i, trials[i])
	}
	t.trials = len(trials)
}

func (t *Tally) addTrial(index int, trial model.Trial) {
	switch byItself(t.record, trial).Verdict {
	case report.Proven:
		t.Proven = true
		for _, i := range trial.Fired() {
			t.Checks[i].Unaided = t.Checks[i].Unaided || !trial.Defect.Generated()
			if t.Checks[i].Witness < 0 && trial.Defect.Generated() && !t.NeverChecked(i) {
				t.Checks[i].Witness = index
			}
		}
	case report.Flaky, report.Vacuous:
		t.Unsound = true
	default:
		if trial.AssertionOnly {
			t.Unsteady++
		}
	}
}

func (t *Tally) addScreening(s model.Screening) {
	if s.Mutant == nil {
		t.addCleanValues(s)
		return
	}
	// A runaway is stopped at once by its steps. A test that used up its time may have had a time-out of its own to come.
	delete(t.Waiting, s.Candidate)
	if s.Result == report.ResultTimeout && !s.Runaway {
		t.Waiting[s.Candidate] = true
	}
	t.addRows(s)
	for _, i := range s.Masked {
		t.Checks[i].Masked = !t.NeverChecked(i)
	}
	for _, i := range slices.Concat(s.Fired, s.Masked) {
		t.Checks[i].Unaided = t.Checks[i].Unaided || s.Payload == model.Payload{} && !t.onlyLacksResult(i, s)
	}
	if s.Why == report.Skipped {
		t.addSkip(s)
		return
	}
	if !s.Passed() {
		for _, i := range slices.Concat(s.Fired, s.Masked, s.Lost) {
			t.Checks[i].FailedInRed = true
		}
		return
	}
	t.Survived++
	t.Survivors = append(t.Survivors, s.Candidate)
	t.addValues(s)
}

// addSkip takes in a run that a defect had skipped, as a handler does that takes any failure for a missing service.
func (t *Tally) addSkip(s model.Screening) {
	for _, i := range s.Lost {
		t.Checks[i].Lost = t.Checks[i].Lost || !t.Checks[i].Staged
	}
}

// onlyLacksResult reports a ban of text that fired because there was nothing to look into, as some frameworks' do.
func (t *Tally) onlyLacksResult(i int, s model.Screening) bool {
	profile := t.record.Guard.Profile
	return profile.Checks[i].Demand == model.Absence && profile.Calls[s.Function()] && s.GivesNothing()
}

// addValues takes in what a run that passed under a defect saw.
func (t *Tally) addValues(s model.Screening) {
	profile := t.record.Guard.Profile
	if t.Received == nil && t.changed(profile.Results, s) > 0 {
		t.Received = &s.Candidate
	}
	for i, check := range profile.Checks {
		c, changed := &t.Checks[i], t.changed(check.Values, s)
		lost := slices.Contains(s.Lost, i) && !c.Staged
		c.Lost = c.Lost || lost
		c.Moved = c.Moved || changed > 1
		mayMind := check.Must != nil && !check.Forbids && !check.Either && !t.asksForPart(check) && !t.isBareTruth(check)
		c.Loose = c.Loose || changed == 1 && mayMind
		if c.Example == nil && (lost || changed > 0) {
			c.Example = &s.Candidate
		}
	}
}

// asksForPart reports a check that a field of a result is filled. It is right not to mind what fills it, and there may
// be no defect that empties it. A method, and an object as a condition, are there whatever the code does.
func (t *Tally) asksForPart(check *model.Check) bool {
	mayBeEmpty := func(s model.Subject) bool {
		seen := t.steady[s.ID]
		isAlwaysThere := seen.Shown == model.SomeFunction || seen.Sort == model.Object && check.Demand == model.Truthiness
		return s.IsPart() && !isAlwaysThere
	}
	asksLittle := check.Demand == model.Presence || check.Demand == model.Truthiness
	return asksLittle && slices.ContainsFunc(check.Subjects, mayBeEmpty)
}

// isBareTruth reports a check whose whole condition is one truth value. If it passes, all that can have changed is how
// often it was made.
func (t *Tally) isBareTruth(check *model.Check) bool {
	condition := check.Must
	for condition.Has(model.Operator) && condition.Text == "!" {
		condition = condition.Kids[0]
	}
	return len(check.Values) == 1 && check.Values[0].Node == condition && t.steady[check.Values[0].ID].Sort == model.Truth
}

// addCleanValues keeps the values that all clean runs agree on. Any other may change by itself, as a time does.
func (t *Tally) addCleanValues(s model.Screening) {
	if !s.Passed() || s.Seen == nil {
		return
	}
	t.observed++
	if t.steady == nil {
		t.first, t.steady = s.Seen, maps.Clone(s.Seen)
		return
	}
	for point, sighting := range t.steady {
		if s.Seen[point].Digest != sighting.Digest {
			delete(t.steady, point)
		}
	}
	if t.Observable {
		t.reviseValues()
		return
	}
	t.Observable = true
	for i, check := range t.record.Guard.Profile.Checks {
		for _, point := range check.Values {
			if sighting, ok := s.Seen[point.ID]; ok {
				t.Checks[i].Sorts = append(t.Checks[i].Sorts, sighting.Sort)
			}
		}
	}
}

// reviseValues goes through the survivors again, since a value that they changed may have proved to change by itself.
func (t *Tally) reviseValues() {
	t.Received = nil
	for i := range t.Checks {
		t.Checks[i].Moved, t.Checks[i].Loose, t.Checks[i].Example = false, false, nil
	}
	for _, s := range t.record.Screenings() {
		if s.Mutant != nil && s.Passed() {
			t.addValues(s)
		}
	}
}

// SawChange reports whether some defect was seen to change a value while the test passed.
func (t *Tally) SawChange() bool {
	return t.Received != nil || t.any(func(i int) bool { return t.Checks[i].Moved || t.Checks[i].Loose })
}

// NearsAccusation reports whether some check was seen not to mind a change. That another part of a result has changed
// shows nothing of a check that compares its own part.
func (t *Tally) NearsAccusation() bool {
	return t.any(func(i int) bool { return t.Checks[i].Moved || t.overlooksChange(i) })
}

// overlooksChange reports a check that passed a value which had changed, or that is never made or looks only at what
// the code cannot touch, while a result that the test received changed.
func (t *Tally) overlooksChange(i int) bool {
	check, seen := t.record.Guard.Profile.Checks[i], t.Checks[i]
	return seen.Loose || (check.Apart || !seen.Checked && !check.Sifts) && t.Received != nil
}

// changed counts the points at which a run saw another value than the clean runs did.
func (t *Tally) changed(points []*model.Point, s model.Screening) (n int) {
	for _, point := range points {
		clean, isSteady := t.steady[point.ID]
		if now, seen := s.Seen[point.ID]; isSteady && seen && now.Digest != clean.Digest {
			n++
		}
	}
	return n
}

// Values returns the steady values that a check looks at on clean code.
func (t *Tally) Values(check *model.Check) (values []model.Sighting) {
	for _, point := range check.Values {
		if sighting, ok := t.steady[point.ID]; ok {
			values = append(values, sighting)
		}
	}
	return values
}

// Dead reports whether a rule suspects a check, runs bear that out, and nothing fired it.
func (t *Tally) Dead(i int) bool {
	c := t.Checks[i]
	return c.Witness < 0 && !c.Masked && rule.Confirms(t.record.Guard.Profile.Checks[i], c.Seen)
}

// NeverChecked reports whether the test passes without evaluating a check that it is meant to. A defect that leads the
// test there is no witness.
func (t *Tally) NeverChecked(i int) bool {
	profile := t.record.Guard.Profile
	return !t.Checks[i].Checked && !profile.Checks[i].MayRest && !profile.Checks[i].Setup && !profile.Gated
}

// Counts reports whether a check is an assertion about the guarded code, dead or not. A logged mismatch is one only
// once it is known to be a slip, and a call of a library only once it has fired.
func (t *Tally) Counts(i int) bool {
	switch check, c := t.record.Guard.Profile.Checks[i], t.Checks[i]; {
	case c.Witness >= 0, t.Dead(i):
		return true
	case check.Form == model.Logs, check.Form == model.Tentative:
		return false
	default:
		return !check.Setup && !c.Staged
	}
}

// Hidden reports whether the test may fail through something that is none of its own checks. What its hooks and
// fixtures check before it has called anything is not about it.
func (t *Tally) Hidden(firstCall uint32) bool {
	profile, baseline := t.record.Guard.Profile, t.record.Baseline()
	return profile.Opaque || slices.ContainsFunc(profile.Hidden, func(check *model.Check) bool {
		visit := Visit(check, baseline)
		earlier := check.Form == model.Asserts && visit.Last > 0 && visit.Last < firstCall ||
			firstCall > 0 && profile.OnlyPrepares(check, baseline.Trace)
		return !check.Setup && check.Form != model.Logs && !earlier && !isStaged(check, baseline)
	})
}

// Asserts reports whether the test has an assertion about the guarded code, or may have one.
func (t *Tally) Asserts(firstCall uint32) bool {
	return t.Hidden(firstCall) || t.any(t.Counts)
}

// Lives reports whether the test has an assertion that is not known to be dead, or may have one.
func (t *Tally) Lives(firstCall uint32) bool {
	return t.Hidden(firstCall) || t.any(func(i int) bool { return t.Counts(i) && !t.Dead(i) })
}

// Checked reports whether the test evaluates some assertion on clean code, or may do so.
func (t *Tally) Checked(firstCall uint32) bool {
	return t.Hidden(firstCall) || t.any(func(i int) bool { return t.Counts(i) && t.Checks[i].Checked })
}

func (t *Tally) any(holds func(i int) bool) bool {
	for i := range t.Checks {
		if holds(i) {
			return true
		}
	}
	return false
}
