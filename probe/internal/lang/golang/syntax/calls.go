package syntax

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func (c *converter) call(e *ast.CallExpr) *model.Node {
	name, arguments := c.qualified(e), c.expressions(model.Value, e.Args)
	if operator := operators[name]; operator != "" && len(arguments) == 2 {
		if operator == "in" {
			slices.Reverse(arguments)
		}
		return c.node(e, model.Operator, operator, arguments...)
	}
	if c.Info.Types[e.Fun].IsType() {
		return c.node(e, "", "conversion", c.expression(e.Fun)).Add(arguments...)
	}
	callee := c.expression(c.withoutTypeArguments(e.Fun)).As(model.Callee)
	callee.Claim = nil // The call has it.
	n := c.node(e, model.Call, "", callee).Add(arguments...)
	if e.Ellipsis.IsValid() {
		n.Text = "..."
	}
	n.WithIf(slices.Contains(printers, name), model.Prints)
	n.WithIf(slices.Contains(formatters, name), model.Useless)
	n.WithIf(constructor.MatchString(n.Called()), model.Constructs)
	n.WithIf(name == mockCalled, model.Records)
	n.WithIf(name == "recover", model.Recovers)
	n.WithIf(name == "testing.Parallel", model.Pauses)
	switch {
	case (name == "len" || name == "cap") && len(arguments) == 1:
		arguments[0].With(model.Glanced)
		n.With(model.NotNegative)
	case slices.Contains(raisers, name) && !c.inHook: // A hook ends the process whatever the tests have found.
		n.Kind = model.Raise
	case name == suiteRun && len(e.Args) == 2 && isTest(c.Info.TypeOf(e.Args[0])):
		c.readSuite(n.With(model.IsTest), c.Info.TypeOf(e.Args[1]))
	case len(e.Args) == 2 && (name == "testing.Run" || name == suiteRun || n.Called() == "Run" && c.isTestBody(e.Args[1])):
		c.readSubtest(n.With(model.IsTest), e.Args[1])
	case c.readGinkgo(n, e), c.readGomega(n, e), c.readGomock(n, e):
	case lang.Among(gocheck+".Assert "+gocheck+".Check", name) && len(e.Args) > 1:
		n.Claim = c.checkerClaim(gocheck, e.Args, arguments)
	case lang.Among(quicktest+".Assert "+quicktest+".Check", name) && len(e.Args) > 1 && !e.Ellipsis.IsValid():
		first := 0
		if len(e.Args) > 2 && isTest(c.Info.TypeOf(e.Args[0])) {
			first = 1
		}
		n.Claim = c.checkerClaim(quicktest, e.Args[first:], arguments[first:])
	case !slices.Contains(harmless, name):
		n.Claim = c.claim(e, arguments)
	}
	return n
}

// qualified returns the full name of what a call calls, or "" unless that is declared outside the guarded code.
func (c *converter) qualified(call *ast.CallExpr) string {
	switch callee := c.object(call.Fun).(type) {
	case *types.Func, *types.Builtin:
		if !c.isGuarded(c.Home(callee)) {
			return qualifiedName(callee)
		}
	}
	return ""
}

func (c *converter) isTestBody(e ast.Expr) bool {
	function, ok := e.(*ast.FuncLit)
	return ok && (takes(function.Type, "T") || takes(function.Type, "C") && c.Imports(quicktest))
}

// readSubtest names a subtest, and takes a body that it cannot see for a check.
func (c *converter) readSubtest(n *model.Node, body ast.Expr) {
	arguments := n.All(model.Value)
	if arguments[0].Is(model.Text) {
		n.Text = arguments[0].Text
	}
	if arguments[1].Kind != model.Function && !c.isHelper(c.object(body)) {
		n.Claim = &model.Claim{Form: model.Delegates}
	}
}

// readSuite notes the test methods of a testify suite.
func (c *converter) readSuite(n *model.Node, suite types.Type) {
	readable := true
	for method := range types.NewMethodSet(suite).Methods() {
		if strings.HasPrefix(method.Obj().Name(), "Test") {
			c.suites[n] = append(c.suites[n], method.Obj().(*types.Func))
			readable = readable && c.isHelper(method.Obj())
		}
	}
	if !readable || c.suites[n] == nil || types.IsInterface(suite) {
		delete(c.suites, n)
		n.Claim = &model.Claim{Form: model.Escapes}
	}
}

// isHelper reports a function of the test side whose body can be read.
func (c *converter) isHelper(object types.Object) bool {
	function, ok := object.(*types.Func)
	return ok && c.TestSide[c.Home(function)] && !isAbstract(function)
}

// isAbstract reports a field, or a method of an interface. Neither has code of its own.
func isAbstract(object types.Object) bool {
	if function, ok := object.(*types.Func); ok && function.Signature().Recv() != nil {
		return types.IsInterface(function.Signature().Recv().Type())
	}
	variable, ok := object.(*types.Var)
	return ok && variable.IsField()
}

