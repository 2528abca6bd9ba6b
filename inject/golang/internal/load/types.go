package load

import (
	"bytes"
	"context"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/guardprobe/guardprobe/inject"
)

// Types type-checks the packages that the patterns name, their tests, and the repository's part of what these import.
// It returns those that hold a file which no earlier one does, dependencies first. Positions name files as
// [Loader.Relative] does. Where files stand in for those on disk, it leaves out the source that they can't affect.
func (l *Loader) Types(ctx context.Context, files []inject.File, patterns ...string) ([]*packages.Package, error) {
	s := l.newState(files)
	listing, err := l.List(ctx, files, patterns...)
	if err != nil {
		return nil, err
	}
	listing = slices.DeleteFunc(slices.Clone(listing), func(p *packages.Package) bool {
		return IsTestMain(p) || len(p.GoFiles) == 0 || p.ID == "unsafe"
	})
	fromSource := withImporters(listing, func(p *packages.Package) bool {
		return l.Owns(p) || s.dirs[p.Dir] || p.ForTest != ""
	})
	affected := withImporters(listing, func(p *packages.Package) bool {
		return len(files) == 0 || s.manifests != "" || s.dirs[p.Dir] || p.ForTest != ""
	})
	var wanted []*packages.Package
	seen, foreign := map[string]bool{}, map[string]bool{}
	for _, p := range listing {
		if !fromSource[p] {
			continue
		}
		known := len(seen)
		for _, name := range p.GoFiles {
			seen[name] = true
		}
		if len(seen) > known && affected[p] {
			wanted = append(wanted, p)
		}
		for _, imp := range p.Imports {
			if !fromSource[imp] && slices.Contains(listing, imp) {
				foreign[imp.ID] = true
			}
		}
	}
	if err := l.compile(ctx, s, slices.Sorted(maps.Keys(foreign))); err != nil {
		return nil, err
	}
	if l.noExports {
		return l.check(ctx, s, wanted, listing, nil)
	}
	listing = slices.DeleteFunc(listing, func(p *packages.Package) bool { return !fromSource[p] })
	return l.check(ctx, s, wanted, listing, foreign)
}

// IsTestMain reports whether a package is one that the go command writes to run another's tests.
func IsTestMain(p *packages.Package) bool {
	return strings.HasSuffix(p.ID, ".test") && len(p.GoFiles) == 1 && !strings.HasSuffix(p.GoFiles[0], ".go")
}

// withImporters returns the packages of a listing that are picked, or import one that is, directly or not.
func withImporters(listing []*packages.Package, picked func(*packages.Package) bool) map[*packages.Package]bool {
	set := map[*packages.Package]bool{}
	for _, p := range listing {
		set[p] = picked(p)
		for _, imp := range p.Imports {
			set[p] = set[p] || set[imp]
		}
	}
	return set
}

// An export is the types of a package, as the compiler wrote them.
type export struct {
	data     []byte // Nil for a package that does not build.
	mentions map[string]*types.Package
}

// compile has the go command build the packages that were not asked for before, and keeps their types.
// The build of the tests needs them anyway.
func (l *Loader) compile(ctx context.Context, s state, paths []string) error {
	paths = slices.DeleteFunc(paths, func(path string) bool { return l.exports[[2]string{s.manifests, path}] != nil })
	if len(paths) == 0 || l.noExports {
		return nil
	}
	built, err := l.goList(ctx, s, []string{"-export"}, paths)
	for _, p := range built {
		e := &export{mentions: map[string]*types.Package{}}
		l.exports[[2]string{s.manifests, p.ID}] = e
		if p.ExportFile != "" && l.readExport(e, p) != nil {
			l.noExports = true
		}
	}
	return err
}

func (l *Loader) readExport(e *export, p *packages.Package) error {
	archive, err := l.tools.ReadFile(p.ExportFile)
	if err != nil {
		return err
	}
	unread := bytes.NewReader(archive)
	section, err := gcexportdata.NewReader(unread) //nolint:staticcheck // go/packages opens the archive this way.
	if err != nil {
		return err
	}
	_, err = gcexportdata.Read(section, token.NewFileSet(), e.mentions, p.PkgPath)
	e.data = bytes.Clone(archive[:len(archive)-unread.Len()]) // The rest is machine code.
	return err
}
