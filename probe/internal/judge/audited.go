package judge

import (
	"slices"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// Audited judges a test by the search for its witnesses. One witness proves it. It is accused only of what was seen.
func Audited(record *model.Record) Case {
	c := Case{Record: record, Standing: standing(record.Trials()), Tally: NewTally(record)}
	e := evidence(record, c.Standing...)
	coverage, _ := record.Coverage()
	e.Search = c.search(coverage)
	c.Decision = controls.Decide(e)
	if len(e.Clean) == 0 && coverage.OutOfTime {
		c.Reason = report.Budget
	}
	return c
}

// search sums up a search that found no witness, in the terms that controls.Decide weighs.
func (c Case) search(coverage model.Coverage) *controls.Search {
	t, profile := c.Tally, c.Guard.Profile
	hidden, lives := t.Hidden(coverage.FirstCall), t.Lives(coverage.FirstCall)
	compiles := slices.ContainsFunc(profile.Checks, func(check *model.Check) bool { return check.Form == model.Compiles })
	// A check that no branch leads to counts as made, unless the test may have left early and ran no code at all.
	left := profile.Gated && !coverage.RunsCode
	unwatchable := coverage.Obstacle == model.Watching || coverage.Obstacle == model.CutTrace
	made := func(i int) bool {
		return t.Checks[i].Checked && (profile.Checks[i].Gate != nil || !left) || t.bansElements(i) && coverage.RunsCode
	}
	s := &controls.Search{
		Complete: !coverage.OutOfTime,
		Asserts:  t.Asserts(coverage.FirstCall),
		Checks:   hidden || t.any(func(i int) bool { return t.Counts(i) && made(i) }),
		Reaches:  coverage.RunsCode,
		Confined: coverage.Obstacle == model.Confinement,
		Unseen:   unwatchable || len(coverage.Unwatched) > 0 || coverage.Untraced,
		Unsteady: t.Unsteady > 0,
		Waits:    len(t.Waiting) > 0 && (hidden || t.any(t.mayYetFail)),
		Unmoved:  lives && (hidden || coverage.Left > 0 || !c.acceptsChanges()),
		Survived: t.Survived,
	}
	onlyDead := s.Asserts && !lives
	s.External = (profile.Outward || c.Baseline().Outward || compiles) && !coverage.Misses && !onlyDead
	s.Gated = profile.Gated && (s.Asserts || !s.Reaches)
	if coverage.InHiddenFolder || unwatchable {
		s.Unseen, s.Gated = true, false
	}
	if s.Reaches && s.Checks && t.Survived == 0 && !c.crashed() {
		s.Survived, s.Unmoved = 1, lives // Nothing could be tried, so nothing is known of crashes either.
	}
	return s
}

// acceptsChanges reports whether every assertion is dead, fails in vain, or was seen not to care.
func (c Case) acceptsChanges() bool {
	t := c.Tally
	return !t.any(func(i int) bool { return t.Counts(i) && !t.Dead(i) && !t.overlooksChange(i) && !t.failsInVain(i) })
}

func (c Case) crashed() bool {
	return slices.ContainsFunc(c.Screenings(), func(s model.Screening) bool { return s.Mutant != nil && Noticed(s.Run) })
}

// status returns what is known of one check. It is "" for one that turned out to be no assertion at all.
func (c Case) status(i int, waived bool) report.AssertionStatus {
	switch check, seen := c.Guard.Profile.Checks[i], c.Tally.Checks[i]; {
	case seen.Witness >= 0:
		return report.AssertionFired
	case seen.Masked:
		return report.AssertionMasked
	case !c.Tally.Counts(i) && (check.Form == model.Logs || check.Form == model.Tentative):
		return ""
	case waived:
		return report.AssertionWaived
	case c.Tally.Dead(i):
		return report.AssertionDead
	case !c.Tally.Counts(i), check.Form == model.Compiles:
		return report.AssertionSetup
	case c.Tally.NeverChecked(i):
		return report.AssertionNeverChecked
	}
	return report.AssertionUnproven
}

// example returns a defect that the test passed and that shows why it is accused: one that changed what a check looks
// at or what the test received, and else the first.
func (c Case) example(check int) *model.Candidate {
	t := c.Tally
	if check >= 0 && t.Checks[check].Example != nil {
		return t.Checks[check].Example
	}
	for _, seen := range t.Checks {
		if check < 0 && seen.Example != nil {
			return seen.Example
		}
	}
	if t.Received != nil || len(t.Survivors) == 0 {
		return t.Received
	}
	first := t.Survivors[:min(len(t.Survivors), 8)]
	if i := slices.IndexFunc(first, func(c model.Candidate) bool { return c.Operator().Class != model.Gross }); i >= 0 {
		return &first[i]
	}
	return &first[0]
}

// Example returns the defect that the report shows beside a test without a witness, if there is one.
func (c Case) Example() *model.Candidate { return c.example(-1) }
