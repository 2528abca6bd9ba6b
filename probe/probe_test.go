package probe_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// TestMain keeps the tests' copies out of the user's cache.
func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "guardprobe-cache")
	check(err)
	defer os.RemoveAll(cache)
	check(os.Setenv("GUARDPROBE_CACHE", cache))
	m.Run()
}

func TestEndedContextComesWithWhatWasFinished(t *testing.T) {
	dir := t.TempDir()
	write(dir, "key", "")
	write(dir, "guardprobe.yaml", `guards:
  - {name: first, run: test -e key, defects: [{delete: key}]}
  - {name: second, run: test -e key, defects: [{delete: key}]}
`)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := probe.Run(ctx, probe.RunOptions{Options: probe.Options{Dir: dir, Jobs: 1, Progress: func(p probe.Progress) {
		if p == (probe.Progress{Done: 1, Total: 2, Finished: "first"}) {
			cancel()
		}
	}}})
	if !errors.Is(err, context.Canceled) || r == nil || r.Exit != report.ExitInterrupted || len(r.Guards) != 1 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestErrorsCanBeToldApart(t *testing.T) {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)
	write(dir, "bad.yaml", "gards: []")
	opts := probe.Options{Dir: dir}
	_, noTest := probe.Audit(t.Context(), probe.AuditOptions{Options: opts, Tests: []string{"TestDown"}})
	_, noRevision := probe.Fix(t.Context(), probe.FixOptions{Options: opts, Rev: "nowhere"})
	_, badFile := probe.List(t.Context(), probe.Options{Dir: dir, Config: "bad.yaml"})
	_, noRange := probe.History(t.Context(), probe.HistoryOptions{Options: opts, Range: "nowhere..HEAD"})
	if !errors.Is(noRange, probe.ErrUnknownRevision) {
		t.Errorf("%v is no unknown revision", noRange)
	}
	got := []error{noTest, noRevision, badFile}
	for i, kind := range []error{probe.ErrNoSuchTest, probe.ErrUnknownRevision, probe.ErrInvalidGuardFile} {
		for j, err := range got {
			if errors.Is(err, kind) != (i == j) {
				t.Errorf("errors.Is(%v, %v) is %v", err, kind, i != j)
			}
		}
	}
}

func TestAChosenCacheTakesAllThatARunLeaves(t *testing.T) {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)
	usual, opts := t.TempDir(), probe.Options{Dir: dir, Cache: t.TempDir()}
	t.Setenv("GUARDPROBE_CACHE", usual)
	if _, err := probe.Audit(t.Context(), probe.AuditOptions{Options: opts, Reuse: true}); err != nil {
		t.Fatal(err)
	}
	if _, err := probe.Explain(t.Context(), opts, "TestUp"); err != nil {
		t.Errorf("the chosen cache has no last run: %v", err)
	}
	if left, err := os.ReadDir(usual); err != nil || len(left) > 0 {
		t.Errorf("the usual cache has %v (%v)", left, err)
	}
}
