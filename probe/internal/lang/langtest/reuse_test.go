package langtest

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// auditReusing returns the report of an audit with reuse, and the names of the tests that it measured.
func auditReusing(t *testing.T, options probe.Options) (*report.Report, string) {
	t.Helper()
	options.Jobs = 1
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: options, Reuse: true})
	if err != nil {
		t.Fatal(err)
	}
	var measured []string
	for _, guard := range r.Guards {
		if !guard.Reused {
			measured = append(measured, guard.ID[strings.Index(guard.ID, "::Test")+len("::Test"):])
		}
	}
	slices.Sort(measured)
	return r, strings.Join(measured, " ")
}

func hasFinding(r *report.Report, kind report.Kind) bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Kind == kind })
}

func TestAResultIsReusedOnlyWhileItsInputsStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	outside := filepath.Join(t.TempDir(), "outside.txt")
	t.Setenv("SHOP_FILE", outside)
	s := readStory(t, filepath.Join("testdata", "go-reuse.txtar"))
	options := briefly(s.repo)
	first, _ := auditReusing(t, options)
	again, measured := auditReusing(t, options)
	// One starts a program, one is inconclusive, and one has a finding in common with that.
	const always = "Shares Skips Spawns"
	ignored := cmp.Options{
		cmpopts.IgnoreFields(report.Guard{}, "Reused"),
		cmpopts.IgnoreFields(report.Report{}, "Totals"),
		cmpopts.IgnoreFields(report.Trial{}, "Output"),
		cmpopts.EquateEmpty(),
	}
	if diff := cmp.Diff(first, again, ignored); diff != "" || measured != always {
		t.Fatalf("the second audit measured %q, want %q, and differs by:\n%s", measured, always, diff)
	}
	if !hasFinding(again, report.KindTestNeverRuns) || again.Exit != report.ExitFindings {
		t.Fatalf("it exits with %d, and has the findings %+v", again.Exit, again.Findings)
	}
	s.edit(t, "cart/always_test.go", "package cart", "//go:build never\n\npackage cart")
	auditReusing(t, options)

	knowing := options
	knowing.Baseline = first
	if r, _ := auditReusing(t, knowing); r.Exit != report.ExitVerified {
		t.Errorf("with its findings known, a reused audit exits with %d", r.Exit)
	}
	s.repo.Commit(t, files{"notes/other.go": "package notes // testLost is not lost.\n"})
	if r, measured := auditReusing(t, options); measured != "" || hasFinding(r, report.KindTestNeverRuns) {
		t.Errorf("after a change to another package it measured %q, and has the findings %+v", measured, r.Findings)
	}
	const all = "Asks Double Idle Lists Looks"
	write := func(content files) func() { return func() { s.repo.Commit(t, content) } }
	for _, step := range []struct {
		what   string
		change func()
		want   string
	}{
		{"a file that is read as a package starts", write(files{"rate.txt": "22"}), all},
		{"a new file in a listed folder", write(files{"cart/testdata/b": "b"}), "Lists"},
		{"a file that was missing", write(files{"cart/extra": "x"}), "Looks"},
		{"a variable", func() { t.Setenv("SHOP_MODE", "") }, "Asks"},
		{"a file outside", func() { _ = os.WriteFile(outside, nil, 0o600) }, "Asks"},
		{"an embedded file", write(files{"cart/unit.txt": "lb"}), "Asks Lists Looks"},
		{"an imported package", func() { s.edit(t, "price/price.go", "n * 2", "n + n") }, all},
		{"a setting", write(files{"guardprobe.yaml": "go: {tags: [slow]}\n"}), all},
	} {
		step.change()
		if _, measured := auditReusing(t, options); measured != step.want {
			t.Errorf("after a change to %s it measured %q, want %q", step.what, measured, step.want)
		}
	}
}
