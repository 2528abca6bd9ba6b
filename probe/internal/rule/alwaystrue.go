package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var alwaysTrue = &Rule{
	ID: "always-true",
	Explanation: "The condition holds whatever the code does: it is a constant or a tuple, or asks that a length is not " +
		"negative, or that a value whose type has no nil is not nil. Or it takes a thing and its opposite, forbids a " +
		"value of another type or the very object that it has just made, or compares two calls that give nothing.",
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
		if claim := check.Node.Claim; claim != nil && claim.Flaw != "" {
			return claim.Flaw
		}
		return cmp.Or(never(check.Must, false, isFixed), comparesNothing(check.Must), takesBoth(check.Must, true))
	},
	Stands: func(check *model.Check, seen Seen) bool {
		if check.Must.Holds(selects) && !slices.Contains(seen.Sorts, model.Data) &&
			!slices.Contains(seen.Sorts, model.Object) {
			return false
		}
		return comparesNothing(check.Must) == "" || slices.Equal(seen.Sorts, []model.Sort{model.Nothing, model.Nothing})
	},
}

// selects reports a call that is named like one which gives a list. A run must show that it gives one.
func selects(n *model.Node) bool { return n.Is(model.Selects) }

// comparesNothing returns why a condition seems to compare the results of two calls that have none.
func comparesNothing(must *model.Node) string {
	return never(must, false, func(n *model.Node, value bool) string {
		if needsUnequal(n, value) && n.Kids[0].Resolved().Is(model.Void) && n.Kids[1].Resolved().Is(model.Void) {
			return fmt.Sprintf("%s works in place and gives nothing, and so does the other side", n.Kids[0].Resolved().Source())
		}
		return ""
	})
}

// takesBoth returns why a condition has the wanted value whichever way one of its parts goes, as "a or not a" does.
func takesBoth(condition *model.Node, want bool) string {
	if !condition.Has(model.Operator) {
		return ""
	}
	if condition.Text == "!" {
		return takesBoth(condition.Kids[0], !want)
	}
	if condition.Text != map[bool]string{true: "||", false: "&&"}[want] {
		return ""
	}
	for i, a := range condition.Kids {
		if !a.Holds(isCall) && slices.ContainsFunc(condition.Kids[:i], func(b *model.Node) bool { return opposes(a, b) }) {
			return fmt.Sprintf("it passes whether %s holds or not", a.Source())
		}
	}
	return ""
}

func opposes(a, b *model.Node) bool {
	denies := func(a, b *model.Node) bool {
		return a.Has(model.Operator) && (a.Text == "!" && SameShape(a.Kids[0], b) ||
			a.Text == "!=" && b.Has(model.Operator) && b.Text == "==" && slices.EqualFunc(a.Kids, b.Kids, SameShape))
	}
	return denies(a, b) || denies(b, a)
}

// isFixed returns why an operand or a comparison cannot have a value.
func isFixed(n *model.Node, value bool) string {
	isOther := n.Kind == model.Literal && n.Is(model.Boolean) && n.Text != fmt.Sprint(value)
	if (constantOf(n).Is(model.Truthy) || n.Is(model.Selects)) && !value || isOther {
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
	case operator == "is" && equal && (isFresh(left) || isFresh(right)):
		return "it compares by identity with an object that it has just made, so the two always differ"
	case comparesEqual && !equal && left.Kind == model.Literal && SameShape(left, right):
		return fmt.Sprintf("it compares %s with itself, which always passes", left.Source())
	}
	return ""
}

// constantOf returns the value that an assignment gives, or the text that a variable always has, or else the node.
func constantOf(n *model.Node) *model.Node {
	if n.Kind == model.Assign && n.Text == "=" {
		return n.Kid(model.Value)
	}
	text := n.Resolved()
	if !text.Has(model.Literal) || !text.Is(model.Text) {
		return n
	}
	if given := text.Statement(); given != nil && n.Within(given.Parent) { // One in a branch may never be made.
		return text
	}
	return n
}

// isFresh reports a literal list or record. Python may share its tuples.
func isFresh(n *model.Node) bool { return n.Kind == model.List && !strings.HasPrefix(n.Source(), "(") }

func isNeverNil(n *model.Node) bool {
	compares := n.Has(model.Operator) && slices.Contains(strings.Fields("== != is < <= > >= in !"), n.Text)
	return compares || n.Is(model.NeverNil) || n.Is(model.Truthy) || n.Is(model.Selects) ||
		n.Resolved().Is(model.NeverNil)
}

func isZero(n *model.Node) bool {
	return n.Kind == model.Literal && n.Is(model.Number) && n.Text == "0"
}
