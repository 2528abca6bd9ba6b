package judge

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Result is all that a report says of some tests.
type Result struct {
	Entries  []report.Guard
	Findings []report.Finding
}

// Results returns, by test id, what has been recorded so far.
func (b *Builder) Results() map[string]Result {
	results := map[string]Result{}
	b.locked(func() {
		for _, guard := range b.guards {
			results[guard.ID] = Result{Entries: append(results[guard.ID].Entries, guard)}
		}
		for _, finding := range b.findings {
			result := results[finding.Guard]
			result.Findings = append(result.Findings, finding)
			results[finding.Guard] = result
		}
	})
	return results
}

// Reuse adds the result of an earlier audit. Whether its findings count is decided by this run's terms.
func (b *Builder) Reuse(result Result) {
	for _, guard := range result.Entries {
		guard.Reused = true
		b.addEntry(guard)
	}
	for _, finding := range result.Findings {
		finding.Approved = slices.Contains(b.terms.Approvals, finding.ID)
		finding.Known = b.terms.Known[finding.ID]
		b.addFinding(finding)
		if finding.Kind == report.Kind(report.Vacuous) && finding.Counts() {
			b.Unverified()
		}
	}
}

// Lasts reports whether a test's verdict holds for as long as its build and its inputs do. A red test may be red by
// chance, and a declared defect, which may settle a test that has no other witness, is neither of those.
func (test AuditedTest) Lasts(verdict report.Verdict, declaresDefects bool) bool {
	if test.Waiver != "" {
		return true
	}
	coverage, _ := test.Coverage()
	isDeclared := func(trial model.Trial) bool { return !trial.Defect.Generated() }
	if coverage.OutOfTime || test.Baseline().Outward {
		return false
	}
	return verdict == report.Proven && !slices.ContainsFunc(test.Trials(), isDeclared) ||
		verdict == report.Vacuous && !declaresDefects
}
