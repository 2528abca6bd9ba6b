package model

import "slices"

// A Claim is what a test framework knows about one of its calls or statements.
type Claim struct {
	Form     Form
	Relation Relation // What it demands of its operands.
	Negated  bool     // It demands the opposite.
	Operands []*Node  // What it looks at. For Contains, AtLeast and Above, the whole or the larger comes first.
	Flaw     string   // For an Unfinished one, what it lacks. For another, why the types of its operands let it pass.
	Bars     string   // The method of a mock whose call it forbids.
}

// A Form says how something can fail a test.
type Form string

// The forms that a language reports.
const (
	Asserts    Form = "asserts"    // It fails if its operands are not as it demands.
	Fails      Form = "fails"      // It fails wherever it runs, so the branch around it is the check.
	Afterwards Form = "afterwards" // The runner checks it when the test has ended, as with an example's output.
	Compiles   Form = "compiles"   // The compiler checks it, so no generated defect can fire it.
	Survives   Form = "survives"   // It fails only by a crash or a hang, as when it waits for a signal.
	Unfinished Form = "unfinished" // It was meant to assert, and does not.
	Delegates  Form = "delegates"  // It hands the test to a function value, which may hold checks.
	Escapes    Form = "escapes"    // It hands the test to code that cannot be read.
)

// The forms that the core finds by itself.
const (
	Raises    Form = "raises"    // The test's own code throws, panics or exits.
	Helper    Form = "helper"    // It calls test-side code that holds checks.
	Logs      Form = "logs"      // It sees a mismatch, and only reports it in a way that fails nothing.
	Tentative Form = "tentative" // It hands a result to a library. It is a check only if a defect makes that object.
)

// A Relation is what an assertion demands.
type Relation string

// The relations. Any other is "".
const (
	Equal    Relation = "=="
	Same     Relation = "is"
	AtLeast  Relation = ">="
	Above    Relation = ">"
	Contains Relation = "in"
	Filled   Relation = "filled" // It is not empty.
	OfType   Relation = "is-a"
	True     Relation = "true"
	IsNil    Relation = "nil"
	Throws   Relation = "throws"
	Receives Relation = "receives" // A mock gets a call with such arguments, by the time that the test ends.
)

// A Check is one way in which a test reports failure.
type Check struct {
	Place
	Text string
	Form Form
	Node *Node // The call or statement that fails. A failure whose stack passes through it is this check's.
	Must *Node // The condition that must hold for it to pass. Nil if that is not known.

	Setup   bool // It checks only that a call outside the guarded code gave no error.
	Reads   bool // It does, and that call gives a result or fills a variable, as one that reads or parses does.
	Builds  bool // It is the call of a helper that gives the test an object, and checks that on the way.
	OnError bool // It fires when the code gives an error.
	Apart   bool // It looks only at objects that the test made and never handed to anything.
	Forbids bool // It demands that something is absent.
	Either  bool // Any one of several results satisfies it, so a change to one shows nothing.

	Prepares bool // It is the call of a helper that is handed no result, and asks only that its own calls give one.
	MayRest  bool // A sound test may pass without evaluating it.
	Sifts    bool // It bans an element of what the code gave, so no element at all satisfies it too.
	Standby  bool // It only ends a wait that has gone wrong, checks a library's error, or builds a check for later.
	OfResult bool // It may look at what a call of the guarded code gives.
	Pins     bool // It compares an outcome of the code with a value of the test's own.
	Equates  bool // That outcome is a result or a part of one, and that value is not nil.
	Spare    bool // It stands in one of two arms, between which only the rows of a table decide.
	Inverted bool // It seems to forbid the value that it should demand.
	Insists  bool // It does, and both its message and a variable's name call that value expected.
	Echoes   bool // It demands that two expressions which are spelled alike are equal, and no rule suspects it.
	Protests bool // It only logs, in the words of a failure.
	Orders   bool // It is Tentative, and hands over no result. It may only have a library run the code.

	Demand   Demand
	Subjects []Subject // What it asks that of, unless it is Exact or SomeError.

	Texts         []string // Those that it spells out.
	Bans, Numbers []string // The texts and the whole numbers that it forbids, as far as they are spelled out.
	Errors        []string // The classes of error that it forbids.
	Names         []string // The names that it has, and those that its variables get their values from.
	Fields        []Field  // Those whose values it looks at.
	Inner         []*Check // The checks of its helper.
	Recorders     []*Node  // If it forbids a call of a mock by name: the calls by which mocks record one of that name.
	Twins         []*Check // Others that cannot be told from it in a stack, and count as part of it.

	Branch     *Node    // The handler, branch, loop or callback around it that runs only if the guarded code leads there.
	NeedsError bool     // That is a handler, or a branch that is taken if there is an error.
	Gate       *Point   // Where it counts as checked.
	Values     []*Point // Where what it looks at can be seen.

	Suspicion Suspicion
}

