package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

var strayOperand = &Rule{
	ID: "stray-operand",
	Explanation: "The check asks only that a value is true or is an error, and the value that it should be equal to " +
		"stands where the message of a failure goes.",
	Cure: "Use the assertion that compares two values.",
	Fixtures: map[string]string{
		"python":     "import unittest\nunittest.TestCase().assertTrue(len(titles('a')), 2)",
		"go testify": "assert.Error(t, err, ErrTooLong)",
		"js":         "expect(slip('Al', '1')).toBeTruthy('lent to Al');",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		value, remark := mustBeTrue(check), remarkOf(check)
		if check.Demand == model.SomeError && remark.Is(model.Error) && !t.IsResult(remark) && !isComparedToo(t, remark) {
			found.Detail = fmt.Sprintf("it takes %s for a message, and accepts any error", remark.Source())
			return found
		}
		if value == nil || remark == nil || value.Is(model.Boolean) {
			return found
		}
		if value.Resolved().Holds(func(n *model.Node) bool { return rule.SameShape(n, remark) }) {
			return found // It names the input.
		}
		found.Values = t.values(value)
		switch spelled := remark.Resolved(); {
		case isText(spelled):
			found.Stands = func(seen []model.Sighting) bool { return seen[0].Shown == spelled.Text }
		case remark.Is(model.Number), remark.Kind == model.List && !remark.Holds(canBeSeen):
			found.Stands = isOfSort(model.Whole, model.Fraction, model.Word, model.Data, model.Object)
		case canBeSeen(remark) && !t.IsResult(remark):
			found.Values = t.values(value, remark)
			found.Stands = func(seen []model.Sighting) bool { return seen[0] == seen[1] && seen[0].Sort != model.Truth }
		default:
			return model.Slip{}
		}
		found.Detail = fmt.Sprintf("it takes %s for a message, and passes whenever %s is true", remark.Source(), value.Source())
		return found
	}),
}

// isComparedToo reports a message that some check also has for an operand.
func isComparedToo(t Test, remark *model.Node) bool {
	isSame := func(operand *model.Node) bool { return rule.SameShape(operand, remark) }
	return t.Body.Holds(func(n *model.Node) bool { return n.Claim != nil && slices.ContainsFunc(n.Claim.Operands, isSame) })
}

// remarkOf returns the first argument of a check that only words its failure, or nil.
func remarkOf(check *model.Check) *model.Node {
	call := check.Node
	if call.Kid(model.Body) != nil && call.Kid(model.Value) != nil {
		call = call.Kid(model.Value) // The context of a block.
	}
	if i := slices.IndexFunc(call.Kids, func(kid *model.Node) bool { return kid.Is(model.Remark) }); i >= 0 {
		return call.Kids[i]
	}
	return nil
}
