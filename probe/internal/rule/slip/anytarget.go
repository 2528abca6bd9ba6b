package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

var anyTarget = &Rule{
	ID: "any-target",
	Explanation: "The check asks that an error fits into the variable which holds the expected one. That variable's type " +
		"takes every error, so any error satisfies the check, and overwrites the expected one.",
	Cure:     "Use ErrorIs, or a variable of the error's own type.",
	Fixtures: map[string]string{"go testify": "assert.ErrorAs(t, err, &ErrTooLong)"},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		claim := check.Node.Claim
		if claim == nil || len(claim.Operands) < 2 || !claim.Operands[1].Is(model.TakesAny) {
			return found
		}
		got, target := claim.Operands[0], claim.Operands[1].Kids[0]
		looksAtIt := func(n *model.Node) bool { return rule.SameShape(n, got) || rule.SameShape(n, target) }
		pinsIt := func(other *model.Check) bool {
			return other != check && other.Demand == model.Exact && other.Node.Holds(looksAtIt)
		}
		if holdsSomething(target) && !slices.ContainsFunc(t.Checks, pinsIt) {
			found.Detail = fmt.Sprintf("every error fits into %s, so it accepts any error", target.Source())
		}
		return found
	}),
}

// holdsSomething reports anything but a variable of the test that was declared without a value.
func holdsSomething(variable *model.Node) bool {
	if variable.Kind != model.Name || variable.Symbol == nil {
		return true
	}
	return slices.ContainsFunc(variable.Symbol.Writes, func(write *model.Node) bool {
		value, _ := write.Given()
		return write.Is(model.Declares) && value != nil
	})
}
