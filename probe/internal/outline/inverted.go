package outline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var (
	expectation = regexp.MustCompile(`(?i)\b(want|wanted|expected)(\b|[A-Z_])`)
	denial      = regexp.MustCompile(`(?i)\b(not|no|non|never|differ\w*|other|another|distinct|same|equal|unique|` +
		`change\w*|new|than)\b|n't|!=`)
)

// seemsInverted reports a check that fails when two values are equal, and then complains that one of them was expected.
// That goes by its message or a variable's name, so it can only lead to a warning.
func (r *Reader) seemsInverted(check *model.Check) bool {
	if check.Form == model.Helper {
		return slices.ContainsFunc(check.Inner, func(inner *model.Check) bool { return inner.Inverted })
	}
	sides := compared(check, "!=")
	if sides == nil {
		return false
	}
	isEmpty := func(n *model.Node) bool { return isNothing(n) || n.Is(model.Number) && n.Text == "0" }
	a, b := sides[0], sides[1]
	if isEmpty(a) || isEmpty(b) || r.dependsOn(a, guarded) && r.dependsOn(b, guarded) && check.Form != model.Fails {
		return false
	}
	if check.Form != model.Fails {
		return isExpected(a) || isExpected(b)
	}
	_, message := mentions(check.Node)
	said := strings.Join(message, " ")
	shows := func(side *model.Node) bool {
		if root := side.Root(); root != nil {
			return check.Node.Holds(func(n *model.Node) bool { return n.Kind == model.Name && n.Text == root.Text })
		}
		return side.Kind == model.Literal && strings.Contains(check.Node.Source(), side.Text)
	}
	return expectation.MatchString(said) && !denial.MatchString(said) && shows(a) && shows(b)
}

// compared returns the two values of which a check demands a relation, "==" or "!=". It is nil for any other check.
func compared(check *model.Check, relation string) []*model.Node {
	must := check.Must
	for must.Has(model.Operator) && must.Text == "!" {
		must, relation = must.Kids[0], negated[relation]
	}
	if !must.Has(model.Operator) || len(must.Kids) != 2 || mirrored[must.Text] != relation {
		return nil
	}
	return must.Kids
}

// excuseContrasts clears the suspicion from a check whose forbidden value another check demands, as when a test compares
// before and after a step. It is that other check which expects the value.
func excuseContrasts(checks []*model.Check) {
	demanded := map[*model.Symbol]bool{}
	for _, check := range checks {
		for _, side := range compared(check, "==") {
			if isExpected(side) && side.Symbol != nil && len(side.Symbol.Writes) == 1 {
				demanded[side.Symbol] = true
			}
		}
	}
	for _, check := range checks {
		if slices.ContainsFunc(compared(check, "!="), func(side *model.Node) bool { return demanded[side.Symbol] }) {
			check.Inverted, check.Insists = false, false
		}
	}
}

func isExpected(n *model.Node) bool {
	return n.Kind != model.Literal && expectation.MatchString(n.Text)
}