// claim returns how a call can fail a test, or nil. The core looks into helpers by itself.
func (c *converter) claim(call *ast.CallExpr, arguments []*model.Node) *model.Claim {
	var operands []*model.Node
	for i, argument := range call.Args {
		if !isTest(c.Info.TypeOf(argument)) {
			operands = append(operands, arguments[i])
		}
	}
	function, isFunction := c.object(call.Fun).(*types.Func)
	method, isMethod := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	_, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit)
	library := ""
	if isFunction && function.Pkg() != nil && c.qualified(call) != "" {
		library = function.Pkg().Path()
	}
	startsName := func(prefix string) bool { return strings.HasPrefix(function.Name(), prefix) }
	switch {
	case slices.Contains(libraries, library):
		return c.libraryClaim(strings.TrimSuffix(function.Name(), "f"), call, operands)
	case c.qualified(call) == mockNotCalled && len(operands) > 0 && operands[0].Is(model.Text):
		return &model.Claim{Form: model.Asserts, Operands: operands, Bars: operands[0].Text}
	case slices.ContainsFunc(strings.Fields(assertPrefixes[library]), startsName):
		return &model.Claim{Form: model.Asserts, Operands: operands}
	case isLiteral, c.isHelper(c.object(call.Fun)):
		return nil
	case isFunction && isMethod && slices.Contains(failMethods, function.Name()) &&
		function.Signature().Results().Len() == 0 && isTest(c.Info.TypeOf(method.X)):
		return &model.Claim{Form: model.Fails}
	case len(operands) == len(arguments), c.Info.Types[call.Fun].IsBuiltin():
		return nil
	case isFunction:
		return &model.Claim{Form: model.Escapes}
	}
	return &model.Claim{Form: model.Delegates, Operands: operands}
}

func (c *converter) libraryClaim(name string, call *ast.CallExpr, operands []*model.Node) *model.Claim {
	first := len(call.Args) - len(operands)
	switch {
	case slices.Contains(notAssertions, name):
		return nil
	case strings.HasPrefix(name, "Fail"):
		return &model.Claim{Form: model.Fails}
	case len(operands) == 0:
	case name == "Empty" && c.isDiff(call.Args[first]):
		name = "False"
	case lang.Among("Assert Check", name) && operands[0].Is(model.Error):
		name = "NoError"
	case lang.Among("Nil NotNil Len NotEmpty", name):
		operands[0].With(model.Glanced)
	case len(operands) == 1:
	case name == "Condition":
		operands = operands[:1] // The rest is its message.
	case name == "ErrorAs":
		operands[1].WithIf(c.takesAnyError(call.Args[first+1]), model.TakesAny)
	case name == "NotEqual" && c.isStrict(call):
		claim := matchers.Claim(name, operands)
		claim.Flaw = c.mismatch(call.Args[first], call.Args[first+1])
		return claim
	case name == "LessOrEqual":
		name, operands = "GreaterOrEqual", []*model.Node{operands[1], operands[0]}
	case lang.Among("IsType Implements", name):
		if t := c.Info.TypeOf(call.Args[first+1]); t != nil && !types.IsInterface(t) {
			return &model.Claim{Form: model.Compiles}
		}
	}
	return matchers.Claim(name, operands)
}

// isDiff reports a call of cmp.Diff, or a variable that was declared with one. The outline has != in its place.
func (c *converter) isDiff(e ast.Expr) bool {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		return c.qualified(call) == cmpDiff && len(call.Args) == 2
	}
	return c.diffs[c.object(e)]
}

// diffIsEmpty turns the comparison of a difference with "" into a condition on that difference alone.
func (c *converter) diffIsEmpty(comparison *model.Node) *model.Node {
	comparison.Kids = comparison.Kids[:1]
	if comparison.Text != "==" {
		inner := *comparison
		inner.Text = "!"
		comparison.Kids = []*model.Node{&inner}
	}
	comparison.Text = "!"
	return comparison
}

// storesTest reports a value that takes the test along to wherever it is kept.
func (c *converter) storesTest(e ast.Expr) bool {
	if pair, ok := e.(*ast.KeyValueExpr); ok {
		e = pair.Value
	}
	_, isLiteral := e.(*ast.CompositeLit)
	return !isLiteral && isTest(c.Info.TypeOf(e))
}

// isForeignTest reports a parameter that is a library's stand-in for the test, as that of a property is. The library
// reports its failures later and from elsewhere, so they cannot be told apart.
func (c *converter) isForeignTest(parameter *ast.Field) bool {
	t := c.Info.TypeOf(parameter.Type)
	owner := declarer(t)
	isForeign := owner != nil && isTest(t) && !types.IsInterface(t) && c.Home(owner) == ""
	return isForeign && !lang.Among("testing "+gocheck+" "+quicktest, owner.Pkg().Path()) || c.isPolled(parameter)
}

// constructor matches the name that Go gives to one.
var constructor = regexp.MustCompile(`^[Nn]ew($|[A-Z])`)

// isStrict reports an assertion of testify, which takes values of any two types, and equates only those of one type.
func (c *converter) isStrict(call *ast.CallExpr) bool {
	return strings.Contains(c.qualified(call), "/testify/")
}

// mismatch returns why two values are never equal to a library that compares their types too, or "".
func (c *converter) mismatch(a, b ast.Expr) string {
	var both []types.Type
	for _, t := range []types.Type{c.Info.TypeOf(a), c.Info.TypeOf(b)} {
		if t == nil {
			return ""
		}
		basic, isBasic := types.Default(t).Underlying().(*types.Basic)
		if !isBasic || basic.Kind() == types.Invalid || basic.Kind() == types.UntypedNil {
			return ""
		}
		both = append(both, types.Default(t))
	}
	if types.Identical(both[0], both[1]) {
		return ""
	}
	short := func(p *types.Package) string { return p.Name() }
	return fmt.Sprintf("its sides have the types %s and %s, so they always differ",
		types.TypeString(both[0], short), types.TypeString(both[1], short))
}
