package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var nearMethod = &Rule{
	ID: "near-method",
	Explanation: "The check forbids the call of a mock's method whose name the project's code has nowhere, while " +
		"the code calls one whose name starts alike.",
	Cure: "Name the method that the code calls. In Python, give the mock a spec.",
	Fixtures: map[string]string{
		"go testify": "till.AssertNotCalled(t, \"RingUp\", 400) // The code calls Ring.",
		"python": "from unittest.mock import Mock\npost = Mock()\nnotify(post, False)\nassert motto() == 'read on'\n" +
			"post.send_mail.assert_not_called()",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		claim := check.Node.Claim
		if claim == nil || claim.Bars == "" {
			return found
		}
		// The test side may keep a mock under a name of its own, or have a library call it.
		namesIt := func(n *model.Node) bool {
			isOfBan := n.Statement() != nil && n.Statement().Claim != nil && n.Statement().Claim.Bars == claim.Bars
			return !isOfBan && (n.Text == claim.Bars || n.Member == claim.Bars)
		}
		holdsIt := func(piece *model.Node) bool { return piece.Holds(namesIt) }
		if holdsIt(t.Body.File.Root) || slices.ContainsFunc(t.Pieces, holdsIt) {
			return found
		}
		found.Detail = fmt.Sprintf("it forbids a call of %s, which the code does not have", claim.Bars)
		found.Near = claim.Bars
		return found
	}),
}
