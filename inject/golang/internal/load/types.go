package load

import (
	"bytes"
	"context"
	"go/types"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/iter"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/guardprobe/guardprobe/inject"
)

// Types type-checks the packages that the patterns name, their tests, and the repository's part of what these import.
// It returns those that hold a file which no earlier one does, dependencies first. Positions name files as
// [Loader.Relative] does. Where files stand in for those on disk, it leaves out the source that they can't affect.
func (l *Loader) Types(ctx context.Context, files []inject.File, patterns ...string) ([]*packages.Package, error) {
	s := l.newState(files)
	listing, err := l.list(ctx, s, patterns)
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
	compiled, err := l.compile(ctx, s, listing, fromSource)
	if err != nil {
		return nil, err
	}
	var wanted []func() *packages.Package
	seen, checks := map[string]bool{}, map[*packages.Package]func() *packages.Package{}
	for _, p := range listing {
		known := len(seen)
		for _, name := range p.GoFiles {
			seen[name] = true
		}
		full := fromSource[p] && affected[p] && len(seen) > known
		if fromSource[p] || l.noExports {
			checks[p] = sync.OnceValue(func() *packages.Package {
				imported := imports{}
				for path, imp := range p.Imports {
					if check := checks[imp]; check != nil {
						imported[path] = check().Types
					} else if found := compiled[imp.ID]; found != nil && found.Complete() {
						imported[path] = found
					}
				}
				return l.check(s, *p, imported, full)
			})
		}
		if full {
			wanted = append(wanted, checks[p])
		}
	}
	return iter.Map(wanted, func(check *func() *packages.Package) *packages.Package { return (*check)() }), ctx.Err()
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

// compile has the go command build what the packages that are read from source import of the others, unless it has
// before, and returns the types that the compiler wrote. The build of the tests needs those packages anyway.
func (l *Loader) compile(
	ctx context.Context, s state, listing []*packages.Package, fromSource map[*packages.Package]bool,
) (imports, error) {
	if l.sizes == nil {
		arch, err := l.tools.run(ctx, l.dir, []string{"env", "GOARCH"})
		if err != nil {
			return nil, err
		}
		l.sizes = types.SizesFor("gc", strings.TrimSpace(string(arch)))
	}
	if l.compiled[s.manifests] == nil {
		l.compiled[s.manifests] = imports{"unsafe": types.Unsafe}
	}
	compiled := l.compiled[s.manifests]
	var paths []string
	for _, p := range listing {
		for _, imp := range p.Imports {
			if fromSource[p] && !fromSource[imp] && !l.asked[s.manifests+imp.ID] && slices.Contains(listing, imp) {
				paths = append(paths, imp.ID)
			}
		}
	}
	if paths == nil || l.noExports {
		return compiled, nil
	}
	built, err := l.goList(ctx, s, []string{"-export"}, slices.Compact(slices.Sorted(slices.Values(paths))))
	for _, p := range built {
		l.asked[s.manifests+p.ID] = true
		l.noExports = l.noExports || p.ExportFile != "" && l.readExport(p, compiled) != nil
	}
	return compiled, err
}

func (l *Loader) readExport(p *packages.Package, compiled imports) error {
	archive, err := l.tools.ReadFile(p.ExportFile)
	if err != nil {
		return err
	}
	section, err := gcexportdata.NewReader(bytes.NewReader(archive)) //nolint:staticcheck // As go/packages does.
	if err == nil {
		_, err = gcexportdata.Read(section, l.fset, compiled, p.PkgPath)
	}
	return err
}
