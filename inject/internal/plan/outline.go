// Package plan decides how a change is undone by declaration, in any language: which declarations get their old
// form back, which stay, which are gutted, what the parts of the change are, and which tests have to go.
//
// A language lists what its files declare. It mends the imports of the result, and may have its types judge it.
package plan

import (
	"slices"

	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// A File is the outline of one form of a file. It is empty if the file is absent, or is no code.
type File struct {
	text.File `json:"-"`

	Error     string  // The syntax error. The rest is then empty.
	Scope     string  // Files that share their names, as those of a Go package do, have the same. Empty for its own.
	Variant   string  // Tells apart files of one scope that are built for different systems.
	Decls     []*Decl // In order, each followed by its members.
	Functions []*Decl // All that can be gutted, outer ones first. They may lie within Decls.
	Imports   []Import
	Exports   []string // What other files can import from it. "*" stands for all of another file's.
	Names     []string // All that other code could use, down to members and parameters.
	Bound     []string // Names that no declaration may have, such as those of imports.
	Offside   bool     // Indentation has a meaning.
	Blank     string   // A statement that does nothing. Empty if files hold only declarations.
	Holder
}

// Taken returns the names that the file takes in its scope.
func (f *File) Taken() []string {
	names := slices.Clone(f.Bound)
	for _, d := range f.Decls {
		names = append(names, d.Binds...)
	}
	return names
}

// A Holder is a file, or a declaration whose members are listed.
type Holder struct {
	Inside int    // Where a first member can be put. Zero in a declaration that takes none.
	Lead   string // What goes before each member, such as its indentation.
}

// A Decl is a top-level statement, a member of one, or a function.
type Decl struct {
	text.Span       // What changes when it gets another form.
	File      *File `json:"-"`
	Syntax    any   `json:"-"` // The language's own value for it.

	Key    string // The same in all its forms. Several may share one, and the most alike are paired.
	Owner  string // The key of the class, object or type that has it as a member.
	Kind   string // Forms of different kinds have no lines in common.
	Digest string // Equal for forms that differ only in layout and comments. It leaves out listed members.
	Atomic bool   // Its lines can't be undone one by one.
	Import bool   // It only brings names into its file.
	Acts   bool   // It has an effect even if no code names it, as an override or a registration has.

	Names []string // What other code calls it.
	Binds []string // The names that it takes in its scope.
	Words []string // The names that it uses. That of an attribute may start with a dot.
	Loads []string // Those of them that it needs as soon as its file is loaded.

	Signature Signature
	Body      text.Span // Of a function.
	Gut       *Gut      // Nil if it is not to be gutted.

	Whole text.Span // With what moves along with it, such as an export keyword and its members.
	After int       // Where a neighbour can be put after it, or zero.
	Trail string    // What follows it when it is put back, such as a comma.
	Holder
}

// A Gut is the text that, in place of a span, makes a function return at once.
type Gut struct {
	text.Span
	Text string
}

// A Signature is how a declaration is called.
type Signature struct {
	Shape      string   // All that callers depend on but the parameters, such as results or being asynchronous.
	Positional []string // Parameters whose order matters.
	Named      []string // Parameters that are passed only by name.
	Required   int      // How many parameters a caller has to pass.
	Locals     []string // What the body calls them, where callers know them by their types.
}

func (s Signature) same(old Signature) bool {
	return s.Shape == old.Shape && slices.Equal(s.Positional, old.Positional) &&
		subset(s.Named, old.Named) && subset(old.Named, s.Named)
}

// serves reports whether calls and a body that were written for an old signature mean the same under this one.
func (s Signature) serves(old Signature) bool {
	return s.Shape == old.Shape && s.Required <= old.Required &&
		hasPrefix(s.Positional, old.Positional) && hasPrefix(s.Locals, old.Locals) && subset(old.Named, s.Named)
}

func hasPrefix(list, prefix []string) bool {
	return len(list) >= len(prefix) && slices.Equal(list[:len(prefix)], prefix)
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}

// An Import is a statement that takes names from another module.
type Import struct {
	text.Span
	From     string
	Form     string // How the language spells it.
	Bindings []Binding
}

// A Binding is one name of an import.
type Binding struct {
	Local, Name string // Name is "*" for the whole module.
	Form        string
}
