package model

// Prepares reports whether a clean run made a hidden check before the test's own code began. Such a check is the same
// for every test around it, and shows nothing of this one. It may be made again before each row.
func (p *Profile) Prepares(check *Check, clean Trace) bool {
	if p.Opening == nil || check.Gate == nil || failsLater(check) {
		return false
	}
	visit := clean.Checked[check.Gate.ID]
	return visit.First > 0 && visit.First < clean.Checked[p.Opening.ID].First
}

// OnlyPrepares reports such a check that was not made again.
func (p *Profile) OnlyPrepares(check *Check, clean Trace) bool {
	return p.Prepares(check, clean) && clean.Checked[check.Gate.ID].Last < clean.Checked[p.Opening.ID].First
}

// failsLater reports a check that is only laid at its gate: a callback, an expectation, or a block around other code.
func failsLater(check *Check) bool {
	n := check.Node
	return n.Around(Function) != check.Gate.Node.Around(Function) || n.Kid(Body) != nil ||
		n.Claim != nil && n.Claim.Relation == Receives
}
