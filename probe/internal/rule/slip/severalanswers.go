package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

var severalAnswers = &Rule{
	ID: "several-answers",
	Explanation: "The check lets one result be any of several values, though clean code gave the same one each time. " +
		"A mistake in the code's logic was seen to give another of them, while the test passed.",
	Cure: "Expect the one value that is right for this input.",
	Fixtures: map[string]string{
		"go":     "if got := Status(\"Al\"); got != 200 && got != 404 {\n\tt.Error(got)\n}",
		"python": "assert status('Al') in (200, 404)",
		"js":     "expect([200, 404]).toContain(status('Al'));",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		if !isMadeOnce(t, check.Node) {
			return found
		}
		results := answered(check.Must, true)
		isOther := func(result *model.Node) bool { return result == nil || !rule.SameShape(result, results[0]) }
		if len(results) < 2 || slices.ContainsFunc(results, isOther) || !t.IsResult(results[0]) {
			return found
		}
		found.Detail = fmt.Sprintf("it lets %s be any of %d values", results[0].Source(), len(results))
		found.Values, found.Changes, found.ByLogic = t.values(results[0]), t.values(results[0]), true
		return found
	}),
}

// isMadeOnce reports a check of the test itself that is in no loop, callback or table. One that serves many inputs is
// right to allow what any of them gives.
func isMadeOnce(t Test, check *model.Node) bool {
	function := check.Around(model.Function)
	isOwn := function != nil && check.Within(t.Body) && (function.Is(model.IsTest) || function.Parent.Is(model.IsTest))
	hasRows := func(n *model.Node) bool { return n.Is(model.Rows) || n.Is(model.Table) }
	return isOwn && check.Around(model.Loop) == nil && !t.Body.Holds(hasRows)
}

// answered returns, for each constant by which a condition can have a value, what must then equal that constant. Any
// other way to have it gives a nil.
func answered(condition *model.Node, want bool) (results []*model.Node) {
	condition, want = bare(condition, want)
	if name := condition.Called(); (name == "includes" || name == "Contains") && want {
		return searchedBy(condition)
	}
	if !condition.Has(model.Operator) || len(condition.Kids) < 2 {
		return []*model.Node{nil}
	}
	left, right := condition.Kids[0], condition.Kids[1]
	equates := (condition.Text == "==" || condition.Text == "is") && want || condition.Text == "!=" && !want
	switch {
	case condition.Text == "||" && want, condition.Text == "&&" && !want:
		for _, operand := range condition.Kids {
			results = append(results, answered(operand, want)...)
		}
		return results
	case condition.Text == "in" && want:
		return among(left, right)
	case equates && right.Has(model.Literal) && right.Is(model.Boolean):
		return answered(left, right.Text == "true")
	case equates && isConstant(right) && !isInput(right) && canBeSeen(left):
		return []*model.Node{left}
	}
	return []*model.Node{nil}
}

// searchedBy is answered for the search of a list, as JavaScript and Go spell that.
func searchedBy(call *model.Node) []*model.Node {
	operands := call.All(model.Value)
	if callee := call.Kid(model.Callee); len(operands) == 1 && callee.Has(model.Member) {
		return among(operands[0], callee.Kids[0])
	}
	if len(operands) == 2 {
		return among(operands[1], operands[0])
	}
	return []*model.Node{nil}
}

// among is answered for a value that must be in a list of constants.
func among(value, list *model.Node) []*model.Node {
	items := list.All(model.Value)
	isOther := func(item *model.Node) bool { return !isConstant(item) || isInput(item) }
	if !canBeSeen(value) || !list.Has(model.List) || slices.ContainsFunc(items, isOther) {
		return []*model.Node{nil}
	}
	return slices.Repeat([]*model.Node{value}, len(items))
}

// isInput reports a constant that the test also hands to some call, which may be free to pick any of its inputs.
func isInput(constant *model.Node) bool {
	return constant.Around(model.Function).Holds(func(n *model.Node) bool {
		call := n.Around(model.Call)
		isHandedOver := call != nil && call.Claim == nil && !call.Is(model.IsTest)
		return isHandedOver && n != constant && n.Kind == constant.Kind && n.Text == constant.Text
	})
}

// isConstant reports a literal, or a member of something that is no variable of the test, such as http.StatusOK.
func isConstant(n *model.Node) bool {
	if !n.Has(model.Member) || !n.Kids[0].Has(model.Name) {
		return n.Has(model.Literal)
	}
	owner := n.Kids[0].Symbol
	return owner == nil || owner.Writes[0].Around(model.Function) == nil
}
