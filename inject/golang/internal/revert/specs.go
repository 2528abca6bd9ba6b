package revert

import (
	"bytes"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

var specDeclarer = regexp.MustCompile(
	`^github\.com/onsi/ginkgo(/.*)?\.[FPX]?(It|Specify|Describe|Context|When|DescribeTable|DescribeTableSubtree)$`)

// declaresSpecs reports a call that declares a spec of Ginkgo, or a group of them.
func declaresSpecs(e ast.Expr, info *types.Info) bool {
	call, ok := e.(*ast.CallExpr)
	if !ok {
		return false
	}
	callee := typeutil.Callee(info, call)
	return callee != nil && callee.Pkg() != nil && specDeclarer.MatchString(callee.Pkg().Path()+"."+callee.Name())
}

// findSpecs takes each statement that declares specs for a declaration, which can go while those around it stay.
func (s *suite) findSpecs(f typedFile) {
	for _, statement := range source.Nodes[*ast.ExprStmt](f.syntax) {
		if declaresSpecs(statement.X, f.pkg.TypesInfo) {
			start := f.syntax.FileStart
			span := source.Span{Start: int(statement.Pos() - start), End: int(statement.End() - start)}
			s.specs[f.name] = append(s.specs[f.name], &source.Decl{File: s.files[f.name], Span: span, Outer: span})
		}
	}
}

// declAt returns the innermost spec or declaration at an offset of a test-side file, or nil.
func (s *suite) declAt(file string, offset int) *source.Decl {
	for _, spec := range slices.Backward(s.specs[file]) {
		if spec.Span.Holds(offset) {
			return spec
		}
	}
	return s.files[file].DeclAt(offset)
}

// isSuiteTest reports a method that gocheck takes for a test. No interface asks for it.
func isSuiteTest(d *source.Decl) bool {
	method := d.Func()
	if method == nil || !strings.HasPrefix(method.Name.Name, "Test") || method.Type.Params.NumFields() != 1 {
		return false
	}
	parameter := types.ExprString(method.Type.Params.List[0].Type)
	return parameter == "*C" || strings.HasSuffix(parameter, ".C")
}

// holdsPlace reports whether a declaration takes in a place that is spelled FILE:LINE.
func holdsPlace(d *source.Decl, place string) bool {
	number, inFile := strings.CutPrefix(place, d.File.Path+":")
	line, _ := strconv.Atoi(number)
	lineAt := func(offset int) int { return 1 + bytes.Count(d.File.Data[:offset], []byte("\n")) }
	return inFile && lineAt(d.Span.Start) <= line && line <= lineAt(d.Span.End)
}

// isWithin reports whether one of some other declarations holds this one.
func isWithin(d *source.Decl, others map[*source.Decl]bool) bool {
	for other := range others {
		if other != d && other.File == d.File && other.Span.Holds(d.Span.Start) {
			return true
		}
	}
	return false
}
