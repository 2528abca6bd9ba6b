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
