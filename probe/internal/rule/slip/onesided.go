package slip

import (
	"fmt"
	"math"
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
		const largest = 0.01
		difference := smaller.Resolved()
		tolerance, isSpelled := numberOf(larger.Resolved())
		subtracts := difference.Has(model.Operator) && difference.Text == "-" && len(difference.Kids) == 2
		if !subtracts || !isSpelled || tolerance <= 0 || tolerance > largest {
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
		found.Values, found.Stands = t.nearlyEqual(difference.Kids, tolerance)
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

func numberOf(n *model.Node) (value float64, ok bool) {
	if !n.Is(model.Number) {
		return 0, false
	}
	value, err := strconv.ParseFloat(n.Text, 64)
	return value, err == nil
}

// nearlyEqual returns where two sides can be seen, and what tells whether they then lie within a tolerance. If they do
// not on clean code, the check may mean one to be a bound of the other.
func (t Test) nearlyEqual(sides []*model.Node, tolerance float64) ([]*model.Point, func([]model.Sighting) bool) {
	var spelled []float64
	var points []*model.Point
	for _, side := range sides {
		for (side.Kind == "" || side.Kid(model.Callee).Is(model.Builtin)) && len(side.All(model.Value)) == 1 {
			side = side.Kid(model.Value) // A conversion.
		}
		if value, ok := numberOf(side.Resolved()); ok {
			spelled = append(spelled, value)
		} else if canBeSeen(side) {
			points = append(points, t.values(side)...)
		}
	}
	return points, func(seen []model.Sighting) bool {
		values := slices.Clone(spelled)
		for _, sighting := range seen {
			if value, err := strconv.ParseFloat(sighting.Shown, 64); err == nil {
				values = append(values, value)
			}
		}
		return len(values) == 2 && math.Abs(values[0]-values[1]) <= tolerance
	}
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
