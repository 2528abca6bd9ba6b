package judge

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Doubt says where a proven test may accept a wrong result. Its checks raise it, and only a run can bear it out.
type Doubt struct {
	Refusals []model.Refusal // The clauses that raised the error which it expects.
	Subjects []model.Subject // The results of which it asks little or nothing.
	Aims     []model.Subject // Calls that it is named after, and after which it checks nothing.
	Idle     bool            // It has no check of its own, so Aims holds all that it calls, and they count only together.
	Bans     bool            // It rests on a ban, which the next defect may yet fire.

	topical   []model.Place
	functions int
}

// Parts returns the fields of a result that the test picks out. They are what it is about, and make the best example.
func (d Doubt) Parts() []model.Subject {
	return slices.DeleteFunc(slices.Clone(d.Subjects), func(s model.Subject) bool { return !s.IsPart() })
}

// Unheard returns the calls that were seen to answer yes or no, and whose answer no check depends on.
func (t *Tally) Unheard() []model.Subject {
	profile := t.record.Guard.Profile
	return slices.DeleteFunc(slices.Clone(profile.Questions), func(s model.Subject) bool {
		return profile.CrashGuard || profile.Opaque || t.steady[s.ID].Sort != model.Truth || t.noticed(s)
	})
}

// A Weakness is a wrong result that a proven test was seen to accept.
type Weakness struct {
	report.Strength
	Example       model.Candidate
	Subject       model.Subject  // Zero if it is another error that the test accepts.
	Before, After model.Sighting // Zero if the call was gutted.
	Remote        bool           // The test runs much code, and the example has little to do with what it is about.
}

// Doubt returns what is still in doubt about a proven test's strength.
func (t *Tally) Doubt(coverage model.Coverage) (d Doubt) {
	profile := t.record.Guard.Profile
	if profile.CrashGuard || profile.Delegates {
		return d
	}
	if !profile.Opaque && !t.any(func(i int) bool { return t.Counts(i) && !profile.Checks[i].Builds }) {
		return Doubt{Aims: profile.Unchecked, Idle: true}
	}
	if t.Hidden(coverage.FirstCall) || !t.any(t.asks) {
		return d
	}
	d.Aims, d.topical, d.functions = profile.Aims, coverage.Topical, coverage.Functions
	last := t.endOfLastCall()
	asks := func(i int) bool { return t.asks(i) && !t.prepares(i, last) }
	if t.any(func(i int) bool { return asks(i) && t.isExact(i, coverage) }) {
		return d
	}
	var subjects []model.Subject
	for i, check := range profile.Checks {
		switch {
		case !asks(i):
		case check.Demand == model.SomeError:
			return Doubt{Refusals: coverage.Refusals}
		case check.Demand == model.Exact:
			for _, point := range check.Values {
				subjects = append(subjects, model.Subject{Point: point})
			}
		default:
			subjects = append(subjects, check.Subjects...)
			d.Bans = d.Bans || check.Demand == model.Absence
		}
	}
	if t.any(func(i int) bool { return t.looksAtEffect(i, last) || t.bansElements(i) }) {
		subjects = nil
	}
	d.Subjects = slices.DeleteFunc(slices.Concat(subjects, profile.Dropped), func(s model.Subject) bool {
		sighting, isSteady := t.steady[s.ID]
		hasNoContent := !isSteady || sighting.Sort == model.Nothing || sighting.Sort == model.Truth
		return s.Call != nil && s.Call.End < last || t.steady != nil && hasNoContent
	})
	return d
}

// endOfLastCall returns where the last call ends of whose result a test asks little, or zero. What comes before that is
// set-up, of which a test rightly asks little.
func (t *Tally) endOfLastCall() (end int) {
	for i, check := range t.record.Guard.Profile.Checks {
		for _, s := range check.Subjects {
			if s.Call != nil && t.asks(i) && check.Demand != model.Exact {
				end = max(end, s.Call.End)
			}
		}
	}
	return end
}

