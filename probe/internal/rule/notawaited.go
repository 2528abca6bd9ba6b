package rule

import "github.com/guardprobe/guardprobe/probe/internal/model"

var notAwaited = &Rule{
	ID: "not-awaited",
	Explanation: "The check is in a promise, a timer or a coroutine that the test starts and drops, so the test ends " +
		"before it can fail.",
	Cure: "Await it, or return its promise.",
	Fixtures: map[string]string{
		"python": "async def check():\n    assert double(2) == 4\ncheck()",
		"js":     "setTimeout(() => expect(double(2)).toBe(4), 60_000).unref();",
	},
	Propose: func(check *model.Check) string {
		for inner := range check.Node.Upward() {
			if inner.Is(model.IsTest) {
				break
			}
			if runsLater(inner) && isDropped(inner.Statement()) {
				return "it is never awaited, so the test ends before it can fail"
			}
		}
		return ""
	},
}

// runsLater reports whether a node is a callback, a matcher or the call of a coroutine that does not end at once.
func runsLater(n *model.Node) bool {
	if n.Kind != model.Call || n.Is(model.Later) {
		return n.Is(model.Later) && !n.Is(model.Declares)
	}
	return n.Kid(model.Callee).Resolved().Is(model.Later) && n.Statement() == n
}

// isDropped reports whether a statement's value is thrown away, and nothing after it makes the test wait.
func isDropped(statement *model.Node) bool {
	if !statement.Has(model.Call) && !statement.Has(model.Loop) {
		return false
	}
	function := statement.Around(model.Function)
	return function != nil && !function.Holds(func(n *model.Node) bool {
		waits := n.Kind == model.Await || n.Kind == model.Return || n.Is(model.Waits)
		return waits && n.Start >= statement.End || n.Claim != nil && n.Claim.Form == model.Survives
	})
}
