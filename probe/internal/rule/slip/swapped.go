package slip

import (
	"fmt"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var swapped = &Rule{
	ID:          "swapped",
	Explanation: "The check looks for the result in the expected text, and not for that text in the result.",
	Cure:        "Swap the two, or compare them.",
	Fixtures: map[string]string{
		"go":     "if !strings.Contains(\"lent to Al\", Slip(\"Al\", \"1\")) {\n\tt.Error(\"wrong\")\n}",
		"python": "assert slip('Al', '1') in ('lent to Al')",
		"js":     "expect('lent to Al').toContain(slip('Al', '1'));",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		search, _ := bare(check.Must, true)
		if !search.Has(model.Operator) || search.Text != "in" || len(search.Kids) != 2 {
			return found
		}
		part, whole := search.Kids[0], search.Kids[1]
		if !canBeSeen(part) || !t.IsResult(part) || !isExpectedText(t, whole) || inLoopOverResult(t, check.Node) {
			return found
		}
		found.Detail = fmt.Sprintf("it looks for %s in %s, and not the other way round", part.Source(), whole.Source())
		found.Changes, found.Values = t.values(part), t.values(part)
		if canBeSeen(whole) {
			found.Values = t.values(part, whole)
		}
		isLetter := func(value model.Sighting) bool { return len([]rune(value.Shown)) == 1 } // One of an alphabet.
		found.Stands = func(seen []model.Sighting) bool { return isOfSort(model.Word)(seen) && !isLetter(seen[0]) }
		return found
	}),
}

// isExpectedText reports a text that the test spells. An input is none, since a result may well be a part of that.
func isExpectedText(t Test, n *model.Node) bool {
	return (isText(n.Resolved()) || isCell(n)) && !isHandedOver(t, n)
}

// isHandedOver reports a value that the test also gives to a call which is no check.
func isHandedOver(t Test, n *model.Node) bool {
	isSame := func(argument *model.Node) bool { return canBeSeen(argument) && argument.Source() == n.Source() }
	return t.Body.Holds(func(call *model.Node) bool {
		acts := call.Kind == model.Call && call.Claim == nil && !call.Is(model.IsTest) && !call.Root().Is(model.Builtin)
		return acts && call.Holds(isSame)
	})
}

// isCell reports a field of the row at which a loop over a spelled list has arrived.
func isCell(n *model.Node) bool {
	if !n.Has(model.Member) || n.Kids[0].Kind != model.Name || n.Kids[0].Symbol == nil {
		return false
	}
	loop := n.Kids[0].Symbol.Writes[0].Parent
	return loop.Has(model.Loop) && loop.Kid(model.Value).Resolved().Has(model.List)
}

func inLoopOverResult(t Test, n *model.Node) bool {
	loop := n.Around(model.Loop)
	return loop != nil && loop.Kid(model.Value) != nil && t.IsResult(loop.Kid(model.Value))
}
