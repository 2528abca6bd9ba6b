package golang_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/command/audit"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

const (
	diedOutcome = "died"
	attempts    = 4 // A test may depend on a map's order or on chance, so a difference counts only if it lasts.
)

// TestSwitchedAndPlainDefectsAgree runs each test under each defect that it reaches, once switched on and once
// written and built, and expects the same result and the same fired assertions. $GUARDPROBE_AGREE names another
// module to try it on, at the cost of a build for each defect.
func TestSwitchedAndPlainDefectsAgree(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	project, study := prepare(t, cmp.Or(os.Getenv("GUARDPROBE_AGREE"), copyOf(t, "testdata/agree")))
	mutants, reachedBy := study.Mutants(), reachers(t, project, study)
	outcomes := make([][]string, len(mutants))
	err := project.Each(t.Context(), len(mutants), func(ctx context.Context, w *trial.Worker, i int) error {
		m := mutants[i]
		for _, start := range reachedBy[m] {
			switched, plain, err := bothWays(ctx, w, start, m)
			if err != nil {
				return err
			}
			if switched != plain {
				t.Errorf("%s under %s at %s:%d: switched on, %s; written, %s\n%+v",
					start.Guard.ID(), m.Kind, m.File, m.Line, switched, plain, m.Defect(model.Payload{}).Edits)
			}
			outcomes[i] = append(outcomes[i], plain)
			if plain == diedOutcome {
				break // Each further hang would cost a time limit.
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	all := slices.Concat(outcomes...)
	t.Logf("%d defects, %d pairs of runs", len(mutants), len(all))
	if kinds := slices.Compact(slices.Sorted(slices.Values(all))); len(kinds) < 3 {
		t.Errorf("the defects led only to %q, which compares too little", kinds)
	}
}

func copyOf(t *testing.T, fixture string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(fixture)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func prepare(t *testing.T, dir string) (*trial.Project, *audit.Study) {
	t.Helper()
	t.Setenv("GUARDPROBE_CACHE", t.TempDir())
	s, err := session.Open(t.Context(), "audit", session.Options{Dir: dir, Limits: trial.Limits{Jobs: 2, Memory: 1 << 30}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	subject, err := s.Repo.WorkingTree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	project := s.Project(subject)
	tests, err := project.Tests(t.Context(), project.Owner("x.go"))
	if err != nil {
		t.Fatal(err)
	}
	study, err := audit.Prepare(t.Context(), s, project, session.Included(tests))
	if err != nil {
		t.Fatal(err)
	}
	return project, study
}

// reachers takes every test's baseline, and returns the tests that reach each defect which has a switch.
func reachers(t *testing.T, project *trial.Project, study *audit.Study) map[*model.Mutant][]audit.Start {
	t.Helper()
	reachedBy := map[*model.Mutant][]audit.Start{}
	err := project.With(t.Context(), func(w *trial.Worker) error {
		for _, profile := range study.Profiles {
			start, err := study.Begin(t.Context(), w, profile)
			if err != nil {
				return err
			}
			for _, lead := range start.Leads {
				if !lead.Written {
					reachedBy[lead.Mutant] = append(reachedBy[lead.Mutant], start)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return reachedBy
}

func bothWays(
	ctx context.Context, w *trial.Worker, start audit.Start, m *model.Mutant,
) (switched, plain string, err error) {
	for range attempts {
		if switched, err = outcome(ctx, w, start, model.Candidate{Mutant: m}); err != nil {
			break
		}
		if plain, err = outcome(ctx, w, start, model.Candidate{Mutant: m, Written: true}); err != nil || switched == plain {
			break
		}
	}
	return switched, plain, err
}

// outcome describes one run. A runaway that the switch stops is, without it, a crash, a time-out or a lack of memory.
func outcome(ctx context.Context, w *trial.Worker, start audit.Start, candidate model.Candidate) (string, error) {
	record := &model.Record{Guard: start.Guard}
	record.AddClean(start.Baseline())
	if err := w.Screen(ctx, record, trial.Screen{Candidate: candidate, Effort: model.Careful}); err != nil {
		return "", err
	}
	switch run := record.Screenings()[0]; run.Result {
	case report.ResultCrash, report.ResultTimeout, report.ResultOutOfMemory:
		return diedOutcome, nil
	default:
		return fmt.Sprint(run.Result, slices.Sorted(slices.Values(run.Fired))), nil
	}
}
