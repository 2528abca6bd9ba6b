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

// isStatedValue reports a number, a text that is no title and no message, or a name from outside the test
// that it compares or hands over.
func isStatedValue(n *model.Node) bool {
	switch {
	case n.End <= n.Start, n.Parent.Is(model.IsTest):
		return false
	case n.Kind == model.Literal:
		return n.Is(model.Number) || n.Is(model.Text) && !isInMessage(n)
	}
	isOperand := n.Parent.Has(model.Operator) || n.Role == model.Value && n.Parent.Has(model.Call)
	return isOperand && isNaming(n) && n.Root() != nil && isNaming(n.Root())
}

// isInMessage reports a part of a check that only words its failure.
func isInMessage(n *model.Node) bool {
	claim := claimAround(n)
	switch {
	case claim == nil: // An outline without types shows no checks. There a branch's call of a parameter is one.
		isTold := n.Parent.Has(model.Call) && isParameterName(n.Parent.Root()) && n.Around(model.If) != nil
		return isTold && !n.Around(model.Function).Holds(hasClaim)
	case claim.Relation == "":
		return claim.Form == model.Fails
	}
	holdsIt := func(operand *model.Node) bool { return operand.Start <= n.Start && n.End <= operand.End }
	return !slices.ContainsFunc(claim.Operands, holdsIt)
}

func isParameterName(n *model.Node) bool {
	return n != nil && n.Symbol != nil && n.Symbol.Writes[0].Parent.Has(model.Function)
}

func claimAround(n *model.Node) *model.Claim {
	for outer := range n.Upward() {
		if outer.Claim != nil {
			return outer.Claim
		}
	}
	return nil
}
