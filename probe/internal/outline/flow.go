package outline

import (
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// An origin says who declares a name.
type origin int

const (
	own     origin = iota // The test side, or nobody that matters: the language itself and its test frameworks.
	guarded               // The guarded code.
	outside               // A dependency, the platform, or whatever supplies a parameter.
)

// originOf returns who declares a name, or a member whose declaration the language knows.
func (x *Index) originOf(n *model.Node) origin {
	if imported := importOf(n.Symbol); imported != nil && n.Kind == model.Name {
		n = imported
	}
	switch {
	case n.Is(model.Builtin):
		return own
	case n.Home != "" && !x.onTestSide(n.Home) && !x.isTestFolder(n):
		return guarded
	case n.Is(model.Outside), n.Kind == model.Import && n.Home == "":
		return outside
	case n.Is(model.Injected) && len(x.providers(n)) == 0:
		return outside
	case n.Kind != model.Name || n.Symbol != nil || n.Home != "":
		return own
	}
	if star := x.scopes[n.File.Root]["*"]; star != nil {
		return x.originOf(star.Writes[0])
	}
	return outside
}

// isTestFolder reports whether an import stands for a folder of the test side.
func (x *Index) isTestFolder(n *model.Node) bool {
	return n.Kind == model.Import && slices.ContainsFunc(n.File.Needs, func(file string) bool {
		return x.onTestSide(file) && path.Dir(file) == n.Home
	})
}

// sources visits some code, and all test-side code that gives its variables their values or that it calls.
// A visit that returns false skips what is below and behind that node.
func (x *Index) sources(n *model.Node, visit func(*model.Node) bool) {
	seen := map[*model.Symbol]bool{}
	var walk func(*model.Node) bool
	follow := func(symbol *model.Symbol) {
		if symbol == nil || seen[symbol] {
			return
		}
		seen[symbol] = true
		for _, write := range symbol.Writes {
			value, _ := write.Given()
			if write.Is(model.Injected) {
				value = write
			}
			value.Walk(walk)
		}
	}
	walk = func(n *model.Node) bool {
		if !visit(n) {
			return false
		}
		if n.Is(model.Injected) {
			for _, provider := range x.providers(n) {
				follow(provider)
			}
		}
		if n.Kind == model.Name || n.Kind == model.Member {
			follow(n.Symbol)
		}
		return true
	}
	n.Walk(walk)
}

// dependsOn reports whether a value may come, in part, from a name of some origin.
func (x *Index) dependsOn(n *model.Node, wanted origin) bool {
	return x.comesFrom(n, func(source *model.Node) bool { return x.originOf(source) == wanted })
}

// comesFrom reports whether a value may come, in part, from a wanted node.
func (x *Index) comesFrom(n *model.Node, wanted func(*model.Node) bool) (found bool) {
	x.sources(n, func(source *model.Node) bool {
		found = found || wanted(source)
		return !found
	})
	return found
}

// waitsForCode reports a statement by which a test itself waits for a message, on a channel that the guarded code gave.
// An error is there to be read.
func (x *Index) waitsForCode(n *model.Node) bool {
	waits := n.Is(model.Listens) && n.Statement() == n && n.Around(model.Function).Is(model.IsTest) && !isError(n)
	if !waits {
		return false
	}
	channel := n.Kids[0].Kid(model.Value).Resolved()
	return x.callsGuarded(channel) || !channel.Has(model.Call) && x.comesFrom(channel, x.callsGuarded)
}

// callsGuarded reports whether a call names the guarded code itself.
func (x *Index) callsGuarded(call *model.Node) bool {
	if !call.Has(model.Call) {
		return false
	}
	callee := call.Kid(model.Callee)
	if callee.Home != "" || callee.Is(model.Outside) || callee.Root() == nil {
		return x.originOf(callee) == guarded
	}
	return x.originOf(callee.Root()) == guarded
}

// latest returns the value that a variable was last given before this use of it, going by the order of the text.
// Anything else is its own value.
func latest(n *model.Node) *model.Node {
	if n.Kind != model.Name || n.Symbol == nil {
		return n
	}
	var value *model.Node
	for _, write := range n.Symbol.Writes {
		if write.File == n.File && write.Start < n.Start {
			value, _ = write.Given()
		}
	}
	return value
}

// staysOutside reports whether some code calls something, and nothing that could run the guarded code.
func (x *Index) staysOutside(code *model.Node) bool {
	mayRunGuarded := func(operand *model.Node) bool {
		return !operand.Is(model.Inert) && x.dependsOn(operand, guarded)
	}
	calls := collect([]*model.Node{code}, func(n *model.Node) bool { return n.Kind == model.Call })
	return len(calls) > 0 && !slices.ContainsFunc(calls, func(call *model.Node) bool {
		callee := call.Kid(model.Callee)
		if callee.Is(model.Outside) && callee.Kind == model.Member {
			callee = callee.Kids[0]
		}
		holder := callee // A parameter, or what hangs on one, may be anything.
		if callee.Kind == model.Member && callee.Home == "" && !callee.Is(model.Outside) && callee.Root() != nil {
			holder = callee.Root()
		}
		unknown := holder.Symbol != nil && pieceOf(holder.Symbol.Writes[0]) == nil && !holder.Is(model.Builtin)
		return unknown && !callee.Is(model.Inert) && !callee.Is(model.Builtin) || mayRunGuarded(callee) ||
			slices.ContainsFunc(call.All(model.Value), mayRunGuarded)
	})
}

// standsApart reports whether some operands come only from constants, and from objects that the test made itself and
// never handed to anything. No code could then change them. holder is the statement that checks them.
func (x *Index) standsApart(operands []*model.Node, holder *model.Node) bool {
	apart := holder != nil
	var variables []*model.Symbol
	seen := map[*model.Node]bool{}
	for _, operand := range operands {
		x.sources(operand, func(n *model.Node) bool {
			seen[n] = true
			switch {
			case x.originOf(n) == guarded, n.Kind == model.Function, n.Kind == model.Await, n.Is(model.Injected):
				apart = false
			case n.Kind == model.Call:
				apart = apart && looksOnlyAtObjects(n)
			case n.Kind == model.Name && n.Symbol != nil && importOf(n.Symbol) == nil:
				variables = append(variables, n.Symbol)
			case x.originOf(n) == outside:
				apart = apart && isCalled(n)
			}
			return apart && n.Kind != model.Import
		})
	}
	return apart && len(variables) > 0 && !slices.ContainsFunc(variables, func(variable *model.Symbol) bool {
		home := variable.Writes[0].Around(model.Function)
		elsewhere := func(read *model.Node) bool { return !seen[read] && !read.Within(holder) }
		return home == nil || len(variable.Writes) > 1 || pieceOf(variable.Writes[0]) == nil ||
			slices.ContainsFunc(variable.Reads, elsewhere)
	})
}

// looksOnlyAtObjects tells a call such as log.String() from one such as os.Stat("log"), which looks at the world.
func looksOnlyAtObjects(call *model.Node) bool {
	arguments, callee := call.All(model.Value), call.Kid(model.Callee)
	if callee.Is(model.Builtin) || call.Is(model.Makes) && len(arguments) == 0 {
		return true
	}
	if callee.Kind != model.Member {
		return false
	}
	receiver := callee.Kids[0].Root()
	return receiver != nil && receiver.Symbol != nil && importOf(receiver.Symbol) == nil
}

// isCalled reports whether a name or member is part of what a call calls.
func isCalled(n *model.Node) bool {
	for n.Parent.Has(model.Member) {
		n = n.Parent
	}
	return n.Role == model.Callee
}
