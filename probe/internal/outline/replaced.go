package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// replaced returns the members that the change assigns to in files without tests, as a set-up file does that puts
// another function in the place of an assertion. The runner may load such a file though no test imports it.
func (d Diff) replaced() (names []string) {
	for _, file := range d.Code {
		now := d.Now.File(file).Root
		if holdsTest(now) {
			continue
		}
		var old []string
		for _, assignment := range memberAssignments(d.Base.File(file).Root) {
			old = append(old, digest(assignment))
		}
		for _, assignment := range memberAssignments(now) {
			if !slices.Contains(old, digest(assignment)) {
				names = append(names, assignment.Kid(model.Target).Text)
			}
		}
	}
	return names
}

// memberAssignments returns the assignments to a member of something that is imported or global.
func memberAssignments(root *model.Node) []*model.Node {
	return collect([]*model.Node{root}, func(n *model.Node) bool {
		target := n.Kid(model.Target)
		if n.Kind != model.Assign || !target.Has(model.Member) || target.Root() == nil {
			return false
		}
		return target.Root().Symbol == nil || importOf(target.Root().Symbol) != nil
	})
}

// callsAny reports whether a test or its helpers call something by one of some names.
func (c closure) callsAny(names []string) bool {
	return len(names) > 0 && len(collect(c.used, func(n *model.Node) bool {
		return n.Kind == model.Call && slices.Contains(names, n.Called())
	})) > 0
}
