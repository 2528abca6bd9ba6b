package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// sequels returns what follows a clause that a run came to: in its own function, and then in the nearest callers.
func (x *Index) sequels(clause *model.Node, at model.Reach, reached []model.Reach) []model.Sequel {
	const mostCallers = 3
	if clause.Around(model.Function) == nil {
		return nil
	}
	r := refusedBy(clause, clause.Kid(model.Condition))
	sequels := []model.Sequel{r.sequel()}
	for range mostCallers {
		var call *model.Node
		if call, at = x.callerOf(at, reached); call == nil {
			break
		}
		r = refusedBy(withHandingOn(call.Statement()), call, r.notAbout(call)...)
		r.isCall = true
		sequels = append(sequels, r.sequel())
	}
	return sequels
}

// callerOf returns the call of the guarded code that last led to a place, going by its function's name, and when a run
// came to that call. It is nil if there is none.
func (x *Index) callerOf(inner model.Reach, reached []model.Reach) (call *model.Node, at model.Reach) {
	calls := map[string][]*model.Node{}
	for _, reach := range reached {
		isOwn := reach.File == inner.File && reach.Scope == inner.Scope
		if reach.Loading || isOwn || reach.First > inner.Last || call != nil && reach.Last <= at.Last {
			continue
		}
		if _, isKnown := calls[reach.File]; !isKnown {
			calls[reach.File] = collect([]*model.Node{x.File(reach.File).Root}, func(n *model.Node) bool {
				return n.Called() == inner.Function() && standsInFunction(n)
			})
		}
		isThere := func(n *model.Node) bool { return n.Statement().Line <= reach.Line && reach.Line <= n.EndLine }
		if i := slices.IndexFunc(calls[reach.File], isThere); i >= 0 {
			call, at = calls[reach.File][i], reach
		}
	}
	return call, at
}

// standsInFunction reports whether the statement around a node is in a function, as that of a lambda need not be.
func standsInFunction(n *model.Node) bool {
	statement := n.Statement()
	return statement != nil && statement.Around(model.Function) != nil
}

// notAbout returns the arguments of a call of the refusing function that it does not use up to the clause. It has
// none if they cannot be paired with the parameters.
func (r refused) notAbout(call *model.Node) (arguments []*model.Node) {
	function := r.clause.Around(model.Function)
	parameters, given := function.All(model.Target), call.All(model.Value)
	if len(parameters) == len(given)+1 && call.Kid(model.Callee).Has(model.Member) && parameters[0].Text == "self" {
		parameters = parameters[1:]
	}
	if len(given) != len(parameters) || slices.ContainsFunc(given, func(n *model.Node) bool { return n.Has(model.Pair) }) {
		return nil
	}
	isUsed := func(name string) bool {
		return function.Kid(model.Body).Holds(func(n *model.Node) bool {
			return n.Kind == model.Name && n.Text == name && n.Start < r.clause.End
		})
	}
	for i, parameter := range parameters {
		if parameter.Kind == model.Name && !isUsed(parameter.Text) {
			arguments = append(arguments, given[i])
		}
	}
	return arguments
}

// withHandingOn returns the branch after a statement that hands its error on, or else that statement.
func withHandingOn(statement *model.Node) *model.Node {
	next := following(statement)
	if statement.Kind == model.Assign && next.Has(model.If) && next.Kid(model.Condition).Holds(isError) {
		return next
	}
	return statement
}
