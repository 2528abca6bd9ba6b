package syntax

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Tests returns a file's tests, fuzz targets and examples with output. Each is followed by its subtests whose names are
// spelled out, and with types by the methods of its suites.
func (s Source) Tests() (tests []lang.Part) {
	c := s.convert()
	for _, n := range c.file.Root.Kids {
		if !n.Is(model.IsTest) || !n.Is(model.Declares) {
			continue
		}
		test := lang.Part{Test: model.Test{File: s.Path, Name: n.Text, Group: path.Dir(s.Path)}}
		test.Fuzzes = isNamed(n.Text, "Fuzz")
		test.StandsAt(n.Place(), n.Start)
		tests = append(append(tests, test), c.subtests(test, n.Kid(model.Body))...)
	}
	return tests
}

// subtests finds the subtests that are not inside one with a computed name.
func (c *converter) subtests(parent lang.Part, body *model.Node) (tests []lang.Part) {
	seen := map[string]int{}
	body.Walk(func(n *model.Node) bool {
		if !n.Is(model.IsTest) {
			return true
		}
		if c.titled[n] != nil || c.sharers()[n.Called()] {
			return false
		}
		row := parent.Row || n.Statement().Parent != body
		for _, method := range c.suites[n] {
			at := c.Fset.PositionFor(method.Pos(), false)
			test := lang.Part{Test: Within(parent.Test, method.Name()), Row: row}
			test.StandsAt(model.Place{File: c.Home(method), Line: at.Line}, at.Offset-at.Column+1)
			tests = append(tests, test)
		}
		if arguments := n.All(model.Value); arguments[0].Is(model.Text) && arguments[1].Kind == model.Function {
			test := lang.Part{Test: Within(parent.Test, n.Text), Row: row || n.Text == ""}
			count := seen[test.Name]
			seen[test.Name]++
			if count > 0 || n.Text == "" {
				test.Name, test.Row = fmt.Sprintf("%s#%02d", test.Name, count), true
			}
			test.StandsAt(n.Place(), n.Start)
			tests = append(append(tests, test), c.subtests(test, arguments[1].Kid(model.Body))...)
		}
		return false
	})
	return tests
}

// Within returns a subtest under the name that the testing package prints: spaces become underscores, and what cannot
// be printed is escaped.
func Within(test model.Test, name string) model.Test {
	test.Holder = cmp.Or(test.Holder, test.Name)
	test.Gathers = false
	test.Name += "/"
	for _, r := range name {
		switch {
		case unicode.IsSpace(r):
			test.Name += "_"
		case !strconv.IsPrint(r):
			test.Name += strings.Trim(strconv.QuoteRune(r), "'")
		default:
			test.Name += string(r)
		}
	}
	return test
}

// isNamed reports whether a name starts with a word, as the go command sees it.
func isNamed(name, word string) bool {
	rest, ok := strings.CutPrefix(name, word)
	first, _ := utf8.DecodeRuneInString(rest)
	return ok && !unicode.IsLower(first)
}

// takes reports whether a function's one parameter is a pointer to a type of this name.
func takes(function *ast.FuncType, name string) bool {
	if function.Params.NumFields() != 1 {
		return false
	}
	spelled := types.ExprString(function.Params.List[0].Type)
	return spelled == "*"+name || strings.HasPrefix(spelled, "*") && strings.HasSuffix(spelled, "."+name)
}
