package model

import (
	"iter"
	"slices"
	"strings"
)

// A File is the outline of a source file: its syntax, in terms that all languages share.
type File struct {
	Path  string
	Data  []byte
	Root  *Node    // Nil if the file does not parse.
	Sees  []string // The files whose top-level names it can use without importing them.
	Needs []string // The files that it imports.
}

// A Node is a piece of syntax. Layout, comments and type annotations have none.
type Node struct {
	Kind  Kind
	Role  Role   // What it is to its parent.
	Text  string // A name, an operator or a literal's value.
	Facts []Fact
	Kids  []*Node

	Start, End    int // Byte offsets. They are equal for a node that the language made up.
	Line, EndLine int

	Module string // For an import, the module as it is spelled. For a name, the module that declares it, if known.
	Member string // For an import, the name that it takes; empty is the whole module. For a text, the name it points to.
	Home   string // The file or folder of the repository that Module stands for, or that declares the name.
	Origin string // For a text that points to a name: the file that declares it, whatever modules hand it on.
	Doc    string // A docstring.
	Claim  *Claim // Set on a node that can fail a test.

	// The outline package sets these.
	File   *File   `json:"-"`
	Parent *Node   `json:"-"`
	Symbol *Symbol `json:"-"` // What a name or a member stands for, if the test side declares or imports it.
}

// A Kind is a class of node. The comments name the roles of its kids. Any other syntax has the kind "".
type Kind string

// The kinds of node.
const (
	Block    Kind = "block"    // Statements.
	Function Kind = "function" // Targets for its parameters, and a Body. A method's Text may be Owner.Name.
	Class    Kind = "class"    // Values for its bases, and its members.
	Import   Kind = "import"   // Text is the name that it binds.
	Assign   Kind = "assign"   // Targets and Values.
	If       Kind = "if"       // Condition, Body and Else. An arm of a switch may have no Condition.
	Loop     Kind = "loop"     // Targets and the Value that they range over, or a Condition; and a Body.
	Try      Kind = "try"      // A Body, Catch nodes and an Else.
	Catch    Kind = "catch"    // Values for what it catches, a Target and a Body.
	Return   Kind = "return"
	Jump     Kind = "jump"  // It leaves a loop, or its round.
	Raise    Kind = "raise" // It throws, panics or exits.
	Await    Kind = "await"
	Call     Kind = "call"   // A Callee, and Values for its arguments.
	Member   Kind = "member" // Text is a member of the first kid. For an element it is "", and an index follows.
	Name     Kind = "name"
	Literal  Kind = "literal"
	List     Kind = "list"     // A literal list, map or record. Its entries may be Pairs.
	Pair     Kind = "pair"     // A Value, under the key in Text or in a Target.
	Operator Kind = "operator" // Text is one of == != is < <= > >= in && || ! -, or the language's own.
)

// A Role is what a node is to its parent.
type Role string

// The roles.
const (
	Target    Role = "target"
	Value     Role = "value"
	Condition Role = "condition"
	Body      Role = "body"
	Else      Role = "else"
	Callee    Role = "callee"
)

// A Fact is something that a language knows about a node.
type Fact string

// Facts about declarations.
const (
	Scope    Fact = "scope"    // The names declared in it are its own.
	Declares Fact = "declares" // The name is declared here.
	Injected Fact = "injected" // The parameter gets its value from the declaration of the same name.
	IsTest   Fact = "test"     // It declares a test, or a group of them.
	Hook     Fact = "hook"     // It acts on the tests around it, which need not name it.
	Exported Fact = "exported" // Other files can import it. Where no node has this fact, all can be.
	Focused  Fact = "focused"  // The test or the group asks to run alone in its file.
	Skips    Fact = "skips"    // The test or the group asks not to run.
	Optional Fact = "optional" // The runner takes the function only when it is asked to, as it does a benchmark.
)

// Facts about loops.
const (
	Callback        Fact = "callback"         // Its body is a function, so a return ends only the round.
	SharesVariables Fact = "shares-variables" // All its rounds have the same variables.
)

// Races is the fact of a statement that takes whichever of its arms is ready first.
const Races Fact = "races"

// Reporter is the fact of a name for the runner's own object, through which a test fails.
const Reporter Fact = "reporter"

// Listens is the fact of a wait for a message, which ends only if some other code sends one.
const Listens Fact = "listens"

// Facts about values.
const (
	Text        Fact = "text"
	Number      Fact = "number"
	Boolean     Fact = "boolean"
	Pattern     Fact = "pattern" // A regular expression.
	Nil         Fact = "nil"
	Error       Fact = "error"
	Copied      Fact = "copied"       // Whoever is handed it gets a copy, and cannot change the original.
	Truthy      Fact = "truthy"       // It is true as a condition, whatever it holds.
	NeverNil    Fact = "never-nil"    // Its type has no nil.
	NotNegative Fact = "not-negative" // A length, or an unsigned number.
	Inert       Fact = "inert"        // It is no function and has no methods of the guarded code, so it cannot run any.
	Glanced     Fact = "glanced"      // Only its size or its presence is looked at, so a check is right not to mind a change.
	Rows        Fact = "rows"         // A list of cases that a framework runs one by one.
	Remark      Fact = "remark"       // The argument of an assertion only words its failure.
	TakesAny    Fact = "takes-any"    // The address of a variable that is to receive an error, and that every error fits.
	Table       Fact = "table"        // A list of records, of a type that the test declares.
)

