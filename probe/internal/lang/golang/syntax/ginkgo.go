package syntax

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var ginkgoPackages = strings.Fields(`github.com/onsi/ginkgo/v2 github.com/onsi/ginkgo/v2/dsl/core
	github.com/onsi/ginkgo/v2/dsl/table github.com/onsi/ginkgo/v2/dsl/decorators
	github.com/onsi/ginkgo github.com/onsi/ginkgo/extensions/table`)

// The words of Ginkgo. One that declares specs has forms with an F before it, which focuses, and a P or X, which skips.
const (
	ginkgoEntries = "RunSpecs RunSpecsWithDefaultAndCustomReporters RunSpecsWithCustomReporters"
	ginkgoSpecs   = "It Specify DescribeTable"
	ginkgoGroups  = "Describe Context When DescribeTableSubtree"
	ginkgoHooks   = `BeforeEach JustBeforeEach AfterEach JustAfterEach BeforeAll AfterAll BeforeSuite AfterSuite
		SynchronizedBeforeSuite SynchronizedAfterSuite
		ReportBeforeEach ReportAfterEach ReportBeforeSuite ReportAfterSuite`
)

// ginkgoWord returns the word of Ginkgo's that a call calls, and apart from it any letter that focuses or skips.
func (s Source) ginkgoWord(call *ast.CallExpr) (word, letter string) {
	word = s.Imported(call.Fun, ginkgoPackages...)
	if word != "" && lang.Among("F P X", word[:1]) && declaresSpecs(word[1:]) {
		return word[1:], word[:1]
	}
	return word, ""
}

func declaresSpecs(word string) bool {
	return lang.Among(ginkgoSpecs, word) || lang.Among(ginkgoGroups, word)
}

// readGinkgo marks a call that declares specs or a hook, or that fails. It reports whether the call is one of those.
func (c *converter) readGinkgo(n *model.Node, call *ast.CallExpr) bool {
	if !c.Imports(ginkgoPackages...) {
		return false
	}
	word, letter := c.ginkgoWord(call)
	switch {
	case word == "Fail":
		n.Claim = &model.Claim{Form: model.Fails}
	case lang.Among(ginkgoHooks, word):
		n.With(model.Hook)
	case declaresSpecs(word) && len(call.Args) > 0:
		c.titled[n] = call
		n.With(model.IsTest)
		n.WithIf(letter == "F" || c.isDecorated(call, "Focus"), model.Focused)
		n.WithIf(letter == "P" || letter == "X" || c.isDecorated(call, "Pending"), model.Skips)
		isBody := func(e ast.Expr) bool { return isFunctionLiteral(e) || c.isHelper(c.object(e)) }
		if lang.Among(ginkgoSpecs, word) && !slices.ContainsFunc(call.Args, isBody) {
			n.Claim = &model.Claim{Form: model.Escapes}
		}
	case c.sharers()[source.NameOf(call.Fun)]:
		n.With(model.IsTest) // The specs that it declares do not act on those around it.
	default:
		return false
	}
	return true
}

func isFunctionLiteral(e ast.Expr) bool {
	_, ok := e.(*ast.FuncLit)
	return ok
}

func (s Source) isDecorated(call *ast.CallExpr, decorator string) bool {
	return slices.ContainsFunc(call.Args, func(e ast.Expr) bool {
		if inner, ok := e.(*ast.CallExpr); ok {
			e = inner.Fun
		}
		return s.Imported(e, ginkgoPackages...) == decorator
	})
}

// findSharers returns the names of the functions that declare specs for whoever calls them.
func (s Source) findSharers() map[string]bool {
	if !s.Imports(ginkgoPackages...) {
		return nil
	}
	names := map[string]bool{}
	note := func(file Source, name string, function ast.Node) {
		names[name] = names[name] || name != "" && file.holdsCall(function, declaresSpecs)
	}
	for _, file := range testFiles(s.Index, path.Dir(s.Path)) {
		for _, function := range file.Functions() {
			if function.Recv == nil {
				note(file, function.Name.Name, function)
			}
		}
	}
	for n := range ast.Preorder(s.AST) {
		switch n := n.(type) {
		case *ast.ValueSpec:
			if len(n.Values) == 1 && isFunctionLiteral(n.Values[0]) {
				note(s, n.Names[0].Name, n.Values[0])
			}
		case *ast.AssignStmt:
			if isFunctionLiteral(n.Rhs[0]) {
				note(s, source.NameOf(n.Lhs[0]), n.Rhs[0])
			}
		}
	}
	return names
}

