// Package slip holds the mistakes in a test's writing that let wrong results pass, though other defects may still turn
// the test red, one to a file. Each leads to a warning, once runs have borne it out. docs/rules.md is made from these
// values.
package slip

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Rule is one such mistake.
type Rule struct {
	ID          string
	Explanation string
	Cure        string
	// Fixtures has, for each language in which the mistake can be made, the body of a test that makes it. The table of
	// hazards runs them all on a library's code.
	Fixtures map[string]string

	Propose func(Test) []model.Slip
}

// A Test is what the rules get to see of one.
type Test struct {
	Body       *model.Node
	Statements []*model.Node  // Its own, at any depth, and not those of the tests that it holds.
	Checks     []*model.Check // Its own, and those of its helpers.
	Pieces     []*model.Node  // All the test-side code that it depends on.

	GivesResult func(call *model.Node) bool  // It is a call of the guarded code.
	IsResult    func(value *model.Node) bool // It may come from such a call, or from a panic of one.
	HelpersOf   func(call *model.Node) []*model.Node
	IsQuestion  func(name string) bool
	Watch       func(model.PointKind, *model.Node) *model.Point
}

// All holds the rules, in the order in which they are asked.
var All = []*Rule{
	strayOperand, strayText, anyTarget, swapped, position, uncalled, anyAnswer, eitherOr, constantPart, oneSided,
	nearBan, nearMethod, emptyNeedle, allOfNone, staleCheck, repeatedCheck, unreadResult, unreadParameter, unreadColumn,
	onlyAllowed, earlyReturn, lastRound, sharedRow, late, severalAnswers,
}

// Find returns what the rules suspect in a test.
func Find(test Test) (slips []model.Slip) {
	for _, rule := range All {
		for _, found := range rule.Propose(test) {
			found.Rule, found.Cure = rule.ID, rule.Cure
			slips = append(slips, found)
		}
	}
	return slips
}

// ofEachCheck makes a rule's proposal from one that looks at a single check, and has no detail if all is well.
func ofEachCheck(propose func(Test, *model.Check) model.Slip) func(Test) []model.Slip {
	return func(test Test) (slips []model.Slip) {
		for _, check := range test.Checks {
			if check.Setup || check.Gate == nil || check.Form == model.Logs {
				continue
			}
			if found := propose(test, check); found.Detail != "" {
				found.Place, found.Gate = check.Place, check.Gate
				slips = append(slips, found)
			}
		}
		return slips
	}
}

// values returns the points at which some expressions can be seen.
func (t Test) values(nodes ...*model.Node) (points []*model.Point) {
	for _, n := range nodes {
		points = append(points, t.Watch(model.ValuePoint, n))
	}
	return points
}

// bare returns a condition without the negations around it, and the value that it must then have.
func bare(condition *model.Node, want bool) (*model.Node, bool) {
	for condition.Has(model.Operator) && condition.Text == "!" {
		condition, want = condition.Kids[0], !want
	}
	return condition, want
}

// mustBeTrue returns the value of which a check asks only that it is true as a condition, or nil.
func mustBeTrue(check *model.Check) *model.Node {
	if value, want := bare(check.Must, true); want && canBeSeen(value) {
		return value
	}
	return nil
}

// canBeSeen reports an expression, which may be nil, whose value a run can note.
func canBeSeen(n *model.Node) bool {
	kinds := []model.Kind{model.Name, model.Member, model.Call, model.Await}
	return n != nil && n.End > n.Start && slices.Contains(kinds, n.Kind)
}

func isText(n *model.Node) bool { return n.Has(model.Literal) && n.Is(model.Text) }

func isOfSort(sorts ...model.Sort) func([]model.Sighting) bool {
	return func(seen []model.Sighting) bool {
		return !slices.ContainsFunc(seen, func(value model.Sighting) bool { return !slices.Contains(sorts, value.Sort) })
	}
}
