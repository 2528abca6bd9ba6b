package source

import (
	"go/ast"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"

	"github.com/guardprobe/guardprobe/inject"
)

// Gut returns the edits that make functions of this file return zero values. The first is in the first function.
//
// Results get blank names and the body becomes a bare return, which needs no knowledge of any type.
// Where the syntax can't tell which imports that leaves unused, the old body stays behind an early return.
func (f *File) Gut(funcs ...*Decl) ([]inject.Edit, error) {
	blanks, sure := f.blankImports(funcs)
	var edits []inject.Edit
	for _, d := range funcs {
		fn := d.Func()
		results, err := f.namedResults(fn)
		if err != nil {
			return nil, err
		}
		edits = append(edits, results...)
		body := f.Span(fn.Body)
		switch {
		case !sure:
			edits = append(edits, f.Insert(body.Start+1, " if 0 == 0 { return };"))
		case fn.Type.Results.NumFields() == 0:
			edits = append(edits, f.Replace(body, "{}"))
		default:
			edits = append(edits, f.Replace(body, "{ return }"))
		}
	}
	return append(edits, blanks...), nil
}

// namedResults returns the edit, if one is needed, that allows a function a bare return.
func (f *File) namedResults(fn *ast.FuncDecl) ([]inject.Edit, error) {
	results := fn.Type.Results
	if results.NumFields() == 0 || results.List[0].Names != nil {
		return nil, nil
	}
	node, err := decorator.NewDecorator(f.fset).DecorateNode(results)
	if err != nil {
		return nil, err
	}
	named := node.(*dst.FieldList)
	for _, field := range named.List {
		field.Names = []*dst.Ident{dst.NewIdent("_")}
	}
	signature := &dst.FuncType{Params: &dst.FieldList{}, Results: named}
	text, err := render(&dst.FuncDecl{Name: dst.NewIdent("f"), Type: signature})
	return []inject.Edit{f.Replace(f.Span(results), strings.TrimPrefix(text, "func f() "))}, err
}

// blankImports returns the edits that blank the imports which only these functions' bodies use, if those are certain.
func (f *File) blankImports(funcs []*Decl) (blanks []inject.Edit, sure bool) {
	uses := map[string]int{}
	for _, id := range Qualifiers(f.AST) {
		uses[id.Name]++
	}
	gone := map[string]bool{}
	for _, d := range funcs {
		for _, id := range Qualifiers(d.Func().Body) {
			uses[id.Name]--
			if uses[id.Name] == 0 {
				gone[id.Name] = true
			}
		}
	}
	anyGone, guessed := len(gone) > 0, false
	for _, imp := range f.Imports(nil) {
		_, seen := uses[imp.Name]
		if imp.Name == "." || anyGone && !imp.Aliased && !seen && imp.Path != "C" {
			return nil, false
		}
		if gone[imp.Name] && imp.Path != "C" {
			blanks = append(blanks, imp.Decl.Blank())
		}
		guessed = guessed || !imp.Aliased && strings.Contains(imp.Path, "/")
		delete(gone, imp.Name)
	}
	if guessed && len(gone) > 0 {
		return nil, false
	}
	return blanks, true
}
