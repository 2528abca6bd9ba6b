package outline

import (
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// question matches the names of functions that are called for their answer. It can only lead to a warning.
var question = regexp.MustCompile(`^([Ii]s|[Hh]as|[Aa]re|[Cc]an)($|[A-Z_])|[Ee]qual|^(is|all)(close|instance|subclass)$|` +
	`(?i:^(contains|includes|exists|match(es|string)?|(starts|ends)_?with|all|any|every|some)$)`)

var protest = regexp.MustCompile(`(?i)\b((un)?expect|want|invalid|wrong|incorrect|mismatch|should|fail)`)

// protests reports whether some code spells out a complaint. That can only lead to a warning, too.
func protests(code *model.Node) bool {
	return code.Holds(func(n *model.Node) bool { return isText(n) && protest.MatchString(n.Text) })
}

// questions returns the calls in a test's body that are named like a question, and stand as statements of their own.
func (r *Reader) questions(body *model.Node, parts map[*model.Node]bool) (subjects []model.Subject) {
	body.Walk(func(n *model.Node) bool {
		isPlainCall := n.Kind == model.Call && n.Claim == nil && len(helpersOf(n)) == 0
		if isPlainCall && question.MatchString(n.Called()) && standsPlainly(n) && r.dependsOn(n, guarded) {
			subjects = append(subjects, r.subject(n, n))
		}
		return n == body || !parts[n]
	})
	return subjects
}

// standsPlainly reports a statement that a test runs for nothing but itself: no handler, context or assertion around
// it waits for what it may raise. That goes for the calls of a helper that holds it, too.
func standsPlainly(statement *model.Node) bool {
	const deepest = 3 // Helpers may call each other.
	return standsWithin(statement, deepest)
}

func standsWithin(statement *model.Node, helpers int) bool {
	if !statement.Parent.Has(model.Block) {
		return false
	}
	for outer := range statement.Parent.Upward() {
		switch {
		case outer.Kind == model.Block, outer.Kind == model.If, outer.Kind == model.Loop:
		case outer.Kind != model.Function:
			return false
		case outer.Is(model.IsTest), outer.Parent.Is(model.IsTest):
			return true
		default:
			isWatched := func(read *model.Node) bool { return !standsWithin(read.Parent, helpers-1) }
			return helpers > 0 && outer.Symbol != nil && isLocalHelper(outer) &&
				!slices.ContainsFunc(outer.Symbol.Reads, isWatched)
		}
	}
	return false
}
