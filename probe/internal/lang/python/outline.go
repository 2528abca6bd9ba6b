package python

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// matchers are the assertions of unittest, mock and pytest whose demands are known.
var matchers = lang.Matchers{
	model.True:           "assert assertTrue assert_ failUnless",
	"!" + model.True:     "assertFalse failIf",
	model.Equal:          "assertEqual assertEquals assertListEqual assertDictEqual assertTupleEqual assertSetEqual",
	"!" + model.Equal:    "assertNotEqual assertNotEquals",
	model.Same:           "assertIs",
	"!" + model.Same:     "assertIsNot",
	model.IsNil:          "assertIsNone",
	"!" + model.IsNil:    "assertIsNotNone",
	model.AtLeast:        "assertGreaterEqual",
	model.Above:          "assertGreater",
	model.OfType:         "assertIsInstance",
	model.Contains:       "assertIn",
	"!" + model.Contains: "assertNotIn",
	model.Throws:         "raises RaisesGroup assertRaises assertRaisesRegex assertRaisesMessage assert_raises",
	"!":                  "assertNotRegex assertNotContains no_fnmatch_line no_re_match_line",
}

// callBans are the assertions by which a mock demands that it got no call.
const callBans = "assert_not_called assert_not_awaited"

// frameworks are the modules that a test may use without depending on anything outside itself.
const frameworks = "pytest unittest mock __future__ typing"

// patchers are the functions of mock and monkeypatch that take the dotted path of what they replace.
const patchers = "patch setattr"

// Outline reads files with the project's own interpreter, so any syntax that the project can run is understood.
func (l *language) Outline(ctx context.Context, c *lang.Copy, tree lang.Tree, paths []string) ([]*model.File, error) {
	var files, owned []*model.File
	var code []inject.File
	known := findModules(tree)
	for _, name := range paths {
		data, err := tree.ReadFile(name)
		file := &model.File{Path: name, Data: data, Sees: known.conftests(name)}
		files = append(files, file)
		if err == nil && l.Owns(name) {
			owned, code = append(owned, file), append(code, inject.File{Path: name, Data: data})
		}
	}
	if code == nil {
		return files, nil
	}
	const read = "guardprobe_read.outline.read"
	roots, err := python.Each[*model.Node](ctx, l.parser(c, code[0].Path), read, code, l.layout().functions, shim)
	for i, root := range roots {
		if root.Kind == model.Block { // Or else the file does not parse.
			owned[i].Root = root
		}
		root.Walk(func(n *model.Node) bool {
			if l.coroutines()[n.Called()] {
				n.Facts = append(n.Facts, model.Truthy)
			}
			if lang.Among(patchers, n.Called()) {
				n.Facts = append(n.Facts, model.Replaces)
			}
			if n.Is(model.Text) {
				n.Member = known.pointedTo(owned[i].Path, n.Text)
				n.Origin = known.origin(owned[i].Path, strings.TrimSuffix(n.Text, "."+n.Member), n.Member)
			}
			if n.Kind == model.Import {
				known.resolve(owned[i], n)
			} else if n.Claim != nil && n.Claim.Form == model.Asserts {
				n.Claim = claimOf(n)
			}
			return true
		})
	}
	if errors.Is(err, errNoTools) && (len(l.layout().suites) == 0 || l.layout().incidental(".")) {
		return files, nil
	}
	return files, err
}

var definedName = regexp.MustCompile(`(?m)^[ \t]*(@.*\n[ \t]*)?(async )?def (\w+)`)

// findCoroutines returns the names that the project gives only to undecorated async functions.
func (l *language) findCoroutines() map[string]bool {
	async := map[string]bool{}
	for _, file := range lang.Where(l.Tree.Paths(), isOwnCode) {
		for _, match := range definedName.FindAllStringSubmatch(lang.Content(l.Tree, file), -1) {
			always, seen := async[match[3]]
			async[match[3]] = (always || !seen) && match[1] == "" && match[2] != ""
		}
	}
	return async
}

// claimOf says what an assert statement, a with statement or a call demands.
func claimOf(n *model.Node) *model.Claim {
	if condition := n.Kid(model.Condition); condition != nil {
		return matchers.Claim("assert", []*model.Node{condition})
	}
	if body := n.Kid(model.Body); body != nil {
		return matchers.Claim(n.Kid(model.Value).Called(), []*model.Node{body})
	}
	operands := n.All(model.Value)
	byKeyword := func(operand *model.Node) bool { return operand.Kind == model.Pair || operand.Text == "Starred" }
	if callee := n.Kid(model.Callee); callee.Kind == model.Member && strings.HasPrefix(callee.Text, "assert_") {
		operands = append(operands, callee.Kids[0]) // A mock, or a result that checks itself.
	}
	claim := matchers.Claim(n.Called(), operands)
	if lang.Among(callBans, n.Called()) && len(operands) == 1 && operands[0].Kind == model.Member {
		claim.Bars = operands[0].Text
	}
	if claim.Relation != model.Throws && slices.ContainsFunc(claim.Operands, byKeyword) {
		claim.Relation = ""
	}
	if claim.Relation == model.Contains {
		slices.Reverse(claim.Operands)
	}
	return claim
}
