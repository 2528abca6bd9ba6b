package mutate

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// plain returns a variant as edits of the original file that move no line.
func (f *File) plain(s *site, v *variant, payload string) []inject.Edit {
	edits := f.edits(s, v, payload)
	own := &edits[0]
	switch lost := f.lostLines(v.span, own.Text); {
	case lost == "":
	case s.before >= 0:
		edits = append(edits, inject.Edit{File: f.Path, Start: s.End, End: s.End, Text: lost})
	case s.form == formStatement && v.span == s.span:
		own.Text = lost + own.Text
	default:
		own.Text = "(" + lost + own.Text + ")"
	}
	return edits
}

// edits returns a variant's own edit, then those that keep alive the variables and imports that lose their last use.
func (f *File) edits(s *site, v *variant, payload string) []inject.Edit {
	edit := func(at span, text string) inject.Edit {
		return inject.Edit{File: f.Path, Start: at.Start, End: at.End, Text: text}
	}
	var extra []inject.Edit
	text := v.text
	if strings.Contains(text, anError) {
		name, imported := f.errorsPackage(f.tokens.Pos(v.Start))
		if at := f.offset(f.File.Name.End()); !imported {
			extra = append(extra, edit(stretch(at, at), "; import "+strings.TrimPrefix(name+` "errors"`, "errors ")))
		}
		text = strings.ReplaceAll(text, anError, name+".New("+strconv.Quote(cmp.Or(payload, "guardprobe"))+")")
	}
	text = strings.NewReplacer(
		extraText, strconv.Quote(cmp.Or(payload, "x")), otherText, strconv.Quote(payload), otherNumber, cmp.Or(payload, "0"),
	).Replace(text)
	variables, imports := f.orphans(v, text)
	for _, spec := range imports {
		extra = append(extra, edit(stretch(f.offset(spec.Pos()), f.offset(spec.Path.Pos())), "_ "))
	}
	keepAlive := ""
	for _, name := range variables {
		keepAlive += "_ = " + name + "; "
	}
	switch {
	case s.form == formEntry:
		text = " " + text + ";"
	case keepAlive != "" && s.before == v.Start:
		text = strings.TrimSuffix(keepAlive+text, "; ")
	case keepAlive != "":
		extra = append(extra, edit(stretch(s.before, s.before), keepAlive))
	}
	return append([]inject.Edit{edit(v.span, text)}, extra...)
}

// errorsPackage returns a name for package errors that is free or already stands for it at pos.
func (f *File) errorsPackage(pos token.Pos) (name string, imported bool) {
	found := f.lookup("errors", pos)
	if pkg, ok := found.(*types.PkgName); ok && pkg.Imported().Path() == "errors" {
		return "errors", true
	}
	if found == nil && f.Package.Scope().Lookup("errors") == nil {
		return "errors", false
	}
	return "gpErrors", false
}

// canMend reports whether the plain edit can keep alive whatever the variant leaves unused.
func (f *File) canMend(s *site, v *variant) bool {
	if v.dropped == nil {
		return true
	}
	variables, imports := f.orphans(v, v.text)
	cgo := slices.ContainsFunc(imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	return (variables == nil || s.before >= 0) && !cgo && !f.usesDotImport(v.dropped)
}

// usesDotImport reports whether some code uses a name of another package that needs no qualifier.
func (f *File) usesDotImport(code ast.Node) bool {
	return slices.ContainsFunc(source.Nodes[*ast.Ident](code), func(name *ast.Ident) bool {
		used := f.Info.Uses[name]
		return used != nil && used.Pkg() != nil && used.Pkg() != f.Package && f.lookup(name.Name, name.Pos()) == used
	})
}

// orphans returns the local variables and the imports whose every use is in the code that a variant drops.
func (f *File) orphans(v *variant, text string) (variables []string, imports []*ast.ImportSpec) {
	kept := f.countUses(v.kept)
	for object, lost := range f.countUses(v.dropped) {
		if lost-kept[object] < f.uses[object] {
			continue
		}
		if _, isImport := object.(*types.PkgName); !isImport {
			if !v.Holds(f.offset(object.Pos())) {
				variables = append(variables, object.Name())
			}
		} else if !strings.Contains(text, object.Name()+".") || v.kept != nil {
			i := slices.IndexFunc(f.File.Imports, func(spec *ast.ImportSpec) bool { return spec.Pos() == object.Pos() })
			imports = append(imports, f.File.Imports[max(i, 0)])
		}
	}
	slices.Sort(variables)
	slices.SortFunc(imports, func(a, b *ast.ImportSpec) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return variables, imports
}

// countUses counts the uses that keep an import or a local variable from being "not used". Assigning is not one.
func (f *File) countUses(root ast.Node) map[types.Object]int {
	if root == nil {
		return nil
	}
	uses, assigned := map[types.Object]int{}, map[ast.Expr]bool{}
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				assigned[ast.Unparen(target)] = n.Tok == token.ASSIGN || n.Tok == token.DEFINE
			}
		case *ast.RangeStmt:
			assigned[n.Key], assigned[n.Value] = true, true
		case *ast.Ident:
			switch object := f.Info.Uses[n].(type) {
			case *types.PkgName:
				uses[object]++
			case *types.Var:
				if object.Kind() == types.LocalVar && !assigned[n] {
					uses[object]++
				}
			}
		}
		return true
	})
	return uses
}
