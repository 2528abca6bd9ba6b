package outline

import (
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// sweeps reports whether a test hands the code one input after another, and has no column that it fails to read, as
// it might the expected results. It then asks one thing of all those inputs, such as that none is refused.
func sweeps(p *model.Profile, body *model.Node) bool {
	whole := body
	for outer := range body.Upward() {
		if outer.Is(model.IsTest) && !outer.Holds(func(n *model.Node) bool { return isOtherTest(n, body) }) {
			whole = outer
		}
	}
	hasRows := whole.Holds(func(n *model.Node) bool { return n.Is(model.Rows) })
	if !hasRows && !lastCallRepeats(p) {
		return false
	}
	return !whole.Holds(func(n *model.Node) bool { return isUnreadKey(n, whole) || isUnreadVariable(n, hasRows) })
}

func isOtherTest(n, body *model.Node) bool { return n.Is(model.IsTest) && !body.Within(n) }

// lastCallRepeats reports whether the last call that a test's checks ask little of stands in a loop.
func lastCallRepeats(p *model.Profile) bool {
	var last *model.Node
	for _, check := range p.Checks {
		for _, subject := range check.Subjects {
			if subject.Call != nil && (last == nil || subject.Call.End > last.End) {
				last = subject.Call
			}
		}
	}
	return last != nil && last.Around(model.Loop) != nil
}

// isUnreadKey reports the key of a table's row that nothing outside the table names.
func isUnreadKey(n, test *model.Node) bool {
	if n.Kind != model.Pair || n.Text == "" || !n.Parent.Parent.Has(model.List) {
		return false
	}
	table := n.Parent.Parent
	return !test.Holds(func(other *model.Node) bool { return other.Text == n.Text && !other.Within(table) })
}

// isUnreadVariable reports a variable of a loop, or a parameter of a test with rows, that nothing reads.
func isUnreadVariable(n *model.Node, hasRows bool) bool {
	if n.Kind != model.Name || n.Symbol == nil || len(n.Symbol.Reads) > 0 {
		return false
	}
	if n.Text == "self" || strings.HasPrefix(n.Text, "_") {
		return false
	}
	for outer := range n.Upward() {
		if outer.Role == model.Target {
			return outer.Parent.Has(model.Loop) || hasRows && outer.Parent.Has(model.Function)
		}
	}
	return false
}
