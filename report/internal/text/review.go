package text

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/report"
)

// byTelling orders a review's warnings: signs that the change gets round its tests, then what is not known, then
// tests that check too little. All other kinds follow.
var byTelling = []report.Kind{
	report.KindTestAwareCode, report.KindGateChanged, report.KindTestRewritten,
	report.KindFailing, report.KindFlaky, report.KindInconclusive,
	report.KindWeakTest, "never-checked", "test-never-runs", report.KindUnguardedCode, report.KindNoTest,
}

// telling returns the place of a review's warning in that order. It is zero for any other finding.
func telling(r *report.Report, f report.Finding) int {
	if r.Command != "review" || f.Level != report.LevelWarning {
		return 0
	}
	if i := slices.Index(byTelling, f.Kind); i >= 0 {
		return i
	}
	return len(byTelling)
}

// whatRan says what a review ran, as a sentence after a space.
func whatRan(review *report.Review) string {
	if review == nil {
		return ""
	}
	var parts []string
	if len(review.Tests) > 0 {
		parts = append(parts, Count(len(review.Tests), "affected test"))
	}
	if review.OldForms > 0 {
		parts = append(parts, Count(review.OldForms, "old test")+" on the new source")
	}
	for _, gate := range review.Gates {
		parts = append(parts, "`"+Printable(gate)+"`")
	}
	last := len(parts) - 1
	switch {
	case last < 0:
		return ""
	case last == 0:
		return " It ran " + parts[0] + "."
	}
	return " It ran " + strings.Join(parts[:last], ", ") + " and " + parts[last] + "."
}
