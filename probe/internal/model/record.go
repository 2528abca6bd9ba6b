package model

import (
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/report"
)

// A Guard is a test or a command, and how to run it.
type Guard struct {
	Test
	Title   string // Its name in the guard file.
	Expect  *regexp.Regexp
	Env     []string
	Repeat  int // For a race: the most runs under a defect, of which only some need be red.
	Company Company

	Profile  *Profile // Set in an audit, where its checks are watched.
	Plain    bool     // In an audit: it runs without the switch, and each defect is written to the copy.
	Confined bool     // Its clean runs are confined, as those under a generated defect always are.
	Alone    bool     // Nothing else may run beside it.

	Committed []string // The files that the copy's git takes as committed while it runs.
}

// Company says which other tests run in a guard's process.
type Company int

// The kinds of company, from the least.
const (
	Nobody   Company = iota
	Siblings         // The other subtests of its holder.
	Group            // All tests of its file or package.
	Imports          // No other test, but all files of its suite are loaded, as when the plain runner picks it by name.
	Suite            // All that the plain runner would run before it in one process.
)

// A Defect is what to try on a guard.
type Defect struct {
	inject.Defect
	Candidate Candidate // Set if it is generated.
	Problem   error     // Why it could not be made.

	AssertionOnly bool // A crash or a hang does not count as red.
	NewCode       bool // It guts code that the base lacks.
	// Lacks reports whether a name is one that the defect takes away. A test that only trips over such a name would
	// not have compiled, in a language that compiles.
	Lacks func(name string, at Place) bool
}

// Generated reports whether nobody chose the defect, so that it may do anything.
func (d Defect) Generated() bool { return d.Candidate.Mutant != nil }

// IsClean reports whether it changes nothing, and so stands for the clean code.
func (d Defect) IsClean() bool { return len(d.Edits) == 0 && !d.Generated() }

// A Run is one execution of one guard.
type Run struct {
	controls.Run
	Runaway  bool  // It was stopped by the limit on its work, not by the time.
	Unloaded bool  // The runner has no record of the test, since its code did not build or load.
	Crowded  bool  // Another run went on beside it.
	Partly   bool  // One of its rows or subtests was skipped.
	At       Place // Where it crashed, if known.
	Missing  []string
	Missed   []string // If it failed only over names that are lacking: those that its errors give.

	// In an audit: the indexes of the checks that failed without failing the test, and of those that failed only
	// because an earlier one was let through.
	Lost, Masked []int
	Raised       []Place // Where the test side threw, panicked or exited.

	// In an audit: the names of the rows that passed in the first clean run, and in any other run how each of those ended.
	Rows       []string
	RowEndings []Ending
	Trace
}

// An Ending is how one row of a test ended, as far as that tells whether it can fail.
type Ending byte

// The endings.
const (
	Undecided Ending = iota
	Green
	Fired // One of its checks failed.
)

// Passed reports whether the guard ran and was green.
func (r Run) Passed() bool { return r.Result == report.ResultPass }

// Unbuilt reports whether the guard's code did not build or start.
func (r Run) Unbuilt() bool {
	return r.Result == report.ResultBuildError || r.Why == report.BuildError
}

// A Trial is a defect, and what was seen while it was put in and taken out again.
type Trial struct {
	controls.Trial
	Defect   Defect
	Hint     string // What went wrong with the experiment, if known.
	Replaces bool   // It repeats the trial before it with nothing else running, and takes its place.
}

// An Effort says how long a run under a generated defect may take.
type Effort int

// The efforts.
const (
	Quick   Effort = iota
	Careful        // In a reset copy, and with wide limits.
	Patient        // The same, with time for a time-out of the test's own.
)

// A Screening is one run under a generated defect, or on clean code if the candidate is zero.
type Screening struct {
	Candidate
	Run
	Careful bool // It was made so that a finding may rest on its passing.
	Traced  bool // Its trace shows which checks it came to.
}

// An Obstacle is something of guardprobe's own that kept a green test from being audited.
type Obstacle string

