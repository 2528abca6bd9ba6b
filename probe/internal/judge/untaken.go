package judge

import "github.com/guardprobe/guardprobe/probe/internal/model"

// hasAlternative reports a check in an arm that the test did not take, where the arm that it took has a check too.
// A handler and the block that it guards are such arms as well.
func (t *Tally) hasAlternative(i int) bool {
	checks := t.record.Guard.Profile.Checks
	checksWithin := func(code *model.Node) bool {
		return t.any(func(other int) bool {
			gate := checks[other].Gate
			return t.Checks[other].Checked && gate != nil && gate.Node != code && gate.Node.Within(code)
		})
	}
	for arm := range checks[i].Gate.Node.Upward() {
		if arm.Parent.Has(model.If) && arm.Kind == model.Block && !checksWithin(arm) && checksWithin(t.choiceOf(arm.Parent)) {
			return true
		}
		if arm.Kind == model.Catch && !checksWithin(arm) && checksWithin(arm.Parent.Kid(model.Body)) {
			return true
		}
	}
	return false
}

// choiceOf returns the switch, or the whole chain of ifs, that a branch is a part of. It is nil for a chain that has no
// last else and is passed more than once, since the test may then have got through it without any arm.
func (t *Tally) choiceOf(branch *model.Node) *model.Node {
	if branch.Role == "" && !branch.Parent.Has(model.Block) {
		return branch.Parent
	}
	last := branch
	for last.Has(model.If) {
		last = last.Kid(model.Else)
		if isLink(last) {
			last = last.Kids[0]
		}
	}
	if last == nil && (len(t.rows) > 1 || isRepeated(branch)) {
		return nil
	}
	for branch.Role == model.Else || isLink(branch.Parent) {
		branch = branch.Parent
	}
	return branch
}

// isRepeated reports a statement in a loop, a callback or a helper.
func isRepeated(statement *model.Node) bool {
	function := statement.Around(model.Function)
	isInTest := function.Is(model.IsTest) || function != nil && function.Parent.Is(model.IsTest)
	return !isInTest || statement.Around(model.Loop) != nil
}

// isLink reports the block that some languages make up around the if of an else-if.
func isLink(n *model.Node) bool {
	return n.Has(model.Block) && n.Role == model.Else && len(n.Kids) == 1 && n.Kids[0].Kind == model.If &&
		n.Kids[0].Start == n.Start
}
