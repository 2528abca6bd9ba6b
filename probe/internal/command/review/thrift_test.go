package review_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// alike returns six tests with one check, whose names differ by a number.
func alike(name, check string) (text string) {
	for i := range 6 {
		text += fmt.Sprintf("test %s%d\n%s\n", name, i, check)
	}
	return text
}

// counting returns a language that counts how often tests of some name run under the switched defects of a rank.
func counting(runs *atomic.Int32, name string, rank int) func(lang.Project) lang.Language {
	return meddled(func(_ context.Context, req lang.Request) (model.Events, bool) {
		for _, test := range req.Tests {
			if strings.HasPrefix(test.Name, name) && req.Switch.Mutant != nil && req.Switch.Rank == rank {
				runs.Add(1)
			}
		}
		return model.Events{}, false
	})
}

func TestADefectThatIsStillCaughtIsNotTriedOnEveryOldForm(t *testing.T) {
	var runs atomic.Int32
	c := setting{base: files{"shop.code": "fee = 7\n", "shop.checks": alike("old", "fee == 7")}}
	c.language = counting(&runs, "old", 0)
	r := c.review(t, files{"shop.checks": "test one\n7 == fee\n"})
	if r.Exit != report.ExitVerified || runs.Load() < 1 || runs.Load() > 2 {
		t.Errorf("two workers ran %d old forms under it, and found %q with exit %d", runs.Load(), findings(r), r.Exit)
	}
}

func TestEachOldFormThatCaughtALostDefectIsNamed(t *testing.T) {
	const code = "fee = 7\nsame = 7\nlow = 1\nnone = 0\n" // With no number in the edit, no defect is sized from one.
	c := setting{base: files{"shop.code": code, "shop.checks": alike("exact", "fee == same") + alike("loose", "fee > low")}}
	r := c.review(t, files{"shop.checks": alike("exact", "fee > none") + alike("loose", "fee > none")})
	got := findings(r)
	if strings.Count(got, "test-weakened exact") != 6 || strings.Contains(got, "test-weakened loose") {
		t.Errorf("found %q", got)
	}
}

func TestOnlyTheTestThatNoticedADefectRunsUnderItAgain(t *testing.T) {
	var runs atomic.Int32
	others := "test exact\nfee == 7\n" + alike("loose", "fee > 0")
	c := setting{base: files{"shop.code": "fee = 7\n", "a.checks": "test heavy\nfee == 7\n", "b.checks": others}}
	c.language = counting(&runs, "loose", 0)
	r := c.review(t, files{"a.checks": "test heavy\nfee > 6\n"})
	if r.Exit != report.ExitVerified || runs.Load() != 6 {
		t.Errorf("six bystanders ran %d times, and it found %q with exit %d", runs.Load(), findings(r), r.Exit)
	}
}

func TestADefectThatWouldNotBeReportedIsNotRun(t *testing.T) {
	var runs atomic.Int32
	c := setting{base: files{"shop.code": "fee = 7\n", "shop.checks": "test loose\nfee > -1\n"}}
	c.language = counting(&runs, "loose", 1)
	r := c.review(t, files{"shop.code": "fee = 8\n"})
	if got := findings(r); got != "no-test, unguarded-code" || runs.Load() != 0 {
		t.Errorf("the line's second defect ran %d times, and it found %q", runs.Load(), got)
	}
}
