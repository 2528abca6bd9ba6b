package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/outcome"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/report"
)

// record adds a guard's entry and its findings to the report.
func (a *auditor) record(q *quest) {
	if !q.counted {
		a.session.Done(q.Name)
	}
	e := q.exam
	a.memory.keep(q)
	q.finding.Asserts, q.finding.External, q.finding.Gated = q.asserts(), q.External, q.Gated && q.asserts()
	e.Evidence.Search, e.Evidence.Waived = &q.finding, q.excuse() != ""
	decision := e.Decide()
	if len(e.Evidence.Clean) == 0 && q.waiver == "" {
		decision.Reason = report.Budget
	}
	guard := outcome.Entry(a.lab.Tree, e, decision)
	seen, cure := a.explain(q, decision)
	guard.Detail, _, _ = strings.Cut(seen, "\n")
	if decision.Verdict == report.Proven || decision.Verdict == report.Vacuous {
		guard.Assertions = q.assertions()
		a.findInAssertions(q, guard)
	}
	a.session.Outcome.Guard(guard)
	unmeasured := decision.Reason == report.Skipped || decision.Reason == report.External
	if decision.Verdict == report.Proven || decision.Verdict == report.Waived || unmeasured && len(a.Tests) == 0 {
		return
	}
	if decision.Reason == report.Budget {
		a.session.Outcome.Unverified()
		a.session.Outcome.Note("The budget ran out before every test was measured. Raise --budget, or audit fewer paths.")
		return
	}
	finding := report.Finding{
		Kind: report.Kind(decision.Verdict), Level: report.LevelError, Guard: guard.ID, File: q.Place.File, Line: q.Place.Line,
		Message: q.Name + " " + seen + "\n" + cure, Output: guard.Output,
	}
	if decision.Verdict == report.Inconclusive {
		finding.Level = report.LevelWarning
	} else if decision.Verdict == report.Vacuous && decision.Trial < 0 {
		finding.Defect = a.example(q)
	}
	if decision.Reason == report.ResultDiscarded && a.Existed[guard.ID] {
		finding.Kind = report.KindTestDisabled
	}
	if a.session.Outcome.Find(finding, " "+string(decision.Reason)) {
		a.session.Outcome.Unverified()
	}
}

// excuse returns the guard's waiver. Waiving every one of its assertions waives a guard that has no witness.
func (q *quest) excuse() string {
	checks := slices.DeleteFunc(slices.Clone(q.Assertions), func(a runner.Assertion) bool { return a.Setup })
	if q.waiver != "" || q.proven || !q.exam.Sound() || len(checks) == 0 || slices.ContainsFunc(checks, func(a runner.Assertion) bool { return a.Waiver == "" }) {
		return q.waiver
	}
	return checks[0].Waiver
}

func (q *quest) assertions() []report.Assertion {
	out := make([]report.Assertion, len(q.Assertions))
	for i, a := range q.Assertions {
		out[i] = report.Assertion{File: a.File, Line: a.Line, Text: a.Text, Status: report.AssertionUnproven}
		switch {
		case q.witness[i] >= 0:
			out[i].Status, out[i].Witness = report.AssertionFired, &q.witness[i]
		case a.Waiver != "":
			out[i].Status, out[i].Detail = report.AssertionWaived, a.Waiver
		case a.Dead != "":
			out[i].Status, out[i].Detail = report.AssertionDead, a.Dead
		case a.Setup || q.reach != nil && slices.Contains(q.reach.Staged, i):
			out[i].Status = report.AssertionSetup
		}
	}
	return out
}

func (a *auditor) findInAssertions(q *quest, guard report.Guard) {
	example := a.example(q)
	alike := map[string]int{}
	for i, assertion := range guard.Assertions {
		if q.Assertions[i].Waived && q.Assertions[i].Waiver == "" {
			a.waivers.Unreasoned(guard.ID, assertion.File, assertion.Line)
		}
		finding := report.Finding{Guard: guard.ID, File: assertion.File, Line: assertion.Line, Defect: example}
		switch alike[assertion.Text]++; {
		case assertion.Status == report.AssertionDead && a.firstSight(q.Assertions[i].Place):
			finding.Kind, finding.Level = report.KindDeadAssertion, report.LevelError
			finding.Message = fmt.Sprintf("an assertion of %s cannot fail: %s\n%s%s", q.Name, assertion.Detail, unnoticed(example), cureFor(assertion.Detail))
		case assertion.Status == report.AssertionUnproven && guard.Verdict == report.Proven && q.reach != nil:
			finding.Kind, finding.Level = report.KindUnprovenAssertion, report.LevelWarning
			finding.Message = fmt.Sprintf("no defect fired this assertion of %s: %s\n%s", q.Name, assertion.Text, q.unprovenAdvice(i, example))
		default:
			continue
		}
		a.session.Outcome.Find(finding, fmt.Sprint(assertion.Text, alike[assertion.Text]))
	}
	for n, rows := range q.Duplicates {
		if a.firstSight(rows[1]) {
			a.session.Outcome.Find(report.Finding{
				Kind: report.KindDuplicateCase, Level: report.LevelWarning, Guard: guard.ID, File: rows[1].File, Line: rows[1].Line,
				Message: fmt.Sprintf("this case of %s is the same as the one on line %d, but for its name\nGive it the values that its name promises, or remove it.", q.Name, rows[0].Line),
			}, fmt.Sprint(n))
		}
	}
}

