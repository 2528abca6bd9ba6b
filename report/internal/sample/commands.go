package sample

import (
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/report"
)

// declared returns a report on TestHeavy, proven with one given defect. Only an audit lists assertions.
func declared(command string) *report.Report {
	r := Audit()
	r.Command, r.Exit = command, report.ExitVerified
	r.Guards, r.Findings = r.Guards[:1], nil
	r.Guards[0].Assertions = nil
	r.Guards[0].Trials[0].Defect.Kind, r.Guards[0].Trials[0].Defect.Operator = "revert", ""
	return r
}

// Fix returns the report of a verified fix.
func Fix() *report.Report {
	r := declared("fix")
	r.Base = &report.Tree{Name: "HEAD"}
	r.Fix = &report.Fix{Status: report.FixVerified, Reverted: []string{"fee.go"}, Carried: []string{"fee_test.go"}}
	return r
}

// Try returns the report on a defect that a test catches.
func Try() *report.Report { return declared("try") }

// Review returns a report in which TestHeavy was edited and two tests are gone. Their lines hold other code now.
func Review() *report.Report {
	r := Audit()
	r.Command, r.Base = "review", &report.Tree{Name: "main"}
	r.Review = &report.Review{Tests: []report.Selected{{ID: r.Guards[0].ID, Why: "the change adds or edits it"}}}
	r.Guards = []report.Guard{
		r.Guards[0],
		{ID: "fee_test.go::TestOld", File: "fee_test.go", Line: 12, Verdict: report.Proven},
	}
	r.Findings = []report.Finding{
		{
			ID: "e1", Kind: report.KindExpectationChanged, Level: report.LevelError,
			Guard: r.Guards[0].ID, File: "fee_test.go", Line: 3,
			Message: "TestHeavy was edited to agree with the new code\nRestore the behaviour.", Output: "want 600\n",
		},
		{
			ID: "e2", Kind: report.KindTestRemoved, Level: report.LevelError,
			Guard: r.Guards[1].ID, File: "fee_test.go", Line: 12, Message: "TestOld is gone\nBring it back.",
		},
		{
			ID: "e3", Kind: report.KindTestRemoved, Level: report.LevelError,
			Guard: "fee_test.go::TestOlder", File: "fee_test.go", Line: 4, Message: "TestOlder is gone\nBring it back.",
		},
	}
	return r
}

// History returns a report on four past fixes: one test guards two, one is outdated and one is unguarded.
func History() *report.Report {
	r := declared("history")
	first, second := r.Guards[0], declared("history").Guards[0]
	first.Name, second.Name = "fix-aaaaaaa", "fix-bbbbbbb"
	second.Trials[0].Defect.Diff = Defect("702").Diff
	r.Guards = []report.Guard{first, second}
	commit := func(digit string) string { return strings.Repeat(digit, 40) }
	r.History = []report.PastFix{
		{Commit: commit("a"), Subject: "Fix the rate", Status: report.PastGuarded, Guard: first.ID},
		{Commit: commit("b"), Subject: "Fix the rate again", Status: report.PastGuarded, Guard: second.ID},
		{Commit: commit("c"), Subject: "Fix the old API", Status: report.PastOutdated},
		{Commit: commit("d"), Subject: "Fix rounding", Status: report.PastUnguarded},
	}
	r.Findings = []report.Finding{{
		ID: "u1", Kind: report.KindUnguardedFix, Level: report.LevelWarning, File: "fee.go", Line: 4,
		Message: "no test notices when ddddddd \"Fix rounding\" is undone\nAdd a test with the input that the bug got wrong.",
		Defect:  new(Defect("699")),
	}}
	return r
}

// LongTest returns an audit of one test of 500 wide lines, with a finding on the assertion in line 450.
func LongTest() *report.Report {
	r := Audit()
	source := "func TestLong(t *testing.T) {\n"
	for line := 2; line < 500; line++ {
		source += fmt.Sprintf("\t\tcheck(t, step%d, Fee(weightOfTheParcel), expectedPriceInCents, toleranceInCents)\n", line)
	}
	r.Sources["fee_test.go"] = source + "}\n"
	r.Guards, r.Findings = r.Guards[:1], r.Findings[1:2]
	g, f := &r.Guards[0], &r.Findings[0]
	g.ID, g.Line = "fee_test.go::TestLong", 1
	g.Assertions[0].Line, g.Assertions[1].Line = 100, 450
	f.Guard, f.Line = g.ID, 450
	return r
}
