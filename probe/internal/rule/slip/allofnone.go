package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

var allOfNone = &Rule{
	ID:          "all-of-none",
	Explanation: "The check asks something of every element of a result that was seen to have none.",
	Cure:        "Give the code an input that leaves some elements, and check how many there are.",
	Fixtures: map[string]string{
		"python": "assert is_open(9)\nassert all(days > 30 for days in overdue(3))",
		"js":     "expect(is_open(9)).toBe(true);\nexpect(overdue(3).every((days) => days > 30)).toBe(true);",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		call, want := bare(check.Must, true)
		if isComparison := call.Has(model.Operator) && (call.Text == "is" || call.Text == "=="); isComparison {
			want = want && call.Kids[1].Has(model.Literal) && call.Kids[1].Text == "true"
			call = call.Kids[0]
		}
		if !want || !call.Is(model.AsksOfAll) || call.Holds(denies) {
			return found
		}
		if whole := elementsOf(call); canBeSeen(whole) && t.IsResult(whole) && !t.checksBeside(check, whole) {
			found.Detail = fmt.Sprintf("it asks something of each element of %s, and there is none", whole.Source())
			found.Values = t.values(whole)
			found.Stands = func(seen []model.Sighting) bool { return seen[0].Empty }
		}
		return found
	}),
}

// checksBeside reports whether another check compares a list or its size, and so may say that it is empty.
func (t Test) checksBeside(check *model.Check, list *model.Node) bool {
	isList := func(n *model.Node) bool { return rule.SameShape(n, list) }
	asksOfAll := func(n *model.Node) bool { return n.Is(model.AsksOfAll) }
	return slices.ContainsFunc(t.Checks, func(other *model.Check) bool {
		return other != check && other.Demand == model.Exact && other.Node.Holds(isList) && !other.Node.Holds(asksOfAll)
	})
}

// denies reports a part of a condition that bans something. No element at all is a fair way to meet a ban.
func denies(n *model.Node) bool { return n.Kind == model.Operator && (n.Text == "!" || n.Text == "!=") }

// elementsOf returns the list over which a call asks something, or nil.
func elementsOf(call *model.Node) *model.Node {
	if callee := call.Kid(model.Callee); callee.Has(model.Member) {
		return callee.Kids[0]
	}
	for _, argument := range call.All(model.Value) {
		for _, part := range argument.Kids {
			if part.Kind == model.Loop {
				return part.Kid(model.Value)
			}
		}
	}
	return nil
}
