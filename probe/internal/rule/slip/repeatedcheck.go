package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

var repeatedCheck = &Rule{
	ID: "repeated-check",
	Explanation: "The check is a copy of the one before it, and nothing runs in between. It was likely meant to look " +
		"at something else.",
	Cure: "Have it check what it was meant to, or remove it.",
	Fixtures: map[string]string{
		"go": "first, second := Slip(\"Al\", \"1\"), Slip(\"Bo\", \"2\")\nif first != \"lent to Al\" {\n\tt.Error(first)\n}\n" +
			"if first != \"lent to Al\" {\n\tt.Error(second)\n}",
		"python": "desk = Desk('Al')\nassert desk.clerk == 'clerk Al'\nassert desk.clerk == 'clerk Al'",
		"js": "const desk = new Desk('Al');\nexpect(desk.clerk).toBe('clerk Al');\n" +
			"expect(desk.clerk).toBe('clerk Al');",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		statement := check.Gate.Node.Statement()
		if statement == nil || check.Must == nil || check.Must.Holds(mayAct) || !isOnlyCheck(check, statement) {
			return found
		}
		at := slices.Index(statement.Parent.Kids, statement)
		for _, earlier := range t.Checks {
			isJustBefore := at > 0 && earlier.Gate != nil && earlier.Gate.Node.Statement() == statement.Parent.Kids[at-1]
			if !isJustBefore || earlier.Text != check.Text || earlier.Must == nil || !rule.SameShape(earlier.Must, check.Must) {
				continue
			}
			found.Detail = fmt.Sprintf("it repeats the check of line %d", earlier.Line)
			if search, _ := bare(check.Must, true); isSearch(search) && canBeSeen(search.Kids[1]) {
				found.Values, found.Stands = t.values(search.Kids[1]), isOfSort(model.Word, model.Data) // No iterator.
			}
			if check.Must.Holds(func(n *model.Node) bool { return n.Kind == model.Member }) {
				found.Follows = earlier.Gate // A member may be a getter, which a test rightly asks twice.
			}
		}
		return found
	}),
}

// mayAct reports an expression whose value may differ each time, though it runs no guarded code.
func mayAct(n *model.Node) bool {
	isLength := n.Is(model.NotNegative)
	return n.Kind == model.Call && !isLength || n.Kind == model.Await || n.Kind == model.Function
}

// isOnlyCheck reports a statement that assigns nothing on the way to its check.
func isOnlyCheck(check *model.Check, statement *model.Node) bool {
	return check.Form != model.Helper && !statement.Holds(func(n *model.Node) bool { return n.Kind == model.Assign })
}
