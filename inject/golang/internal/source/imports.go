package source

import (
	"cmp"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"

	"github.com/guardprobe/guardprobe/inject"
)

// An Import is a package and the name by which a file knows it.
type Import struct {
	Name, Path string
	Aliased    bool  // The name is spelled out.
	Decl       *Decl // Nil for an import that is yet to be added.
}

// Rivals reports whether another import gives the same name to another package.
func (i Import) Rivals(other Import) bool { return i.Name == other.Name && i.Path != other.Path }

// Imports returns the file's imports. A package's name comes from known, by path, or else is guessed.
func (f *File) Imports(known map[string]string) (imports []Import) {
	for _, d := range f.Decls {
		spec, ok := d.Node.(*ast.ImportSpec)
		if !ok {
			break
		}
		imp := Import{Decl: d, Aliased: spec.Name != nil}
		imp.Path, _ = strconv.Unquote(spec.Path.Value)
		imp.Name = cmp.Or(known[imp.Path], guessName(imp.Path))
		if imp.Aliased {
			imp.Name = spec.Name.Name
		}
		imports = append(imports, imp)
	}
	return imports
}

var pathNoise = regexp.MustCompile(`^go-|[-.]go$|\.v\d+$`)
var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9]\d+)$`)

func guessName(importPath string) string {
	name := pathNoise.ReplaceAllString(path.Base(majorVersion.ReplaceAllString(importPath, "")), "")
	return strings.ReplaceAll(name, "-", "")
}

// InferNames adds to known the name of the one import, if there is just one, whose guessed name the file never uses,
// provided that just one qualifier is left over for it.
func (f *File) InferNames(known map[string]string) {
	spare := QualifierSet(f.AST)
	var unnamed []string
	for _, imp := range f.Imports(known) {
		if !imp.Aliased && !spare[imp.Name] && imp.Path != "C" {
			unnamed = append(unnamed, imp.Path)
		}
		delete(spare, imp.Name)
	}
	if len(unnamed) == 1 && len(spare) == 1 {
		known[unnamed[0]] = slices.Collect(maps.Keys(spare))[0]
	}
}

// Blank returns the edit that keeps an import for its side effects alone.
func (d *Decl) Blank() inject.Edit {
	return d.File.Replace(span(d.Span.Start, d.File.Offset(d.Node.(*ast.ImportSpec).Path.Pos())), "_ ")
}

// AddImports returns the edit that adds a block of imports after those that the file has.
func (f *File) AddImports(imports []Import) (inject.Edit, error) {
	block := &dst.GenDecl{Tok: token.IMPORT, Lparen: len(imports) > 1, Rparen: len(imports) > 1}
	for _, imp := range imports {
		spec := &dst.ImportSpec{Path: &dst.BasicLit{Kind: token.STRING, Value: strconv.Quote(imp.Path)}}
		if imp.Aliased {
			spec.Name = dst.NewIdent(imp.Name)
		}
		block.Specs = append(block.Specs, spec)
	}
	text, err := render(block)
	at := f.Offset(f.AST.Name.End())
	for _, imp := range f.Imports(nil) {
		at = f.Offset(imp.Decl.Group.End())
	}
	end := f.Line(at).End
	if rest := strings.TrimSpace(f.Text(span(at, end))); rest == "" || strings.HasPrefix(rest, "//") {
		return f.Insert(end, "\n"+text+"\n"), err
	}
	return f.Insert(at, "\n\n"+text), err
}
