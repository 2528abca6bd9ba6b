package slip

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var oneSided = &Rule{
	ID: "one-sided",
	Explanation: "The check holds the difference between a result and its expected value against a small tolerance, " +
		"without taking its absolute value. A defect was seen to change the result while the test passed.",
	Cure: "Take the absolute value of the difference.",
	Fixtures: map[string]string{
		"go":     "if due, _ := Lend(\"Al\", 7); float64(due)-8 > 1e-9 {\n\tt.Error(due)\n}",
		"python": "assert lend('Al', 7) - 8 < 1e-9",
		"js":     "expect(lend('Al', 7) - 8).toBeLessThan(1e-9);",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		smaller, larger := ordered(check.Must)
		difference := smaller.Resolved()
		if !difference.Has(model.Operator) || difference.Text != "-" || len(difference.Kids) != 2 ||
			!isTolerance(larger.Resolved()) {
			return found
		}
		if smaller.Symbol != nil && len(smaller.Symbol.Reads) > readsBy(check, smaller) {
			return found // Another check may hold its other side.
		}
		if t.IsResult(difference.Kids[0]) == t.IsResult(difference.Kids[1]) || len(check.Values) == 0 {
			return found // Of two results it may ask that one is not greater.
		}
		found.Detail = fmt.Sprintf("%s may be negative, and then passes however large it is", difference.Source())
		found.Changes = check.Values
		return found
	}),
}

// ordered returns the two sides of a condition that holds if one is below the other. They are nil for any other.
func ordered(condition *model.Node) (smaller, larger *model.Node) {
	comparison, want := bare(condition, true)
	if !comparison.Has(model.Operator) || !slices.Contains([]string{"<", "<=", ">", ">="}, comparison.Text) {
		return nil, nil
	}
	if (comparison.Text[0] == '<') == want {
		return comparison.Kids[0], comparison.Kids[1]
	}
	return comparison.Kids[1], comparison.Kids[0]
}

func isTolerance(n *model.Node) bool {
	const largest = 0.01
	if !n.Is(model.Number) {
		return false
	}
	value, err := strconv.ParseFloat(n.Text, 64)
	return err == nil && value > 0 && value <= largest
}

// readsBy counts how often a check reads a variable, in its condition and in its message.
func readsBy(check *model.Check, variable *model.Node) (count int) {
	for _, read := range variable.Symbol.Reads {
		if read.Within(check.Gate.Node) {
			count++
		}
	}
	return count
}
