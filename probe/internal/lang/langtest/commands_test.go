package langtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func TestAFindingNamesOnlyThePackagesThatTheChangeTurnsRed(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	repo := d.repo(t, misprinted("log/log.go")(d, d.testFile("shop")))
	change := misprinted("notes/log.go")(d, d.testFile("shop"))
	change["log/more.go"] = "package shop\n\nconst More = 1\n"
	repo.Commit(t, change)
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	namesItAlone := func(f report.Finding) bool {
		said := f.Message + f.Output
		return f.File == "notes/log.go" && strings.Contains(said, "./notes") && !strings.Contains(said, "./log")
	}
	if !slices.ContainsFunc(r.Findings, namesItAlone) {
		t.Errorf("the findings are %+v", r.Findings)
	}
}

func TestAReviewDoesNotRestOnACommandThatWasRedBefore(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	repo := d.repo(t, commanded("false", sound)(d, d.testFile("shop")))
	repo.Commit(t, files{d.source: fee(d, "fee", "weight + 2")})
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Review.Gates) > 0 || !strings.Contains(strings.Join(r.Notes, ""), "`make test` does not pass") {
		t.Errorf("it counts %q, with the notes %q", r.Review.Gates, r.Notes)
	}
}

func TestACommandThatAsksGitSeesUncommittedWorkAsCommitted(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	repo := d.repo(t, commanded("git diff --exit-code", sound)(d, d.testFile("shop")))
	if err := os.WriteFile(filepath.Join(string(repo), d.source), []byte(fee(d, "fee", "weight + 2")), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := probe.Review(t.Context(), probe.ReviewOptions{Options: briefly(repo), Base: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	if r.Exit != report.ExitVerified || len(r.Notes) > 0 || !slices.Contains(r.Review.Gates, "make test") {
		t.Errorf("it ran %q, and exits %d\n%+v\n%q", r.Review.Gates, r.Exit, r.Findings, r.Notes)
	}
}

func TestACommandThatFailsOnlyWhenConfinedAccusesNoChange(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	tests := d.testFile("shop")
	repo := d.repo(t, commanded("SLOW=1 go test ./...", sound)(d, tests))
	const code = "package shop\n\nimport \"os\"\n\nfunc fee(weight int) int {\n" +
		"\tif os.WriteFile(%q, nil, 0o600) != nil {\n\t\treturn 0\n\t}\n\treturn weight * 2\n}\n"
	repo.Commit(t, files{d.source: fmt.Sprintf(code, filepath.Join(t.TempDir(), "log"))})
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Kind == report.KindFailing }) {
		t.Errorf("it finds %+v", r.Findings)
	}
}

func TestACommandThatTheTimeLimitStopsIsNotVerified(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	repo := d.repo(t, commanded("sleep 3600", sound)(d, d.testFile("shop")))
	repo.Commit(t, files{d.source: fee(d, "fee", "weight + weight")})
	options := briefly(repo)
	options.Timeout = 5 * time.Second
	r, err := review(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	isOfTheLimit := func(note string) bool { return strings.Contains(note, "`make test` did not end") }
	if r.Exit != report.ExitNotVerified || !slices.ContainsFunc(r.Notes, isOfTheLimit) {
		t.Errorf("it exits %d: %q", r.Exit, r.Notes)
	}
}

func TestACommandThatIsOneGoTestRunsOnlyTheAffectedPackages(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	base := onRequest("weight * 2", "4")(d, d.testFile("shop"))
	base["till/till_test.go"] = "package till\n\nimport \"testing\"\n\nfunc TestRed(t *testing.T) { t.Fail() }\n"
	repo := d.repo(t, base)
	for _, c := range []struct {
		result, ran string
		exit        int
	}{
		{"weight + weight", "SLOW=1 go test", report.ExitVerified},
		{"weight * 3", "make test", report.ExitFindings},
	} {
		repo.Commit(t, files{d.source: fee(d, "fee", c.result)})
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		if r.Exit != c.exit || !slices.Equal(r.Review.Gates, []string{c.ran}) {
			t.Errorf("for %s it ran %q, and exits %d: %q", c.result, r.Review.Gates, r.Exit, r.Notes)
		}
	}
}

func TestAChangeWhoseTestsDoNotStartInEitherTreeIsNotVerified(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		tests := d.testFile("shop")
		base := sound(d, tests)
		base[tests] += spelling{"go": "var _ = missing\n", "python": "missing\n", "js": "missing;\n"}.in(t, d)
		repo := d.repo(t, base)
		repo.Commit(t, files{d.source: fee(d, "fee", "weight * 3")})
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		if r.Exit == report.ExitVerified {
			t.Errorf("it passes: %+v", r.Findings)
		}
	})
}

func TestAnApprovedFailureOfOneCommandExcusesNoOther(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	base := sound(d, d.testFile("shop"))
	base["rate.go"], base["cli/main.go"] = "package shop\n\nconst Rate = 7\n", started["go"]["cli/main.go"]
	repo := d.repo(t, base)
	change := misprinted("notes/log.go")(d, d.testFile("shop"))
	change["rate.go"] = "package shop\n\nconst Price = 7\n"
	repo.Commit(t, change)
	options := probe.ReviewOptions{Options: briefly(repo), Base: "HEAD~"}
	first, err := probe.Review(t.Context(), options)
	if err != nil || first.Exit != report.ExitFindings {
		t.Fatalf("the first review gives %+v, %v", first, err)
	}
	options.Approve = []string{first.Findings[0].ID}
	r, err := probe.Review(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	showsVet := func(f report.Finding) bool { return f.Counts() && strings.Contains(f.Output, "notes/log.go") }
	if r.Exit != report.ExitFindings || !slices.ContainsFunc(r.Findings, showsVet) {
		t.Errorf("it exits %d\n%+v", r.Exit, r.Findings)
	}
}
