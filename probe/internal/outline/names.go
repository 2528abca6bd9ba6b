package outline

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Lack is what one form of the guarded code has and another lacks. A test that trips over such a name when it runs
// would not have compiled, in a language that compiles.
type Lack struct {
	Names    map[string]bool // Of modules, declarations, members and parameters.
	Reshaped map[string]bool // The functions that both have, with other parameters.

	has, lacks *Index
	files      []string
}

// NewLack compares some files of the guarded code, which both indexes have loaded.
func NewLack(has, lacks *Index, files []string) Lack {
	l := Lack{Names: map[string]bool{}, Reshaped: map[string]bool{}, has: has, lacks: lacks, files: files}
	for _, file := range files {
		if has.File(file).Root != nil && lacks.File(file).Data == nil {
			l.Names[moduleName(file)] = true
		}
	}
	present, absent := has.declared(files), lacks.declared(files)
	for key, parameters := range present {
		old, known := absent[key]
		if !known {
			l.Names[key.name] = true
		} else if old != parameters {
			l.Reshaped[key.name] = true
		}
	}
	return l
}

// moduleName returns the last word of the name by which a file is imported.
func moduleName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "index" || name == "__init__" {
		return path.Base(path.Dir(file))
	}
	return name
}

// A qualified name is one that other code could use, with what holds it.
type qualified struct{ file, holder, name string }

// declared returns the names that some files offer. A function has the names of its parameters as its value.
func (x *Index) declared(files []string) map[qualified]string {
	names := map[qualified]string{}
	for _, file := range files {
		x.File(file).Root.Walk(func(n *model.Node) bool {
			if key, ok := offered(n); ok {
				key.file = file
				names[key] += parameterList(n)
			}
			return true
		})
	}
	return names
}

func offered(n *model.Node) (key qualified, ok bool) {
	function := n.Around(model.Function)
	if class := n.Around(model.Class); class != nil {
		key.holder = class.Text
	}
	key.name = n.Text
	switch owner, name, isMethod := strings.Cut(n.Text, "."); {
	case n.Text == "":
		return key, false
	case n.Kind == model.Function && isMethod:
		return qualified{holder: owner, name: name}, true
	case n.Is(model.Exported) && !n.Is(model.Declares):
		return qualified{holder: "exports", name: n.Text}, true
	case n.Kind == model.Member && n.Role == model.Target, n.Kind == model.Pair && function == nil:
		return key, true
	case n.Role == model.Target && n.Parent == function:
		key.holder += "." + function.Text
		return key, true
	}
	return key, n.Is(model.Declares) && function == nil
}

func parameterList(n *model.Node) (list string) {
	if n.Kind == model.Name {
		n, _ = n.Given()
	}
	if n.Has(model.Function) {
		for _, parameter := range n.All(model.Target) {
			list += parameter.Text + ","
		}
	}
	return list
}

// Trips returns what tells whether a test's failure over a name comes from this lack. It does if the test side itself
// asked for the name. Guarded code that trips over a name by itself shows a real defect.
func (l Lack) Trips(tests *Index, test model.Test) func(name string, at model.Place) bool {
	spelled, texts := mentions(tests.closure(test).all()...)
	return func(name string, at model.Place) bool {
		if member, isOwner := strings.CutPrefix(name, model.OwnerOf); isOwner {
			return tests.onTestSide(at.File) && l.lacksOwner(tests.File(at.File).Root, at.Line, member)
		}
		inText := func(text string) bool { return text == name || strings.HasSuffix(text, "."+name) }
		asked := at.File == "" || tests.onTestSide(at.File) || spelled[name] || slices.ContainsFunc(texts, inText)
		return asked && (l.Names[name] || l.Reshaped[name])
	}
}

// lacksOwner reports whether a line asks a lacking field for a member, other than to check that.
func (l Lack) lacksOwner(root *model.Node, line int, member string) bool {
	return root.Holds(func(n *model.Node) bool {
		if n.Kind != model.Member || n.Text != member || line < n.Line || line > n.EndLine {
			return false
		}
		owner := n.Kids[0].Resolved()
		return owner.Has(model.Member) && l.lacksField(owner.Text) && !isCompared(n)
	})
}

// isCompared reports whether a node is part of an assertion, other than in a statement of a function that one runs.
func isCompared(n *model.Node) bool {
	for outer := range n.Upward() {
		if outer.Claim != nil && outer.Claim.Form == model.Asserts {
			return true
		}
		if outer.Parent.Has(model.Block) && outer.Kind != model.Return {
			break
		}
	}
	return false
}

// lacksField reports a field that one form of the code sets or declares, and that the other does not even name.
func (l Lack) lacksField(name string) bool {
	spells := func(x *Index, fits func(*model.Node) bool) bool {
		return slices.ContainsFunc(l.files, func(file string) bool {
			return x.File(file).Root.Holds(func(n *model.Node) bool { return n.Text == name && fits(n) })
		})
	}
	isSet := func(n *model.Node) bool {
		isOfClass := n.Around(model.Class) != nil && n.Around(model.Function) == nil
		return n.Role == model.Target && (n.Kind == model.Member || isOfClass)
	}
	isField := func(n *model.Node) bool { return isSet(n) || n.Kind == model.Member || n.Kind == model.Pair }
	readsIt := func(file string) bool {
		isAlike := slices.ContainsFunc(l.files, func(changed string) bool { return path.Ext(changed) == path.Ext(file) })
		return isAlike && strings.Contains(lang.Content(l.lacks.tree, file), "."+name) && !l.lacks.onTestSide(file)
	}
	return spells(l.has, isSet) && !spells(l.lacks, isField) && !slices.ContainsFunc(l.lacks.tree.Paths(), readsIt)
}

