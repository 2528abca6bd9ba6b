package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
	"github.com/guardprobe/guardprobe/report"
)

// An AuditedTest is a test's record, with what the command knows about it besides.
type AuditedTest struct {
	*model.Record
	Waiver  string   // Why it is excused, if it is.
	Waivers []string // The same for each of its checks.

	Named        bool // The user asked for it by name, so it must be shown to be right.
	Existed      bool // In a review: the base has its file.
	New          bool // In a review: the change added it.
	FindingsOnly bool // It has an entry from another step.
}

// RecordAudit adds the entries and findings of an audit's tests. A fault in a shared helper or table is reported once.
func (b *Builder) RecordAudit(tree inject.Tree, tests []AuditedTest) {
	cases := make([]Case, len(tests))
	r := auditReport{Builder: b, tree: tree, reported: map[model.Place]bool{}, fired: map[model.Place]bool{}}
	r.checked, r.blocks = map[model.Place]bool{}, map[*model.Node]bool{}
	for i, test := range tests {
		cases[i] = Audited(test.Record)
		for j, seen := range cases[i].Tally.Checks {
			place := test.Guard.Profile.Checks[j].Place
			r.fired[place] = r.fired[place] || seen.Witness >= 0 || seen.Masked
			r.checked[place] = r.checked[place] || seen.Checked && test.Sound()
		}
	}
	for i, test := range tests {
		r.add(test, cases[i])
	}
	r.findShutOut(cases)
}

type auditReport struct {
	*Builder
	tree     inject.Tree
	reported map[model.Place]bool
	fired    map[model.Place]bool // In any test.
	checked  map[model.Place]bool // The same.
	blocks   map[*model.Node]bool // Those that have a finding for never being run.
}

func (r auditReport) add(test AuditedTest, c Case) {
	waiver := test.excuse(c)
	if waiver != "" {
		c = c.Waived()
	}
	guard := entry(r.tree, c)
	seen, cure := explainAudit(c)
	guard.Detail, _, _ = strings.Cut(seen, "\n")
	coverage, _ := c.Coverage()
	if coverage.Obstacle != "" {
		guard.Output = shorten(coverage.Hindered)
	}
	if c.Verdict == report.Waived {
		guard.Detail = "is waived: " + waiver
	}
	// A declared defect may prove a test whose checks no run has watched. Nothing is known of those.
	provenWatched := c.Verdict == report.Proven && coverage.Obstacle == ""
	if provenWatched {
		guard.Strength, c.weakness = c.strength()
		r.noteCutShort(c)
	}
	if provenWatched || c.Verdict == report.Vacuous || c.Reason == report.NoWitness {
		guard.Assertions = r.assertions(test, c)
		r.findDuplicates(c)
	}
	if provenWatched || c.Reason == report.NoWitness {
		r.findWeak(test, c, guard.Assertions)
	}
	if c.Reason == report.External {
		r.findEmptyScan(c)
	}
	if !test.FindingsOnly {
		r.addEntry(guard)
	}
	switch {
	case c.Verdict == report.Proven && test.New && !c.Tally.Asserts(0) && c.Guard.Profile.CrashGuard && !c.Guard.Fuzzes:
		r.findCrashGuard(c)
	case c.Verdict == report.Proven, c.Verdict == report.Waived:
	case (c.Reason == report.Skipped || c.Reason == report.External) && !test.Named:
	case c.Reason == report.Budget:
		r.Unverified()
		r.Note("The budget was too short to measure every test. Raise --budget, or audit fewer paths.")
	default:
		r.findVerdict(test, c, seen+"\n"+cure, guard.Output)
	}
}

// excuse returns a test's waiver. Waiving every one of its assertions waives a test that has no witness.
func (test AuditedTest) excuse(c Case) (waiver string) {
	if test.Waiver != "" || !c.Sound() {
		return test.Waiver
	}
	for i := range slices.Backward(test.Waivers) {
		if c.Tally.Counts(i) && test.Waivers[i] == "" {
			return ""
		} else if c.Tally.Counts(i) {
			waiver = test.Waivers[i]
		}
	}
	return waiver
}

func (r auditReport) findVerdict(test AuditedTest, c Case, message, output string) {
	place := c.Guard.Profile.Place
	finding := report.Finding{
		Kind:    report.Kind(c.Verdict),
		Guard:   c.Guard.ID(),
		File:    place.File,
		Line:    place.Line,
		Message: c.Guard.Name + " " + message,
		Output:  output,
	}
	if c.Verdict == report.Vacuous && c.Trial < 0 && c.Reason != report.ReachesNoCode {
		finding.Defect = describeCandidate(r.tree, c.Example())
	}
	if c.Reason == report.ResultDiscarded && test.Existed {
		finding.Kind = report.KindTestDisabled
	}
	if r.find(finding, " "+string(c.Reason)) {
		r.Unverified()
	}
}

func (r auditReport) findCrashGuard(c Case) {
	place := c.Guard.Profile.Place
	r.find(report.Finding{
		Kind:    report.KindWeakTest,
		Guard:   c.Guard.ID(),
		File:    place.File,
		Line:    place.Line,
		Defect:  describeCandidate(r.tree, c.Example()),
		Message: c.Guard.Name + " notices only a crash\n" + unnoticed(c.Example()) + "Check the result too, if there is one.",
	}, "crash")
}

