package warm

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// ErrRefused says that a file needs a process for each run.
var ErrRefused = errors.New("no warm runner takes this file")

// Ways are the ways to make one run.
type Ways struct {
	Setup string                                 // Equal for the runs that share the runner's settings.
	Warm  func(fresh bool) (model.Events, error) // If fresh is set, in a worker that has run nothing.
	Cold  func() (model.Events, error)           // With the real runner, in a process of its own.
}

// Habits remember what runs have shown about where a warm runner can stand in for the real one. The zero value
// knows nothing yet.
type Habits struct {
	files  lang.Memo[string, *habit]
	setups lang.Memo[string, *agreement]
}

// A habit is what runs have shown about one test file.
type habit struct {
	cold  atomic.Bool // No warm runner can stand in for the real one.
	leaky atomic.Bool // It needs a new worker for each run.
	red   sync.Map    // The names of its tests that are red on clean code with the real runner too.
}

// An agreement is what the real runner's exit code was seen to be under some settings. A warm run has none of its own.
type agreement struct {
	green atomic.Bool // Zero when its tests were green.
	red   atomic.Bool // An error when one was red.
	stray atomic.Bool // An error when only something outside the tests went wrong.
}

// Run makes a run in a warm runner. Where that could differ from the real one, the real one decides.
func (h *Habits) Run(req lang.Request, ways Ways) (model.Events, error) {
	file := h.files.Value(req.Tests[0].File, func() *habit { return &habit{} })
	agreed := h.setups.Value(ways.Setup, func() *agreement { return &agreement{} })
	if file.cold.Load() {
		return ways.Cold()
	}
	events, err := ways.Warm(file.leaky.Load())
	isClean := req.Switch.Mutant == nil && len(req.Tests) == 1
	switch {
	case errors.Is(err, ErrRefused), errors.Is(err, ErrLost): // Or none would start.
		file.cold.Store(true)
		return ways.Cold()
	case err != nil:
	case IsGreen(events) && req.Switch.Mutant == nil && !agreed.green.Load():
		return file.confirmGreen(events, agreed, ways)
	case IsGreen(events):
	case isClean && req.Record:
		return file.retryBaseline(req.Tests[0].Name, ways)
	case isClean: // The result stands, since the runs before it are as doubtful.
		if _, isAlwaysRed := file.red.Load(req.Tests[0].Name); !isAlwaysRed {
			file.leaky.Store(true)
		}
	case events.Finished && hasState(events, model.Failed) && !agreed.red.Load():
		return file.confirmRed(agreed, ways)
	case events.Finished && hasState(events, model.Passed) && !slices.ContainsFunc(events.Cases, wentWrong):
		if !req.Hasty || !agreed.stray.Load() {
			return agreed.confirmStray(ways)
		}
	}
	return events, err
}

// confirmStray shows whether an error outside the tests fails the run, since the settings may pass over that. Once one
// has, a screening needs no such check: it proves nothing.
func (a *agreement) confirmStray(ways Ways) (model.Events, error) {
	cold, err := ways.Cold()
	if err == nil && cold.Finished && cold.Exit.Code != 0 && !slices.ContainsFunc(cold.Cases, wentWrong) {
		a.stray.Store(true)
	}
	return cold, err
}

// confirmGreen shows whether something that only the real runner does, such as a global tear-down, fails a green run.
func (h *habit) confirmGreen(warm model.Events, agreed *agreement, ways Ways) (model.Events, error) {
	cold, err := ways.Cold()
	if err != nil || !IsGreen(cold) {
		h.cold.Store(true)
		return cold, err
	}
	agreed.green.Store(true)
	return warm, nil
}

// confirmRed shows whether a red test makes the real runner exit with an error.
func (h *habit) confirmRed(agreed *agreement, ways Ways) (model.Events, error) {
	cold, err := ways.Cold()
	isRed := hasState(cold, model.Failed) || hasState(cold, model.Crashed) // The two may word one error differently.
	if err == nil && cold.Finished && isRed {
		agreed.red.Store(cold.Exit.Code != 0)
		h.cold.Store(cold.Exit.Code == 0)
	}
	return cold, err
}

// retryBaseline looks for the fastest way of running a test in which it is green on clean code.
func (h *habit) retryBaseline(test string, ways Ways) (model.Events, error) {
	if !h.leaky.Load() {
		events, err := ways.Warm(true)
		if err == nil && IsGreen(events) {
			h.leaky.Store(true)
			return events, nil
		}
	}
	events, err := ways.Cold()
	if err == nil && IsGreen(events) {
		h.cold.Store(true)
	} else {
		h.red.Store(test, nil)
	}
	return events, err
}

// IsGreen reports whether a run came to its tests, and ended well.
func IsGreen(events model.Events) bool {
	return events.Finished && events.Exit.Code == 0 && (hasState(events, model.Passed) || hasState(events, model.Skipped))
}

func hasState(events model.Events, state model.State) bool {
	return slices.ContainsFunc(events.Cases, func(c model.Case) bool { return c.Test != "" && c.State == state })
}

func wentWrong(c model.Case) bool { return c.State != model.Passed && c.State != model.Skipped }
