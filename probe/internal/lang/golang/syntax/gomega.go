package syntax

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

const (
	gomegaStarts  = "Expect ExpectWithOffset Ω"
	gomegaPolls   = "Eventually EventuallyWithOffset Consistently ConsistentlyWithOffset"
	gomegaWants   = "To Should"
	gomegaRefuses = "NotTo ToNot ShouldNot"
)

var gomegaMatchers = lang.Matchers{
	model.Equal:        "Equal BeEquivalentTo BeComparableTo BeIdenticalTo MatchJSON MatchYAML MatchXML == ~",
	model.AtLeast:      ">= <=",
	model.Above:        "> <",
	"!" + model.Filled: "BeEmpty BeZero",
	model.Contains:     "ContainSubstring ContainElement HaveKey HavePrefix HaveSuffix",
	model.True:         "BeTrue BeTrueBecause",
	"!" + model.True:   "BeFalse BeFalseBecause",
	model.IsNil:        "BeNil Succeed",
	"!" + model.IsNil:  "HaveOccurred",
	model.Throws:       "Panic PanicWith",
}

// gomegaName returns the name of the function or method of Gomega that a call calls, or "".
func (c *converter) gomegaName(call *ast.CallExpr) string {
	name, ok := strings.CutPrefix(c.qualified(call), "github.com/onsi/gomega")
	if !ok {
		return ""
	}
	return name[strings.LastIndex(name, ".")+1:]
}

// readGomega gives a call of Gomega its claim, if it has one. It reports whether the call is Gomega's.
func (c *converter) readGomega(n *model.Node, call *ast.CallExpr) bool {
	name := c.gomegaName(call)
	c.gomega[n] = name
	switch refuses := lang.Among(gomegaRefuses, name); {
	case (refuses || lang.Among(gomegaWants, name)) && len(call.Args) > 0:
		n.Claim = c.gomegaClaim(n, refuses)
		if n.Claim.Relation == model.Equal && n.Claim.Negated {
			n.Claim.Flaw = c.gomegaMismatch(call)
		}
	case strings.HasPrefix(name, "Verify"): // A handler of ghttp checks each request, in the server's goroutine.
		n.Claim = &model.Claim{Form: model.Escapes}
	case strings.HasPrefix(name, "InterceptGomegaFailure") && len(call.Args) == 1:
		n.Kid(model.Value).Claim = &model.Claim{Form: model.Escapes}
	}
	return name != ""
}

// gomegaMismatch returns why the two sides of Expect(a).NotTo(Equal(b)) are never equal, or "".
func (c *converter) gomegaMismatch(call *ast.CallExpr) string {
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	matcher, isCall := call.Args[0].(*ast.CallExpr)
	if !isMethod || !isCall || c.gomegaName(matcher) != "Equal" || len(matcher.Args) != 1 {
		return ""
	}
	start, isCall := method.X.(*ast.CallExpr)
	if !isCall || !lang.Among(gomegaStarts, c.gomegaName(start)) || len(start.Args) != 1 {
		return ""
	}
	return c.mismatch(start.Args[0], matcher.Args[0])
}

// gomegaStart returns the call with which a chain such as Expect(x).WithOffset(1) starts, or nil.
func (c *converter) gomegaStart(n *model.Node) *model.Node {
	for c.gomega[n] != "" {
		if lang.Among(gomegaStarts, c.gomega[n]) || lang.Among(gomegaPolls, c.gomega[n]) {
			return n
		}
		callee := n.Kid(model.Callee)
		if callee.Kind != model.Member {
			break
		}
		n = callee.Kids[0]
	}
	return nil
}

func (c *converter) gomegaClaim(n *model.Node, negated bool) *model.Claim {
	start, matcher := c.gomegaStart(n), n.Kid(model.Value)
	if start == nil {
		return &model.Claim{Form: model.Asserts, Operands: []*model.Node{matcher}}
	}
	actuals := start.All(model.Value)
	if strings.HasSuffix(c.gomega[start], "WithOffset") && len(actuals) > 0 {
		actuals = actuals[1:]
	}
	for c.gomega[matcher] == "Not" {
		matcher, negated = matcher.Kid(model.Value), !negated
	}
	// Gomega also demands that any further value is zero, and what it polls is not the value that it matches.
	isPlain := len(actuals) == 1 && Values(actuals[0]) <= 1 && lang.Among(gomegaStarts, c.gomega[start])
	if !isPlain || c.gomega[matcher] == "" {
		return &model.Claim{Form: model.Asserts, Operands: append(actuals, matcher)}
	}
	name, operands := c.gomega[matcher], slices.Concat(actuals, matcher.All(model.Value))
	if name == "BeNumerically" && len(operands) > 2 && operands[1].Is(model.Text) {
		name, operands = operands[1].Text, []*model.Node{operands[0], operands[2]}
	}
	actuals[0].WithIf(lang.Among("BeNil BeEmpty BeZero HaveLen HaveCap BeAssignableToTypeOf", name), model.Glanced)
	if strings.HasPrefix(name, "<") {
		slices.Reverse(operands)
	}
	if name == "MatchRegexp" && negated {
		name = "ContainSubstring"
	}
	return turned(gomegaMatchers.Claim(name, operands), negated)
}

// turned returns a claim, or its opposite. That something is empty is no ban, so it goes without a relation.
func turned(claim *model.Claim, opposite bool) *model.Claim {
	claim.Negated = claim.Negated != opposite
	if claim.Relation == "" || claim.Relation == model.Filled && claim.Negated {
		claim.Relation, claim.Negated = "", false
	}
	return claim
}

// markUnfinished gives a claim to a statement that starts an assertion of Gomega and has no matcher.
func (c *converter) markUnfinished(statement *model.Node) {
	if statement.Claim == nil && c.gomegaStart(statement) != nil {
		statement.Claim = &model.Claim{Form: model.Unfinished, Flaw: "it has no matcher, so it checks nothing"}
	}
}

// isPolled reports the parameter of a function that Gomega polls. Its assertions only make the next poll happen.
func (c *converter) isPolled(parameter *ast.Field) bool {
	owner := declarer(c.Info.TypeOf(parameter.Type))
	return owner != nil && qualifiedName(owner) == "github.com/onsi/gomega/types.Gomega"
}
