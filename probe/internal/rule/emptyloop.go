package rule

import (
	"fmt"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var emptyLoop = &Rule{
	ID:          "empty-loop",
	Explanation: "The check is in a loop over a list that the test leaves empty, and no run came to it.",
	Cure:        "Put at least one case into it.",
	Fixtures: map[string]string{
		"go":     "var cases []int\nfor _, n := range cases {\n\tif Double(n) != n+n {\n\t\tt.Error(n)\n\t}\n}",
		"python": "cases = []\nfor n in cases:\n    assert double(n) == n + n",
		"js":     "const cases = [];\ncases.forEach((n) => expect(double(n)).toBe(n + n));",
	},
	Propose: func(check *model.Check) string {
		for inner := range check.Node.Upward() {
			if inner.Role != model.Body || !inner.Parent.Has(model.Loop) {
				continue
			}
			if items := inner.Parent.Kid(model.Value); items != nil && staysEmpty(items) {
				return fmt.Sprintf("it loops over %s, which the test leaves empty", items.Source())
			}
		}
		return ""
	},
	Stands: func(check *model.Check, seen Seen) bool {
		return !seen.Checked || check.Must == nil && check.Form == model.Fails
	},
}

// staysEmpty reports whether a list is empty as written, and nothing else has a chance to fill it.
func staysEmpty(items *model.Node) bool {
	if items.Kind != model.Name {
		return items.Kind == model.List && len(items.All(model.Value)) == 0
	}
	variable := items.Symbol
	if variable == nil || len(variable.Writes) != 1 || variable.Writes[0].Around(model.Function) == nil {
		return false
	}
	for _, read := range variable.Reads {
		if !read.Parent.Has(model.Loop) {
			return false
		}
	}
	declared := variable.Writes[0]
	value, exactly := declared.Given()
	if value == nil {
		return declared.Parent.Has(model.Assign)
	}
	return exactly && value.Kind != model.Name && staysEmpty(value)
}
