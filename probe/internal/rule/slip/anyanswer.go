package slip

import (
	"fmt"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var anyAnswer = &Rule{
	ID:          "any-answer",
	Explanation: "The check asks only that the answer to a question is there. Yes and no both satisfy it.",
	Cure:        "Check which answer it is.",
	Fixtures: map[string]string{
		"python": "assert motto() == 'read on'\nassert is_open(9) is not None",
		"js":     "expect(motto()).toBe('read on');\nexpect(is_open(9)).toBeDefined();",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		comparison, want := bare(check.Must, true)
		if !comparison.Has(model.Operator) || len(comparison.Kids) != 2 || !comparison.Kids[1].Is(model.Nil) {
			return found
		}
		answer := comparison.Kids[0]
		isOnlyRead := answer.Kind == model.Call || answer.Symbol != nil && len(answer.Symbol.Reads) == 1
		if (comparison.Text == "!=") != want || !isOnlyRead || !t.IsQuestion(answer.Resolved().Called()) || !t.IsResult(answer) {
			return found
		}
		asksAgain := func(n *model.Node) bool { return n != answer.Resolved() && n.Called() == answer.Resolved().Called() }
		if t.Body.Holds(asksAgain) {
			return found // It may tell an answer from none.
		}
		found.Detail = fmt.Sprintf("it passes whether %s is true or false", answer.Source())
		found.Values, found.Stands = t.values(answer), isOfSort(model.Truth)
		return found
	}),
}
