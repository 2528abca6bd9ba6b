package model

// A Demand says how much a check asks of what it looks at, going by its syntax. It only raises a doubt about a test's
// strength, which runs must bear out.
type Demand int

// The demands.
const (
	Exact      Demand = iota // A value, or anything that is not known to be less.
	NoError                  // That a call gave no error.
	SomeError                // That an error came, at most of some class.
	Presence                 // That a result is not nil, not empty, or of the type that it has anyway.
	Truthiness               // That a result is true as a condition. That is presence, unless it is a boolean.
	Absence                  // That some text is not there.
)

// A Subject is a result of the guarded code that a test looks at only in passing, or not at all.
type Subject struct {
	*Point       // Where it can be seen.
	Call   *Node // The call that gave it, if that is known.
	Callee string
}

// Made reports whether a mutant is in the function that gave the result, or in its class if it is a new object.
func (s Subject) Made(m *Mutant) bool { return m.Function() == s.Callee || m.Owner() == s.Callee }

// IsPart reports whether it is a field of the call's result.
func (s Subject) IsPart() bool {
	return s.Point != nil && s.Call != nil && s.Node.Resolved().Has(Member)
}

// A Refusal is a clause by which the guarded code raised an error.
type Refusal struct {
	Off *Mutant // It switches the clause off.

	Sequels []Sequel // What comes after it: in its own function, and then in each caller.
}

// A Sequel is the rest of one function, as it runs once a refusal is switched off.
type Sequel struct {
	File   string
	Causes map[int]Cause // By line.
}

// Holds reports whether a place is part of the sequel.
func (s Sequel) Holds(at Place) bool {
	_, holds := s.Causes[at.Line]
	return holds && at.File == s.File
}

// A Cause says what an error is about, given the last line that its function came to.
type Cause int

// The causes.
const (
	NoCause    Cause = iota // The function ends well there, so the error arose somewhere else.
	SameCause               // The value that was refused.
	OtherCause              // Something else.
)
