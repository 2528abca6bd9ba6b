package trial

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/report"
)

const (
	cleanLimit = 10 * time.Minute // For a clean run, of which nothing is known yet.
	rechecks   = 5                // Clean runs in a new copy when results contradict each other.

	// A run under a defect gets a multiple of the clean run's time, plus room for compiling what the defect changed.
	slowdown    = 10
	testRoom    = 20 * time.Second
	commandRoom = 2 * time.Minute
)

// A Guard is a test or command, and how to run it.
type Guard struct {
	runner.Test
	Name     string // In the guard file.
	Expect   *regexp.Regexp
	Env      []string
	Probe    *runner.Probe // Set in an audit.
	Suite    bool          // Run it among all its neighbours.
	Family   bool          // Run it among the other subtests of its parent.
	Confined bool          // Its clean runs are confined, as those under a generated defect are.

	// Company, if set, is asked whether a guard that is red alone is worth a run among its neighbours.
	Company func(context.Context, *Bench, runner.Test) (bool, error)
}

// A Defect is what to try on a guard.
type Defect struct {
	inject.Defect
	Problem       error // Why it could not be made. The trial is then recorded as not landed.
	AssertionOnly bool
	NewCode       bool
	Lacks         func(output string) bool // Tells a failure that amounts to a build error.

	// In an audit, a defect is switched on instead of written, unless the mutant or the guard's probe is plain.
	Mutant  *runner.Mutant
	Payload string
	Steps   int64
	Timeout time.Duration // Instead of the usual multiple of the clean run.
}

// An Exam gathers the evidence on one guard.
type Exam struct {
	Guard    Guard
	Evidence controls.Evidence
	Defects  []Defect // One for each trial.
	Hints    []string // One for each trial: what went wrong with the experiment, if known.

	Problem error // Why the guard could not be run at all.

	Baseline runner.Result // The last clean run before any defect.
}

// Examine takes a guard's baseline.
func (b *Bench) Examine(ctx context.Context, guard Guard) (*Exam, error) {
	e := &Exam{Guard: guard}
	if err := b.runClean(ctx, e); err != nil || !e.Baseline.Result.Red() || e.Baseline.Result == report.ResultTimeout {
		return e, err
	}
	if err := b.runClean(ctx, e); err != nil || !e.Baseline.Result.Red() || guard.File == "" || guard.Suite {
		return e, err
	}
	if guard.Company != nil {
		if worth, err := guard.Company(ctx, b, guard.Test); err != nil || !worth {
			return e, err
		}
	}
	// A test that is red alone may need its neighbours. It is judged among them if it is green there.
	inFamily, inSuite := guard, guard
	inFamily.Family, inSuite.Suite = true, true
	companies := []Guard{inSuite}
	if strings.Contains(guard.Test.Name, "/") {
		companies = []Guard{inFamily, inSuite}
	}
	for _, company := range companies {
		among := &Exam{Guard: company}
		if err := b.runClean(ctx, among); err != nil {
			return nil, err
		}
		if among.Sound() {
			return among, b.runClean(ctx, among)
		}
	}
	return e, nil
}

// Fork returns an exam with the same baseline and no trials, for another worker to add to.
func (e *Exam) Fork() *Exam {
	return &Exam{Guard: e.Guard, Evidence: controls.Evidence{Clean: e.Evidence.Clean}}
}

// Join adds a fork's trials.
func (e *Exam) Join(fork *Exam) {
	e.Evidence.Trials = append(e.Evidence.Trials, fork.Evidence.Trials...)
	e.Defects, e.Hints = append(e.Defects, fork.Defects...), append(e.Hints, fork.Hints...)
}

// Sound reports whether the baseline held, so that trials can show something.
func (e *Exam) Sound() bool {
	return controls.Check(e.Evidence.Clean, controls.Trial{}).Baseline == report.Held
}

// Decide returns the verdict on the evidence so far.
func (e *Exam) Decide() controls.Decision { return controls.Decide(e.Evidence) }

// runClean adds a run on the clean tree to the exam's baseline.
func (b *Bench) runClean(ctx context.Context, e *Exam) error {
	if err := b.Reset(ctx); err != nil {
		return err
	}
	req := b.request(e, Defect{})
	if req.Probe != nil {
		req.Probe.Record, req.Trace = true, true
	}
	results, err := b.Run(ctx, req, false)
	if err == nil {
		e.Baseline, e.Evidence.Clean = results[0], append(e.Evidence.Clean, results[0].Run)
	}
	return err
}

// runGuard runs the guard on the copy as it stands, with the defect's switch on if it has one.
func (b *Bench) runGuard(ctx context.Context, e *Exam, d Defect, solitary bool) (controls.Run, error) {
	results, err := b.Run(ctx, b.request(e, d), solitary)
	if err != nil {
		return controls.Run{}, err
	}
	return results[0].Run, nil
}

func (b *Bench) request(e *Exam, d Defect) runner.Request {
	limit := cleanLimit
	if e.Sound() {
		limit = slowdown*e.Evidence.Clean[0].Elapsed + testRoom
		if e.Guard.File == "" {
			limit += commandRoom
		}
	}
	req := runner.Request{
		Tests: []runner.Test{e.Guard.Test}, Suite: e.Guard.Suite, Family: e.Guard.Family, Env: e.Guard.Env,
		Timeout: cmp.Or(b.lab.site.limits.Timeout, limit),
	}
	req.Confine = e.Guard.Confined || e.Guard.Probe != nil && e.Guard.Probe.Confine
	if d.Timeout > 0 {
		req.Timeout = min(req.Timeout, d.Timeout)
	}
	if e.Guard.Probe != nil {
		probe := *e.Guard.Probe
		if req.Probe, probe.Steps = &probe, d.Steps; e.switches(d) {
			probe.Mutant, probe.Payload = d.Mutant, d.Payload
		} else if len(b.Stage.Laid) > 0 {
			probe.Plain = true
		}
	}
	return req
}

// switches reports whether the defect is switched on instead of written.
func (e *Exam) switches(d Defect) bool {
	return d.Mutant != nil && !d.Mutant.Plain && e.Guard.Probe != nil && !e.Guard.Probe.Plain
}
