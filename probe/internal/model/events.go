package model

import (
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// Events are all that one test process told.
type Events struct {
	Exit     scratch.Exit
	Finished bool          // The runner came to the end of its report, so the exit code is its own.
	Unbuilt  string        // Why the tests could not be built or loaded.
	Missing  []string      // The names that Unbuilt says do not exist.
	Fresh    report.Status // Whether it is known that no cache answered for other bytes. Empty is not known.

	Cases    []Case
	Failures []Failure // Only in a watched run.
	Trace
}

// A Case is the runner's record of one test, or of one of its rows.
type Case struct {
	Test   string // The name of the requested test that it belongs to. Empty for any other test.
	Row    string // Its own name, if the test has several.
	State  State
	Output string
	Rows   []Case // Those that the runner records within this one, and whose results are part of its own.
	Partly bool   // A test within it was skipped.

	At      Place    // The innermost place in the copy that its error passed, if known.
	Missing []string // The names that its error says do not exist.
	Quoted  []string // If a library refused what the test side handed to it: the names that its error quotes.
}

// OwnerOf comes before a member's name. Among missing names, that stands for whatever was asked for the member.
const OwnerOf = "."

// A State is how a case ended.
type State string

// The states.
const (
	Passed     State = "passed"
	Skipped    State = "skipped"
	Failed     State = "failed"     // An assertion failed.
	Crashed    State = "crashed"    // Some other error ended it.
	Late       State = "late"       // It ran out of time.
	Runaway    State = "runaway"    // The limit on its work stopped it.
	Unprepared State = "unprepared" // A hook or a fixture crashed before it started.
	Unloadable State = "unloadable" // It needs a module that could not be loaded.
	Running    State = "running"    // The process ended while it alone was running.
	CutOff     State = "cut-off"    // The process ended before its turn, or while others were running too.
	Unclear    State = "unclear"    // Its record cannot be told from another test's.
	Absent     State = "absent"     // The runner has no such test.
)

// A Failure is a check that failed in a watched run. The test may have passed all the same.
type Failure struct {
	Test   string // As in Case.
	Kind   PointKind
	Frames []Place // The test-side places that led to it, innermost first. None for a check that the runner makes.
	Booked bool    // The runner counts it against the test.
	Masked bool    // It came after a fatal failure that was let through.

	IsOtherError bool // It is known to be of another class than the language has for assertions.
}

// A Trace is what a recorded run did.
type Trace struct {
	Steps int64 // How many steps it took.
	Work  int64 // The same in the runner's own unit, in which a later run can be limited.

	Cut bool // The process ended before it could tell what it had come to.

	Reached []Reach
	Checked map[int]Visit    // By the id of a point.
	Late    []int            // The points that it came to only after its test had first given way to other code.
	Seen    map[int]Sighting // The same, in a run that observes values.

	Opened    []string // The files of the copy that it read, and the folders that it listed.
	Unwatched []string // The guarded files that may have run where no switch reaches.
	Unlisted  []string // The tests that the runner has in its file, and the listing lacks. That needs no recording.
	Outward   bool     // It started a program.
	Inward    bool     // It is known to have started none, even before its tests. That needs no recording.
	Shared    bool     // It took a short cut with packages, so a run that Accuses may end otherwise.
	Cold      bool     // Its process is known to hold nothing from an earlier run.

	Inputs    []Input // What it asked the system for, in a language that is a lang.Itemizer.
	AllInputs bool    // It is known to have asked for nothing else.
}

// A Visit is the first and the last step at which a run came to a place. Steps count from 1.
type Visit struct {
	First, Last uint32
}

// A Reach is a mutant whose code ran, or was built in.
type Reach struct {
	*Mutant
	Visit
	Loading bool // It ran only before the test, as its file was loaded.
	Written bool // No switch can bring it to this test.
	Reloads bool // A run under it has to load the project anew, where other runs need not.
	Apt     bool // The run showed that it makes a wrong result of the right type.
	Costly  bool // A run under it has to repeat a long start-up, such as building a database.
	// Used is for declarations, which act without running again: the last step at which a library made an object of
	// their class, or at which their function ran. It is zero if there is none.
	Used uint32
}

// A Sighting sums up the values that an expression had in one run.
type Sighting struct {
	Digest string // Equal for equal values.
	Sort   Sort   // Of the first value.
	Shown  string // The first value, cut short.
	Blank  bool   // One of the values was an empty text.
	Empty  bool   // All of them were lists without an element.
}

// Noting returns the sighting with one more value, which is the first if there is none yet.
func (s Sighting) Noting(sort Sort, shown string) Sighting {
	if s.Sort == "" {
		s.Sort, s.Shown = sort, shown
	}
	s.Blank = s.Blank || sort == Word && shown == ""
	return s
}

// SomeFunction is how a function is shown.
const SomeFunction = "a function"

// A Sort is a rough class of values.
type Sort string

// The sorts.
const (
	Nothing  Sort = "nothing" // Nil, None, null or undefined.
	Word     Sort = "text"
	Whole    Sort = "whole"    // A whole number.
	Truth    Sort = "truth"    // A boolean.
	Fraction Sort = "fraction" // A number that may be unequal to itself.
	Data     Sort = "data"     // A list, map or record that the language itself compares.
	Object   Sort = "object"   // Anything that may have a comparison of its own.
)
