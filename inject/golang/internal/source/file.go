// Package source reads and edits one Go file at a time, without type information.
// An edit keeps every byte outside it, and follows the file's line ends.
package source

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// A File is parsed Go source.
type File struct {
	text.File
	AST   *ast.File
	Decls []*Decl // In order, with its imports.
}

// A Span is a run of bytes in a file.
type Span = text.Span

func span(start, end int) Span { return Span{Start: start, End: end} }

// Parse parses a whole file. Names that the file itself declares are resolved.
func Parse(path string, data []byte) (*File, error) {
	syntax, err := parser.ParseFile(token.NewFileSet(), path, data, parser.ParseComments)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid Go: %w", path, err)
	}
	f := &File{File: text.File{Path: path, Data: data}, AST: syntax}
	f.Decls = f.decls()
	return f, nil
}

// IsGo reports whether a file exists and holds Go source of its own, which a link does not.
func IsGo(f inject.File) bool {
	return strings.HasSuffix(f.Path, ".go") && !f.Absent && f.Mode&fs.ModeSymlink == 0
}

// Offset returns the byte offset of a position.
func (f *File) Offset(pos token.Pos) int { return int(pos - f.AST.FileStart) }

// Span returns the bytes that a node covers.
func (f *File) Span(n ast.Node) Span { return span(f.Offset(n.Pos()), f.end(n)) }

// end allows for a raw string at the node's end, whose length the parser may count without its carriage returns.
func (f *File) end(n ast.Node) int {
	end := f.Offset(n.End())
	ast.Inspect(n, func(inner ast.Node) bool {
		if lit, ok := inner.(*ast.BasicLit); ok && lit.End() == n.End() && lit.Value[0] == '`' {
			open := f.Offset(lit.Pos()) + 1
			end = open + bytes.IndexByte(f.Data[open:], '`') + 1
		}
		return inner != nil && inner.End() == n.End()
	})
	return end
}

// Constraint returns the condition under which the file is built, apart from its name, or "" for always.
func (f *File) Constraint() string {
	var modern, legacy []string
	for _, group := range f.AST.Comments {
		for _, c := range group.List {
			expr, err := constraint.Parse(c.Text)
			switch {
			case err != nil || c.Pos() > f.AST.Package:
			case constraint.IsGoBuild(c.Text):
				modern = append(modern, expr.String())
			case group != f.AST.Doc:
				legacy = append(legacy, expr.String())
			}
		}
	}
	if modern == nil {
		modern = legacy
	}
	if Preambles(f) != "" {
		modern = append(modern, "cgo")
	}
	if len(modern) > 1 {
		return "(" + strings.Join(modern, ") && (") + ")"
	}
	return strings.Join(modern, "")
}

// Header returns the start of a new file that has this file's package and constraint.
func (f *File) Header() string {
	clause := "package " + f.AST.Name.Name + "\n"
	if when := f.Constraint(); when != "" {
		return "//go:build " + when + "\n\n" + clause
	}
	return clause
}

// Preambles returns the C code of the cgo files among some.
func Preambles(files ...*File) (code string) {
	for _, f := range files {
		for _, imp := range f.Imports(nil) {
			if imp.Path == "C" {
				code += strings.ReplaceAll(f.Text(imp.Decl.Outer), "\r", "")
			}
		}
	}
	return code
}
