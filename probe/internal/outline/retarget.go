package outline

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// OnlyRetargets reports whether a test differs from its old form only in the module in which it patches a name. That
// follows from how the code imports the name, and changes neither an input nor an expectation.
func (d Diff) OnlyRetargets(old, now model.Test) bool {
	before, after := d.Base.closure(old).all(), d.Now.closure(now).all()
	moved := false
	var isAlike func(a, b *model.Node) bool
	isAlike = func(a, b *model.Node) bool {
		if a.Text != b.Text && patchedName(a) != "" && patchedName(a) == patchedName(b) {
			moved = true
			return true
		}
		return a.Kind == b.Kind && a.Text == b.Text && a.Member == b.Member && slices.EqualFunc(a.Kids, b.Kids, isAlike)
	}
	return slices.EqualFunc(before, after, isAlike) && moved && len(d.Data) == 0
}

// patchedName returns the last name of the dotted path that a call is to put a stand-in at, or "".
func patchedName(n *model.Node) string {
	if !isText(n) || !n.Parent.Is(model.Replaces) || n.Parent.Kid(model.Value) != n || !strings.Contains(n.Text, ".") {
		return ""
	}
	return n.Text[strings.LastIndex(n.Text, ".")+1:]
}
