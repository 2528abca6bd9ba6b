// Package probe proves that tests can fail. It breaks the code in a scratch copy, expects red, restores the code
// and expects green. The checkout is only read.
//
// Each function returns a report whose Exit field sums it up. An error means that nothing could be measured,
// with one exception: when the context ends, the report holds what was finished and comes with the context's error.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/audit"
	"github.com/guardprobe/guardprobe/probe/internal/command/fix"
	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"

	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

const defaultMemory = 4 << 30

// Options are the settings that every command shares. The zero value is ready to use.
type Options struct {
	Dir      string         // Any folder of the repository. Empty is the current one.
	Config   string         // The guard file. Empty is guardprobe.yaml at the repository's root.
	Cache    string         // The folder for copies and builds. Empty is $GUARDPROBE_CACHE, or else the user's cache.
	Jobs     int            // How many copies work at once. Zero is one for each core.
	Timeout  time.Duration  // The limit for each run of a guard. Zero scales it from the clean run.
	Memory   int64          // The limit for each run of a guard, in bytes. Zero is 4 GiB.
	Repeat   int            // How often a guard runs under each defect. Zero is five times, or fewer for a slow one.
	Strict   bool           // Warnings fail the run too.
	FailOn   []string       // The kinds of warning that are errors, beside those that the guard file names.
	Sandbox  bool           // Run everything of the subject's under bubblewrap, or refuse to run.
	Baseline *report.Report // An earlier report, whose findings do not fail this run.

	// Sources puts the text of the files that the report names into it, as the HTML and Stryker formats need.
	// A shard's report always has it.
	Sources bool

	// Progress, if set, is called as work is found and finished, never from two goroutines at once.
	Progress func(Progress)

	secrets   []string // Files that the sandbox must hide.
	approvals []string
}

// A Shard is one of several shares of the guards. The zero Shard is all of them.
type Shard struct {
	Index, Count int // Index counts from 1.
}

// Progress says how far a command has come. Total may grow.
type Progress struct {
	Done, Total int
	Finished    string // What has just been finished, if anything.
}

// RunOptions are the settings of Run.
type RunOptions struct {
	Options
	Names []string // The guards to try. None is all.
	Shard Shard
}

// FixOptions are the settings of Fix.
type FixOptions struct {
	Options
	Rev   string   // The subject. Empty is the working tree if it has uncommitted work, else HEAD.
	Base  string   // Empty is HEAD for the working tree, else the subject's first parent.
	Tests []string // The guards. None is the tests that the change touched.
	Hunks bool     // Also undo each part of the change alone.
	Save  bool     // Add the proofs to the guard file.

	Budget time.Duration // Stop after this long, and say what is left. Zero is no limit.

	QARoot string // A folder of the Verdict QA tool. Its open findings name the guards, and its state the base.
	Record bool   // Write the measurement to each of those findings.
}

// AuditOptions are the settings of Audit. Relative paths start at Dir.
type AuditOptions struct {
	Options
	Paths      []string      // Audit only the tests in these files and folders.
	Tests      []string      // Audit only these tests.
	Since      string        // Audit only the tests touched since this revision.
	Plain      bool          // Build each defect on its own instead of switching it on.
	All        bool          // Run every defect, and also report the code that no test guards.
	Budget     time.Duration // Stop trying defects after this long. Zero is no limit.
	Reuse      bool          // Keep a test's last result while nothing that it ran, read or was built from has changed.
	AllowWrite []string      // Folders outside the copy that tests may write to.
	Shard      Shard
}

// Run asks whether each guard in the guard file catches each of its declared defects.
func Run(ctx context.Context, opts RunOptions) (*report.Report, error) {
	return opts.measure(ctx, "run", func(s *session.Session) error {
		if err := s.TakeShard(session.Shard(opts.Shard), opts.Names); err != nil {
			return err
		}
		return run.Run(ctx, s, opts.Names)
	})
}

// Fix asks whether a change's tests fail on the previous source and pass now.
func Fix(ctx context.Context, opts FixOptions) (*report.Report, error) {
	return opts.measure(ctx, "fix", func(s *session.Session) error {
		return fix.Run(ctx, s, fix.Options{
			Rev: opts.Rev, Base: opts.Base, Tests: opts.Tests, Hunks: opts.Hunks, Save: opts.Save,
			QARoot: opts.QARoot, Record: opts.Record, Budget: opts.Budget,
		})
	})
}

// Audit asks which tests, and which assertions, cannot fail.
func Audit(ctx context.Context, opts AuditOptions) (*report.Report, error) {
	return opts.measure(ctx, "audit", func(s *session.Session) error {
		if err := s.TakeShard(session.Shard(opts.Shard), opts.Paths, opts.Tests, opts.Since); err != nil {
			return err
		}
		if err := s.AllowWrite(opts.AllowWrite); err != nil {
			return err
		}
		return audit.Run(ctx, s, audit.Options{
			Paths: opts.Paths, Tests: opts.Tests, Since: opts.Since, Plain: opts.Plain, All: opts.All,
			Budget: opts.Budget, Reuse: opts.Reuse,
		})
	})
}

// Merge joins the reports of all shards of one run. It refuses a missing shard, and shards of different subjects.
func Merge(shards ...*report.Report) (*report.Report, error) { return judge.Merge(shards) }

func (o Options) open(ctx context.Context, command string) (*session.Session, error) {
	if o.Jobs < 0 || o.Repeat < 0 || o.Timeout < 0 || o.Memory < 0 {
		return nil, errors.New("jobs, repeat, timeout and memory cannot be negative; leave one out to get its default")
	}
	for _, kind := range o.FailOn {
		if choices := model.FailOnChoices(); !slices.Contains(choices, kind) {
			return nil, fmt.Errorf("cannot fail on %.100q, which is no kind of warning; choose from: %s",
				kind, strings.Join(choices, ", "))
		}
	}
	opts := session.Options{
		Dir:     o.Dir,
		Config:  o.Config,
		Cache:   o.Cache,
		Sandbox: o.Sandbox,
		Secrets: o.secrets,
		Terms:   judge.Terms{Strict: o.Strict, Approvals: o.approvals, Known: map[string]bool{}},
		Limits: trial.Limits{
			Jobs:    cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)),
			Repeat:  o.Repeat,
			Timeout: o.Timeout,
			Memory:  cmp.Or(o.Memory, defaultMemory),
		},
	}
	if o.Progress != nil {
		opts.Progress = func(done, total int, what string) { o.Progress(Progress{done, total, what}) }
	}
	if o.Baseline != nil {
		for _, finding := range o.Baseline.Findings {
			opts.Terms.Known[finding.ID] = true
		}
	}
	return session.Open(ctx, command, opts)
}

func (o Options) measure(
	ctx context.Context,
	command string,
	work func(*session.Session) error,
) (*report.Report, error) {
	s, err := o.open(ctx, command)
	if err != nil {
		return nil, err
	}
	err = work(s)
	s.Report.FailOn(slices.Concat(o.FailOn, s.Settings.FailOn))
	r := s.Report.Finish(ctx.Err() != nil)
	if o.Sources || s.Sharded() {
		s.KeepSources(r)
	}
	err = errors.Join(err, s.Close())
	if errors.Is(err, scratch.ErrCacheRemoved) {
		return nil, scratch.ErrCacheRemoved // Any other error comes from that.
	}
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	r.Producer = report.Tool{Name: "guardprobe", Version: Version()}
	r.Totals.Runs, r.Totals.Defects = s.Pool.Totals()
	if err := keepLast(s, r); err != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("`guardprobe explain` will not know of this run: %v", err))
	}
	return r, ctx.Err()
}