// The obstacles.
const (
	Confinement Obstacle = "confinement" // It is red only where its writes are confined.
	Watching    Obstacle = "watching"    // It is red only while its checks are watched.
	CutTrace    Obstacle = "cut-trace"   // It passed, and its process ended before it could tell what had run.
)

// Coverage says how far the search for a guard's witnesses went.
type Coverage struct {
	Leads     int    // The defects that could affect it.
	Left      int    // Those that a cap kept from being tried.
	OutOfTime bool   // The budget ended the search.
	RunsCode  bool   // It ran guarded code, or read a guarded file.
	FirstCall uint32 // The step at which it first ran a function that it calls by name. Zero is never.
	Misses    bool   // It calls or imports guarded code that never ran.

	Exhausted bool // It is proven, and no defect was left that could fire its other assertions.
	Sifted    bool // It is proven, and no defect was left that could fire those of its rows that had stayed green.
	Weighed   bool // It is proven, and the search for a wrong result that it accepts came to its end.

	Refusals   []Refusal // The clauses by which the code raised the error that it expects.
	Unsourced  []int     // The checks that ban text for which the code has no source.
	Slips      []int     // Those of its slips that the text of the code does not rule out.
	Topical    []Place   // The lines that have a word of its title which few others have. Known once it is weighed.
	Functions  int       // How many functions it runs. Known then too.
	FoundFiles bool      // It read a file of the repository, or listed a folder that has one.

	Unwatched      []string // The guarded files that may have run unseen.
	Untraced       bool     // It ran no code that was watched, and started a program of which nothing is known.
	InHiddenFolder bool     // It listed guarded files and read none, in a copy that lies under a hidden folder.

	Obstacle Obstacle
	Hindered string // What it printed when it met the obstacle.
	Wavers   bool   // It was both red and green under the watch, so it may be flaky after all.
}

// A Record is the evidence on one guard. Entries are added, and never changed or taken out.
type Record struct {
	Guard   Guard
	Problem error // Why the guard could not be run at all.

	clean      []Run
	trials     []Trial
	screenings []Screening
	coverage   *Coverage
}

// AddClean adds a run on the clean subject, before any defect.
func (r *Record) AddClean(run Run) { r.clean = append(r.clean, run) }

// AddTrial adds a trial.
func (r *Record) AddTrial(trial Trial) { r.trials = append(r.trials, trial) }

// AddScreening adds a screening.
func (r *Record) AddScreening(screening Screening) { r.screenings = append(r.screenings, screening) }

// AddCoverage ends the record of an audit.
func (r *Record) AddCoverage(coverage Coverage) { r.coverage = &coverage }

// WithoutReach returns the record without its list of the defects that the test reaches, which is most of its size.
func (r *Record) WithoutReach() *Record {
	slim := *r
	slim.clean = slices.Clone(r.clean)
	for i := range slim.clean {
		slim.clean[i].Reached = nil
	}
	return &slim
}

// Clean returns the runs on the clean subject.
func (r *Record) Clean() []Run { return slices.Clip(r.clean) }

// Trials returns the trials, in the order in which they were made.
func (r *Record) Trials() []Trial { return slices.Clip(r.trials) }

// Screenings returns the screenings, in the order in which they were made.
func (r *Record) Screenings() []Screening { return slices.Clip(r.screenings) }

// Coverage returns how far an audit's search went, and false if there was none.
func (r *Record) Coverage() (Coverage, bool) {
	if r.coverage == nil {
		return Coverage{}, false
	}
	return *r.coverage, true
}

// Baseline returns the first run on the clean subject, or the zero run.
func (r *Record) Baseline() Run {
	if len(r.clean) == 0 {
		return Run{}
	}
	return r.clean[0]
}

// Sound reports whether every clean run passed, so that trials can show something.
func (r *Record) Sound() bool {
	return len(r.clean) > 0 && !slices.ContainsFunc(r.clean, func(run Run) bool { return !run.Passed() })
}

// NeedsQuiet reports whether the guard has been seen to depend on what runs beside it.
func (r *Record) NeedsQuiet() bool {
	return r.Guard.Alone || slices.ContainsFunc(r.trials, func(t Trial) bool { return t.Replaces })
}
