package judge

import (
	"slices"

	"github.com/guardprobe/guardprobe/report"
)

// searched are the warnings that a proven test gets only at the end of its search.
var searched = []report.Kind{report.KindWeakTest, report.KindNeverChecked, report.KindUnprovenAssertion}

// noteCutShort accounts for a proven test whose search the budget has ended. If a rule suspects one of its assertions
// and runs have not settled that, an error may be missing.
func (r auditReport) noteCutShort(c Case) {
	if coverage, _ := c.Coverage(); !coverage.OutOfTime {
		return
	}
	r.Note("The audit was cut short, so some proven tests may have faults that were not looked for. Raise --budget.")
	r.locked(func() { r.mayLackWarnings = true })
	isUnsettled := func(i int) bool {
		seen := c.Tally.Checks[i]
		return c.Guard.Profile.Checks[i].Suspicion.Rule != "" && seen.Witness < 0 && !seen.Masked && !c.Tally.Dead(i)
	}
	if c.Tally.any(isUnsettled) {
		r.Unverified()
	}
}

// gatesOnLackingWarnings reports a run that is to fail on some kinds of warning, and did not look for all of them.
func (b *Builder) gatesOnLackingWarnings(kinds []string) bool {
	isGated := func(kind report.Kind) bool { return slices.Contains(kinds, string(kind)) }
	return b.mayLackWarnings && (b.terms.Strict || slices.ContainsFunc(searched, isGated))
}
