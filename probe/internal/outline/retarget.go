package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// OnlyRetargets reports whether a test differs from its old form only in the module through which it patches some
// declaration. That follows from how the code imports it, and changes neither an input nor an expectation.
func (d Diff) OnlyRetargets(old, now model.Test) bool {
	before, after := d.Base.closure(old).all(), d.Now.closure(now).all()
	moved := false
	var isAlike func(a, b *model.Node) bool
	isAlike = func(a, b *model.Node) bool {
		if a.Text != b.Text && isPatched(a) && isPatched(b) && a.Origin == b.Origin && a.Member == b.Member {
			moved = true
			return true
		}
		isSameNode := a.Kind == b.Kind && a.Text == b.Text && a.Member == b.Member && a.Module == b.Module
		return isSameNode && slices.EqualFunc(a.Kids, b.Kids, isAlike)
	}
	return slices.EqualFunc(before, after, isAlike) && moved && len(d.Data) == 0
}

// isPatched reports a text that tells a call which declaration of the repository to put a stand-in for.
func isPatched(n *model.Node) bool {
	return n.Origin != "" && n.Parent.Is(model.Replaces) && n.Parent.Kid(model.Value) == n
}

// TakesMore reports whether the change gives more parameters to a function of the test side that has some name. A
// stand-in needs them once the code calls it with more arguments.
func (d Diff) TakesMore(name string) bool {
	most := func(x *Index) (parameters int) {
		for _, file := range d.Code {
			x.File(file).Root.Walk(func(n *model.Node) bool {
				if n.Kind == model.Function && !n.Is(model.IsTest) && calledAs(n) == name {
					parameters = max(parameters, 1+len(n.All(model.Target)))
				}
				return true
			})
		}
		return parameters
	}
	before := most(d.Base)
	return before > 0 && most(d.Now) > before
}