// prepares reports the call of a helper that comes before the call under test, and asks only that its own work went
// through.
func (t *Tally) prepares(i, callEnd int) bool {
	profile := t.record.Guard.Profile
	check := profile.Checks[i]
	return check.Prepares && check.File == profile.Place.File && check.Node.End < callEnd
}

// looksAtEffect reports a check that a library can read or parse something, once the call under test has ended. That
// may be what the call wrote or gave.
func (t *Tally) looksAtEffect(i, callEnd int) bool {
	profile := t.record.Guard.Profile
	check := profile.Checks[i]
	return callEnd > 0 && check.Reads && t.Checks[i].Checked && check.File == profile.File && check.Node.Start > callEnd
}

// bansElements reports a loop that looks through a result for something that must not be there, and found it empty.
func (t *Tally) bansElements(i int) bool {
	return t.record.Guard.Profile.Checks[i].Sifts && !t.Checks[i].Checked
}

// asks reports whether a check is a live assertion that the test evaluates.
func (t *Tally) asks(i int) bool { return t.Counts(i) && t.Checks[i].Checked && !t.Dead(i) }

// isExact reports whether a check may pin a value.
func (t *Tally) isExact(i int, coverage model.Coverage) bool {
	switch check := t.record.Guard.Profile.Checks[i]; check.Demand {
	case model.Exact: // One that nothing has fired may turn out to pass whatever it is given.
		isFired := t.Checks[i].Witness >= 0 || t.Checks[i].Masked || t.Checks[i].Unaided
		return isFired || check.Must == nil || check.Forbids || check.Equates
	case model.Absence:
		return t.Checks[i].Unaided || !slices.Contains(coverage.Unsourced, i)
	case model.Truthiness:
		return slices.ContainsFunc(check.Subjects, func(s model.Subject) bool {
			sighting, isSteady := t.steady[s.ID]
			return t.steady != nil && (!isSteady || sighting.Sort == model.Truth)
		})
	}
	return false
}

// Weakness returns the first run that bears a doubt out, or nil.
func (t *Tally) Weakness(d Doubt) *Weakness {
	if len(d.Refusals) > 0 && !slices.ContainsFunc(d.Refusals, func(r model.Refusal) bool { return !t.replaced(r) }) {
		return &Weakness{Strength: report.StrengthPresence, Example: model.Candidate{Mutant: d.Refusals[0].Off}}
	}
	minds := func(aim model.Subject) bool {
		return t.acceptedOf(nil, []model.Subject{aim}, nil) == nil
	}
	if d.Idle && slices.ContainsFunc(d.Aims, minds) {
		return nil
	}
	isNear := func(w *Weakness) bool { return !d.isRemote(w) }
	anyDefect := func(*Weakness) bool { return true }
	weakness := cmp.Or(
		t.acceptedOf(d.Parts(), nil, isNear),
		t.acceptedOf(d.Subjects, d.Aims, isNear),
		t.acceptedOf(d.Parts(), nil, anyDefect),
		t.acceptedOf(d.Subjects, nil, anyDefect),
	)
	if weakness != nil {
		weakness.Remote = weakness.Strength == report.StrengthPresence && d.isRemote(weakness)
	}
	return weakness
}

// acceptedOf returns the first wanted run that passed with one of some results changed, or one of some calls gutted.
func (t *Tally) acceptedOf(subjects, aims []model.Subject, wanted func(*Weakness) bool) *Weakness {
	for _, s := range t.record.Screenings() {
		if s.Mutant == nil || !s.Passed() || s.Payload != (model.Payload{}) {
			continue
		}
		for _, subject := range subjects {
			before, after, ok := t.accepted(subject, s)
			w := &Weakness{Example: s.Candidate, Subject: subject, Before: before, After: after}
			if ok && wanted(w) {
				w.Strength = t.strengthBeside(subject)
				return w
			}
		}
		for _, aim := range aims {
			if s.Careful && s.Operator().Name == model.Gut && aim.Made(s.Mutant) && !t.noticed(aim) {
				return &Weakness{Strength: report.StrengthSetup, Example: s.Candidate, Subject: aim}
			}
		}
	}
	return nil
}

