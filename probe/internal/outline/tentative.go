package outline

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// findTentative adds the statements that may hand something to a library, which may be one for checking it.
func (r *Reader) findTentative(into *findings, bodies []*model.Node) {
	for _, call := range collect(bodies, func(n *model.Node) bool { return n.Kind == model.Call && n.Claim == nil }) {
		whole := call
		for whole.Parent.Has(model.Await) || whole.Parent.Has(model.Return) {
			whole = whole.Parent
		}
		stands := whole.Parent.Has(model.Block) || whole.Role == model.Body
		root := call.Root()
		if !stands || root == nil || call.Is(model.IsTest) {
			continue
		}
		isLibrary := r.originOf(root) == outside
		if isLibrary || r.callsMethodOfResult(call) || r.handsResultToModel(call) {
			check := r.check(call, model.Tentative, nil)
			check.Gate.Tentative = true
			check.Gate.OnObject = !isLibrary || importOf(root.Symbol) == nil
			check.Orders = r.onlyOrders(call)
			into.add(check)
		}
	}
}

// callsMethodOfResult reports whether a call is of a method of something that a library or the guarded code gave to
// the test. Only a run shows whose method that is.
func (r *Reader) callsMethodOfResult(call *model.Node) bool {
	callee, root := call.Kid(model.Callee), call.Root()
	if callee.Kind != model.Member || callee.Symbol != nil || callee.Home != "" {
		return false
	}
	isVariable := root.Symbol != nil && importOf(root.Symbol) == nil
	isResult := isVariable || callee.Holds(r.callsGuarded)
	return isResult && (r.dependsOn(root, outside) || r.dependsOn(root, guarded))
}

// handsResultToModel reports a call that gives a result to a method of something that the guarded code declares, or
// spreads it over the parameters. That may be a model or a schema, which a library holds the result against.
func (r *Reader) handsResultToModel(call *model.Node) bool {
	callee := call.Kid(model.Callee)
	isMethod := callee.Kind == model.Member && callee.Symbol == nil && callee.Home == ""
	return r.callsGuarded(call) && slices.ContainsFunc(call.All(model.Value), func(argument *model.Node) bool {
		return (isMethod || strings.HasPrefix(textOf(argument), "**")) && r.mayHoldResult(argument)
	})
}

// mayHoldResult reports a value that comes from a call, of the guarded code or of a library that may have run it.
func (r *Reader) mayHoldResult(value *model.Node) (may bool) {
	r.sources(value, func(n *model.Node) bool {
		may = may || n.Kind == model.Call
		return !may
	})
	return may
}

// onlyOrders reports a call that has arguments, of which none is a result. Nor does it call the guarded code itself.
func (r *Reader) onlyOrders(call *model.Node) bool {
	arguments := call.All(model.Value)
	return len(arguments) > 0 && !slices.ContainsFunc(arguments, r.mayHoldResult) && !call.Holds(r.callsGuarded)
}
