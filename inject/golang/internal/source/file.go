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
	fset  *token.FileSet
}

// A Span is a run of bytes in a file.
type Span = text.Span

func span(start, end int) Span { return Span{Start: start, End: end} }

// Parse parses a whole file. Names that the file itself declares are resolved.
func Parse(path string, data []byte) (*File, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, path, data, parser.ParseComments)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid Go: %w", path, err)
	}
	f := &File{File: text.File{Path: path, Data: data}, AST: syntax, fset: fset}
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
func (f *File) Span(n ast.Node) Span { return span(f.Offset(n.Pos()), f.Offset(n.End())) }

// Cut returns the edit that removes a declaration with its semicolon, and its lines if it has them to itself.
func (f *File) Cut(s Span) inject.Edit {
	if rest := bytes.TrimLeft(f.Data[s.End:], " \t"); bytes.HasPrefix(rest, []byte(";")) {
		s.End = len(f.Data) - len(rest) + 1
	}
	lines := f.Lines(s)
	before := strings.TrimSpace(f.Text(span(lines.Start, s.Start)))
	after := strings.TrimSpace(f.Text(span(s.End, lines.End)))
	if before != "" || after != "" && !strings.HasPrefix(after, "//") {
		return f.Replace(s, "")
	}
	for _, blank := range []string{"\n", "\r\n"} {
		if bytes.HasSuffix(f.Data[:lines.Start], []byte("\n"+blank)) {
			lines.Start -= len(blank)
			break
		}
	}
	return f.Replace(lines, "")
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
