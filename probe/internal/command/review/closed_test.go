package review_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/toy"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

func TestRedBaseNeedsAFix(t *testing.T) {
	const taxed = "\ntest taxed\ntax == 2\n"
	red := setting{base: files{"shop.code": "fee = 8\ntax = 2\n", "shop.checks": base["shop.checks"]}}
	for want, change := range map[string]files{
		"expectation-changed heavy": {"shop.checks": "test heavy\nfee > 6\n" + taxed},
		"test-disabled heavy":       {"shop.checks": "test heavy\nskip\nfee == 7\n" + taxed},
		"test-removed heavy":        {"shop.checks": taxed},
		"test-removed":              {"shop.code": "tax = 2\n", "shop.checks": taxed},
		"no-test":                   {"shop.code": base["shop.code"]},
	} {
		r := red.review(t, change)
		if got := findings(r); !strings.HasPrefix(got, want) || (r.Exit == report.ExitVerified) != (want == "no-test") {
			t.Errorf("found %q with exit %d, want %q", got, r.Exit, want)
		}
	}
}

func TestLoosenedBoundIsFoundByADefectBetweenTheTwo(t *testing.T) {
	bounded := setting{base: files{"shop.code": "fee = 70\n", "shop.checks": "test heavy\nfee > 65\n"}}
	r := bounded.review(t, files{"shop.checks": "test heavy\nfee > 50\n"})
	if r.Exit != report.ExitFindings || r.Findings[0].Kind != report.KindTestWeakened {
		t.Errorf("found %q with exit %d", findings(r), r.Exit)
	}
	if r := bounded.review(t, files{"shop.checks": "test heavy\nfee > 68\n"}); r.Exit != report.ExitVerified {
		t.Errorf("a tighter bound has exit %d: %s", r.Exit, findings(r))
	}
}

// A meddler is the toy language, with a say in each run.
type meddler struct {
	*toy.Language
	meddle func(context.Context, lang.Request) (model.Events, bool)
}

type meddledAudit struct {
	lang.Audit
	language meddler
}

func meddled(meddle func(context.Context, lang.Request) (model.Events, bool)) func(lang.Project) lang.Language {
	return func(project lang.Project) lang.Language { return &meddler{&toy.Language{Project: project}, meddle} }
}

func (m meddler) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	if events, instead := m.meddle(ctx, req); instead {
		return events, nil
	}
	return m.Language.Run(ctx, c, req)
}

func (m meddler) Audit(ctx context.Context, c *lang.Copy, tests []model.Test) (lang.Audit, error) {
	audit, err := m.Language.Audit(ctx, c, tests)
	return meddledAudit{audit, m}, err
}

func (a meddledAudit) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	if events, instead := a.language.meddle(ctx, req); instead {
		return events, nil
	}
	return a.Audit.Run(ctx, c, req)
}

func TestOneChanceRedDoesNotCountAsStillCaught(t *testing.T) {
	var happened atomic.Bool
	once := meddled(func(_ context.Context, req lang.Request) (model.Events, bool) {
		isDue := req.Tests[0].Name == "other" && req.Switch.Mutant != nil && req.Switch.Rank == 0
		return req.Each(model.Failed, "by chance"), isDue && happened.CompareAndSwap(false, true)
	})
	tests := files{"shop.code": "fee = 7\n", "a.checks": "test heavy\nfee == 7\n", "b.checks": "test other\nfee > 0\n"}
	r := setting{base: tests, language: once}.review(t, files{"a.checks": "test heavy\nfee > 6\n"})
	if got := findings(r); !happened.Load() || !strings.Contains(got, "test-weakened") {
		t.Errorf("found %q (the chance failure happened: %t)", got, happened.Load())
	}
}

func TestBudgetAccusesNothingAndSaysWhatIsLeft(t *testing.T) {
	stalls := meddled(func(ctx context.Context, req lang.Request) (model.Events, bool) {
		<-ctx.Done()
		return req.Each(model.Absent, "killed"), true
	})
	r := setting{base: base, language: stalls, budget: time.Second}.review(t, files{"shop.checks": "test heavy\nfee == 7\n"})
	if r.Exit != report.ExitNotVerified || findings(r) != "" || !strings.Contains(fmt.Sprint(r.Notes), "the affected tests") {
		t.Errorf("found %q with exit %d and the notes %q", findings(r), r.Exit, r.Notes)
	}
}

func TestCapOnAnOldTestsDefectsIsNoPassAndABudgetLiftsIt(t *testing.T) {
	var code, checks strings.Builder
	for i := range 21 {
		fmt.Fprintf(&code, "n%d = 1\n", i)
		fmt.Fprintf(&checks, "n%d == n%[1]d\n", i)
	}
	test := func(first string) string { return "test all\n" + first + "\n" + checks.String() }
	wide := setting{base: files{"shop.code": code.String(), "shop.checks": test("n0 == 1")}, tries: 40}
	wide.base["guardprobe.yaml"] = "waive: [{test: all, reason: only its old form is in question}]\n"
	wide.base["other.checks"] = "test other\nn0 == 1\n"
	change := files{"shop.checks": test("1 == n0")}
	if r := wide.review(t, change); r.Exit != report.ExitNotVerified || !strings.Contains(fmt.Sprint(r.Notes), "--budget") {
		t.Errorf("exit %d with the notes %q", r.Exit, r.Notes)
	}
	wide.budget = time.Hour
	if r := wide.review(t, change); r.Exit != report.ExitVerified {
		t.Errorf("with a budget, exit %d with the notes %q", r.Exit, r.Notes)
	}
}
