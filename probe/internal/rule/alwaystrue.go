package rule

import (
	"fmt"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var alwaysTrue = &Rule{
	ID: "always-true",
	Explanation: "The condition holds whatever the code does: it is a constant or a tuple, or asks that a length is not " +
		"negative, or that a value whose type has no nil is not nil.",
	Cure: "Check for the value that you expect.",
	Fixtures: map[string]string{
		"go":     "if len(make([]int, Double(2))) < 0 {\n\tt.Error(\"short\")\n}",
		"python": "assert (double(2) == 4, \"not four\")",
		"js":     "double(2);\nexpect(true).toBe(true);",
	},
	Propose: func(check *model.Check) string {
		if countsAssertions(check.Node) {
			return ""
		}
		return never(check.Must, false, isFixed)
	},
}

// isFixed returns why an operand or a comparison cannot have a value.
func isFixed(n *model.Node, value bool) string {
	if n.Is(model.Truthy) && !value || n.Kind == model.Literal && n.Is(model.Boolean) && n.Text != fmt.Sprint(value) {
		return fmt.Sprintf("%s is always %t", n.Source(), !value)
	}
	if n.Kind != model.Operator || len(n.Kids) != 2 {
		return ""
	}
	left, right, operator := n.Kids[0], n.Kids[1], n.Text
	if isZero(left) {
		left, right, operator = right, left, map[string]string{">": "<", "<=": ">="}[operator]
	}
	equal := (operator == "!=") != value // What the sides must be for the comparison to have the value.
	switch comparesEqual := operator == "==" || operator == "!=" || operator == "is"; {
	case left.Resolved().Is(model.NotNegative) && isZero(right) && operator == map[bool]string{true: "<", false: ">="}[value]:
		return fmt.Sprintf("%s is never negative, so the check always passes", left.Source())
	case comparesEqual && equal && right.Is(model.Nil) && isNeverNil(left):
		return fmt.Sprintf("%s is never nil, so the check always passes", left.Source())
	case comparesEqual && !equal && left.Kind == model.Literal && sameShape(left, right):
		return fmt.Sprintf("it compares %s with itself, which always passes", left.Source())
	}
	return ""
}

func isNeverNil(n *model.Node) bool {
	return n.Is(model.NeverNil) || n.Is(model.Truthy) || n.Resolved().Is(model.NeverNil)
}

func isZero(n *model.Node) bool {
	return n.Kind == model.Literal && n.Is(model.Number) && n.Text == "0"
}
