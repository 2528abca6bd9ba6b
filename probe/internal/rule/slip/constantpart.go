package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var constantPart = &Rule{
	ID:          "constant-part",
	Explanation: "The check joins a text to something else with an \"and\". That text is always true, and is compared with nothing.",
	Cure:        "Give each text a comparison of its own.",
	Fixtures: map[string]string{
		"python": "assert 'lent' and 'Al' in slip('Al', '1')",
		"js":     "expect(slip('Al', '1')).toContain('lent' && 'Al');",
	},
	Propose: ofEachCheck(func(_ Test, check *model.Check) (found model.Slip) {
		check.Must.Walk(func(n *model.Node) bool {
			if n.Kind == model.Operator && n.Text == "&&" {
				if i := slices.IndexFunc(n.Kids[:len(n.Kids)-1], isText); i >= 0 {
					found.Detail = fmt.Sprintf("it never looks for %s, which only counts as true", n.Kids[i].Source())
				}
			}
			return n.Kind == model.Operator
		})
		return found
	}),
}
