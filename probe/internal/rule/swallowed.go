package rule

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var swallowed = &Rule{
	ID: "swallowed",
	Explanation: "The check was seen to fail while the test passed, because a handler around it discards the failure, " +
		"or takes it for the error that the test expects. Or it runs in a thread, where a failure goes unheard.",
	Cure: "Take it out of the handler or the thread, or pass the failure on, or have the handler check which error came.",
	Fixtures: map[string]string{
		"python": "try:\n    assert double(2) == 4\nexcept Exception:\n    pass",
		"js":     "try {\n  expect(double(2)).toBe(4);\n} catch (error) {\n  console.log(error);\n}",
	},
	Propose: func(check *model.Check) string {
		if check.Form == model.Tentative || countsAssertions(check.Node) {
			return ""
		}
		if demandsError(check) {
			return "the handler takes its failure for the expected error, so the test passes when no error comes"
		}
		if check.Form == model.Raises {
			return ""
		}
		function := check.Node.Around(model.Function)
		if check.Form == model.Asserts && isDetached(function) && endsWith(function, check.Node) {
			return "it fails in a thread, and that fails no test"
		}
		for inner := range check.Node.Upward() {
			if inner.Kind == model.Function {
				break
			}
			if inner.Role == model.Body && inner.Parent.Has(model.Try) && discards(inner.Parent) {
				return "its failure is caught and discarded"
			}
		}
		return ""
	},
	Stands: func(check *model.Check, seen Seen) bool {
		return seen.Lost || seen.Staged && check.Form != model.Raises
	},
}

// isDetached reports a function, which may be nil, that is only ever handed to a thread.
func isDetached(function *model.Node) bool {
	if function == nil || function.Symbol == nil {
		return false
	}
	isOtherUse := func(read *model.Node) bool { return !read.Around(model.Call).Is(model.Detaches) }
	return len(function.Symbol.Reads) > 0 && !slices.ContainsFunc(function.Symbol.Reads, isOtherUse)
}

// endsWith reports whether nothing but checks follows a statement of a function, so that its failure leaves nothing
// undone which the test could miss.
func endsWith(function, statement *model.Node) bool {
	statements := function.Kid(model.Body).Kids
	i := slices.Index(statements, statement)
	return i >= 0 && !slices.ContainsFunc(statements[i:], func(n *model.Node) bool { return n.Claim == nil })
}

// demandsError reports a statement that always fails, at the end of a try whose handler checks the error. It is there
// for the case that what comes before it raises nothing.
func demandsError(check *model.Check) bool {
	statement := check.Node.Statement()
	body := statement.Parent
	if check.Form != model.Fails && check.Form != model.Raises || body == nil || body.Role != model.Body {
		return false
	}
	isLast := len(body.Kids) > 1 && body.Kids[len(body.Kids)-1] == statement
	checks := func(kid *model.Node) bool {
		return kid.Kind == model.Catch && kid.Holds(func(n *model.Node) bool { return n.Claim != nil })
	}
	return isLast && body.Parent.Has(model.Try) && slices.ContainsFunc(body.Parent.Kids, checks)
}

// discards reports whether a try statement has a handler that at most prints, and no sign that a failure is expected
// or tried again: no other branch, and no way out of its body that would skip what follows.
func discards(try *model.Node) bool {
	leaves := func(n *model.Node) bool { return n.Kind == model.Return || n.Kind == model.Jump }
	acts := func(statement *model.Node) bool { return !statement.Is(model.Prints) }
	return try.Kid(model.Else) == nil && !try.Kid(model.Body).Holds(leaves) && !notesItsEnd(try.Kid(model.Body)) &&
		slices.ContainsFunc(try.Kids, func(kid *model.Node) bool {
			return kid.Kind == model.Catch && !slices.ContainsFunc(kid.Kid(model.Body).Kids, acts)
		})
}

// notesItsEnd reports a body that goes on to note that it was not left, as a test of an assertion does.
func notesItsEnd(body *model.Node) bool {
	return len(body.Kids) > 1 && body.Kids[len(body.Kids)-1].Kind == model.Assign
}
