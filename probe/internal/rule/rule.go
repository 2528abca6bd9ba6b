// Package rule holds the reasons why a check cannot fire, and why a table row adds nothing, one to a file. A rule reads
// the outline of any language and raises a suspicion. Runs decide whether that stands: a check that some defect fires
// is never dead. docs/rules.md is made from these values.
package rule

import "github.com/guardprobe/guardprobe/probe/internal/model"

// A Rule is one way in which a check can be dead.
type Rule struct {
	ID          string
	Explanation string
	Cure        string
	// Fixtures has, for each language in which the fault can be written, the body of a test that has it. Each may use
	// a function that doubles a number. The table of hazards runs them all.
	Fixtures map[string]string

	// Propose returns what is wrong with a check, as a clause that starts with "it", or "".
	Propose func(*model.Check) string
	// Stands reports whether runs bear the suspicion out, given that nothing fired the check. Nil is always.
	Stands func(*model.Check, Seen) bool
}

// Seen is what runs showed of one check.
type Seen struct {
	Checked bool // It was evaluated on clean code.
	Lost    bool // Under some defect it saw a mismatch, and the test passed.
	Staged  bool // It sees a mismatch on clean code too.
	Moved   bool // Under some defect, all that it looks at changed, and the test passed.

	Sorts []model.Sort // Of the values that it looked at on clean code, as far as they were seen.
}

// All holds the rules, in the order in which they are asked.
var All = []*Rule{unfinished, emptyLoop, notAwaited, swallowed, onlyLogged, selfComparison, alwaysTrue, cannotMatch}

// Suspect returns the suspicion of the first rule that has one.
func Suspect(check *model.Check) model.Suspicion {
	if check.Setup || check.Form == model.Compiles {
		return model.Suspicion{}
	}
	for _, rule := range All {
		if detail := rule.Propose(check); detail != "" {
			return model.Suspicion{Rule: rule.ID, Detail: detail}
		}
	}
	return model.Suspicion{}
}

// Of returns the rule that suspects a check, or nil.
func Of(check *model.Check) *Rule {
	for _, rule := range All {
		if rule.ID == check.Suspicion.Rule {
			return rule
		}
	}
	return nil
}

// Confirms reports whether a check that nothing fired is dead.
func Confirms(check *model.Check, seen Seen) bool {
	rule := Of(check)
	return rule != nil && (rule.Stands == nil || rule.Stands(check, seen))
}

// never returns why a condition cannot have a value, given what tells that of a single comparison or operand.
func never(condition *model.Node, value bool, single func(*model.Node, bool) string) string {
	if condition == nil {
		return ""
	}
	if resolved := condition.Resolved(); resolved.Kind == model.Operator {
		condition = resolved
	}
	switch {
	case condition.Kind != model.Operator:
	case condition.Text == "!":
		return never(condition.Kids[0], !value, single)
	case condition.Text == "&&" || condition.Text == "||":
		oneWillDo := (condition.Text == "&&") == value
		why := ""
		for _, operand := range condition.Kids {
			why = never(operand, value, single)
			if (why != "") == oneWillDo {
				break
			}
		}
		return why
	}
	return single(condition, value)
}

// countsAssertions reports whether the runner counts the assertions of the function around a node. That one of them
// ran, or did not, is then a check in itself.
func countsAssertions(n *model.Node) bool {
	for outer := range n.Upward() {
		if outer.Is(model.IsTest) {
			return outer.Holds(
				func(inner *model.Node) bool { return inner.Claim != nil && inner.Claim.Form == model.Afterwards },
			)
		}
	}
	return false
}
