// Package source reads Go code without the toolchain: which packages there are, which import which, and which files
// are on the test side.
package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// An Index is the Go code of one tree, parsed as it is needed. It is safe for concurrent use.
type Index struct {
	Manifests []string // Every go.mod and go.work that the go command could read.
	Hidden    []string // The test files that ./... passes over, but for those under testdata, which are data.

	tree      lang.Tree
	fset      *token.FileSet
	dirs      map[string][]string      // The Go files of each folder.
	modules   map[string]*modfile.File // By folder.
	files     lang.Memo[string, *File]
	sides     lang.Memo[string, bool]
	mocks     lang.Memo[string, bool]
	embeds    lang.Memo[string, []embedding]
	importers func() map[string][]string
	users     lang.Memo[string, []string] // By import path.

	scriptRunners func() []ScriptRunner
}

// NewIndex returns an index of the tree.
func NewIndex(tree lang.Tree) *Index {
	x := &Index{tree: tree, fset: token.NewFileSet(), dirs: map[string][]string{}, modules: map[string]*modfile.File{}}
	x.importers = sync.OnceValue(x.scanImports)
	x.scriptRunners = sync.OnceValue(x.scanScriptRunners)
	for _, file := range tree.Paths() {
		if IsTest(file) && isHidden(file) && !lang.InFolder(file, "testdata", "vendor", "node_modules") {
			x.Hidden = append(x.Hidden, file)
		}
		switch dir, name := path.Dir(file), path.Base(file); {
		case lang.InFolder(file, "vendor", "node_modules"), isHidden(name):
		case strings.HasSuffix(name, ".go"):
			x.dirs[dir] = append(x.dirs[dir], file)
		case name == "go.work":
			x.Manifests = append(x.Manifests, file)
		case name == "go.mod":
			x.Manifests = append(x.Manifests, file)
			data, _ := tree.ReadFile(file)
			if module, err := modfile.ParseLax(file, data, nil); err == nil && module.Module != nil {
				x.modules[dir] = module
			}
		}
	}
	return x
}

// isHidden reports whether ./... passes a file or a folder over.
func isHidden(name string) bool {
	return name != "." && slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || part[0] == '.' || part[0] == '_'
	})
}

// IsTest reports whether the file is one that only go test compiles.
func IsTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// Dirs returns those folders of ./... that pass a test, sorted.
func (x *Index) Dirs(wanted func(dir string) bool) []string {
	return lang.Where(slices.Sorted(maps.Keys(x.dirs)), func(dir string) bool { return !isHidden(dir) && wanted(dir) })
}

// Files returns a folder's test files or its other Go files, whatever their packages and build constraints.
func (x *Index) Files(dir string, tests bool) []string {
	return slices.DeleteFunc(slices.Clone(x.dirs[dir]), func(file string) bool { return IsTest(file) != tests })
}

// HasTests reports whether a folder holds test files.
func (x *Index) HasTests(dir string) bool { return slices.ContainsFunc(x.dirs[dir], IsTest) }

// PackageName returns the name of a folder's package, or "". A generator that stands beside it does not count.
func (x *Index) PackageName(dir string) (name string) {
	for _, file := range x.Files(dir, false) {
		if name == "" || name == "main" {
			name = x.parse(file, parser.PackageClauseOnly).AST.Name.Name
		}
	}
	return name
}

// File returns a file, parsed with its comments.
func (x *Index) File(name string) *File {
	return x.files.Value(name, func() *File { return x.parse(name, parser.ParseComments) })
}

func (x *Index) parse(name string, mode parser.Mode) *File {
	data, _ := x.tree.ReadFile(name)
	syntax, err := parser.ParseFile(x.fset, name, string(data), mode|parser.SkipObjectResolution)
	return &File{Path: name, Data: data, AST: syntax, Fset: x.fset, Broken: err != nil}
}

// Unquote returns the value of a string literal.
func Unquote(literal *ast.BasicLit) string {
	text, _ := strconv.Unquote(literal.Value)
	return text
}
