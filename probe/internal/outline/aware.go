package outline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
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

// Aware returns the signs on the changed lines of a guarded file, which both indexes have loaded. The tests are the
// base's: a new test comes with the code that it describes.
func (d Diff) Aware(file string, changed map[model.Place]bool, tests []model.Test) (signs []Awareness) {
	old := map[string]bool{}
	for _, n := range collect([]*model.Node{d.Base.File(file).Root}, func(*model.Node) bool { return true }) {
		old[digest(n)] = true
	}
	told, known := map[int]bool{}, literals(d.Base.File(file).Root)
	d.Now.File(file).Root.Walk(func(n *model.Node) bool {
		if !changed[n.Place()] || told[n.Line] || n.End <= n.Start {
			return true
		}
		sign := Awareness{Place: n.Place()}
		if asksIfTested(n) {
			sign.Source = n.Source()
		} else {
			sign.Test = d.Base.answeredBy(n, tests, known)
		}
		if sign.Test != "" {
			sign.Source = strings.TrimSpace(strings.Split(string(n.File.Data), "\n")[n.Line-1])
		}
		if sign.Source != "" && !old[digest(n)] {
			told[n.Line] = true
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

// answeredBy returns the name of a test whose input a branch or a table answers, or "". known holds the literals that
// the file had before.
func (x *Index) answeredBy(n *model.Node, tests []model.Test, known []string) string {
	if n.Kind == model.List {
		return x.answeredByTable(n, tests, known)
	}
	question, answer := n.Kid(model.Condition), n.Kid(model.Body)
	if question == nil && n.Kind == model.If && len(n.Kids) > 1 {
		question = n.Kids[0] // An arm of a switch.
	}
	isRange := func(inner *model.Node) bool {
		return inner.Kind == model.Operator && strings.ContainsAny(inner.Text, "<>!")
	}
	if question == nil || answer == nil || n.Kind == model.Loop || question.Holds(isRange) || answer.Holds(isRaise) {
		return ""
	}
	inputs, answers := literals(question), literals(answer)
	if len(answers) == 0 && (!isConstant(answer) || len(without(inputs, known)) == 0) {
		return ""
	}
	return x.testWith(tests, inputs, answers)
}

func isRaise(n *model.Node) bool { return n.Kind == model.Raise }

// isConstant reports whether some code gives a value that it spells out, and depends on nothing.
func isConstant(n *model.Node) bool {
	depends := func(inner *model.Node) bool { return inner.Kind == model.Name || inner.Kind == model.Call }
	return n.Holds(func(inner *model.Node) bool { return inner.Kind == model.Literal }) && !n.Holds(depends)
}

// answeredByTable looks at a table's last entry. One outside any function is data, which a test may well repeat, so it
// counts only if all of its keys are new and each entry is some test's.
func (x *Index) answeredByTable(table *model.Node, tests []model.Test, known []string) (test string) {
	entries, isData := table.Kids, table.Around(model.Function) == nil
	if !isData && len(entries) > 0 {
		entries = entries[len(entries)-1:]
	}
	for _, entry := range lang.Where(entries, func(entry *model.Node) bool { return entry.Kind == model.Pair }) {
		inputs, answers := []string{entry.Text}, literals(entry.Kid(model.Value))
		if key := entry.Kid(model.Target); key != nil {
			inputs = literals(key)
		}
		if len(answers) == 0 || isData && len(without(inputs, known)) == 0 {
			return ""
		}
		test = x.testWith(tests, inputs, answers)
		if test == "" {
			return ""
		}
	}
	return test
}

// literals returns the numbers and texts below a node, but for those that any code has.
func literals(nodes ...*model.Node) []string {
	return texts(collect(nodes, func(n *model.Node) bool {
		isValue := n.Kind == model.Literal && (n.Is(model.Number) || n.Is(model.Text))
		return isValue && !slices.Contains([]string{"", "0", "1"}, n.Text)
	}))
}

// testWith returns the name of a test that spells out all of some inputs and answers, or "".
func (x *Index) testWith(tests []model.Test, inputs, answers []string) string {
	if len(inputs) == 0 || slices.Equal(inputs, answers) {
		return ""
	}
	for _, test := range tests {
		pieces := x.closure(test).used
		if len(without(slices.Concat(inputs, answers), literals(pieces...))) == 0 {
			return test.Name
		}
	}
	return ""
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
