package golang

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// nearOutput matches a line that is meant to start the output of an example.
var nearOutput = regexp.MustCompile(`(?im)^\s*(unordered )?outputs?\s*:`)

// nearTest matches the start of a function that is one letter away from being a test.
var nearTest = regexp.MustCompile(`\bTest\p{Ll}`)

// Strays returns the first test of each file whose name only nearly ends in _test.go, the tests that lack their second
// capital, the examples whose output the go command does not see, and each TestMain that does not run the tests.
func (l *language) Strays(wanted func(file string) bool) (found []model.Uncollected) {
	var files []string
	for _, dir := range l.index.Dirs(l.index.HasTests) {
		files = append(files, l.index.Files(dir, true)...)
		files = append(files, lang.Where(l.index.Files(dir, false), lang.NearlyNamedAsTest)...)
	}
	for _, name := range lang.Where(files, wanted) {
		text := lang.Content(l.Tree, name)
		mayStray := !source.IsTest(name) || strings.Contains(text, "func Example") || nearTest.MatchString(text) ||
			strings.Contains(text, "func TestMain(")
		if !mayStray || strings.Contains(text, "//go:build") {
			continue
		}
		found = append(found, l.straysIn(l.index.File(name))...)
	}
	return found
}

func (l *language) straysIn(file *source.File) (found []model.Uncollected) {
	for _, function := range file.Functions() {
		at := model.Place{File: file.Path, Line: file.Fset.PositionFor(function.Pos(), false).Line}
		stray := model.Uncollected{Place: at, Name: function.Name.Name}
		switch {
		case function.Recv != nil:
		case source.IsTest(file.Path) && strings.HasPrefix(stray.Name, "Example") && hasStrayOutput(file, function):
			stray.Cause = model.OutputUnseen
			found = append(found, stray)
		case source.IsTest(file.Path) && dropsTests(function):
			stray.Cause = model.NeverStarted
			found = append(found, stray)
		case !isPlainTest(function), source.IsTest(file.Path) && !nearTest.MatchString(stray.Name):
		case l.mentionsOf(stray.Name) > 1:
		case source.IsTest(file.Path):
			found = append(found, stray)
		default:
			stray.Cause = model.InMisnamedFile
			return []model.Uncollected{stray}
		}
	}
	return found
}

// hasStrayOutput reports an example that speaks of its output below its code, but not at the start of its last comment.
func hasStrayOutput(file *source.File, example *ast.FuncDecl) bool {
	speaks, last, statements := false, "", example.Body.List
	for _, group := range file.AST.Comments {
		if len(statements) > 0 && group.Pos() > statements[len(statements)-1].End() && group.End() < example.End() {
			last = group.Text()
			speaks = speaks || nearOutput.MatchString(last)
		}
	}
	return speaks && !source.OutputComment.MatchString(last)
}

// dropsTests reports a TestMain that never touches the tests which it is given.
func dropsTests(function *ast.FuncDecl) bool {
	parameters := function.Type.Params
	if function.Name.Name != "TestMain" || parameters.NumFields() != 1 || function.Body == nil {
		return false
	}
	for n := range ast.Preorder(function.Body) {
		name, ok := n.(*ast.Ident)
		if ok && len(parameters.List[0].Names) == 1 && name.Name == parameters.List[0].Names[0].Name {
			return false
		}
	}
	return types.ExprString(parameters.List[0].Type) == "*testing.M"
}

// isPlainTest reports a function with the head of a test that does not call itself a helper.
func isPlainTest(function *ast.FuncDecl) bool {
	for n := range ast.Preorder(function.Body) {
		if member, ok := n.(*ast.SelectorExpr); ok && member.Sel.Name == "Helper" {
			return false
		}
	}
	parameters := function.Type.Params
	return function.Type.Results == nil && strings.HasPrefix(function.Name.Name, "Test") && parameters.NumFields() == 1 &&
		types.ExprString(parameters.List[0].Type) == "*testing.T"
}

// mentionsOf counts the lines in Go files that spell a name, but for lines of comment.
func (l *language) mentionsOf(name string) (count int) {
	use := regexp.MustCompile(`(?m)^[ \t]*([^/ \t\n].*)?\b` + name + `\b`)
	for _, file := range lang.Where(l.Tree.Paths(), isGo) {
		if text := lang.Content(l.Tree, file); strings.Contains(text, name) {
			count += len(use.FindAllString(text, -1))
		}
	}
	return count
}
