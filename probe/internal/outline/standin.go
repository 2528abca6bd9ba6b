package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Widened returns the functions of an old test that were called with too many arguments, each with its new form, which
// takes more. Those are stand-ins that follow how the code calls them.
func (d Diff) Widened(pairing Pairing) map[*model.Node]*model.Node {
	widened := map[*model.Node]*model.Node{}
	for _, name := range pairing.Missing {
		isNamed := func(n *model.Node) bool {
			isHelper := n.Kind == model.Function && !n.Is(model.IsTest) && n.Kid(model.Body) != nil
			return isHelper && (n.Text == name || !n.Is(model.Declares))
		}
		before := collect(d.Base.closure(pairing.Old).all(), isNamed)
		after := collect(d.Now.closure(pairing.Now).all(), isNamed)
		if len(before) != len(after) {
			continue
		}
		for i, old := range before {
			if was, is := texts(old.All(model.Target)), texts(after[i].All(model.Target)); len(is) > len(was) &&
				slices.Equal(is[:len(was)], was) {
				widened[old] = after[i]
			}
		}
	}
	return widened
}
