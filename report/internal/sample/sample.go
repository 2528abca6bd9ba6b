// Package sample makes the reports that the tests of the formats share.
package sample

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/report"
)

const code = `package parcel

func Fee(größe int) int {
	return größe * 700
}
`

const tests = `package parcel

func TestHeavy(t *testing.T) {
	if Fee(1) != 700 {
		t.Error("wrong fee")
	}
	if Fee(1) < 0 {
		t.Error("negative")
	}
}

func TestSame(t *testing.T) {
	if Fee(1) != Fee(1) {
		t.Error("differs")
	}
}
`

// Defect returns one that puts another number in place of the fee.
func Defect(fee string) report.Defect {
	diff := "--- a/fee.go\n+++ b/fee.go\n@@ -3,3 +3,3 @@\n" +
		" func Fee(größe int) int {\n-\treturn größe * 700\n+\treturn größe * " + fee + "\n }\n"
	return report.Defect{Kind: "constant", Operator: "constant-changed", File: "fee.go", Line: 4, Diff: diff}
}

// Audit returns a report with a proven, a vacuous and a skipped test, and a finding of each standing.
func Audit() *report.Report {
	held := report.Controls{
		Baseline: report.Held,
		Landed:   report.Held,
		Fresh:    report.Held,
		OwnCode:  report.Held,
		Reached:  report.Held,
		Restored: report.Held,
	}
	return &report.Report{
		Version:  report.Version,
		Command:  "audit",
		Exit:     report.ExitFindings,
		Producer: report.Tool{Name: "guardprobe", Version: "devel"},
		Sources:  map[string]string{"fee.go": code, "fee_test.go": tests},
		Guards: []report.Guard{
			{
				ID: "fee_test.go::TestHeavy", File: "fee_test.go", Line: 3, Verdict: report.Proven,
				Trials: []report.Trial{{Defect: Defect("701"), Result: report.ResultFail, Output: "wrong fee\n", Controls: held}},
				Assertions: []report.Assertion{
					{File: "fee_test.go", Line: 5, Text: "if Fee(1) != 700", Status: report.AssertionFired, Witness: new(0)},
					{File: "fee_test.go", Line: 8, Text: "if Fee(1) < 0", Status: report.AssertionUnproven},
				},
			},
			{
				ID:      "fee_test.go::TestSame",
				File:    "fee_test.go",
				Line:    12,
				Verdict: report.Vacuous,
				Reason:  report.Insensitive,
				Trials:  []report.Trial{{Defect: Defect("0"), Result: report.ResultPass, Controls: held}},
				Assertions: []report.Assertion{
					{File: "fee_test.go", Line: 14, Text: "if Fee(1) != Fee(1)", Status: report.AssertionDead},
				},
			},
			{ID: "net_test.go::TestNet", File: "net_test.go", Line: 3, Verdict: report.Inconclusive, Reason: report.Skipped},
		},
		Findings: []report.Finding{
			{
				ID:      "k1",
				Kind:    report.KindFlaky,
				Level:   report.LevelError,
				File:    "old_test.go",
				Line:    2,
				Message: "TestOld is flaky",
				Known:   true,
			},
			{
				ID:      "w1",
				Kind:    report.KindUnprovenAssertion,
				Level:   report.LevelWarning,
				Guard:   "fee_test.go::TestHeavy",
				File:    "fee_test.go",
				Line:    8,
				Message: "no defect fired this",
			},
			{
				ID:      "e1",
				Kind:    report.KindVacuous,
				Level:   report.LevelError,
				Guard:   "fee_test.go::TestSame",
				File:    "fee_test.go",
				Line:    12,
				Message: "TestSame cannot fail\nIt missed this:\nCompare it with a number.",
				Defect:  new(Defect("0")),
			},
			{
				ID:       "a1",
				Kind:     report.KindTestRemoved,
				Level:    report.LevelError,
				File:     "gone_test.go",
				Message:  "TestGone is gone",
				Approved: true,
			},
			{ID: "w2", Kind: report.KindNoTest, Level: report.LevelWarning, Message: "no test changed"},
		},
	}
}

// Large returns a report of n vacuous tests, each with a finding.
func Large(n int) *report.Report {
	r := Audit()
	guard, finding := r.Guards[1], r.Findings[2]
	r.Guards, r.Findings = nil, nil
	for i := range n {
		guard.ID = fmt.Sprintf("fee_test.go::TestNumber%05d", i)
		finding.ID, finding.Guard, finding.Message = fmt.Sprint(i), guard.ID, guard.ID+" cannot fail\nMend it."
		r.Guards, r.Findings = append(r.Guards, guard), append(r.Findings, finding)
	}
	return r
}

// Hostile returns a report with s in every text that a project can choose, and in those of a forged report.
func Hostile(s string) *report.Report {
	r, tool := Audit(), report.Tool{Name: s, Version: s}
	defect := report.Defect{
		Kind: s,
		File: s,
		Line: 1,
		Diff: "--- a/f\n+++ b/f\n@@ -0,0 +1," + fmt.Sprint(strings.Count(s, "\n")+1) + " @@\n+" +
			strings.ReplaceAll(s, "\n", "\n+") + "\n",
	}
	r.Command, r.Producer, r.Runners, r.Notes, r.Sources = "review", tool, []report.Tool{
		tool,
	}, []string{
		s,
	}, map[string]string{
		s: s,
	}
	r.Subject.Name, r.Base, r.Fix = s, &report.Tree{
		Name: s,
	}, &report.Fix{
		Status:   report.FixVerified,
		Carried:  []string{s},
		Reverted: []string{s},
	}
	r.Review = &report.Review{Tests: []report.Selected{{ID: s, Why: s}}}
	r.History = []report.PastFix{{Commit: s, Subject: s, Status: report.PastGuarded, Guard: s}}
	for i := range r.Guards {
		g := &r.Guards[i]
		g.ID, g.Name, g.File, g.Line, g.Detail, g.Output, g.Reason = s, s+"!", s, 1, s, s, report.Reason(s)
		g.Trials = []report.Trial{{Defect: defect, Result: report.Result(s), Output: s}}
		g.Assertions = []report.Assertion{
			{File: s, Line: 1, Text: s, Detail: s, Status: report.AssertionFired, Witness: new(0)},
		}
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.ID, f.Guard, f.File, f.Message, f.Output, f.Defect = s, s, s, s+"\n"+s+"\n"+s, s, &defect
	}
	r.Findings[4].Kind, r.Findings[4].Guard, r.Findings[4].File = report.Kind(s), "", ""
	return r
}

// Written returns what a format makes of a report.
func Written(t *testing.T, write func(io.Writer, *report.Report) error, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
