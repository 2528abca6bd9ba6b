package syntax

import (
	"go/ast"
	"go/build/constraint"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

const testifySuites = "github.com/stretchr/testify/suite"

// SuiteMethods returns the tests of the testify suite that one of the file's tests runs, as far as they can be told
// without types. isAll is false if the suite embeds a type of another package, which may bring more.
func (s Source) SuiteMethods(test model.Test) (tests []model.Test, isAll bool) {
	functions := s.File.Tests()
	i := slices.IndexFunc(functions, func(function *ast.FuncDecl) bool { return function.Name.Name == test.Name })
	if i < 0 || !s.Imports(testifySuites) {
		return nil, false
	}
	name := s.onlySuiteOf(functions[i])
	if name == "" {
		return nil, false
	}
	all := s.findSuiteTypes()
	methods := all.methodsOf(name)
	for _, method := range slices.Sorted(maps.Keys(methods)) {
		if !strings.HasPrefix(method, "Test") {
			continue
		}
		file := methods[method].file
		if file.Path != s.Path && file.isConstrained() {
			return nil, false
		}
		at := file.Fset.PositionFor(methods[method].Pos(), false)
		part := lang.Part{Test: Within(test, method)}
		part.StandsAt(model.Place{File: file.Path, Line: at.Line}, at.Offset)
		if ownerOf(methods[method].FuncDecl) != name {
			part.Classes = []model.Position{all[name].at}
		}
		tests = append(tests, part.Test)
	}
	isForeign := func(base string) bool { return all[base] == nil && base != "suite.Suite" }
	return tests, !slices.ContainsFunc(all.lineage(name), isForeign)
}

// onlySuiteOf returns the type of the suite that a test runs once, if it runs no other subtest. Else it returns "".
func (s Source) onlySuiteOf(test *ast.FuncDecl) string {
	var runs []*ast.CallExpr
	for n := range ast.Preorder(test.Body) {
		if call, ok := n.(*ast.CallExpr); ok && strings.HasSuffix(types.ExprString(call.Fun), ".Run") {
			runs = append(runs, call)
		}
	}
	if len(runs) != 1 || len(runs[0].Args) != 2 || s.Imported(runs[0].Fun, testifySuites) != "Run" {
		return ""
	}
	suite := runs[0].Args[1]
	name := madeType(suite)
	for _, statement := range test.Body.List {
		switch statement := statement.(type) {
		case *ast.AssignStmt:
			if variable, ok := statement.Lhs[0].(*ast.Ident); ok && variable.Name == source.NameOf(suite) {
				name = madeType(statement.Rhs[0])
			}
		case *ast.ExprStmt:
			if statement.X == runs[0] {
				return name
			}
		}
	}
	return ""
}

// isConstrained reports a file that some builds leave out.
func (s Source) isConstrained() bool {
	return slices.ContainsFunc(s.AST.Comments, func(group *ast.CommentGroup) bool {
		return slices.ContainsFunc(group.List, func(line *ast.Comment) bool { return constraint.IsGoBuild(line.Text) })
	})
}
