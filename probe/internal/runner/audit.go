package runner

import (
	"context"

	"github.com/guardprobe/guardprobe/inject"
)

// An Auditor is a language that can generate defects and watch single assertions.
type Auditor interface {
	// Audit prepares an audit of some listed tests. The stage is clean, and is not kept.
	Audit(ctx context.Context, stage *Stage, tests []Test) (Audit, error)
}

// An Audit is one language's part of an audit. It runs the tests of its profiles, as each request's Probe says.
type Audit interface {
	Runner
	// Profiles returns the guards. A test may give none, as a re-exec helper does, or several, for its named parts.
	Profiles() []*Profile
	// Mutants returns every generated defect of the code that the tests stand beside.
	Mutants() []*Mutant
}

// A Profile is what reading a test shows.
type Profile struct {
	Test              // Its Runner is the Audit.
	Group      string // Tests of one group can run in one process.
	Family     string // Tests of one family can only be batched together. Empty is no family.
	Place      Place  // Where its body starts.
	Assertions []Assertion
	Literals   []string   // Strings that it spells out, for defects in the files that it reads.
	Duplicates [][2]Place // Table rows that are alike but for their names: the first, and its twin.
	Opaque     bool       // It may fail in ways that its assertions don't show.
	CrashGuard bool       // It says that it guards against a crash or a hang, so one proves it.
	Gated      bool       // It may return early, as a skip would, on a condition outside the guarded code.
	External   bool       // It checks something outside the guarded code, which is sound if it reaches none.
}

// A Place is a line of a file.
type Place struct {
	File string
	Line int
}

// An Assertion is one way in which a test reports failure.
type Assertion struct {
	Place
	Text    string    // Its source, on one line.
	Setup   bool      // It checks only the error or ok of a call outside the guarded code.
	Dead    string    // Firm evidence that it can't fire, as in "it compares x with itself". Empty if there is none.
	OnError bool      // It fires when the code returns an error.
	Bans    []string  // Strings that it forbids. They are planted through mutants that take text.
	Numbers []string  // Whole numbers that it forbids.
	Needs   []*Mutant // Defects to try for it even if they are costly, as those of a constant that it pins.
	Waiver  string
	Waived  bool
}

// A Mutant is a generated defect.
type Mutant struct {
	Place
	Kind         string
	Rank         int    // From 0, the likeliest to be noticed, up to RankPanic.
	Scope        string // The function or declaration that holds it.
	Plain        bool   // No switch holds it, so it has to be written to the copy.
	Text, Number bool   // Whether it takes a payload: a string to plant, or a whole number to return.
	Switch       [2]int // The runner's own handle for it.
	// Defect returns it as edits. An empty payload is the default one.
	Defect func(payload string) inject.Defect
}

// Ranks with a meaning of their own.
const (
	RankTelling = 4 // Up to here, a defect that no test catches is worth reporting.
	RankPanic   = 9 // The defect only crashes the code.
)

// KindErrorForced is the kind of the mutants that make the code return or throw an error.
const KindErrorForced = "error-forced"

// A Probe says how an Audit is to run a request.
type Probe struct {
	Plain   bool    // Run the code as the stage has it, with no switch. Assertions are still watched.
	Record  bool    // Fill in the results' Reach. The request has one test.
	Careful bool    // The result may lead to an accusation, so the runner shares as little as it can with earlier runs.
	Mutant  *Mutant // The defect to switch on, if any.
	Payload string
	Steps   int64 // Stop the run as a timeout after so many steps. Zero is no limit.

	Confine bool // Confine the clean runs too, so that they can be compared with those under a defect.
}

// Reach is what a test did on clean code.
type Reach struct {
	Hits   []Hit
	Code   bool     // Whether the test itself ran any guarded code.
	Steps  int64    // How many steps it took, if the runner counts them.
	Checks []uint32 // For each assertion, the step at which it was first checked. Zero is never.
	Staged []int    // Assertions that turn out to be part of the plot, as a panic that the code must recover from.
}

// A Hit is a defect that could affect a test.
type Hit struct {
	*Mutant
	First, Last uint32 // The steps at which the test came to it, where that is known.
	Direct      bool   // The test calls its function by name.
	Reserve     bool   // It is costly or far-fetched, and tried only before accusing the test.
}
