package outline

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A closure is all the test-side code that one test depends on, in pieces: statements and declarations.
type closure struct {
	bodies []*model.Node
	used   []*model.Node // The bodies, what stands around them, and all that they name, directly or not.
	shared []*model.Node // What acts on all tests of a file or package without being named, and all that it names.
}

func (c closure) all() []*model.Node { return slices.Concat(c.used, c.shared) }

// A gatherer follows names from piece to piece.
type gatherer struct {
	*Index
	bodies   []*model.Node
	pieces   []*model.Node
	added    map[*model.Node]bool
	followed map[*model.Symbol]bool
}

func (x *Index) closure(test model.Test) closure {
	g := &gatherer{Index: x, added: map[*model.Node]bool{}, followed: map[*model.Symbol]bool{}}
	g.bodies = x.declarations(test.Bodies)
	near, shared := g.surroundings(test)
	g.add(slices.Concat(g.bodies, near))
	used := len(g.pieces)
	g.add(shared)
	return closure{bodies: g.bodies, used: g.pieces[:used], shared: g.pieces[used:]}
}

// surroundings returns what acts on a test without its naming it: in the groups, loops and classes around it, and at
// the top of its file and of those that the file sees.
func (g *gatherer) surroundings(test model.Test) (near, shared []*model.Node) {
	for _, class := range g.declarations(test.Classes) {
		near = append(near, g.classSurroundings(class.Symbol, true)...)
	}
	for _, body := range g.bodies {
		if owner, _, isMethod := strings.Cut(body.Text, "."); isMethod && body.Kind == model.Function {
			near = append(near, g.classSurroundings(g.topLevel(body.File, owner), false)...)
		}
		for inner := range body.Upward() {
			switch outer := inner.Parent; {
			case outer == nil || outer.Parent == nil:
			case outer.Kind == model.Class:
				near = append(near, g.classSurroundings(outer.Symbol, false)...)
			case outer.Kind == model.Block:
				near = append(near, effects(outer)...)
			default:
				near = append(near, slices.DeleteFunc(slices.Clone(outer.Kids), holdsTest)...)
			}
		}
	}
	file := g.File(test.File)
	for _, path := range slices.Concat([]string{file.Path}, file.Sees) {
		shared = append(shared, effects(g.File(path).Root)...)
	}
	return near, shared
}

// classSurroundings returns the heads, hooks and attributes of a test's own class and its bases, and if asked for
// their other methods too.
func (g *gatherer) classSurroundings(own *model.Symbol, whole bool) (pieces []*model.Node) {
	for _, class := range lineage(own) {
		g.followed[class] = true
		pieces = append(pieces, class.Writes[0].All(model.Value)...)
		for _, member := range members(class) {
			if !member.Is(model.IsTest) && (whole || member.Is(model.Hook) || member.Kind != model.Function) {
				pieces = append(pieces, member)
			}
		}
	}
	return pieces
}

func members(class *model.Symbol) (pieces []*model.Node) {
	for _, name := range slices.Sorted(maps.Keys(class.Members)) {
		for _, write := range class.Members[name].Writes {
			pieces = append(pieces, pieceOf(write))
		}
	}
	return slices.DeleteFunc(pieces, func(piece *model.Node) bool { return piece == nil })
}

// effects returns the statements of a block that act by standing there: hooks, and all that is no declaration.
func effects(block *model.Node) (found []*model.Node) {
	if block == nil {
		return nil
	}
	for _, statement := range block.Kids {
		declares := statement.Is(model.Declares) || statement.Kind == model.Function ||
			statement.Kind == model.Assign && len(collect(statement.All(model.Target), isDeclaration)) > 0
		if statement.Kind == model.Function && strings.Contains(statement.Text, ".") {
			continue // A method acts on its own class alone.
		}
		if statement.Is(model.Hook) || !declares && !holdsTest(statement) && !statement.Is(model.Exported) {
			found = append(found, statement)
		}
	}
	return found
}

func isDeclaration(n *model.Node) bool { return n.Is(model.Declares) }

func holdsTest(n *model.Node) bool {
	return n.Holds(func(inner *model.Node) bool { return inner.Is(model.IsTest) })
}

// pieceOf returns the statement or declaration that a write is part of, or nil for a parameter.
func pieceOf(write *model.Node) *model.Node {
	if write.Kind != model.Name {
		return write
	}
	if write.Parent.Has(model.Function) {
		return nil
	}
	if write.Parent.Has(model.Loop) {
		return write.Parent.Kid(model.Value)
	}
	return write.Statement()
}

