package outline

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// sweeps reports whether a test hands the code one input after another, and has no column that it fails to read, as
// it might the expected results. It then asks one thing of all those inputs, such as that none is refused.
func (r *Reader) sweeps(p *model.Profile, body *model.Node) bool {
	if loop := r.feedingLoop(lastCall(p)); loop != nil {
		return readsAll(loop.Kid(model.Value).Resolved(), loop.All(model.Target), loop)
	}
	if body.Parent.Is(model.IsTest) {
		body = body.Parent
	}
	tables := collect([]*model.Node{body}, func(n *model.Node) bool { return n.Is(model.Rows) })
	functions := collect([]*model.Node{body}, func(n *model.Node) bool { return n.Kind == model.Function })
	return len(tables) > 0 && len(functions) > 0 && readsAll(tables[0], functions[0].All(model.Target), body)
}

// lastCall returns the last call that a test's checks ask little of, or nil.
func lastCall(p *model.Profile) (last *model.Node) {
	for _, check := range p.Checks {
		for _, subject := range check.Subjects {
			if subject.Call != nil && (last == nil || subject.Call.End > last.End) {
				last = subject.Call
			}
		}
	}
	return last
}

// feedingLoop returns the loop around a call, which may be nil, whose variables the call is handed. It may be nil too.
func (r *Reader) feedingLoop(call *model.Node) *model.Node {
	for outer := range call.Upward() {
		if outer.Role != model.Body || !outer.Parent.Has(model.Loop) || outer.Parent.Kid(model.Value) == nil {
			continue
		}
		loop, feeds := outer.Parent, false
		isVariable := func(write *model.Node) bool { return write.Within(loop) && !write.Within(outer) }
		r.sources(call, func(n *model.Node) bool {
			feeds = feeds || n.Symbol != nil && slices.ContainsFunc(n.Symbol.Writes, isVariable)
			return !feeds
		})
		if feeds {
			return loop
		}
	}
	return nil
}

// readsAll reports whether some code reads the variables that get a table's rows, and names each key of those.
func readsAll(table *model.Node, variables []*model.Node, code *model.Node) bool {
	isUnread := func(n *model.Node) bool {
		isSpare := n.Text == "self" || strings.HasPrefix(n.Text, "_")
		return n.Kind == model.Name && n.Symbol != nil && len(n.Symbol.Reads) == 0 && !isSpare
	}
	isUnnamed := func(key string) bool {
		return !code.Holds(func(n *model.Node) bool { return n.Text == key && !n.Within(table) })
	}
	isTakenApart := func(n *model.Node) bool {
		isOfField := func(read *model.Node) bool { return read.Parent.Has(model.Member) }
		return n.Kind == model.Pair || n.Symbol != nil && slices.ContainsFunc(n.Symbol.Reads, isOfField)
	}
	isHandedWhole := len(collect(variables, isTakenApart)) == 0
	return len(collect(variables, isUnread)) == 0 && (isHandedWhole || !slices.ContainsFunc(columnsOf(table), isUnnamed))
}

// columnsOf returns the keys in the rows of a list or a map.
func columnsOf(table *model.Node) (keys []string) {
	for _, row := range table.Kids {
		if row.Kind == model.Pair {
			row = row.Kid(model.Value)
		}
		if !row.Has(model.List) {
			continue
		}
		for _, cell := range row.Kids {
			if key := cell.Kid(model.Target); cell.Kind == model.Pair && key != nil {
				keys = append(keys, key.Text)
			} else if cell.Kind == model.Pair {
				keys = append(keys, cell.Text)
			}
		}
	}
	return keys
}