// A Field is a member of an object that a test has reached by some names and keys.
type Field struct {
	Name string
	Path []string
}

// A Suspicion is a rule's reason to think that a check cannot fire. Runs decide whether it stands.
type Suspicion struct {
	Rule, Detail string
}

// A Point is a place in test-side code where a run is watched.
type Point struct {
	ID   int // From 1.
	Kind PointKind
	Node *Node

	Tentative bool // It is the call of a Tentative check, which fails if a library raises an error there.
	OnObject  bool // That call is a method's, so it may as well be of the language or of the guarded code.
}

// A PointKind says what a run reports at a point.
type PointKind string

// The kinds of point.
const (
	GatePoint  PointKind = "gate"  // That the statement ran, and when.
	CheckPoint PointKind = "check" // The same for a check, and that it failed.
	RaisePoint PointKind = "raise" // That the test's own code is about to throw, panic or exit.
	LogPoint   PointKind = "log"   // That the statement ran, which logs a mismatch.
	ValuePoint PointKind = "value" // The values of the expression.
)

// A Profile is what reading a test shows.
type Profile struct {
	Test
	Place   Place  // Where its code starts.
	Opening *Point // Its first statement, if it has hidden checks.
	Checks  []*Check
	Results []*Point // Where it receives results from the guarded code.
	Fetches []*Node  // The statements that keep what a library gives, and check nothing.

	Names      map[string]bool // Every name that it, its helpers and its hooks mention.
	Direct     map[string]bool // Those that it mentions itself.
	Calls      map[string]bool // The names of the guarded code that it calls.
	Methods    []Field         // The methods that it calls on what the guarded code declares.
	Replaces   []string        // The names of the repository's code for which it puts in a stand-in.
	Imports    []string        // The guarded files that it uses through an import.
	Literals   []string
	Duplicates [][2]Place // Table rows that are alike but for their labels: the first, and its twin.

	Slips     []Slip
	Dropped   []Subject // The calls after its last check, whose results it does not keep.
	Aims      []Subject // Those of them that its title names.
	Unchecked []Subject // What Dropped would be if it had no checks but those that build its objects.
	Questions []Subject // The calls that are named like a question, and whose answer it does not keep.
	Given     []string  // If it bans text: what it may hand to the code, in lower case.
	Scan      *Node     // A call by which it lists files.
	ShutOutBy Place     // Where another test of its file asks to run alone.

	Hidden     []*Check // The checks of its hooks, fixtures and fakes, which can fail it too.
	Opaque     bool     // It may fail in ways that no check shows.
	Gated      bool     // It branches on something that neither it nor the guarded code decides.
	Outward    bool     // It uses something from outside the repository, or a type of the guarded code.
	CrashGuard bool     // Its name, or the comment above it, says that it guards against a crash.
	Survives   bool     // A comment after its last check says that the code only must not crash.
	Delegates  bool     // It holds other tests, whose checks may look at what it did.
	Smoke      bool     // It is there only to show that the code gets through, so any result will do.
}

// FieldsOf returns the fields that the test looks at in a mutant's declared object, and that the mutant can set. For
// one that stubs a method, they are the methods that the test calls.
func (p *Profile) FieldsOf(m *Mutant) (names []string) {
	var fields []Field
	for _, check := range p.Checks {
		fields = append(fields, check.Fields...)
	}
	if m.Kind == MethodStubbed {
		fields = p.Methods
	}
	for _, field := range fields {
		if slices.Contains(field.Path, m.Function()) && m.Sets(field.Name) && !slices.Contains(names, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
}
