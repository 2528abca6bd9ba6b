package trial

import (
	"math/rand/v2"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func raced(t *testing.T, state model.State, red func(turn) bool) string {
	t.Helper()
	r := newRig(Limits{}, redIf(state, red))
	r.repeat = 60
	return verdict(r.try(t, defect))
}

// everySo returns a guard that is red in one of so many runs under the defect.
func everySo(runs int) func(turn) bool {
	seen := 0
	return func(now turn) bool {
		if now.defective {
			seen++
		}
		return now.defective && seen%runs == 0
	}
}

func TestRaceMustShowTenTimesAndOnlyUnderTheDefect(t *testing.T) {
	for name, c := range map[string]struct {
		state model.State
		red   func(turn) bool
		want  string
	}{
		"ten times":         {model.Failed, everySo(6), "proven intermittent"},
		"ten crashes":       {model.Crashed, everySo(6), "proven intermittent"},
		"always":            {model.Failed, everySo(1), "proven"},
		"eight times":       {model.Failed, everySo(7), "inconclusive unstable"},
		"never":             {model.Failed, everySo(61), "blind survived"},
		"in a hook":         {model.Unprepared, everySo(2), "inconclusive unstable"},
		"in turns":          {model.Failed, func(now turn) bool { return now.number%2 == 1 }, "flaky"},
		"on clean code too": {model.Failed, func(now turn) bool { return now.defective || now.number%9 == 8 }, "flaky"},
	} {
		if got := raced(t, c.state, c.red); got != c.want {
			t.Errorf("a guard that is red %s is %s, want %s", name, got, c.want)
		}
	}
}

func TestRepeatProvesAGuardThatIgnoresTheCodeLessThanOnceIn500(t *testing.T) {
	const trials = 3000
	random := rand.New(rand.NewPCG(1, 2))
	for _, rate := range []float64{0.1, 0.2, 0.3, 0.5} {
		proven := 0
		for range trials {
			switch raced(t, model.Failed, func(turn) bool { return random.Float64() < rate }) {
			case "proven", "proven intermittent":
				proven++
			}
		}
		if proven >= trials/500 {
			t.Errorf("at a rate of %v, %d of %d are proven", rate, proven, trials)
		}
	}
}
