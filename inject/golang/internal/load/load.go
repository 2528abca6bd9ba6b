// Package load lists and type-checks Go packages, on disk or in a state of the source that exists only in memory.
//
// go/packages does the checking. It would start the go command and open files by itself, outside any sandbox,
// so it is handed a finished listing, and gets every file through the [Workspace].
package load

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// A Workspace holds a loader's only ways to the go command, and to the files that it names.
type Workspace struct {
	Root       string
	Env, Flags []string
	Go         func(ctx context.Context, dir string, args []string) ([]byte, error)
	Temp       string
	ReadFile   func(name string) ([]byte, error)
}

// A Loader loads packages again and again, and lists, compiles and parses only what a new state calls for.
type Loader struct {
	root, dir string
	tools     Workspace
	arch      string
	fset      *token.FileSet
	listings  map[string][]*packages.Package
	exports   map[[2]string]*export // By the state of the manifests and the import path.
	noExports bool                  // The toolchain's export data can't be read, so all types come from source.
	parsed    sync.Map              // Each *ast.File, by name and overlaid content.
}

// New returns a loader that runs the go command in the slash-separated folder dir under the root.
func New(tools Workspace, dir string) (*Loader, error) {
	if tools.ReadFile == nil {
		tools.ReadFile = os.ReadFile
	}
	root, err := filepath.EvalSymlinks(tools.Root)
	if err != nil {
		return nil, fmt.Errorf("open the copy of the repository: %w", err)
	}
	return &Loader{
		root:     root,
		dir:      filepath.Join(root, filepath.FromSlash(dir)),
		tools:    tools,
		fset:     token.NewFileSet(),
		listings: map[string][]*packages.Package{},
		exports:  map[[2]string]*export{},
	}, nil
}

// A state is the files that differ from those on disk.
type state struct {
	overlay     map[string][]byte
	dirs        map[string]bool // The folders whose Go files differ.
	headers     string          // What a listing depends on in those files.
	manifests   string
	vendorLists []string
}

var manifestNames = []string{"go.mod", "go.sum", "go.work", "go.work.sum", vendorList}

func (l *Loader) newState(files []inject.File) state {
	s := state{overlay: map[string][]byte{}, dirs: map[string]bool{}}
	byPath := func(a, b inject.File) int { return strings.Compare(a.Path, b.Path) }
	for _, f := range slices.SortedStableFunc(slices.Values(files), byPath) {
		name := filepath.Join(l.root, filepath.FromSlash(f.Path))
		if f.Absent && path.Ext(f.Path) == ".go" {
			// An overlay can't remove a file, but it can exclude it from every build.
			f = inject.File{Path: f.Path, Data: []byte("//go:build a && !a\n\npackage p\n")}
		}
		switch {
		case source.IsGo(f):
			s.overlay[name] = f.Data
			s.dirs[filepath.Dir(name)] = true
			s.headers += f.Path + header(f)
		case slices.Contains(manifestNames, path.Base(f.Path)) && !f.Absent:
			s.overlay[name] = f.Data
			s.manifests += f.Path + string(f.Data)
			if path.Base(f.Path) == vendorList {
				s.vendorLists = append(s.vendorLists, name)
			}
		}
	}
	return s
}

// header returns a file's constraint, package and imports.
func header(f inject.File) string {
	file, err := source.Parse(f.Path, f.Data)
	if err != nil {
		return string(f.Data)
	}
	text := file.Header()
	for _, imp := range file.AST.Imports {
		text += imp.Path.Value
	}
	return text + "\n"
}

// List returns the packages that the patterns name, their tests and all that these import, dependencies first.
// The files stand in for those on disk.
func (l *Loader) List(ctx context.Context, files []inject.File, patterns ...string) ([]*packages.Package, error) {
	s := l.newState(files)
	key := fmt.Sprint(patterns, s.headers, s.manifests)
	var err error
	if l.listings[key] == nil {
		l.listings[key], err = l.goList(ctx, s, []string{"-deps", "-test"}, patterns)
	}
	return l.listings[key], err
}

// Owns reports whether a package is the repository's own, and not vendored or in a module cache under its root.
func (l *Loader) Owns(p *packages.Package) bool {
	dir, m := l.Relative(p.Dir), p.Module
	local := m == nil || m.Main || m.Replace != nil && m.Replace.Version == ""
	return local && filepath.IsLocal(dir) && !strings.Contains("/"+dir+"/", "/vendor/")
}

// Relative returns a file's slash-separated path from the root, or its name as it is if it lies elsewhere.
func (l *Loader) Relative(name string) string {
	if rel, err := filepath.Rel(l.root, name); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return name
}

// Place returns the file and the offset at which an object is declared.
func (l *Loader) Place(obj types.Object) (file string, offset int) {
	at := l.fset.PositionFor(obj.Pos(), false)
	return at.Filename, at.Offset
}
