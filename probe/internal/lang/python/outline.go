package python

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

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
	model.Contains:       "assertIn",
	"!" + model.Contains: "assertNotIn",
	model.Throws:         "raises RaisesGroup assertRaises assertRaisesRegex assertRaisesMessage assert_raises",
	"!":                  "assertNotRegex assertNotContains no_fnmatch_line no_re_match_line",
}

// frameworks are the modules that a test may use without depending on anything outside itself.
const frameworks = "pytest unittest mock __future__ typing"

// read has a module of guardprobe_read look at some files, with the interpreter of the project that holds near.
func (l *language) read(
	ctx context.Context, c *lang.Copy, near, module string, tree lang.Tree, files []string, results any,
) error {
	sources := map[string][]byte{}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		if data, err := tree.ReadFile(file); err == nil {
			sources[file] = append([]byte{}, data...)
		}
	}
	job, err := json.Marshal(sources)
	if err != nil {
		return err
	}
	const program = "import sys; sys.path.insert(0, sys.argv[1]); import guardprobe_read; guardprobe_read.main()"
	args := []string{"-I", "-S", "-W", "ignore", "-B", "-c", program, shimHome(c), module}
	out, err := l.parser(c, near)(ctx, args, job)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, results)
}

// Outline reads files with the project's own interpreter, so any syntax that the project can run is understood.
func (l *language) Outline(ctx context.Context, c *lang.Copy, tree lang.Tree, paths []string) ([]*model.File, error) {
	var roots map[string]*model.Node
	if code := slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !l.Owns(file) }); len(code) > 0 {
		err := l.read(ctx, c, code[0], "outline", tree, code, &roots)
		if err != nil && (!errors.Is(err, errNoTools) || len(l.layout().suites) > 0 && !l.layout().incidental(".")) {
			return nil, err
		}
	}
	var files []*model.File
	known := findModules(tree)
	for _, name := range paths {
		file := &model.File{Path: name, Root: roots[name], Sees: known.conftests(name)}
		file.Data, _ = tree.ReadFile(name)
		file.Root.Walk(func(n *model.Node) bool {
			if n.Kind == model.Import {
				known.resolve(file, n)
			} else if n.Claim != nil && n.Claim.Form == model.Asserts {
				n.Claim = claimOf(n)
			}
			return true
		})
		files = append(files, file)
	}
	return files, nil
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
	if claim.Relation != model.Throws && slices.ContainsFunc(claim.Operands, byKeyword) {
		claim.Relation = ""
	}
	if claim.Relation == model.Contains {
		slices.Reverse(claim.Operands)
	}
	return claim
}
