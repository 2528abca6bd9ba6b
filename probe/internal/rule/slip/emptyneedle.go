package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

var emptyNeedle = &Rule{
	ID: "empty-needle",
	Explanation: "The check was seen to look for an empty text, which every text contains. Most often a row leaves " +
		"its expected text empty to say that there should be none, and so accepts any.",
	Cure: "Compare the result itself where nothing is expected, or give a text to look for.",
	Fixtures: map[string]string{
		"go": "for _, c := range []struct{ name, want string }{{\"Al\", \"to Al\"}, {\"\", \"\"}} {\n" +
			"\tif !strings.Contains(Slip(c.name, \"1\"), c.want) {\n\t\tt.Error(c.name)\n\t}\n}",
		"python": "for name, want in [('Al', 'to Al'), ('', '')]:\n    assert want in slip(name, '1')",
		"js":     "for (const [name, want] of [['Al', 'to Al'], ['', '']]) {\n  expect(slip(name, '1')).toContain(want);\n}",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		for _, search := range demandedSearches(check.Must, true) {
			part, whole := search.Kids[0], search.Kids[1]
			if !canBeSeen(part) || !canBeSeen(whole) || !t.IsResult(whole) || !t.mayBeLeftEmpty(part) || t.asksApart(part) {
				continue
			}
			found.Detail = fmt.Sprintf("it looks for %s in %s, and in some rows that is empty", part.Source(), whole.Source())
			found.Values = t.values(part, whole)
			if whole.Is(model.Error) {
				found.Values = t.values(part)
			}
			found.MayVary = true
			found.Stands = func(seen []model.Sighting) bool { return seen[0].Blank && isOfSort(model.Word)(seen) }
		}
		return found
	}),
}

// demandedSearches returns the searches in a condition, which may be nil, that help it to its wanted value by a find.
func demandedSearches(condition *model.Node, want bool) (searches []*model.Node) {
	condition, want = bare(condition, want)
	switch {
	case !condition.Has(model.Operator):
	case condition.Text == "&&", condition.Text == "||":
		for _, part := range condition.Kids {
			searches = append(searches, demandedSearches(part, want)...)
		}
	case isSearch(condition) && want:
		searches = append(searches, condition)
	}
	return searches
}

func isSearch(n *model.Node) bool { return n.Has(model.Operator) && n.Text == "in" && len(n.Kids) == 2 }

// asksApart reports whether some check goes by a value other than by looking for it, as one for the empty rows does.
func (t Test) asksApart(needle *model.Node) bool {
	asks := func(condition *model.Node) (found bool) {
		condition.Walk(func(n *model.Node) bool {
			found = found || rule.SameShape(n, needle)
			return !isSearch(n)
		})
		return found
	}
	return slices.ContainsFunc(t.Checks, func(check *model.Check) bool {
		for outer := range check.Node.Upward() {
			if outer.Kind == model.If && !needle.Within(outer) && asks(outer.Kid(model.Condition)) {
				return true
			}
		}
		return asks(check.Must)
	})
}

// mayBeLeftEmpty reports a value that comes from a table, some row of which may give no text and expect nothing else.
// An input is none, since the test then only looks for what it gave.
func (t Test) mayBeLeftEmpty(value *model.Node) bool {
	root := value.Root()
	if root == nil || root.Symbol == nil || isHandedOver(t, value) {
		return false
	}
	isRoot := func(variable *model.Node) bool { return variable.Symbol == root.Symbol }
	return slices.ContainsFunc(t.tables(), func(table table) bool {
		return slices.ContainsFunc(table.variables(), isRoot) &&
			slices.ContainsFunc(table.rows.All(model.Value), func(row *model.Node) bool { return mayExpectNothing(table, row) })
	})
}

// mayExpectNothing reports a row that names no expectation where another does, or that has no keys and an empty text.
func mayExpectNothing(table table, row *model.Node) bool {
	if expectations := table.expectations(); len(expectations) > 0 {
		return !slices.ContainsFunc(expectations, func(cell *model.Node) bool { return cell.Within(row) })
	}
	return row.Holds(func(n *model.Node) bool { return isText(n) && n.Text == "" })
}
