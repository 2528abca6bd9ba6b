package terminal_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/terminal"
)

func blindReport() *report.Report {
	return &report.Report{
		Command: "run", Exit: report.ExitFindings, Totals: report.Totals{Seconds: 1.26},
		Guards: []report.Guard{
			{ID: "fee_test.go::TestLight", Verdict: report.Proven},
			{ID: "fee_test.go::TestHeavy", Name: "heavy", Verdict: report.Blind, Reason: report.Survived},
			{ID: "fee_test.go::TestAbroad", Verdict: report.Inconclusive, Reason: report.Skipped},
		},
		Findings: []report.Finding{{
			Level: report.LevelError, File: "fee_test.go", Line: 11, Message: "TestHeavy is blind\nCheck the result.",
			Defect: &report.Defect{Diff: "--- a/fee.go\n+++ b/fee.go\n@@ -5,2 +5,2 @@\n \tif heavy {\n-\t\treturn 700\n+\t\treturn 500\n"},
		}},
	}
}

func written(t *testing.T, r *report.Report, opts terminal.Options) string {
	t.Helper()
	var out strings.Builder
	if err := terminal.Write(&out, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestALongDefectIsShownOnceAndThenPointedTo(t *testing.T) {
	r := blindReport()
	r.Findings[0].Message = "TestHeavy is blind\nIt stayed green under this defect:\nCheck the result."
	r.Findings[0].Defect.Diff = "--- a/fee.go\n+++ b/fee.go\n@@ -5,2 +5,1 @@\n-\tfee := 700\n-\treturn fee\n+\treturn 500\n"
	r.Findings = append(r.Findings, r.Findings[0])
	out := written(t, r, terminal.Options{})
	if strings.Count(out, "return 500") != 1 || strings.Count(out, "this defect (shown above).\n    Check") != 1 {
		t.Error(out)
	}
}

func TestFindingsComeAsFileAndLineBeforeOneTally(t *testing.T) {
	const want = `fee_test.go:11: TestHeavy is blind
      fee.go:6  - return 700
                + return 500
    Check the result.

3 guards: 1 proven, 1 blind, 1 skipped. 1.3s
`
	if diff := cmp.Diff(want, written(t, blindReport(), terminal.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestColourChangesNoText(t *testing.T) {
	plain, coloured := written(t, blindReport(), terminal.Options{}), written(t, blindReport(), terminal.Options{Color: true})
	if coloured == plain || regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "") != plain {
		t.Errorf("got %q", coloured)
	}
}

func TestOnlyVerboseOutputIsWhole(t *testing.T) {
	r := blindReport()
	r.Findings[0].Output = strings.Repeat("noise\n", 25) + "the middle\n" + strings.Repeat("noise\n", 25) + "the end"
	short, whole := written(t, r, terminal.Options{}), written(t, r, terminal.Options{Verbose: true})
	for _, part := range []string{"the middle", "blind (survived) fee_test.go::TestHeavy (heavy)"} {
		if strings.Contains(short, part) || !strings.Contains(whole, part) {
			t.Errorf("want %q in verbose output alone:\n%s\n%s", part, short, whole)
		}
	}
	if !strings.Contains(short, "the end") {
		t.Errorf("the end, which says why a test failed, is cut:\n%s", short)
	}
}

func TestControlCharactersOfATestAreSpelledOut(t *testing.T) {
	r := blindReport()
	r.Findings[0].Output, r.Findings[0].Message, r.Guards[0].ID = "\x1b[2J", "over\rwritten", "back\u202ewards"
	out := written(t, r, terminal.Options{Verbose: true})
	for _, want := range []string{`\x1b[2J`, `over\rwritten`, `back\u202ewards`} {
		if !strings.Contains(out, want) {
			t.Errorf("no %s in %q", want, out)
		}
	}
}

func TestLastLineSaysWhatAFixComesTo(t *testing.T) {
	for _, c := range []struct {
		status report.FixStatus
		exit   int
		want   string
	}{
		{report.FixVerified, report.ExitVerified, "The fix is verified.\n"},
		{report.FixVerified, report.ExitNotVerified, "not by every test that was named.\n"},
		{report.FixVerified, report.ExitInterrupted, "This is what was finished.\n"},
		{report.FixRefused, report.ExitFindings, "a test fails with it.\n"},
		{report.FixNotVerifiable, report.ExitNotVerified, "no test was shown to catch the old behaviour.\n"},
	} {
		r := &report.Report{Command: "fix", Exit: c.exit, Fix: &report.Fix{Status: c.status}}
		if out := written(t, r, terminal.Options{}); !strings.HasSuffix(out, c.want) {
			t.Errorf("%s with exit %d: %q", c.status, c.exit, out)
		}
	}
}

func TestAFloodOfUnprovenAssertionsIsCounted(t *testing.T) {
	r := blindReport()
	for line := range 50 {
		r.Findings = append(r.Findings, report.Finding{
			Kind: report.KindUnprovenAssertion, Level: report.LevelWarning, File: "fee_test.go", Line: line + 1, Message: "it never fired",
		})
	}
	if short := written(t, r, terminal.Options{}); strings.Count(short, "it never fired") != 20 || !strings.Contains(short, "No defect fired 30 more.") {
		t.Errorf("got %s", short)
	}
	if whole := written(t, r, terminal.Options{Verbose: true}); strings.Count(whole, "it never fired") != 50 {
		t.Errorf("got %s", whole)
	}
}

func TestAnErrorThatTookAWholeFileIsShownOnce(t *testing.T) {
	r := &report.Report{Command: "audit", Exit: report.ExitFindings}
	for i, file := range []string{"a.py", "a.py", "a.py", "b.py"} {
		r.Findings = append(r.Findings, report.Finding{
			Kind: report.KindFailing, Level: report.LevelError, File: file, Line: i + 1,
			Message: "it does not start\nMend it.", Output: "ImportError",
		})
	}
	got := written(t, r, terminal.Options{})
	if strings.Count(got, "ImportError") != 2 || !strings.Contains(got, "a.py:1: it does not start\n    The same holds for 2 more") {
		t.Errorf("it says:\n%s", got)
	}
	if got := written(t, r, terminal.Options{Verbose: true}); strings.Count(got, "ImportError") != 4 {
		t.Errorf("with Verbose it says:\n%s", got)
	}
	r.Command = "review"
	if got := written(t, r, terminal.Options{}); strings.Count(got, "--approve") != 4 {
		t.Errorf("a review says:\n%s", got)
	}
}

func TestAFloodOfBlindTestsTakesOneWarningForEachFile(t *testing.T) {
	for tests, want := range map[int]int{10: 10, 11: 2} {
		r := &report.Report{Command: "fix"}
		for i := range tests {
			r.Findings = append(r.Findings, report.Finding{
				Kind: report.KindBlind, Level: report.LevelWarning, File: []string{"a.py", "b.py"}[i%2], Line: i + 1,
				Message: "it is blind\nMend it.", Defect: &report.Defect{},
			})
		}
		if got := written(t, r, terminal.Options{}); strings.Count(got, "it is blind") != want {
			t.Errorf("of %d tests it says:\n%s", tests, got)
		}
	}
}

func TestARewrittenTestThatLostValuesIsNotFolded(t *testing.T) {
	r := &report.Report{Command: "review"}
	for i, advice := range []string{"Read it.", "Only the old form has 150.", "Read it."} {
		r.Findings = append(r.Findings, report.Finding{
			Kind: report.KindTestRewritten, Level: report.LevelWarning, File: "a_test.go", Line: i + 1,
			Message: "it no longer builds\n" + advice, Output: "cannot use",
		})
	}
	got := written(t, r, terminal.Options{})
	if !strings.Contains(got, "has 150") || !strings.Contains(got, "The same holds for 1 more") {
		t.Errorf("it says:\n%s", got)
	}
}

func TestAFixShowsHowItsFirstTestsWentRed(t *testing.T) {
	r := &report.Report{Command: "fix", Fix: &report.Fix{Status: report.FixVerified}}
	for _, name := range []string{"gutted", "first", "second", "third"} {
		r.Guards = append(r.Guards, report.Guard{ID: name, Verdict: report.Proven, Trials: []report.Trial{
			{Result: report.ResultBuildError, Output: "undefined: Fee"},
			{Result: report.ResultCrash, Output: "KeyError: " + name},
		}})
	}
	r.Guards[0].Reason = report.NewCode
	got := written(t, r, terminal.Options{})
	if !strings.Contains(got, "undone, first crashed") || !strings.Contains(got, "| KeyError: second") ||
		strings.Count(got, "| ") != 2 {
		t.Errorf("it says:\n%s", got)
	}
}
