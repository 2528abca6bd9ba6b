package outline

import (
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// bind gives each name and member in some test-side files the symbol that it stands for.
func (x *Index) bind(files []*model.File) {
	for _, pass := range []func(*model.Node){x.declare, x.declareMethod, x.bindName, x.bindMember} {
		for _, file := range files {
			file.Root.Walk(func(n *model.Node) bool {
				pass(n)
				return true
			})
		}
	}
}

func (x *Index) declare(n *model.Node) {
	if !n.Is(model.Declares) {
		return
	}
	scope := n.Parent
	for !scope.Is(model.Scope) {
		scope = scope.Parent
	}
	names := x.scope(scope)
	if names[n.Text] == nil {
		names[n.Text] = &model.Symbol{Name: n.Text}
	}
	n.Symbol = names[n.Text]
	n.Symbol.Writes = append(n.Symbol.Writes, n)
	if n.Kind == model.Class {
		n.Symbol.Members = x.scope(n)
	}
}

func (x *Index) scope(n *model.Node) map[string]*model.Symbol {
	if x.scopes[n] == nil {
		x.scopes[n] = map[string]*model.Symbol{}
	}
	return x.scopes[n]
}

// declareMethod adds a method that stands outside its class, as Go's do, to that class.
func (x *Index) declareMethod(n *model.Node) {
	owner, name, isMethod := strings.Cut(n.Text, ".")
	if n.Kind != model.Function || !isMethod {
		return
	}
	n.Symbol = &model.Symbol{Name: name, Writes: []*model.Node{n}}
	x.methods[name] = append(x.methods[name], n.Symbol)
	if class := x.topLevel(n.File, owner); class != nil && class.Members != nil {
		class.Members[name] = n.Symbol
	}
}

func (x *Index) bindName(n *model.Node) {
	if n.Kind != model.Name || n.Symbol != nil {
		return
	}
	n.Symbol = x.throughImports(x.lookup(n))
	switch {
	case n.Symbol == nil:
	case isWritten(n):
		n.Symbol.Writes = append(n.Symbol.Writes, n)
	default:
		n.Symbol.Reads = append(n.Symbol.Reads, n)
	}
}

// isWritten reports whether an assignment changes a variable, wholly or in part.
func isWritten(n *model.Node) bool {
	for n.Role != model.Target {
		isOwner := n.Parent.Has(model.Member) && n.Parent.Kids[0] == n
		if !isOwner && !n.Parent.Has(model.List) {
			return false
		}
		n = n.Parent
	}
	return !n.Parent.Has(model.Pair)
}

// lookup finds a name's declaration in the scopes around it. A class's members are not in scope in its methods.
func (x *Index) lookup(n *model.Node) *model.Symbol {
	inFunction := false
	for scope := range n.Upward() {
		symbol := x.scopes[scope][n.Text]
		hidden := scope.Kind == model.Class && inFunction
		if symbol != nil && !hidden && !givesFirstValue(n, symbol) {
			return symbol
		}
		inFunction = inFunction || scope.Kind == model.Function
	}
	return x.topLevel(n.File, n.Text)
}

// givesFirstValue tells the outer x of `x := x` from the one that it declares.
func givesFirstValue(n *model.Node, symbol *model.Symbol) bool {
	first := symbol.Writes[0]
	value, _ := first.Given()
	return first.Kind == model.Name && value != nil && n.Within(value) &&
		n.Around(model.Function) == first.Around(model.Function)
}

// topLevel finds a name among those that a file declares, sees, or imports all at once.
func (x *Index) topLevel(file *model.File, name string) *model.Symbol {
	for _, other := range slices.Concat([]string{file.Path}, file.Sees) {
		if symbol := x.scopes[x.file(other).Root][name]; symbol != nil {
			return symbol
		}
	}
	return x.starred(file, name)
}

func (x *Index) starred(file *model.File, name string) *model.Symbol {
	star := x.scopes[file.Root]["*"]
	if star == nil {
		return nil
	}
	for _, imported := range star.Writes {
		if symbol := x.exported(imported, name); symbol != nil {
			return symbol
		}
	}
	return nil
}

// exported finds a top-level name in the test-side files that an import stands for, or that they pass on whole.
func (x *Index) exported(first *model.Node, name string) *model.Symbol {
	imports := []*model.Node{first}
	for i := 0; i < len(imports); i++ {
		imported := imports[i]
		for _, other := range imported.File.Needs {
			names := x.scopes[x.file(other).Root]
			switch {
			case other != imported.Home && path.Dir(other) != imported.Home:
			case names[name] != nil:
				return names[name]
			case names["*"] != nil && !slices.Contains(imports, names["*"].Writes[0]):
				imports = append(imports, names["*"].Writes...)
			}
		}
	}
	return nil
}

// importOf returns the import that declares a symbol, or nil.
func importOf(symbol *model.Symbol) *model.Node {
	if symbol == nil || !symbol.Writes[0].Has(model.Import) {
		return nil
	}
	return symbol.Writes[0]
}

// throughImports follows an imported name to its declaration, as far as that is on the test side.
func (x *Index) throughImports(symbol *model.Symbol) *model.Symbol {
	const longestChain = 8 // Two files may import a name from each other.
	for range longestChain {
		imported := importOf(symbol)
		if imported == nil || imported.Member == "" {
			break
		}
		declared := x.exported(imported, imported.Member)
		if declared == nil {
			break
		}
		symbol = declared
	}
	return symbol
}

func (x *Index) bindMember(n *model.Node) {
	if n.Kind != model.Member || n.Text == "" {
		return
	}
	owner := n.Kids[0].Resolved()
	switch imported := importOf(owner.Symbol); {
	case imported != nil:
		n.Symbol = x.throughImports(x.exported(imported, n.Text))
	case n.Home != "":
		n.Symbol = x.methodIn(n.Home, n.Text)
	case owner.Kind == model.List:
		for _, entry := range owner.Kids {
			if entry.Kind == model.Pair && entry.Text == n.Text && entry.Kid(model.Value) != nil {
				n.Symbol = &model.Symbol{Name: n.Text, Writes: []*model.Node{entry.Kid(model.Value)}}
			}
		}
	default:
		for _, class := range slices.Backward(lineage(classOf(owner))) {
			if member := class.Members[n.Text]; member != nil {
				n.Symbol = member
			}
		}
	}
}

// methodIn finds a method by its file. Where several there share the name, it stands for them all.
func (x *Index) methodIn(file, name string) (found *model.Symbol) {
	for _, method := range x.methods[name] {
		if method.Writes[0].File.Path != file {
			continue
		}
		if found == nil {
			found = &model.Symbol{Name: name}
		}
		found.Writes = append(found.Writes, method.Writes...)
	}
	return found
}

// classOf returns the test-side class that an expression is, makes or, as a method's first parameter, stands for.
func classOf(n *model.Node) *model.Symbol {
	if n.Kind == model.Call {
		n = n.Kid(model.Callee)
	}
	if n == nil || n.Symbol == nil {
		return nil
	}
	if n.Symbol.Members != nil {
		return n.Symbol
	}
	first := n.Symbol.Writes[0]
	if class := first.Around(model.Class); class != nil && first.Parent.Has(model.Function) {
		if first.Parent.Kid(model.Target) == first {
			return class.Symbol
		}
	}
	return nil
}

// lineage returns a class, which may be nil, and its bases on the test side.
func lineage(class *model.Symbol) (classes []*model.Symbol) {
	if class != nil && class.Members != nil {
		classes = append(classes, class)
	}
	for i := 0; i < len(classes); i++ {
		for _, base := range classes[i].Writes[0].All(model.Value) {
			if base.Symbol != nil && base.Symbol.Members != nil && !slices.Contains(classes, base.Symbol) {
				classes = append(classes, base.Symbol)
			}
		}
	}
	return classes
}
