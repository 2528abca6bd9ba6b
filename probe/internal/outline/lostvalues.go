package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// LostValues returns, as they were written, the inputs and expected values of an old test that its new form does not
// have. For a test that is gone, all edited test files stand for that form. A name that the source has lost is none.
func (d Diff) LostValues(pairing Pairing, gone Lack) (lost []string) {
	heirs := d.Now.closure(pairing.Now).all()
	if len(pairing.Now.Bodies) == 0 {
		for _, path := range d.Code {
			heirs = append(heirs, d.Now.File(path).Root)
		}
	}
	kept := texts(collect(heirs, func(n *model.Node) bool { return n.Kind == model.Literal || isNaming(n) }))
	for _, value := range collect(d.Base.closure(pairing.Old).bodies, isStatedValue) {
		isRenamed := value.Kind != model.Literal && gone.Names[value.Text]
		if !isRenamed && !slices.Contains(kept, value.Text) && !slices.Contains(lost, textOf(value)) {
			lost = append(lost, textOf(value))
		}
	}
	return lost
}

// isStatedValue reports a number, a text that is no title and no message, or a constant that a check looks at.
func isStatedValue(n *model.Node) bool {
	switch {
	case n.End <= n.Start, n.Parent.Is(model.IsTest):
		return false
	case n.Kind == model.Literal:
		return n.Is(model.Number) || n.Is(model.Text) && !isInMessage(n)
	}
	claim := claimAround(n)
	isChecked := claim != nil && (slices.Contains(claim.Operands, n) || n.Role == model.Value && n.Parent.Claim != nil)
	return isChecked && isNaming(n) && n.Root() != nil && isNaming(n.Root())
}

// isInMessage reports a part of a check that only words its failure.
func isInMessage(n *model.Node) bool {
	claim := claimAround(n)
	if claim == nil || claim.Relation == "" {
		return claim != nil && claim.Form == model.Fails
	}
	holdsIt := func(operand *model.Node) bool { return operand.Start <= n.Start && n.End <= operand.End }
	return !slices.ContainsFunc(claim.Operands, holdsIt)
}

func claimAround(n *model.Node) *model.Claim {
	for outer := range n.Upward() {
		if outer.Claim != nil {
			return outer.Claim
		}
	}
	return nil
}
