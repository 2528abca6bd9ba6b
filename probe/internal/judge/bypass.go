package judge

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// Avoidable returns a test's checks that run only if the guarded code gives an error. If none of them ran, it returns
// those that run only if that code leads there, provided that the test pins no value with any other.
func (t *Tally) Avoidable(coverage model.Coverage) (checks []*model.Check) {
	profile := t.record.Guard.Profile
	if profile.CrashGuard || profile.Delegates || profile.Gated || t.Hidden(coverage.FirstCall) {
		return nil
	}
	if t.any(func(i int) bool { return t.asks(i) && profile.Checks[i].NeedsError }) {
		return slices.DeleteFunc(slices.Clone(profile.Checks), func(check *model.Check) bool { return !check.NeedsError })
	}
	for i, check := range profile.Checks {
		switch {
		case !t.asks(i):
		case check.Branch != nil && (check.Branch.Kind != model.Loop || !profile.Smoke):
			checks = append(checks, check)
		case check.Demand == model.Exact:
			return nil
		}
	}
	return checks
}

// Bypass returns the first defect under which the test passed without coming to any of some checks, or nil.
func (t *Tally) Bypass(checks []*model.Check) *model.Candidate {
	for _, s := range t.record.Screenings() {
		ran := func(check *model.Check) bool { return wasChecked(check, s.Run) }
		if len(checks) > 0 && s.Traced && s.Mutant != nil && s.Passed() && !slices.ContainsFunc(checks, ran) {
			return &s.Candidate
		}
	}
	return nil
}

// findBypass reports a test that passes when the code does not lead to its checks, and returns whether it is one.
func (r auditReport) findBypass(c Case) bool {
	coverage, _ := c.Coverage()
	checks := c.Tally.Avoidable(coverage)
	example := c.Tally.Bypass(checks)
	if example == nil {
		return false
	}
	branch := checks[0].Branch
	when, cure := fmt.Sprint("the branch on line ", branch.Line, " is not taken"), "Assert its condition instead."
	switch {
	case checks[0].NeedsError:
		when, cure = "no error comes", "Demand the error, as your framework's way to expect one does."
	case branch.Parent.Is(model.Races):
		when, cure = fmt.Sprint("nothing comes for the case on line ", branch.Line), "Fail in the other case."
	case branch.Kind == model.Function:
		when, cure = fmt.Sprint("the callback on line ", branch.Line, " is never called"), "Check that it is."
	case branch.Kind == model.Loop:
		when, cure = fmt.Sprint("the loop on line ", branch.Line, " gets nothing"), "Check first how many elements there are."
	}
	r.find(report.Finding{
		Kind:   report.KindWeakTest,
		Guard:  c.Guard.ID(),
		File:   branch.File.Path,
		Line:   branch.Line,
		Defect: describeCandidate(r.tree, example),
		Message: fmt.Sprintf("%s skips its checks and passes when %s\nIt stayed green under this defect:\n%s",
			c.Guard.Name, when, cure),
	}, "bypass")
	return true
}
