package slip

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var unreadColumn = &Rule{
	ID:          "unread-column",
	Explanation: "The rows of a table say what they expect, and nothing reads that column.",
	Cure:        "Compare the result with it, or remove the column.",
	Fixtures: map[string]string{
		"go": "for _, c := range []struct{ days, want int }{{7, 8}, {9, 10}} {\n" +
			"\tif _, err := Lend(\"Al\", c.days); err != nil {\n\t\tt.Error(err)\n\t}\n}",
		"python": "for days, expected in [(7, 8), (9, 10)]:\n    assert lend('Al', days) > days",
		"js": "for (const row of [{ days: 7, expected: 8 }, { days: 9, expected: 10 }]) {\n" +
			"  expect(lend('Al', row.days)).toBeGreaterThan(row.days);\n}",
	},
	Propose: func(t Test) (slips []model.Slip) {
		first := slices.IndexFunc(t.Checks, func(check *model.Check) bool { return check.Gate != nil && !check.Setup })
		for _, table := range t.tables() {
			if column := cmp.Or(table.unreadVariable(t), table.unreadCell(t)); column != nil && first >= 0 {
				slips = append(slips, model.Slip{
					Place:  column.Place(),
					Gate:   t.Checks[first].Gate,
					Detail: fmt.Sprintf("it never reads the column %s of its table", keyOf(column)),
				})
			}
		}
		return slips
	},
}

// unreadVariable returns one that gets what a row expects, if neither the test nor a fixture reads it.
func (table table) unreadVariable(t Test) *model.Node {
	for _, variable := range table.variables() {
		isInjected := func(n *model.Node) bool { return n.Is(model.Injected) && n.Text == variable.Text }
		injects := func(piece *model.Node) bool { return piece.Holds(isInjected) }
		if expectation.MatchString(variable.Text) && len(variable.Symbol.Reads) == 0 &&
			!slices.ContainsFunc(t.Pieces, injects) && !table.code.Holds(readsAllVariables) {
			return variable
		}
	}
	return nil
}

// unreadCell returns one that holds what a row expects, if the test takes its rows apart and never asks for that key.
func (table table) unreadCell(t Test) *model.Node {
	for _, cell := range table.expectations() {
		if len(table.readsOf(t, keyOf(cell))) == 0 && table.isTakenApart() {
			return cell
		}
	}
	return nil
}

// isTakenApart reports whether a test reads its rows key by key, and hands none whole to code that cannot be read.
func (table table) isTakenApart() bool {
	byKey, whole := map[string]bool{}, map[string]bool{}
	table.code.Walk(func(n *model.Node) bool {
		switch holder := n.Parent; {
		case n.Kind != model.Name || n.Role == model.Target || n.Is(model.Declares):
		case holder.Has(model.Member) && holder.Role != model.Callee && (holder.Text != "" || isText(holder.Kids[1])):
			byKey[n.Text] = true
		case holder.Has(model.Assign) && holder.Kid(model.Target).Text == n.Text:
		default:
			whole[n.Text] = true
		}
		return true
	})
	for _, target := range table.code.All(model.Target) {
		if target.Kind == model.List && !strings.Contains(target.Source(), "...") {
			return target.Holds(func(n *model.Node) bool { return n.Kind == model.Pair })
		}
		if byKey[target.Text] && !whole[target.Text] {
			return true
		}
	}
	return false
}
