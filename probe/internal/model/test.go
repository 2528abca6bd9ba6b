// Package model holds the values that the languages report and the core judges. Whoever makes one fills it in, and
// nobody edits it afterwards.
//
// A project is one tree that counts as clean, and a worker is a copy that holds one. An outline is a file's syntax, in
// nodes that all languages share. A claim is what a framework knows of one call, a check is one way in which a test
// reports failure, and a point is a place that a run reports on. A mutant is a generated defect, and a lead is one that
// could affect a given test. A screening is one run under a mutant, and proves nothing. A record is all the evidence on
// one guard.
package model

import (
	"cmp"
	"strings"
)

// A Place is a line of a file.
type Place struct {
	File string // From the repository's root.
	Line int
}

// A Position is a byte of a file.
type Position struct {
	File   string
	Offset int
}

// A Side says whose a file or a declaration is.
type Side int

// The sides.
const (
	Unknown    Side = iota
	SourceSide      // The guarded code, with its data and settings.
	TestSide        // The tests, with their helpers and data.
	Prose           // Text for people, which no code depends on.
)

// A Test is one thing that a runner can select and report on, or a shell command.
type Test struct {
	File    string // Empty for a command.
	Name    string
	Line    int
	Command string // The shell command, if it is one.

	Holder   string // For a subtest or a row, the name of the top-level test that holds it.
	Group    string // Tests of one group can run in one process.
	Suite    string // Set where the plain runner takes several groups in one process. It is equal for those.
	Excluded string // Why the runner's settings leave it out. Empty if they do not.
	// Unsupported is set for a nameless test that stands for a file whose tests cannot be read. It says why, and
	// on a second line what to do. Such a test is Excluded too.
	Unsupported string
	// Uninstalled is set if it belongs to an inner package whose dependencies are missing. It has Unsupported's form.
	Uninstalled string
	LacksRunner bool // Its runner is among those, so it cannot start.
	Fuzzes      bool // It is a fuzz target.
	Gathers     bool // It only runs other tests of the list, so it is measured only where it is asked for by name.

	Bodies  []Position // Where its code starts. Tests that share a name can only run together, so they are one.
	Classes []Position // The classes that run it, if it is inherited.
	Heads   []Place    // The lines whose comments speak of it, outermost first.
}

// ID returns FILE::NAME, or the name of a command.
func (t Test) ID() string {
	if t.File == "" {
		return t.Name
	}
	return t.File + "::" + t.Name
}

// TopID returns the id of the test that holds a subtest or a row, and any other test's own.
func (t Test) TopID() string {
	t.Name = cmp.Or(t.Holder, t.Name)
	return t.ID()
}

// IsWithin reports whether a test is another, or one of its subtests or rows.
func (t Test) IsWithin(other Test) bool {
	isBelow := other.Holder != "" && strings.HasPrefix(t.ID(), other.ID()+"/")
	return t.ID() == other.ID() || t.TopID() == other.ID() || isBelow
}

// An Uncollected is written as a test, or as a class of them, and no runner takes it.
type Uncollected struct {
	Place
	Name, Source string
	ShadowedAt   int // The line of the namesake that takes its place. Zero if it is misnamed.
	Cause        UncollectedCause
	Inherited    bool // In a review: the change is not the cause.
}

// An UncollectedCause says why no runner takes a test. It is empty if that is for its own name.
type UncollectedCause string

// The causes.
const (
	InUnusedSuite  UncollectedCause = "suite"
	InMisnamedFile UncollectedCause = "file"
	NeverStarted   UncollectedCause = "main"
	OutputUnseen   UncollectedCause = "output"
)
