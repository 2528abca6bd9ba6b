package langtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func TestCodeThatOnlyASkippedRowRunsIsNotCalledUnguarded(t *testing.T) {
	rows := spelling{
		"go": "func Test_it(t *testing.T) {\n\tt.Run(\"idle\", func(*testing.T) {})\n" +
			"\tt.Run(\"fee\", func(t *testing.T) {\n\t\tt.Skip()\n\t\tfee(2)\n\t})\n}\n",
		"python": "@pytest.mark.parametrize('n', [0, 2])\ndef test_it(n):\n    if n:\n        pytest.skip()\n        fee(n)\n",
		"js":     "test.for([0, 2])('test_it %i', (n, context) => {\n  if (n) {\n    context.skip();\n    fee(n);\n  }\n});\n",
	}
	inEach(t, func(t *testing.T, d dialect) {
		repo := d.repo(t, files{
			d.source:           fee(d, "fee", "weight * 2"),
			d.testFile("shop"): fmt.Sprintf(d.header, "fee") + rows.in(t, d),
		})
		r, err := probe.Try(t.Context(), probe.TryOptions{Options: briefly(repo), File: d.source, Find: "2", Replace: "3"})
		if err != nil {
			t.Fatal(err)
		}
		if r.Exit != report.ExitNotVerified {
			t.Errorf("try exits %d, want 3: %+v", r.Exit, r.Findings)
		}
	})
}

func TestNewCodeThatOnlyRunsAsItLoadsIsTriedBeforeItIsReported(t *testing.T) {
	t.Parallel()
	d := dialects[1] // Go builds each such defect, and JavaScript has the same rule.
	limits := ""
	for i := range 50 { // More than are tried of those that nothing names.
		limits += fmt.Sprintf("LIMIT_%d = True\n", i)
	}
	code := fee(d, "fee", "weight * 2") + limits + "VERSION = 1\nSTEPS = {1: []}[VERSION]\n"
	repo := d.repo(t, files{d.source: code, d.testFile("shop"): holds(d, "fee", "fee(2) == 4")})
	repo.Commit(t, files{d.source: strings.Replace(code, "= 1\n", "= 0x1\n", 1) + "ORDER = 'by name'\n"})
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	says := func(words string) bool {
		return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return strings.Contains(f.Message, words) })
	}
	if !says("no test notices this defect in ORDER") || says("VERSION") {
		t.Errorf("the findings are %+v", r.Findings)
	}
}
