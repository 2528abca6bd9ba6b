package syntax

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

const gomockPackages = "go.uber.org/mock/gomock github.com/golang/mock/gomock"

// gomockName returns the name of something that gomock declares, or "".
func gomockName(object types.Object) string {
	if object == nil || object.Pkg() == nil || !lang.Among(gomockPackages, object.Pkg().Path()) {
		return ""
	}
	return object.Name()
}

// isExpectation reports gomock's Call, and the types that mockgen -typed wraps around it.
func isExpectation(t types.Type) bool {
	record := structOf(t)
	return gomockName(declarer(t)) == "Call" ||
		record != nil && record.NumFields() == 1 && gomockName(declarer(record.Field(0).Type())) == "Call"
}

// expects reports a call such as mock.EXPECT().Send(1): a method of a mock's recorder that gives an expectation.
func (c *converter) expects(n ast.Node) bool {
	call, isCall := n.(*ast.CallExpr)
	if !isCall || !isExpectation(c.Info.TypeOf(call)) {
		return false
	}
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	if !isMethod || gomockName(c.object(method)) != "" || declarer(c.Info.TypeOf(method.X)) == nil {
		return false
	}
	giver, isGiven := method.X.(*ast.CallExpr)
	return isGiven && strings.HasSuffix(types.ExprString(giver.Fun), ".EXPECT") ||
		strings.HasSuffix(declarer(c.Info.TypeOf(method.X)).Name(), "MockRecorder")
}

// readGomock gives an expectation its claim. It reports whether the call is one, or gomock's own.
func (c *converter) readGomock(n *model.Node, call *ast.CallExpr) bool {
	name := gomockName(c.object(call.Fun))
	switch {
	case c.expects(call):
		callee := n.Kid(model.Callee).With(model.Builtin)
		callee.Home = "" // The recorder is no helper to look into.
		n.Claim = &model.Claim{Form: model.Asserts, Relation: model.Receives, Operands: n.All(model.Value)}
		return true
	case name == "Any":
		n.With(model.Wildcard)
	case name == "AnyTimes":
		dropStub(n)
	case name == "NewController", name == "WithContext":
		// A mock also fails a test for a call that nothing expects, and that may be the only check.
		n.Claim = &model.Claim{Form: model.Escapes}
		c.controllers = append(c.controllers, n)
	}
	return name != ""
}

// dropStub takes the claim from an expectation that allows any number of calls with any arguments.
func dropStub(chain *model.Node) {
	for chain.Has(model.Call) && chain.Claim == nil && chain.Kid(model.Callee).Has(model.Member) {
		chain = chain.Kid(model.Callee).Kids[0]
	}
	isExact := func(argument *model.Node) bool { return !argument.Is(model.Wildcard) }
	if receives(chain) && !slices.ContainsFunc(chain.Claim.Operands, isExact) {
		chain.Claim = nil
	}
}

func receives(n *model.Node) bool { return n.Claim != nil && n.Claim.Relation == model.Receives }

// settleControllers takes the claim from each controller whose own function shows what its mocks expect.
func (c *converter) settleControllers() {
	for _, n := range c.controllers {
		if n.Around(model.Function).Holds(receives) {
			n.Claim = nil
		}
	}
}
