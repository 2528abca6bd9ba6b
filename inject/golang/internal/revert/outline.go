package revert

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// outline lists the declarations of the files that are wanted on their side.
// A file that does not parse, such as a template, declares nothing.
func (m *comparison) outline(files []inject.File, old int) ([]*plan.File, error) {
	parsed := make([]*source.File, len(files))
	for i, file := range files {
		f, err := source.Parse(file.Path, file.Data)
		if err != nil || !m.wanted(file.Path, i < old) {
			continue
		}
		f.InferNames(m.names)
		parsed[i] = f
		if i < old {
			m.old = append(m.old, f)
		} else {
			m.now = append(m.now, f)
		}
	}
	outlines := make([]*plan.File, len(files))
	for i, f := range parsed {
		outlines[i] = &plan.File{}
		if f != nil {
			outlines[i] = m.list(f, i < old)
		}
	}
	return outlines, nil
}

func (m *comparison) list(f *source.File, old bool) *plan.File {
	out := &plan.File{Scope: packageOf(f), Variant: f.Constraint() + f.Path[strings.LastIndex(f.Path, "_")+1:]}
	paths := map[string]string{} // A digest names each package by its import path.
	for _, imp := range f.Imports(m.names) {
		paths[imp.Name] = strconv.Quote(imp.Path)
	}
	for _, d := range f.Decls {
		placeholder := d.Counted && d.Anonymous() // It only holds a place in its group, so it has no partner.
		if d.Tok == token.IMPORT || old && placeholder {
			continue
		}
		kind := d.Tok.String() + " " + strings.Join(source.Directives(d.Doc), "\n")
		listed := &plan.Decl{
			Span: d.Span, Whole: d.Outer, Syntax: d, Key: d.Name(), Kind: kind,
			Digest: kind + source.Tokens(d.Text(paths, d.Iota)),
			Words:  text.Words(source.Tokens(d.Text(nil, 0))),
			Atomic: d.Tok == token.TYPE || d.Counted,
			Acts:   actsUnnamed(d),
		}
		if !d.Anonymous() && d.Name() != "main" {
			listed.Binds = slices.DeleteFunc(slices.Clone(d.Names), func(name string) bool { return name == "_" })
			listed.Names = listed.Binds
		}
		if owner, method, isMethod := strings.Cut(d.Name(), "."); isMethod {
			listed.Owner, listed.Names = owner, []string{method}
		}
		if fn := d.Func(); fn != nil && fn.Body != nil {
			listed.Signature, listed.Body = signature(fn), f.Span(fn.Body)
			if len(fn.Body.List) > 0 {
				listed.Gut = &plan.Gut{} // The edits depend on which other functions are gutted with it.
			}
			out.Functions = append(out.Functions, listed)
		}
		out.Decls = append(out.Decls, listed)
	}
	return out
}

func packageOf(f *source.File) string { return path.Dir(f.Path) + " " + f.AST.Name.Name }

// syntax returns the declaration that was listed, or nil.
func syntax(d *plan.Decl) *source.Decl {
	if d == nil {
		return nil
	}
	return d.Syntax.(*source.Decl)
}

// actsUnnamed reports whether a declaration has an effect even if no code names it:
// an init, a blank variable that calls something, or a method that another package's interface may ask for.
func actsUnnamed(d *source.Decl) bool {
	if fn := d.Func(); fn != nil {
		return d.Name() == "init" || fn.Recv != nil && fn.Name.IsExported()
	}
	spec, ok := d.Node.(*ast.ValueSpec)
	return ok && d.Tok == token.VAR && d.Anonymous() && spec.Type == nil
}

// signature describes a function by its types, since callers never see the names of its parameters.
func signature(fn *ast.FuncDecl) (s plan.Signature) {
	for _, list := range []*ast.FieldList{fn.Recv, fn.Type.TypeParams, fn.Type.Results, fn.Type.Params} {
		s.Shape += strings.Join(s.Positional, ",") + ";" // The parameters come last, and stay in Positional.
		s.Positional = nil
		if list == nil {
			continue
		}
		for _, field := range list.List {
			kind := types.ExprString(field.Type)
			s.Positional = append(s.Positional, slices.Repeat([]string{kind}, max(1, len(field.Names)))...)
			for _, name := range field.Names {
				s.Locals = append(s.Locals, name.Name)
			}
		}
	}
	s.Required = len(s.Positional)
	if s.Required > 0 && strings.HasPrefix(s.Positional[s.Required-1], "...") {
		s.Required--
	}
	return s
}
