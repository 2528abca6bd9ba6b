package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// pins reports a check in the test's own flow that holds what the guarded code gave or may have changed against a value
// of the test's own. Other code would fail it, so if no defect does, the lack is in the defects.
func (r *Reader) pins(check *model.Check) bool {
	function := check.Node.Around(model.Function)
	if check.Must == nil || function == nil || check.Node.Around(model.Try) != nil {
		return false
	}
	isOwnFlow := function.Is(model.IsTest) || function.Parent.Is(model.IsTest)
	return isOwnFlow && r.conditionPins(check.Must, true)
}

func (r *Reader) conditionPins(n *model.Node, want bool) bool {
	if n.Kind != model.Operator {
		return want && n.Is(model.Boolean) && r.isOutcome(n)
	}
	switch {
	case n.Text == "!":
		return r.conditionPins(n.Kids[0], !want)
	case n.Text == "&&" && want, n.Text == "||" && !want:
		return slices.ContainsFunc(n.Kids, func(part *model.Node) bool { return r.conditionPins(part, want) })
	case len(n.Kids) != 2 || !slices.Contains([]string{"==", "!=", "is"}, n.Text):
		return false
	}
	left, right := n.Kids[0], n.Kids[1]
	wantsEqual := (n.Text != "!=") == want
	if !wantsEqual && !right.Is(model.Nil) {
		return false
	}
	return r.isOutcome(left) && !r.isResult(right) || r.isOutcome(right) && !r.isResult(left)
}

// isOutcome reports a value that comes from a result, or from a variable that the guarded code was handed before, and
// no part of which the test assigns itself.
func (r *Reader) isOutcome(value *model.Node) bool {
	isPartWrite := func(write *model.Node) bool { return write.Parent.Has(model.Member) }
	if root := value.Root(); root != nil && root.Symbol != nil && slices.ContainsFunc(root.Symbol.Writes, isPartWrite) {
		return false
	}
	isHandedOver := func(use *model.Node) bool {
		call := use.Parent
		if call.Has(model.Operator) && len(call.Kids) == 1 { // It takes the variable's address.
			call = call.Parent
		}
		return use.File == value.File && use.Start < value.Start && r.givesResult(call)
	}
	return r.isResult(value) || r.comesFrom(value, func(n *model.Node) bool {
		isVariable := n.Kind == model.Name && n.Symbol != nil && importOf(n.Symbol) == nil
		isCopy := n.Resolved().Has(model.Literal) && n == value
		return isVariable && !isCopy && slices.ContainsFunc(slices.Concat(n.Symbol.Reads, n.Symbol.Writes), isHandedOver)
	})
}
