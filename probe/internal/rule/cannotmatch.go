package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var cannotMatch = &Rule{
	ID: "cannot-match",
	Explanation: "The check forbids a call that the mock cannot record. testify's AssertNotCalled matches only a call with " +
		"just the arguments that it is given.",
	Cure: "Give it each argument, as mock.Anything if any will do, or check that the number of calls is 0.",
	Fixtures: map[string]string{
		"go testify": "mailer.AssertNotCalled(t, \"Send\") // Send takes an address.",
	},
	Propose: func(check *model.Check) string {
		const before = 2 // The test and the method's name come before the arguments.
		given := len(check.Node.All(model.Value)) - before
		mayMatch := func(recorder *model.Node) bool {
			return len(recorder.All(model.Value)) == given || spreads(recorder) || spreads(check.Node)
		}
		if len(check.Recorders) == 0 || slices.ContainsFunc(check.Recorders, mayMatch) {
			return ""
		}
		return fmt.Sprintf("it forbids only a call whose number of arguments is %d, and the mock records %s",
			given, check.Recorders[0].Source())
	},
}

func spreads(call *model.Node) bool { return strings.Contains(call.Source(), "...") }
