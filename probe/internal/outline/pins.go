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
	if !isPlain(value) {
		return false
	}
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
		return isVariable && slices.ContainsFunc(slices.Concat(n.Symbol.Reads, n.Symbol.Writes), isHandedOver)
	})
}

// isPlain reports a value that the test only fetches, by names, members and calls, and does not work out.
func isPlain(value *model.Node) bool {
	const longest = 12
	isFunction := func(n *model.Node) bool { return n.Kind == model.Function }
	for n, steps := value, 0; n != nil && steps < longest; steps++ {
		switch arguments := n.All(model.Value); {
		case n.Kind == model.Call && slices.ContainsFunc(arguments, isFunction):
			return false
		case n.Kind == model.Call && n.Kid(model.Callee).Is(model.Builtin) && len(arguments) > 0:
			n = arguments[0]
		case n.Kind == model.Await:
			n = n.Kids[0]
		case n.Kind == model.Call, n.Kind == model.Member, n.Kind == model.Name:
			n = stepBack(n)
		default:
			return n.Kind == model.Import || n.Kind == model.Function || n.Kind == model.Class
		}
	}
	return true
}

// equatesResult reports a check that pins a result, a part of one or its length, and to something other than nil.
func (r *Reader) equatesResult(check *model.Check) bool {
	must := check.Must
	for must.Has(model.Operator) && must.Text == "!" {
		must = must.Kids[0]
	}
	if !check.Pins || !must.Has(model.Operator) || must.Text == "&&" || must.Text == "||" {
		return false
	}
	isResult := func(side *model.Node) bool { return r.presence(model.Presence, side).subjects != nil }
	return !slices.ContainsFunc(must.Kids, func(side *model.Node) bool { return side.Is(model.Nil) }) &&
		slices.ContainsFunc(must.Kids, isResult)
}