// holdsCall reports whether some code calls one of the wanted words of Ginkgo.
func (s Source) holdsCall(code ast.Node, wanted func(word string) bool) bool {
	for n := range ast.Preorder(code) {
		if call, ok := n.(*ast.CallExpr); ok {
			if word, _ := s.ginkgoWord(call); wanted(word) {
				return true
			}
		}
	}
	return false
}

// nameTitled gives each spec and group its full name. A title that is computed stands as its source, in braces.
func (c *converter) nameTitled() {
	for n := range c.titled {
		var titles []string
		for outer := range n.Upward() {
			if c.titled[outer] == nil {
				continue
			}
			if title := outer.Kid(model.Value); title.Is(model.Text) {
				titles = append(titles, strings.Join(strings.Fields(title.Text), " "))
			} else {
				titles = append(titles, "{"+title.Source()+"}")
			}
		}
		slices.Reverse(titles)
		n.Text = strings.Join(titles, " > ")
	}
}

func readGinkgoSuite(files []Source) (specs []Spec, open bool) {
	for _, s := range files {
		open = open || s.importsSpecs()
		if !s.Imports(ginkgoPackages...) {
			continue
		}
		c := s.convert()
		c.file.Root.Walk(func(n *model.Node) bool {
			call := c.titled[n]
			if call == nil {
				open = open || c.mayDeclareUnseen(n)
				return true
			}
			switch word, _ := s.ginkgoWord(call); {
			case lang.Among(ginkgoGroups, word):
				return true
			case c.isDisplaced(n):
				open = true
			default:
				specs = append(specs, c.ginkgoSpec(n, word == "DescribeTable"))
			}
			return false
		})
	}
	return specs, open
}

func (c *converter) ginkgoSpec(n *model.Node, isTable bool) Spec {
	part := lang.Part{Test: model.Test{File: c.Path, Name: n.Text, Group: path.Dir(c.Path)}}
	spec := Spec{Table: isTable, EndLine: n.EndLine}
	for outer := range n.Parent.Upward() {
		spec.Conditional = spec.Conditional || outer.Kind == model.If || outer.Kind == model.Loop
		if c.titled[outer] != nil {
			part.Heads = slices.Insert(part.Heads, 0, outer.Place())
		}
	}
	part.StandsAt(n.Place(), n.Start)
	at := c.Fset.Position(c.titled[n].Lparen)
	spec.Test, spec.Key = part.Test, fmt.Sprintf("%s:%d", path.Base(at.Filename), at.Line)
	if title := n.Kid(model.Value); title.Is(model.Text) {
		spec.Title = title.Text
	}
	return spec
}

// isDisplaced reports a spec to which Ginkgo gives the place of a caller, where no spec is to be seen.
func (c *converter) isDisplaced(n *model.Node) bool {
	function := n.Around(model.Function)
	marksHelper := func(statement *model.Node) bool { return statement.Called() == "GinkgoHelper" }
	return c.isDecorated(c.titled[n], "Offset") ||
		function != nil && slices.ContainsFunc(function.Kid(model.Body).Kids, marksHelper)
}

// importsSpecs reports whether a file imports a package of the repository that declares specs.
func (s Source) importsSpecs() bool {
	return slices.ContainsFunc(s.AST.Imports, func(spec *ast.ImportSpec) bool {
		dir := s.Index.Folder(source.Unquote(spec.Path))
		return slices.ContainsFunc(s.Index.Files(dir, false), func(name string) bool {
			other := Source{File: s.Index.File(name)}
			return other.Imports(ginkgoPackages...) && other.holdsCall(other.AST, declaresSpecs)
		})
	})
}

// mayDeclareUnseen reports a call of another package that stands where specs are declared: as a statement of a group,
// or as the value of a blank variable.
func (c *converter) mayDeclareUnseen(n *model.Node) bool {
	if n.Kind != model.Call || n.Is(model.Hook) || !n.Kid(model.Callee).Has(model.Member) {
		return false
	}
	if function := n.Around(model.Function); function != nil {
		return n.Statement() == n && c.titled[function.Parent] != nil
	}
	return n.Parent.Has(model.Assign) && n.Parent.Kid(model.Target).Text == "_"
}
