package model

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
)

// A Mutant is a generated defect.
type Mutant struct {
	Place
	Kind         string // Its operator, by the name that its language's reports use.
	Rank         int    // From 0, the likeliest to be noticed, up to RankPanic.
	Scope        string // The function or declaration that holds it.
	Text, Number bool   // Whether it takes a payload: a text to plant, or a whole number to return.
	Typed        bool   // It suits only values of some type, so a test that runs its line may not reach it.
	Handle       any    // What its language needs to switch it on. Nil if it can only be written to the copy.

	// Sets is there if it only sets a field of a declared object, which a payload names. It says whether it can set one.
	Sets func(field string) bool
	// Defect returns it as edits. The zero payload is the default one.
	Defect func(Payload) inject.Defect
	// Readable returns the same for people to read, where that differs.
	Readable func(Payload) inject.Defect
}

// Ranks with a meaning of their own.
const (
	RankTelling = 4 // Up to here, a defect that no test catches is worth reporting.
	RankPanic   = 9 // The defect only crashes the code.
)

// Operator returns the mutant's entry in the catalogue.
func (m *Mutant) Operator() Operation { return OperationOf(m.Kind) }

// Function returns the name of the mutant's function or declaration, without its class's.
func (m *Mutant) Function() string { return m.Scope[strings.LastIndexByte(m.Scope, '.')+1:] }

// Owner returns the name of the class of the mutant's method, or "".
func (m *Mutant) Owner() string {
	owner, _, _ := strings.Cut(strings.TrimSuffix(m.Scope, m.Function()), ".")
	return owner
}

// GivesNothing reports whether the mutant leaves its function without a result, or puts nothing in a value's place.
func (m *Mutant) GivesNothing() bool {
	text := strings.TrimPrefix(strings.TrimSpace(m.Defect(Payload{}).Edits[0].Text), "return ")
	return m.Operator().Class == Gross || slices.Contains([]string{"nil", "None", "null", "undefined"}, text)
}

// A Payload is something that a test forbids or looks at, for a mutant to produce.
type Payload struct {
	Kind  PayloadKind
	Value string
}

// A PayloadKind says what a payload's value is.
type PayloadKind string

// The kinds of payload.
const (
	TextPayload   PayloadKind = "text"
	NumberPayload PayloadKind = "number"
	ErrorPayload  PayloadKind = "error" // The name of a class of error.

	// These have the name of a field, which is to hold some text, or false.
	FilledPayload  PayloadKind = "filled"
	ClearedPayload PayloadKind = "cleared"
)

// A Candidate is a defect to try in an audit.
type Candidate struct {
	*Mutant
	Payload Payload
	Written bool // It is written to the copy, which costs a build, instead of being switched on.
}

// Edits returns the candidate as a defect.
func (c Candidate) Edits() inject.Defect { return c.Defect(c.Payload) }

// A Lead is a mutant that could affect a test, and what is known about how.
type Lead struct {
	*Mutant
	Visit          // When the test came to it. Zero if that is not known.
	Written bool   // No switch can bring it to this test.
	Direct  bool   // The test calls its function by name.
	Reserve bool   // It is costly or far-fetched, so it waits until nothing else is left.
	Reloads bool   // A run under it has to load the project anew.
	Spelled bool   // It ran only while files were loaded, and the test spells out its declaration's name.
	Kin     bool   // The same for some field of its class.
	Apt     bool   // The clean run showed that it makes a wrong result of the right type.
	Used    uint32 // As in its Reach.

	// These mark the defects whose crash shows what a test without assertions is for.
	GuardClause bool    // It disables the clause by which the test leaves a function that it calls.
	Rejections  []Place // It changes a condition of a function that returns nothing, and that raises at these places.
}
