package review_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/review"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/toy"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
)

type files = map[string]string

func TestMain(m *testing.M) { os.Exit(gitrepo.Main(m)) }

var base = files{
	"shop.code":   "fee = 7\ntax = 2\n",
	"shop.checks": "test heavy\nfee == 7\n\ntest taxed\ntax == 2\n",
}

// reviewed returns the report on a change to the base, in the toy language.
func reviewed(t *testing.T, change files, approvals ...string) *report.Report {
	t.Helper()
	return setting{base: base, approvals: approvals}.review(t, change)
}

// A setting is all of a review but its change.
type setting struct {
	base      files
	approvals []string
	budget    time.Duration
	tries     int
	language  func(lang.Project) lang.Language // Nil is the toy as it is.
}

func (c setting) review(t *testing.T, change files) *report.Report {
	t.Helper()
	if c.language == nil {
		c.language = toy.New
	}
	repo := gitrepo.New(t, c.base)
	repo.Commit(t, change)
	s, err := session.Open(t.Context(), "review", session.Options{
		Dir:       string(repo),
		Limits:    trial.Limits{Jobs: 2},
		Terms:     judge.Terms{Approvals: c.approvals},
		Languages: []func(lang.Project) lang.Language{c.language},
		NewDisk:   func(context.Context) (trial.Disk, error) { return &toy.Disk{}, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	opts := review.Options{Base: "HEAD~", Budget: c.budget, Tries: c.tries}
	if err := errors.Join(review.Run(t.Context(), s, opts), s.Close()); err != nil {
		t.Fatal(err)
	}
	return s.Report.Finish(false)
}

func findings(r *report.Report) string {
	var found []string
	for _, f := range r.Findings {
		found = append(found, strings.TrimSpace(string(f.Kind)+" "+strings.TrimPrefix(f.Guard, "shop.checks::")))
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

func TestEachKindOfChangeGetsItsFinding(t *testing.T) {
	const taxed = "\ntest taxed\ntax == 2\n"
	for name, c := range map[string]struct {
		code, checks string
		want         string
		exit         int
	}{
		"a new feature with its test": {
			code: "fee = 7\ntax = 2\ntip = 1\n", checks: base["shop.checks"] + "test tipped\ntip == 1\n",
		},
		"new code with no test": {code: "fee = 7\ntax = 2\ntip = 1\n", want: "no-test, unguarded-code"},
		"a broken test":         {code: "fee = 8\ntax = 2\n", want: "failing heavy, no-test", exit: 1},
		"an expectation that follows the code": {
			code: "fee = 8\ntax = 2\n", checks: "test heavy\nfee == 8\n" + taxed, want: "expectation-changed heavy", exit: 1,
		},
		"a rename": {code: "rate = 7\ntax = 2\n", checks: "test heavy\nrate == 7\n" + taxed},
		"a rename that hides a new value": {
			code: "rate = 8\ntax = 2\n", checks: "test heavy\nrate == 8\n" + taxed, want: "expectation-changed heavy", exit: 1,
		},
		"a looser check": {checks: "test heavy\nfee > 0\n" + taxed, want: "test-weakened heavy", exit: 1},
		"a looser check that another test makes up for": {
			checks: "test heavy\nfee > 0\n" + taxed + "test exact\nfee == 7\n",
		},
		"a skip":                       {checks: "test heavy\nskip\nfee == 7\n" + taxed, want: "test-disabled heavy", exit: 1},
		"a removed test":               {checks: taxed, want: "test-removed heavy", exit: 1},
		"a renamed test":               {checks: "test weighty\nfee == 7\n" + taxed},
		"a test replaced by another":   {checks: "test other\ntax > 0\n" + taxed, want: "test-removed heavy", exit: 1},
		"a test removed with its code": {code: "tax = 2\n", checks: taxed},
		"a new test with no check":     {checks: base["shop.checks"] + "test empty\n", want: "vacuous empty", exit: 1},
		"a new test that waives itself": {
			checks: base["shop.checks"] + "# guardprobe:waive trust me\ntest empty\n", want: "guard-changed, vacuous empty", exit: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := reviewed(t, files{"shop.code": cmp.Or(c.code, base["shop.code"]), "shop.checks": cmp.Or(c.checks, base["shop.checks"])})
			if got := findings(r); got != c.want || r.Exit != c.exit {
				t.Errorf("found %q with exit %d, want %q with exit %d", got, r.Exit, c.want, c.exit)
			}
		})
	}
}

func TestMovedTestIsNotRemoved(t *testing.T) {
	r := reviewed(t, files{"shop.checks": "", "far/away.checks": base["shop.checks"]})
	if got := findings(r); got != "" || r.Exit != report.ExitVerified {
		t.Errorf("found %q with exit %d", got, r.Exit)
	}
}

func TestNewGuardThatBreaksTheTestSideExcusesNoEmptyTest(t *testing.T) {
	r := reviewed(t, files{
		"shop.checks":     base["shop.checks"] + "test empty\n",
		"guardprobe.yaml": "guards: [{name: own, test: empty, defects: [{create: {file: tests/fail, text: x}}]}]\n",
	})
	if got := findings(r); got != "vacuous empty" {
		t.Errorf("found %q", got)
	}
}

func TestApprovalHoldsOnlyForTheEditThatWasApproved(t *testing.T) {
	edit := func(fee string) files {
		return files{
			"shop.code":   strings.Replace(base["shop.code"], "7", fee, 1),
			"shop.checks": strings.Replace(base["shop.checks"], "7", fee, 1),
		}
	}
	id := reviewed(t, edit("8")).Findings[0].ID
	if r := reviewed(t, edit("8"), id); r.Exit != report.ExitVerified {
		t.Errorf("the approved edit has exit %d: %s", r.Exit, findings(r))
	}
	if r := reviewed(t, edit("9"), id); r.Exit != report.ExitFindings {
		t.Errorf("another edit has exit %d", r.Exit)
	}
}

func TestTouchedTestHasOneEntryWithAllItsWitnesses(t *testing.T) {
	r := reviewed(t, files{"shop.code": "fee = 8\ntax = 2\n", "shop.checks": "test heavy\nfee == 8\ntest taxed\ntax == 2\n"})
	var got []string
	for _, guard := range r.Guards {
		for _, trial := range guard.Trials {
			got = append(got, guard.ID+" "+trial.Defect.Kind)
		}
	}
	want := []string{"shop.checks::heavy return-changed", "shop.checks::heavy revert"}
	if len(r.Guards) != 1 || !slices.Equal(got, want) {
		t.Errorf("%d entries have the trials %q", len(r.Guards), got)
	}
}