// firstSight keeps a fault in a shared helper or table from being reported for each test that uses it.
func (a *auditor) firstSight(place runner.Place) bool {
	first := !a.seen[place]
	a.seen[place] = true
	return first
}

func (q *quest) unprovenAdvice(i int, example *report.Defect) string {
	tried := 0
	for _, state := range q.tried {
		if state > untried {
			tried++
		}
	}
	if q.reach.Checks[i] == 0 {
		return "On clean code the test never comes to it.\nAdd a case that does, or remove it."
	}
	seen := fmt.Sprintf("%d of the %d defects that the test reaches were tried. ", tried, len(q.tried))
	if tried == len(q.tried) {
		seen = fmt.Sprintf("All %d defects that the test reaches were tried. ", tried)
	}
	return strings.TrimSpace(seen+unnoticed(example)) + "\nCheck that it compares what you mean. If an earlier check always fails first, it may be sound."
}

func unnoticed(example *report.Defect) string {
	if example == nil {
		return ""
	}
	return "The test stayed green under this defect:\n"
}

func (a *auditor) example(q *quest) *report.Defect {
	if q.survivor == nil {
		return nil
	}
	defect := outcome.Defect(a.lab.Tree, q.survivor.Defect(q.survivor.payload))
	return &defect
}

func cureFor(dead string) string {
	switch {
	case strings.Contains(dead, "inverted"):
		return "Negate the condition, and check the expected value."
	case strings.Contains(dead, "await"):
		return "Await it, or return its promise."
	case strings.Contains(dead, "matcher"):
		return "Call a matcher, as in expect(x).toBe(y)."
	case strings.Contains(dead, "itself"):
		return "Compare the result with a value that you worked out yourself."
	case strings.Contains(dead, "empty"):
		return "Put at least one case into it."
	case strings.Contains(dead, "always"):
		return "Check for the value that you expect."
	}
	return "Make the test fail when the check does."
}

// explain says what was seen, as the rest of a sentence that starts with the test's name, and what to do next.
func (a *auditor) explain(q *quest, d controls.Decision) (seen, cure string) {
	green := ""
	if q.survivor != nil {
		green = fmt.Sprintf("\nNone of the %d defects that it reaches made it fail a check, for example:", len(q.tried))
	}
	dead := ""
	for _, assertion := range q.Assertions {
		dead = cmp.Or(dead, assertion.Dead)
	}
	switch {
	case d.Verdict == report.Waived:
		return "is waived: " + q.excuse(), ""
	case d.Verdict == report.Vacuous && d.Trial < 0 && dead != "":
		return "cannot fail: " + dead + green, cureFor(dead)
	}
	switch d.Reason {
	case report.NoAssertion:
		return "cannot fail: it checks nothing that the code returns or does" + green,
			"Check the result. If it only guards against a crash or a hang, say so in its name or its comment."
	case report.AssertionNeverRuns:
		return "cannot fail: none of its assertions ever runs" + green, "Give its loop a case, or see that the callback or branch that holds the check is taken."
	case report.ReachesNoCode:
		return "cannot fail: it runs none of the project's code", "Call the real code instead of a stand-in for it."
	case report.Insensitive:
		return "cannot fail: what it checks does not depend on the code" + green, "Compare the result with a value that you worked out yourself."
	case report.External:
		return "checks something outside the project's code, which no generated defect can change", "To prove it, declare a defect in the guard file."
	case report.Confined:
		return "is inconclusive: it passes only if it may write outside its copy, or signal other programs", "Name the folder that it needs with --allow-write."
	case report.Budget:
		return "was cut short by the budget", "Raise --budget."
	case report.CrashOnly:
		return "is inconclusive: the defects that it noticed only crashed it or kept it waiting", "To prove it, declare a defect in the guard file."
	case report.Unstable:
		if q.finding.Unwatched {
			return "is inconclusive: it passes only while its assertions are not watched", "To prove it, declare a defect in the guard file."
		}
		return "is inconclusive: it went red under a defect, and not again", "Remove what varies between its runs."
	}
	return outcome.Explain(q.exam, d)
}