// Facts about names and calls.
const (
	Builtin    Fact = "builtin"    // It belongs to the language or to a test framework, and looks only at its arguments.
	Outside    Fact = "outside"    // It is declared outside the repository.
	Makes      Fact = "makes"      // The call makes a new object.
	Constructs Fact = "constructs" // The call is of an ordinary function that stands for a constructor, by its name.
	Prints     Fact = "prints"     // The call only prints or logs.
	Useless    Fact = "useless"    // The call only builds an error or a message.
	Void       Fact = "void"       // The call is named like a method of the language that works in place and gives nothing.
	Later      Fact = "later"      // It runs after the statement that holds it has ended, unless that waits for it.
	Waits      Fact = "waits"      // The call lets timers or promises run.
	Polls      Fact = "polls"      // The call tries something until it holds, and tells of a failure only through its promise.
	Detaches   Fact = "detaches"   // The call runs a function in a thread, whose errors fail no test.
	Records    Fact = "records"    // By this call a mock records the arguments of the method around it.
	Selects    Fact = "selects"    // The call is named like a method of the language that gives a list.
	AsksOfAll  Fact = "for-all"    // The call gives whether something holds for each element, and so true for none.
	Locates    Fact = "locates"    // The call is named like a method of the language that gives a position, or -1.
	Recovers   Fact = "recovers"   // The call gives what was panicked with, or nil.
	Pauses     Fact = "pauses"     // The call holds a subtest back until the test around it has returned.
	Replaces   Fact = "replaces"   // The call puts a stand-in where its first argument points.

	Wildcard Fact = "wildcard"  // It matches any argument of a mock. Its values are the arguments that it is shown.
	AsksType Fact = "asks-type" // The call or the operator gives its first operand's type, or tests for one.
)

// A Symbol is a variable, function, class or import of the test side.
type Symbol struct {
	Name    string
	Writes  []*Node // The nodes that declare it or assign to it.
	Reads   []*Node
	Members map[string]*Symbol // Of a class.
}

// Is reports whether the language knows a fact about the node, which may be nil.
func (n *Node) Is(fact Fact) bool { return n != nil && slices.Contains(n.Facts, fact) }

// Has reports whether the node, which may be nil, is of a kind.
func (n *Node) Has(kind Kind) bool { return n != nil && n.Kind == kind }

// Kid returns the first kid with a role, or nil.
func (n *Node) Kid(role Role) *Node {
	for _, kid := range n.Kids {
		if kid.Role == role {
			return kid
		}
	}
	return nil
}

// All returns the kids with a role.
func (n *Node) All(role Role) (kids []*Node) {
	for _, kid := range n.Kids {
		if kid.Role == role {
			kids = append(kids, kid)
		}
	}
	return kids
}

// Walk visits the node and all below it. A visit that returns false skips that node's kids.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, kid := range n.Kids {
		kid.Walk(visit)
	}
}

// Holds reports whether the node, or one below it, passes a test.
func (n *Node) Holds(test func(*Node) bool) (found bool) {
	n.Walk(func(inner *Node) bool {
		found = found || test(inner)
		return !found
	})
	return found
}

// Upward yields the node and those around it, from the inside out.
func (n *Node) Upward() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for at := n; at != nil && yield(at); {
			at = at.Parent
		}
	}
}

// Around returns the closest node of a kind that holds this one, or nil.
func (n *Node) Around(kind Kind) *Node {
	for outer := range n.Parent.Upward() {
		if outer.Kind == kind {
			return outer
		}
	}
	return nil
}

// Within reports whether the node is another, or is below it.
func (n *Node) Within(outer *Node) bool {
	for at := range n.Upward() {
		if at == outer {
			return true
		}
	}
	return false
}

// Statement returns the closest statement that is or holds the node, or nil.
func (n *Node) Statement() *Node {
	for at := range n.Upward() {
		if at.Parent.Has(Block) {
			return at
		}
	}
	return nil
}

// Root returns the name at the start of a chain such as a.b(c).d, or nil.
func (n *Node) Root() *Node {
	switch {
	case n.Has(Name):
		return n
	case n.Has(Call):
		return n.Kid(Callee).Root()
	case n.Has(Member), n.Has(Await):
		return n.Kids[0].Root()
	}
	return nil
}

// Called returns the last name of what a call calls, or "".
func (n *Node) Called() string {
	if !n.Has(Call) {
		return ""
	}
	if callee := n.Kid(Callee); callee.Has(Name) || callee.Has(Member) {
		return callee.Text
	}
	return ""
}

// Place returns the node's first line.
func (n *Node) Place() Place { return Place{n.File.Path, n.Line} }

// Source returns the node's text on one line.
func (n *Node) Source() string {
	return strings.Join(strings.Fields(string(n.File.Data[n.Start:n.End])), " ")
}

// Given returns the value that a declaring or assigned name gets, and whether it becomes exactly that value.
// It is nil for a parameter, and for a variable that is declared without one.
func (n *Node) Given() (value *Node, exactly bool) {
	if n.Kind != Name {
		return n, true
	}
	target := n
	for target.Role != Target && target.Parent != nil {
		target = target.Parent
	}
	holder := target.Parent
	if holder == nil || holder.Kind == Function {
		return nil, false
	}
	targets, values := holder.All(Target), holder.All(Value)
	switch {
	case len(values) == 0:
		return nil, false
	case len(values) != len(targets):
		return values[0], false
	}
	return values[slices.Index(targets, target)], target == n && holder.Kind == Assign && holder.Text == "="
}

// Resolved follows a variable to its value, if it gets just one and is never assigned again.
func (n *Node) Resolved() *Node {
	const longestChain = 8 // Two variables may be each other's only value.
	for range longestChain {
		if !n.Has(Name) || n.Symbol == nil || len(n.Symbol.Writes) != 1 {
			break
		}
		value, exactly := n.Symbol.Writes[0].Given()
		if !exactly || value.Kind == Import {
			break
		}
		n = value
	}
	return n
}
