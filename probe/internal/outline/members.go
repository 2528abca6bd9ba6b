package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Family is a test that runs others which are declared apart from it, as the methods of a suite are.
type Family struct {
	Head    model.Test
	Members []model.Test
}

// OnlyInMembers reports whether all that the change does to a family is done to some of its members, or adds or removes
// some.
func (d Diff) OnlyInMembers(old, now Family) bool {
	before, after := d.Base.besideMembers(old), d.Now.besideMembers(now)
	return len(old.Members) > 0 && len(now.Members) > 0 && slices.Equal(sortedDigests(before), sortedDigests(after)) &&
		len(d.dataNamed(now.Head, closure{used: after})) == 0
}

// besideMembers returns the pieces that a family's head depends on, and none of its members.
func (x *Index) besideMembers(family Family) []*model.Node {
	ofMember := map[*model.Node]bool{}
	for _, member := range family.Members {
		for _, piece := range x.closure(member).all() {
			ofMember[piece] = true
		}
	}
	return lang.Where(x.closure(family.Head).all(), func(piece *model.Node) bool {
		return !ofMember[piece] && piece.Kind != model.Import
	})
}

func sortedDigests(pieces []*model.Node) (digests []string) {
	for _, piece := range pieces {
		digests = append(digests, digest(piece))
	}
	slices.Sort(digests)
	return digests
}