// Handed returns the lacking texts that the code hands to a function, and a test to a library. The library may know
// something by such a text, as it does a route.
func (l Lack) Handed(tests *Index, test model.Test) []string {
	spelledIn := func(x *Index, wanted func(*model.Node) bool) (all []string) {
		for _, file := range l.files {
			all = append(all, texts(collect([]*model.Node{x.File(file).Root}, wanted))...)
		}
		return all
	}
	isGiven := func(n *model.Node) bool {
		return isText(n) && (n.Parent.Has(model.Call) || n.Parent.Has(model.Pair) && n.Parent.Parent.Has(model.Call))
	}
	lacking := without(spelledIn(l.has, isGiven), spelledIn(l.lacks, isText))
	return texts(collect(tests.closure(test).all(), func(n *model.Node) bool {
		return isTextArgument(n) && slices.Contains(lacking, n.Text) && !l.isDeclared(n.Parent)
	}))
}

// Imported reports whether a test imports something that is lacking. Some languages let that pass, and go on with an
// undefined value.
func (l Lack) Imported(tests *Index, test model.Test) bool {
	return slices.ContainsFunc(tests.closure(test).used, func(piece *model.Node) bool {
		return piece.Holds(func(n *model.Node) bool {
			if n.Kind == model.Import {
				return l.lacksExport(n.Home, n.Member)
			}
			if n.Kind != model.Member {
				return false
			}
			module := importOf(n.Kids[0].Symbol)
			return module != nil && module.Member == "" && l.lacksExport(module.Home, n.Text)
		})
	})
}

// startsPrograms matches the means by which the languages start a program.
var startsPrograms = regexp.MustCompile(`\b(subprocess|os\.system|runpy|pexpect|child_process|execa|tinyexec|Bun\.spawn)`)

// Starts reports whether a test can start programs, and names a file of code that is lacking, by its path or as a module.
func (l Lack) Starts(tests *Index, test model.Test) bool {
	pieces := tests.closure(test).all()
	if !slices.ContainsFunc(pieces, func(piece *model.Node) bool { return startsPrograms.Match(piece.File.Data) }) {
		return false
	}
	_, texts := mentions(pieces...)
	words := strings.Fields(strings.Join(texts, " "))
	return slices.ContainsFunc(l.files, func(file string) bool {
		program := strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/__main__")
		isNamed := func(word string) bool {
			asPath := strings.TrimLeft(word, "./")
			asModule := strings.ReplaceAll(word, ".", "/")
			return strings.HasSuffix("/"+file, "/"+asPath) ||
				slices.Contains(words, "-m") && strings.HasSuffix("/"+program, "/"+asModule)
		}
		return lang.Has(l.has.tree, ".", file) && !lang.Has(l.lacks.tree, ".", file) && slices.ContainsFunc(words, isNamed)
	})
}

// lacksExport reports whether a file, or its export of a name, is lacking. A file that does not spell the name can
// only pass it on from another.
func (l Lack) lacksExport(file, name string) bool {
	if _, exists := l.has.tree.Mode(file); !exists || l.has.onTestSide(file) {
		return false
	}
	other, err := l.lacks.tree.ReadFile(file)
	if err != nil {
		return true
	}
	if slices.Contains(l.files, file) && l.has.exports(file, name) {
		return !l.lacks.exports(file, name)
	}
	exportedBy := func(x *Index) bool {
		return slices.ContainsFunc(l.files, func(changed string) bool { return x.exports(changed, name) })
	}
	return !bytes.Contains(other, []byte(name)) && exportedBy(l.has) && !exportedBy(l.lacks)
}

func (x *Index) exports(file, name string) bool {
	root, fact := x.File(file).Root, model.Declares
	if root.Holds(func(n *model.Node) bool { return n.Is(model.Exported) }) {
		fact = model.Exported
	}
	return name != "" && root.Holds(func(n *model.Node) bool {
		return n.Is(fact) && n.Text == name && n.Around(model.Function) == nil && n.Around(model.Class) == nil
	})
}

// NeededBy reports whether a test names something that is lacking. A name that the other form has gained in another
// file has only moved.
func (l Lack) NeededBy(tests *Index, test model.Test, gained Lack) bool {
	names, _ := mentions(tests.closure(test).all()...)
	moved := false
	for name := range names {
		if l.Names[name] && !gained.Names[name] {
			return true
		}
		moved = moved || l.Names[name]
	}
	return !moved && l.Imported(tests, test)
}

// SameCode reports whether a file that two indexes have loaded differs only in layout and comments.
func SameCode(a, b *Index, file string) bool {
	first, second := a.File(file).Root, b.File(file).Root
	return first != nil && second != nil && digest(first) == digest(second)
}

// StillWritten reports whether a test of the base is still declared in its file, whether or not a runner takes it.
func (d Diff) StillWritten(old model.Test) bool {
	return slices.ContainsFunc(d.Base.declarations(old.Bodies), func(body *model.Node) bool {
		return d.Now.File(old.File).Root.Holds(func(n *model.Node) bool {
			return n.Is(model.IsTest) && n.Kind == body.Kind && n.Text == body.Text
		})
	})
}

// SameTitle reports whether a test of the base and one of the subject are declared by the same name or title, whatever
// holds them.
func (d Diff) SameTitle(old, now model.Test) bool {
	before, after := d.Base.declarations(old.Bodies), d.Now.declarations(now.Bodies)
	return len(before) > 0 && len(after) > 0 && before[0].Text == after[0].Text
}
