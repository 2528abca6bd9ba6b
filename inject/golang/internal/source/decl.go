package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"
)

// A Decl is a function or method, or one specification of an import, constant, variable or type.
type Decl struct {
	File  *File
	Tok   token.Token
	Names []string // A method's name is Type.Method. An import has none.
	Node  ast.Node
	Group *ast.GenDecl // Nil for a function.
	Doc   *ast.CommentGroup
	Span  Span // The node alone.
	Outer Span // With its comment and, unless it shares one, its keyword.

	Counted bool           // It is in a group of constants whose values depend on their places.
	Iota    int            // Its place in the group.
	values  *ast.ValueSpec // The specification that gives a constant its type and value.
}

func (f *File) decls() (decls []*Decl) {
	for _, decl := range f.AST.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			d := &Decl{File: f, Tok: token.FUNC, Names: []string{FuncName(decl)}, Node: decl, Doc: decl.Doc}
			d.Span, d.Outer = f.Span(decl), f.withDoc(f.Span(decl), d.Doc)
			decls = append(decls, d)
		case *ast.GenDecl:
			decls = append(decls, f.specs(decl)...)
		}
	}
	return decls
}

func (f *File) specs(group *ast.GenDecl) []*Decl {
	var decls []*Decl
	var values *ast.ValueSpec
	counted := false
	for i, spec := range group.Specs {
		d := &Decl{File: f, Tok: group.Tok, Node: spec, Group: group, Span: f.Span(spec), Iota: i}
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			d.Doc = spec.Doc
		case *ast.TypeSpec:
			d.Doc, d.Names = spec.Doc, []string{spec.Name.Name}
		case *ast.ValueSpec:
			d.Doc = spec.Doc
			for _, name := range spec.Names {
				d.Names = append(d.Names, name.Name)
			}
			if spec.Values != nil || values == nil {
				values = spec
			}
			if group.Tok == token.CONST {
				d.values = values
				counted = counted || spec.Values == nil || len(iotas(spec)) > 0
			}
		}
		d.Outer = f.withDoc(d.Span, d.Doc)
		if !group.Lparen.IsValid() {
			d.Doc, d.Outer = group.Doc, f.withDoc(f.Span(group), group.Doc)
		}
		decls = append(decls, d)
	}
	for _, d := range decls {
		d.Counted = counted
	}
	return decls
}

func (f *File) withDoc(s Span, doc *ast.CommentGroup) Span {
	if doc != nil {
		s.Start = f.Offset(doc.Pos())
	}
	return s
}

func iotas(n ast.Node) []*ast.Ident {
	return slices.DeleteFunc(Nodes[*ast.Ident](n), func(id *ast.Ident) bool { return id.Name != "iota" })
}

// FuncName returns Func or Type.Method.
func FuncName(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return fn.Name.Name
	}
	owner, _, _ := strings.Cut(types.ExprString(fn.Recv.List[0].Type), "[")
	return strings.Trim(owner, "(*)") + "." + fn.Name.Name
}

// Name returns the declared names, joined by commas.
func (d *Decl) Name() string { return strings.Join(d.Names, ",") }

// Func returns the function that d declares, or nil.
func (d *Decl) Func() *ast.FuncDecl {
	fn, _ := d.Node.(*ast.FuncDecl)
	return fn
}

// Anonymous reports whether nothing can refer to the declaration, so that a package may hold several of its name.
func (d *Decl) Anonymous() bool { return d.Name() == "init" || strings.Trim(d.Name(), "_,") == "" }

// Qualifiers returns the qualifiers that the declaration's text holds.
func (d *Decl) Qualifiers() []*ast.Ident {
	if d.Counted {
		return Qualifiers(d.values)
	}
	return Qualifiers(d.Node)
}

// Text returns the declaration without a group's keyword, in a form that means the same anywhere:
// a counted constant has its value spelled out for the given place. Qualifiers are replaced as rename says.
func (d *Decl) Text(rename map[string]string, place int) string {
	rest, ids, out := d.Span, d.Qualifiers(), ""
	if d.Counted {
		rest = span(d.File.Offset(d.values.Names[len(d.values.Names)-1].End()), d.File.Offset(d.values.End()))
		ids, out = append(ids, iotas(d.values)...), strings.Join(d.Names, ", ")
	}
	slices.SortFunc(ids, func(a, b *ast.Ident) int { return cmp.Compare(a.Pos(), b.Pos()) })
	for _, id := range ids {
		name := cmp.Or(rename[id.Name], id.Name)
		if id.Name == "iota" {
			name = strconv.Itoa(place)
		}
		out += d.File.Text(span(rest.Start, d.File.Offset(id.Pos()))) + name
		rest.Start = d.File.Offset(id.End())
	}
	return out + d.File.Text(rest)
}

// Signature returns the tokens of a function without its body.
func (d *Decl) Signature() string {
	return Tokens(d.File.Text(span(d.Span.Start, d.File.Offset(d.Func().Type.End()))))
}

// DeclAt returns the declaration that holds an offset, or nil. The file may be nil.
func (f *File) DeclAt(offset int) *Decl {
	if f != nil {
		for _, d := range f.Decls {
			if d.Outer.Holds(offset) {
				return d
			}
		}
	}
	return nil
}

// render prints one declaration as gofmt would.
func render(decl dst.Decl) (string, error) {
	var out strings.Builder
	if err := decorator.Fprint(&out, &dst.File{Name: dst.NewIdent("p"), Decls: []dst.Decl{decl}}); err != nil {
		return "", fmt.Errorf("print a declaration: %w", err)
	}
	return strings.TrimSpace(strings.TrimPrefix(out.String(), "package p")), nil
}

// Graft turns text, a form of d, into a declaration that stands alone in any file, under d's directives.
func (d *Decl) Graft(text string) (string, error) {
	if d.Tok != token.FUNC {
		text = d.Tok.String() + " " + text
	}
	file, err := decorator.Parse("package p\n\n" + strings.ReplaceAll(text, "\r\n", "\n"))
	if err != nil {
		return "", fmt.Errorf("%s: move %s: %w", d.File.Path, d.Name(), err)
	}
	decl := file.Decls[0]
	decl.Decorations().Start.Replace(Directives(d.Doc)...)
	return render(decl)
}
