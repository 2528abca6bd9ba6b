package trial

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func verdict(record *model.Record) string {
	c := judge.Declared(record)
	return strings.TrimSpace(string(c.Verdict) + " " + string(c.Reason))
}

func TestRunsAreInterleavedAndStopOnceTheyCanAddNothing(t *testing.T) {
	for name, c := range map[string]struct {
		limits         Limits
		elapsed        time.Duration
		behave         func(turn) model.State
		order, verdict string
	}{
		"a sound guard":  {behave: redIf(model.Failed, defective), order: "CDDDDCCCDC", verdict: "proven"},
		"a slow guard":   {behave: redIf(model.Failed, defective), elapsed: time.Minute, order: "CDDC", verdict: "proven"},
		"a chosen count": {behave: redIf(model.Failed, defective), limits: Limits{Repeat: 3}, order: "CDDCDC", verdict: "proven"},
		"a blind guard":  {behave: redIf(model.Passed, defective), order: "CDDC", verdict: "blind survived"},
		"a blind guard, and a chosen count": {
			behave: redIf(model.Passed, defective), limits: Limits{Repeat: 4}, order: "CDDDDC", verdict: "blind survived",
		},
		"an unbuilt defect": {behave: redIf(model.Unloadable, defective), order: "CD", verdict: "inconclusive build-error"},
		"a crash in a hook": {behave: redIf(model.Unprepared, defective), order: "CDDC", verdict: "inconclusive wrong-reason"},
		"a red guard":       {behave: redIf(model.Failed, func(turn) bool { return true }), order: "CC", verdict: "failing"},
		"a guard that stays red": {
			behave: redIf(model.Failed, func(now turn) bool { return now.number > 0 }), order: "CDDDDCCC", verdict: "flaky",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(c.limits, c.behave)
			r.elapsed = c.elapsed
			if got := verdict(r.try(t, defect)); got != c.verdict || r.order() != c.order {
				t.Errorf("it is %s after %s, want %s after %s", got, r.order(), c.verdict, c.order)
			}
		})
	}
}

func TestGuardThatIsRedPeriodicallyIsNeverProven(t *testing.T) {
	for period := 2; period <= 8; period++ {
		for pattern := range 1 << period {
			r := newRig(Limits{}, redIf(model.Failed, func(now turn) bool { return pattern>>(now.number%period)&1 == 1 }))
			if verdict(r.try(t, defect)) == "proven" {
				t.Errorf("a guard that is red in the pattern %0*b was proven", period, pattern)
			}
		}
	}
}

func TestGuardThatIsRedInWindowsOfTimeIsProvenLessThanOnceIn500(t *testing.T) {
	const trials = 2500
	random := rand.New(rand.NewPCG(1, 2))
	for period := 2.0; period < 8; period += 0.5 { // In runs, each of which may take a fifth more or less than usual.
		proven, now := 0, 0.0
		inWindow := redIf(model.Failed, func(turn) bool {
			now += 0.8 + 0.4*random.Float64()
			return math.Mod(now, period) < period/2
		})
		for range trials {
			if verdict(newRig(Limits{}, inWindow).try(t, defect)) == "proven" {
				proven++
			}
		}
		if proven >= trials/500 {
			t.Errorf("with a period of %v runs, %d of %d are proven", period, proven, trials)
		}
	}
}

func TestCrashCountsOnlyOnceItRepeatsAlone(t *testing.T) {
	record := newRig(Limits{}, redIf(model.Crashed, defective)).try(t, defect)
	runs := record.Trials()[0].Injected
	if verdict(record) != "proven" || runs[0].Solitary || !runs[len(runs)-1].Solitary {
		t.Errorf("it is %s after %+v", verdict(record), runs)
	}
}

func TestDefectThatTheGuardOverwritesDidNotLand(t *testing.T) {
	r := newRig(Limits{}, func(now turn) model.State {
		now.disk.Files["fee"] = "7"
		return model.Passed
	})
	if got := verdict(r.try(t, defect)); got != "inconclusive not-landed" {
		t.Errorf("it is %s", got)
	}
}

func TestCleanRunPastItsLimitIsTooSlow(t *testing.T) {
	r := newRig(Limits{Timeout: time.Second}, func(turn) model.State { return model.Late })
	r.elapsed = time.Second
	if got := verdict(r.try(t, defect)); got != "inconclusive too-slow" {
		t.Errorf("it is %s", got)
	}
}

func TestRunThatTheBudgetStopsHasNoResult(t *testing.T) {
	for _, state := range []model.State{model.Late, model.Unloadable, model.CutOff, model.Passed} {
		r := newRig(Limits{}, func(turn) model.State { return state })
		r.stopped = true
		err := r.With(t.Context(), func(w *Worker) error {
			return w.Within(time.Second, func() error {
				_, err := w.Baseline(t.Context(), model.Guard{Test: model.Test{Name: "guard"}})
				return err
			})
		})
		if !errors.Is(err, ErrTooSlow) {
			t.Errorf("a stopped run that is %s gives %v", state, err)
		}
	}
}

func TestConfinementFollowsAGeneratedDefect(t *testing.T) {
	generated := defect
	generated.Candidate.Mutant = &model.Mutant{}
	for _, d := range []model.Defect{defect, generated} {
		r := newRig(Limits{}, redIf(model.Failed, defective))
		r.try(t, d)
		for _, now := range r.turns {
			if want := d.Generated() && now.number > 0; now.Confine != want {
				t.Errorf("run %d of %s: confined is %t, and generated %t", now.number, r.order(), now.Confine, d.Generated())
			}
		}
	}
}

func TestGuardThatIsRedOnlyBesideOthersGoesOnAlone(t *testing.T) {
	var r *rig
	r = newRig(Limits{}, redIf(model.Failed, func(now turn) bool {
		if now.number == 0 {
			r.pool.admit(false)() // Another run begins and ends beside it.
		}
		return now.number == 0 || now.defective
	}))
	record := r.try(t, defect)
	if verdict(record) != "proven" || !record.Trials()[0].Injected[0].Solitary {
		t.Errorf("it is %s after %+v", verdict(record), record.Trials())
	}
}
