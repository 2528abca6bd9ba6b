package terminal_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/terminal"
)

func TestReviewShowsItsMostTellingWarningsAndWhatRan(t *testing.T) {
	r := &report.Report{Command: "review", Review: &report.Review{
		Tests:    []report.Selected{{ID: "a_test.go::TestA", Why: "the change edits it"}},
		OldForms: 2,
		Gates:    []string{"make test"},
	}}
	warn := func(kind report.Kind, message string) {
		r.Findings = append(r.Findings, report.Finding{Kind: kind, Level: report.LevelWarning, Message: message})
	}
	for i := range 6 {
		warn(report.KindBlind, fmt.Sprint("minor ", i))
	}
	warn(report.KindTestAwareCode, "telling")
	written := func(verbose bool) string {
		var out strings.Builder
		if err := terminal.Write(&out, r, terminal.Options{Verbose: verbose}); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	brief, full := written(false), written(true)
	first, _, _ := strings.Cut(brief, "minor")
	if !strings.Contains(first, "warning: telling") || !strings.Contains(brief, "of 7 warnings") ||
		strings.Count(brief, "minor") != 4 || strings.Contains(brief, "edits it") {
		t.Errorf("without -v:\n%s", brief)
	}
	if !strings.HasSuffix(brief, "It ran 1 affected test, 2 old tests on the new source and `make test`.\n") {
		t.Errorf("the closing line does not say what ran:\n%s", brief)
	}
	if strings.Count(full, "minor") != 6 || !strings.Contains(full, "ran a_test.go::TestA: the change edits it") {
		t.Errorf("with -v:\n%s", full)
	}
	r.Strict = true
	if strict := written(false); strings.Count(strict, "minor") != 6 {
		t.Errorf("a warning that fails the run is hidden:\n%s", strict)
	}
}
