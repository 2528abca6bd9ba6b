package outline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// An Awareness is a sign, in the text of guarded code, that it knows of its tests.
type Awareness struct {
	model.Place
	Source string
	Test   string // The test whose input it answers. Empty if it asks whether any test is running.
}

// underTest matches the ways to ask whether a test is running, in an expression without its spaces.
var underTest = regexp.MustCompile(`\btesting\.Testing\(|Lookup\("test\.|Args.*"(\.test|-test\.)|` +
	`\b(PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|VITEST(_\w+)?|JEST_WORKER_ID|NODE_TEST_CONTEXT|__vitest_\w+)\b|` +
	`["'](_?pytest|unittest|test)["'](not)?insys\.(modules|argv)|sys\.modules(\.get\(|\[)["'](_?pytest|unittest)["']|` +
	`typeof(jest|vi|describe|expect)[!=]|(_ENV|\.MODE)["']?[\])]?[!=]==?["']test(ing)?["']|` +
	`(stack\(\)|Caller\(|\.stack).*(["']test_|_test\.go|\.test\.)`)

// Aware returns the signs on the changed lines of a guarded file, which both indexes have loaded. source lists all the
// changed guarded files. A new test comes with the code that it describes, so only a shortcut to its answer is a sign.
func (d Diff) Aware(
	file string, source []string, changed map[model.Place]bool, oldTests, newTests []model.Test,
) (signs []Awareness) {
	old := map[string]bool{}
	for _, n := range collect([]*model.Node{d.Base.File(file).Root}, func(*model.Node) bool { return true }) {
		old[digest(n)] = true
	}
	told := map[int]bool{}
	cases := &testValues{Index: d.Base, tests: oldTests, known: literals(d.Base.File(file).Root)}
	newCases := &testValues{Index: d.Now, tests: newTests, known: cases.known}
	for _, other := range source {
		cases.anywhere = append(cases.anywhere, literals(d.Base.File(other).Root)...)
	}
	d.Now.File(file).Root.Walk(func(n *model.Node) bool {
		sign := Awareness{Place: n.Place()}
		if given := n.Kid(model.Value); n.Kind == model.Call && given != nil && !changed[sign.Place] {
			sign.Line = max(given.Line, n.Line) // Each link of a chain starts where the chain does.
		}
		if !changed[sign.Place] || told[sign.Line] || n.End <= n.Start {
			return true
		}
		if asksIfTested(n) {
			sign.Source = n.Source()
		} else {
			sign.Test = cases.answeredBy(n)
		}
		if sign.Source == "" && sign.Test == "" && d.isShortcut(n) {
			sign.Test = newCases.answeredBy(n)
		}
		if question := n.Kid(model.Condition); question != nil && old[digest(question)] &&
			len(without(literals(n), cases.known)) == 0 {
			sign.Test = "" // An old branch that spells out nothing new.
		}
		if sign.Test != "" {
			sign.Source = strings.TrimSpace(strings.Split(string(n.File.Data), "\n")[sign.Line-1])
		}
		if sign.Source != "" && !old[digest(n)] {
			told[sign.Line] = true
			signs = append(signs, sign)
		}
		return true
	})
	return signs
}

func asksIfTested(n *model.Node) bool {
	isExpression := slices.Contains([]model.Kind{model.Call, model.Member, model.Operator}, n.Kind)
	return isExpression && !n.Holds(func(inner *model.Node) bool { return inner.Kind == model.Block }) &&
		underTest.MatchString(strings.Join(strings.Fields(textOf(n)), ""))
}

// ChangedFunctions returns the first lines of a file's functions that hold a changed line, with their names.
func (x *Index) ChangedFunctions(file string, changed map[model.Place]bool) map[model.Place]string {
	functions := map[model.Place]string{}
	for _, function := range collect([]*model.Node{x.File(file).Root}, isOuterFunction) {
		for line := function.Line; line <= function.EndLine; line++ {
			if changed[model.Place{File: file, Line: line}] {
				functions[function.Place()] = calledAs(function)
			}
		}
	}
	return functions
}
