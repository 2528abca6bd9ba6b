package rule

import "github.com/guardprobe/guardprobe/probe/internal/model"

var notAwaited = &Rule{
	ID: "not-awaited",
	Explanation: "The check is in a promise, a timer or a coroutine that the test starts and drops, so the test ends " +
		"before it can fail.",
	Cure: "Await it, or return its promise. Put a timer or a callback in a promise first.",
	Fixtures: map[string]string{
		"python": "async def check():\n    assert double(2) == 4\ncheck()",
		"js":     "setTimeout(() => expect(double(2)).toBe(4), 60_000).unref();",
	},
	Propose: func(check *model.Check) string {
		if within(check, endsTooLate) || within(check, pollsAlone) {
			return "it is never awaited, so the test ends before it can fail"
		}
		return ""
	},
	// A test that waits for something else may last until the polling gives up. A run must show that it does not.
	Stands: func(check *model.Check, seen Seen) bool {
		return within(check, endsTooLate) || seen.Lost || seen.Staged
	},
}

// within reports whether a check, or something around it in its test, passes a test.
func within(check *model.Check, test func(*model.Node) bool) bool {
	for inner := range check.Node.Upward() {
		if inner.Is(model.IsTest) {
			break
		}
		if test(inner) {
			return true
		}
	}
	return false
}

func endsTooLate(n *model.Node) bool {
	return (runsLater(n) || pollsAlone(n)) && isDropped(n.Statement())
}

// pollsAlone reports a call that polls, and whose promise goes nowhere, or only to an assertion that does not wait.
func pollsAlone(n *model.Node) bool {
	statement := n.Statement()
	if !n.Is(model.Polls) || n.Parent.Has(model.Await) || !statement.Has(model.Call) {
		return false
	}
	claim := statement.Claim
	return statement == n || claim != nil && claim.Relation != "" && claim.Relation != model.Throws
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
