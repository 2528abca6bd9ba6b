package judge

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// Slips returns those of a test's slips that its clean runs do not rule out, as far as these have been made.
func (t *Tally) Slips(coverage model.Coverage) (slips []model.Slip) {
	baseline := t.record.Baseline()
	for _, i := range coverage.Slips {
		slip := t.record.Guard.Profile.Slips[i]
		ran := baseline.Checked[slip.Gate.ID].First > 0 && (!slip.Late || slices.Contains(baseline.Late, slip.Gate.ID))
		if ran && (!t.Observable || t.valuesBearOut(slip)) {
			slips = append(slips, slip)
		}
	}
	return slips
}

func (t *Tally) valuesBearOut(slip model.Slip) bool {
	clean := t.steady
	if slip.MayVary {
		clean = t.first
	}
	var seen []model.Sighting
	for _, point := range slip.Values {
		sighting, isKnown := clean[point.ID]
		if !isKnown {
			return false
		}
		seen = append(seen, sighting)
	}
	return slip.Stands == nil || slip.Stands(seen)
}

// Shows reports whether runs have shown all that one of the Slips needs, and returns the defect if it needs one.
func (t *Tally) Shows(slip model.Slip) (shown bool, example *model.Candidate) {
	if len(slip.Changes) == 0 {
		return len(slip.Values) == 0 || t.Observable, nil
	}
	for _, s := range t.record.Screenings() {
		counts := s.Mutant != nil && (!slip.ByLogic || s.Operator().ChangesLogic())
		if counts && s.Passed() && t.Observable && t.changed(slip.Changes, s) > 0 {
			return true, &s.Candidate
		}
	}
	return false, nil
}

// MayBeChance reports whether one of the Slips needs more clean runs to show that its value does not vary by itself.
func (t *Tally) MayBeChance(slip model.Slip) bool {
	const enough = 10 // A tossed coin shows one side so often once in 500 times.
	return slip.ByLogic && t.observed < enough
}

// slip returns the first slip of a test that runs bear out, or nil, and the defect that shows it, if any.
func (c Case) slip() (*model.Slip, *model.Candidate) {
	coverage, _ := c.Coverage()
	for _, slip := range c.Tally.Slips(coverage) {
		if shown, example := c.Tally.Shows(slip); shown && !c.Tally.MayBeChance(slip) {
			return &slip, example
		}
	}
	return nil, nil
}

// findSlip reports a test's slip, unless that is a dead assertion too, and returns whether it has one.
func (r auditReport) findSlip(c Case, assertions []report.Assertion) bool {
	slip, example := c.slip()
	isDead := func(a report.Assertion) bool {
		return a.Status == report.AssertionDead && a.File == slip.File && a.Line == slip.Line
	}
	if slip != nil && !slices.ContainsFunc(assertions, isDead) && r.firstSight(slip.Place) {
		r.find(report.Finding{
			Kind:   report.KindWeakTest,
			Guard:  c.Guard.ID(),
			File:   slip.File,
			Line:   slip.Line,
			Defect: describeCandidate(r.tree, example),
			Message: fmt.Sprintf("%s checks less than it seems to: %s\n%s%s",
				c.Guard.Name, slip.Detail, unnoticed(example), slip.Cure),
		}, slip.Rule)
	}
	return slip != nil
}
