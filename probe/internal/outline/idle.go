package outline

import (
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// recorder matches the usual names of what takes logs, metrics and traces. It can only keep a warning back.
var recorder = regexp.MustCompile(`(?i)^_*(\w*logger|[gks]?log|log(ging|f|rus)|zap|debugf?|metrics?|statsd|tracer|span|` +
	`telemetry)$|^console\.(debug|trace)$`)

// IsIdle reports a defect that no test is expected to notice: it changes only what is logged, counted or traced, or it
// guts a function that does nothing. The index must have its file loaded.
func (x *Index) IsIdle(m *model.Mutant) bool {
	if m.Operator().Name == model.Gut {
		function := x.innermost(m, func(n *model.Node) bool { return n.Kind == model.Function })
		return function != nil && function.Kid(model.Body).Has(model.Block) && all(function.Kid(model.Body).Kids, doesNothing)
	}
	statement := x.statementOf(m)
	return statement != nil && onlyRecords(statement)
}

func doesNothing(statement *model.Node) bool {
	isZero := func(n *model.Node) bool {
		return isNothing(n) || n.Kind == model.Literal && !n.Is(model.Text) && (n.Text == "0" || n.Text == "false")
	}
	return statement.Kind == model.Return && all(statement.Kids, isZero) || onlyRecords(statement)
}

// onlyRecords reports a call of a logger or its like, and a branch that holds nothing else.
func onlyRecords(n *model.Node) bool {
	switch n.Kind {
	case model.Block:
		return len(n.Kids) > 0 && all(n.Kids, onlyRecords)
	case model.If:
		return all(slices.Concat(n.All(model.Body), n.All(model.Else)), onlyRecords) &&
			!n.Kid(model.Condition).Holds(func(inner *model.Node) bool { return inner.Kind == model.Assign })
	case model.Call:
		return takesRecords(n.Kid(model.Callee))
	}
	return false
}

// takesRecords reports whether some link of a chain such as s.logger.With(x).Info is a logger or its like.
func takesRecords(n *model.Node) bool {
	switch n.Kind {
	case model.Call:
		return takesRecords(n.Kid(model.Callee))
	case model.Member:
		return recorder.MatchString(n.Text) || recorder.MatchString(n.Source()) || takesRecords(n.Kids[0])
	}
	return n.Kind == model.Name && recorder.MatchString(n.Text)
}

func all(nodes []*model.Node, holds func(*model.Node) bool) bool {
	return !slices.ContainsFunc(nodes, func(n *model.Node) bool { return !holds(n) })
}