// accepted reports whether a run that passed had another result of the same sort, from a function of the guarded code.
func (t *Tally) accepted(subject model.Subject, s model.Screening) (before, after model.Sighting, ok bool) {
	before, isSteady := t.steady[subject.ID]
	after, isSeen := s.Seen[subject.ID]
	isGuarded := subject.Call == nil || slices.ContainsFunc(t.record.Screenings(), func(other model.Screening) bool {
		return other.Mutant != nil && subject.Made(other.Mutant)
	})
	changed := t.Observable && isSteady && isSeen && after.Digest != before.Digest
	return before, after, changed && after.Sort == before.Sort && isGuarded
}

// noticed reports whether some defect in a call's function has fired a check, as when the test called it earlier too.
func (t *Tally) noticed(call model.Subject) bool {
	return slices.ContainsFunc(t.record.Screenings(), func(s model.Screening) bool {
		return s.Mutant != nil && call.Made(s.Mutant) && s.Result == report.ResultFail
	})
}

// strengthBeside returns the best that a test notices, given that it accepts a wrong result.
func (t *Tally) strengthBeside(subject model.Subject) report.Strength {
	profile := t.record.Guard.Profile
	switch {
	case slices.Contains(profile.Dropped, subject):
		return report.StrengthSetup
	case t.any(func(i int) bool { return t.Checks[i].Witness >= 0 && profile.Checks[i].Demand != model.Absence }),
		!t.any(func(i int) bool { return profile.Checks[i].Demand == model.Absence }):
		return report.StrengthPresence
	}
	return report.StrengthPlanted
}

// strength returns the best that a proven test notices, and the wrong result that it accepts, if any. It is empty if the
// budget ran out on a doubt, or no run could settle it.
func (c Case) strength() (report.Strength, *Weakness) {
	coverage, _ := c.Coverage()
	doubt := c.Tally.Doubt(coverage)
	failed := func(trial model.Trial) bool {
		return trial.Result() == report.ResultFail && byItself(c.Record, trial).Verdict == report.Proven
	}
	isTraced := func(refusal model.Refusal) bool { return !c.Tally.untraced(refusal) }
	switch weakness := c.Tally.Weakness(doubt); {
	case !slices.ContainsFunc(c.Standing, failed):
		return report.StrengthCrash, nil
	case !coverage.Weighed && len(doubt.Refusals)+len(doubt.Subjects)+len(doubt.Aims) > 0:
		return "", nil
	case weakness != nil:
		return weakness.Strength, weakness
	case len(doubt.Refusals) > 0 && !slices.ContainsFunc(doubt.Refusals, isTraced):
		return "", nil
	}
	return report.StrengthValue, nil
}

// repeating matches the names of tests that mean to ask whether two calls agree.
var repeating = regexp.MustCompile(`(?i)same|stable|determin|idempot|consisten|cache|memo|singleton|twice|repeat|reflex`)

// echoes reports whether a check compares a call with its like, seemingly by a slip, and nothing has fired it.
func (t *Tally) echoes(i int) bool {
	profile, seen := t.record.Guard.Profile, t.Checks[i]
	isOpen := seen.Witness < 0 && !seen.Masked
	return profile.Checks[i].Echoes && t.asks(i) && isOpen && !repeating.MatchString(profile.Name)
}

// Inverted reports whether a check seems to forbid what it should demand. One that a defect fired without that very
// value being planted may well be meant as it stands.
func (t *Tally) Inverted(i int) bool {
	check := t.record.Guard.Profile.Checks[i]
	return check.Inverted && t.asks(i) && (!t.Checks[i].Unaided || check.Insists || check.Form == model.Helper)
}
