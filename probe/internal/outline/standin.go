package outline

import (
	"slices"
	"strings"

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
			if onlyTakesMore(old, after[i]) {
				widened[old] = after[i]
			}
		}
	}
	return widened
}

// onlyTakesMore reports whether a function's head has gained parameters at one place, and is otherwise as it was. A
// default value is an input of the test.
func onlyTakesMore(old, now *model.Node) bool {
	was, is := strings.Join(strings.Fields(headOf(old)), ""), strings.Join(strings.Fields(headOf(now)), "")
	before := old.All(model.Target)
	if len(now.All(model.Target)) <= len(before) || len(is) <= len(was) || hidesName(old, now) {
		return false
	}
	for at := 1; at < len(was); at++ {
		startsParameter := len(before) == 0 || is[at] == ',' || was[at-1] == ',' ||
			is[at+len(is)-len(was)-1] == ',' && strings.HasPrefix(was[at:], before[0].Text)
		if startsParameter && strings.HasPrefix(is, was[:at]) && strings.HasSuffix(is, was[at:]) {
			return true
		}
	}
	return false
}

// hidesName reports whether a new parameter has a name that the old body took from elsewhere.
func hidesName(old, now *model.Node) bool {
	return slices.ContainsFunc(now.All(model.Target), func(parameter *model.Node) bool {
		isAlike := func(n *model.Node) bool { return n.Kind == model.Name && n.Text == parameter.Text }
		return !slices.ContainsFunc(old.All(model.Target), isAlike) && old.Holds(isAlike)
	})
}
