package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/sample"
)

func TestErrorsComeFirstWithTheirEvidenceAndKnownFindingsAreOnlyCounted(t *testing.T) {
	out := sample.Written(t, Write, sample.Audit())
	rest := out
	for _, want := range []string{"needs attention", "1 finding known", "### Errors", "`fee_test.go:12` TestSame cannot fail", "+ return größe * 0",
		"Compare it with a number.", "### Warnings", "no defect fired this", "no test changed", "### Approved", "TestGone"} {
		var found bool
		_, rest, found = strings.Cut(rest, want)
		if !found {
			t.Fatalf("%q is missing or out of order in\n%s", want, out)
		}
	}
	if strings.Contains(out, "TestOld") {
		t.Error("a known finding is listed")
	}
}

func TestAnyReportFitsInACommentAndSaysWhatIsLeftOut(t *testing.T) {
	wordy := sample.Hostile(strings.Repeat("`\x01 a ", 500))
	wordy.Findings, wordy.Notes, wordy.Guards = slices.Repeat(wordy.Findings[2:3], 200), slices.Repeat(wordy.Notes, 50), slices.Repeat(wordy.Guards, 50)
	for _, r := range []*report.Report{sample.Large(10_000), wordy} {
		out := sample.Written(t, Write, r)
		if len(out) > 65_536 {
			t.Errorf("it takes %d bytes", len(out))
		}
		_, findings, _ := strings.Cut(out, "### Errors")
		left := len(r.Findings) - strings.Count(findings, "\n#### ") - strings.Count(findings, "\n- `")
		if want := fmt.Sprintf("**%d more findings did not fit", left); !strings.Contains(out, want) {
			t.Errorf("%q is missing from the end: %q", want, out[len(out)-100:])
		}
	}
}