// add takes in some pieces, and all that they name.
func (g *gatherer) add(pieces []*model.Node) {
	for _, piece := range pieces {
		if piece == nil || g.holds(piece) {
			continue
		}
		g.added[piece] = true
		g.pieces = append(g.pieces, piece)
		piece.Walk(func(n *model.Node) bool {
			if n.Is(model.Injected) {
				for _, provider := range g.providers(n) {
					g.follow(provider)
				}
			}
			if n.Kind == model.Name || n.Kind == model.Member {
				g.follow(n.Symbol)
			}
			return true
		})
	}
}

func (g *gatherer) holds(piece *model.Node) bool {
	for outer := range piece.Upward() {
		if g.added[outer] {
			return true
		}
	}
	return false
}

// providers returns the declarations that may supply an injected parameter, such as pytest's fixtures of its name.
func (x *Index) providers(parameter *model.Node) (symbols []*model.Symbol) {
	if class := parameter.Around(model.Class); class != nil {
		for _, ancestor := range lineage(class.Symbol) {
			symbols = append(symbols, ancestor.Members[parameter.Text])
		}
	}
	for _, path := range slices.Concat([]string{parameter.File.Path}, parameter.File.Sees) {
		file := x.File(path)
		symbols = append(symbols, x.throughImports(x.scopes[file.Root][parameter.Text]), x.starred(file, parameter.Text))
	}
	return slices.DeleteFunc(symbols, func(symbol *model.Symbol) bool { return symbol == nil })
}

func (g *gatherer) follow(symbol *model.Symbol) {
	if symbol == nil || g.followed[symbol] {
		return
	}
	g.followed[symbol] = true
	if symbol.Members != nil {
		class := symbol.Writes[0]
		g.add(slices.DeleteFunc(slices.Clone(class.Kids), func(kid *model.Node) bool { return kid.Role == model.Body }))
		g.add(members(symbol))
		return
	}
	for _, write := range symbol.Writes {
		if !g.inOtherTest(write) {
			g.add([]*model.Node{pieceOf(write)})
		}
	}
	// A statement such as cases.append(row) beside the declaration adds to the value.
	for _, read := range symbol.Reads {
		statement := read.Statement()
		if statement.Root() == read && statement.Parent == symbol.Writes[0].Statement().Parent && !holdsTest(statement) {
			g.add([]*model.Node{statement})
		}
	}
}

func (g *gatherer) inOtherTest(n *model.Node) bool {
	for outer := range n.Parent.Upward() {
		if outer.Is(model.IsTest) {
			return !slices.ContainsFunc(g.bodies, func(body *model.Node) bool { return body.Within(outer) })
		}
	}
	return false
}

// digest is equal for code that differs only in layout and comments.
func digest(n *model.Node) string {
	hash := sha256.New()
	writeShape(hash, n)
	return string(hash.Sum(nil))
}

func writeShape(out io.Writer, n *model.Node) {
	fmt.Fprintf(out, "(%s %q %t", n.Kind, n.Text, n.Is(model.Text))
	switch {
	case n.Kind == model.Function && n.Is(model.Later):
		fmt.Fprint(out, model.Later) // Its body runs only if something waits for it.
	case n.Kind != model.Import:
	case n.Home != "":
		fmt.Fprint(out, n.Member, " ", n.Home)
	default:
		fmt.Fprint(out, n.Member, " ", n.Module)
	}
	for _, kid := range n.Kids {
		fmt.Fprint(out, kid.Role)
		writeShape(out, kid)
	}
	fmt.Fprint(out, ")")
}

// Fingerprint identifies a test's code with all that it depends on, whatever the layout.
func (x *Index) Fingerprint(test model.Test) string {
	digests := sortedDigests(x.closure(test).all())
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(digests, ""))))
}

// mentions returns the names and the texts that some code spells out.
func mentions(pieces ...*model.Node) (names map[string]bool, texts []string) {
	names = map[string]bool{}
	for _, piece := range pieces {
		piece.Walk(func(n *model.Node) bool {
			switch n.Kind {
			case model.Name, model.Member, model.Pair:
				names[n.Text] = true
				if imported := importOf(n.Symbol); imported != nil {
					names[imported.Member] = true
				}
			case model.Literal:
				if n.Is(model.Text) || n.Is(model.Pattern) {
					texts = append(texts, n.Text)
				}
			}
			return true
		})
	}
	delete(names, "")
	return names, texts
}
