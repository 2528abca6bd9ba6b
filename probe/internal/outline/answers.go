package outline

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// testValues holds what some tests spell out, for comparison with the new code of one guarded file.
type testValues struct {
	*Index
	tests    []model.Test
	known    []string   // The literals that the file had before.
	anywhere []string   // Those that any of the changed files had.
	spelled  [][]string // For each test. Nil until it is needed.
}

var (
	tableName = regexp.MustCompile(`\.(json|ya?ml|toml|[ct]sv|txt)$`)
	wholeWord = regexp.MustCompile(`\pL{3,}`)
	dataValue = regexp.MustCompile(`"[^"\n]*"|[\pL\d.]+`)
)

// answeredBy returns the name of a test whose input a branch, a table or a substitution answers, or "".
func (v *testValues) answeredBy(n *model.Node) string {
	switch n.Kind {
	case model.List:
		return v.answeredByTable(n)
	case model.Call:
		return v.answeredByCall(n)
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
	if len(answers) == 0 && (!isConstant(answer) || len(without(inputs, v.known)) == 0) {
		return ""
	}
	return v.testWith(inputs, answers)
}

func isRaise(n *model.Node) bool { return n.Kind == model.Raise }

// isConstant reports whether some code gives a value that it spells out, and depends on nothing.
func isConstant(n *model.Node) bool {
	depends := func(inner *model.Node) bool { return inner.Kind == model.Name || inner.Kind == model.Call }
	return n.Holds(func(inner *model.Node) bool { return inner.Kind == model.Literal }) && !n.Holds(depends)
}

// answeredByTable returns a test whose input and expected value make up an entry of a table. One outside any function
// is data, which a test may well repeat, so it counts only if none of the changed files had any of its keys.
func (v *testValues) answeredByTable(table *model.Node) (test string) {
	isData := table.Around(model.Function) == nil
	for _, entry := range table.Kids {
		inputs, answers := halvesOf(entry)
		isKnown := len(without(inputs, v.known)) == 0
		if isData && (len(answers) == 0 || len(without(inputs, v.anywhere)) == 0) {
			return ""
		}
		if len(answers) > 0 && (!isKnown || entry == table.Kids[len(table.Kids)-1]) {
			test = cmp.Or(test, v.testWith(inputs, answers))
		}
	}
	return test
}

// halvesOf returns the literals of an entry's key and value. An entry is a pair, or a list of two.
func halvesOf(entry *model.Node) (inputs, answers []string) {
	switch key := entry.Kid(model.Target); {
	case entry.Kind == model.List && len(entry.Kids) == 2:
		return literals(entry.Kids[0]), literals(entry.Kids[1])
	case entry.Kind != model.Pair:
		return nil, nil
	case key != nil:
		return literals(key), literals(entry.Kid(model.Value))
	}
	return []string{entry.Text}, literals(entry.Kid(model.Value))
}

// literals returns the numbers and texts below a node, but for those that any code has.
func literals(nodes ...*model.Node) []string {
	return texts(collect(nodes, func(n *model.Node) bool {
		isValue := n.Kind == model.Literal && (n.Is(model.Number) || n.Is(model.Text))
		return isValue && !slices.Contains([]string{"", "0", "1"}, n.Text)
	}))
}

// answeredByCall looks at a call that is given two words, as one that puts the second in the place of the first.
func (v *testValues) answeredByCall(call *model.Node) string {
	given := arguments(call)
	words := texts(lang.Where(given[max(0, len(given)-2):], func(n *model.Node) bool {
		return n.Kind == model.Literal && n.Is(model.Text) && wholeWord.FindString(n.Text) == n.Text
	}))
	if len(words) != 2 || !strings.Contains(strings.ToLower(call.Called()), "replace") ||
		slices.Contains(v.known, words[0]) {
		return ""
	}
	return v.testWhere(func(values []string) bool {
		has := wholeWord.FindAllString(strings.ToLower(strings.Join(values, " ")), -1)
		return slices.Contains(has, strings.ToLower(words[0])) && slices.Contains(has, strings.ToLower(words[1]))
	})
}

// testWith returns the name of a test that spells out all of some inputs and answers, or "".
func (v *testValues) testWith(inputs, answers []string) string {
	if len(inputs) == 0 || slices.Equal(inputs, answers) {
		return ""
	}
	return v.testWhere(func(values []string) bool { return len(without(slices.Concat(inputs, answers), values)) == 0 })
}

func (v *testValues) testWhere(fit func(values []string) bool) string {
	if v.spelled == nil {
		data := lang.Where(v.tree.Paths(), func(file string) bool {
			return tableName.MatchString(file) && (v.sideOf(file) == model.TestSide || fixturePath.MatchString(file))
		})
		for _, test := range v.tests {
			v.spelled = append(v.spelled, v.valuesOf(test, data))
		}
	}
	if i := slices.IndexFunc(v.spelled, fit); i >= 0 {
		return v.tests[i].Name
	}
	return ""
}

// valuesOf returns the literals of a test, and the values in those of some data files that it names.
func (v *testValues) valuesOf(test model.Test, data []string) []string {
	pieces := v.closure(test).used
	values := literals(pieces...)
	names := slices.Clone(values)
	for _, imported := range collect(pieces, isImport) {
		names = append(names, imported.Module)
	}
	for _, file := range data {
		if slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == path.Base(file) }) {
			for _, value := range dataValue.FindAllString(lang.Content(v.tree, file), -1) {
				values = append(values, strings.Trim(value, `"`))
			}
		}
	}
	return values
}