// assertions returns a test's assertions with their statuses, and adds their findings.
func (r auditReport) assertions(test AuditedTest, c Case) (assertions []report.Assertion) {
	alike := map[string]int{}
	for i, check := range c.Guard.Profile.Checks {
		assertion := report.Assertion{File: check.File, Line: check.Line, Text: check.Text}
		assertion.Status = c.status(i, test.Waivers[i] != "")
		if assertion.Status == report.AssertionDead && r.fired[check.Place] {
			assertion.Status = report.AssertionUnproven
		}
		alike[check.Text]++
		content := fmt.Sprint(check.Text, alike[check.Text])
		switch assertion.Status {
		case "":
			if test.Waivers[i] == "" {
				r.findLoggedMismatch(c, i, content)
			}
			continue
		case report.AssertionFired:
			assertion.Witness = new(c.Tally.Checks[i].Witness)
		case report.AssertionWaived:
			assertion.Detail = test.Waivers[i]
		case report.AssertionDead:
			assertion.Detail = check.Suspicion.Detail
			r.findDead(c, i, content)
		case report.AssertionNeverChecked:
			assertion.Detail, _ = whyNeverChecked(check)
			if !r.checked[check.Place] {
				r.findNeverChecked(c, i, content)
			}
		case report.AssertionUnproven:
			assertion.Detail = c.tried()
			r.findUnproven(c, i, content)
		}
		assertions = append(assertions, assertion)
	}
	return assertions
}

// firstSight keeps a fault in a shared helper or table from being reported for each test that uses it.
func (r auditReport) firstSight(place model.Place) bool {
	first := !r.reported[place]
	r.reported[place] = true
	return first
}

func (r auditReport) findDead(c Case, i int, content string) {
	check, example := c.Guard.Profile.Checks[i], c.example(i)
	if !r.firstSight(check.Place) {
		return
	}
	r.find(report.Finding{
		Kind:   report.KindDeadAssertion,
		Guard:  c.Guard.ID(),
		File:   check.File,
		Line:   check.Line,
		Defect: describeCandidate(r.tree, example),
		Message: fmt.Sprintf("an assertion of %s cannot fail: %s\n%s%s",
			c.Guard.Name, check.Suspicion.Detail, unnoticed(example), rule.Of(check).Cure),
	}, content)
}

// findUnproven reports an assertion of a proven test that got every defect in vain. One that the search left, that
// another test fires, or that is plainly sound, is only counted.
func (r auditReport) findUnproven(c Case, i int, content string) {
	check := c.Guard.Profile.Checks[i]
	coverage, _ := c.Coverage()
	if slip, _ := c.slip(); slip != nil && slip.Place == check.Place || check.Standby || check.Pins {
		return
	}
	if check.Form == model.Afterwards && check.Node.Has(model.Call) {
		return // It only counts the others. An example's output is no call.
	}
	if visit := Visit(check, c.Baseline()); !check.OfResult && visit.First > 0 && visit.First < coverage.FirstCall {
		return // It is about what the test is going to hand to the code.
	}
	gotAll := coverage.Exhausted && 2*coverage.Left <= coverage.Leads // Not if most of them cost a build each.
	if c.Verdict != report.Proven || !gotAll || !c.Tally.Checks[i].Checked || c.Tally.Inverted(i) ||
		c.Tally.echoes(i) || c.weakness != nil || r.fired[check.Place] || !r.firstSight(check.Place) {
		return
	}
	advice := strings.TrimSpace(c.tried() + " " + unnoticed(c.example(i)))
	r.find(report.Finding{
		Kind:   report.KindUnprovenAssertion,
		Guard:  c.Guard.ID(),
		File:   check.File,
		Line:   check.Line,
		Defect: describeCandidate(r.tree, c.example(i)),
		Message: fmt.Sprintf("no defect fired this assertion of %s: %s\n%s\nCheck that it compares what you mean.",
			c.Guard.Name, check.Text, advice),
	}, content)
}

func (r auditReport) findDuplicates(c Case) {
	for n, rows := range c.Guard.Profile.Duplicates {
		if !r.firstSight(rows[1]) {
			continue
		}
		r.find(report.Finding{
			Kind:  report.KindDuplicateCase,
			Guard: c.Guard.ID(),
			File:  rows[1].File,
			Line:  rows[1].Line,
			Message: fmt.Sprintf("this case of %s is the same as the one on line %d, but for its name\n%s",
				c.Guard.Name, rows[0].Line, rule.Duplicate.Cure),
		}, fmt.Sprint(n))
	}
}

// tried says how many of the defects that a test reaches were run.
func (c Case) tried() string {
	coverage, _ := c.Coverage()
	if coverage.Left == 0 {
		return fmt.Sprintf("All %d defects that the test reaches were tried.", coverage.Leads)
	}
	said := fmt.Sprintf("%d of the %d defects that the test reaches were tried.",
		coverage.Leads-coverage.Left, coverage.Leads)
	if coverage.Exhausted {
		said += " The others only crash it, or cost a build each."
	}
	return said
}

func unnoticed(example *model.Candidate) string {
	if example == nil {
		return ""
	}
	return "The test stayed green under this defect:\n"
}
