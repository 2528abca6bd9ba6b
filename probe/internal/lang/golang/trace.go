package golang

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// goList returns all packages of some test builds. flags are for go list.
func (l *language) goList(
	ctx context.Context, c *lang.Copy, dir, pattern string, flags ...string,
) ([]*packages.Package, error) {
	w, err := l.workspace(ctx, c, dir)
	if err != nil {
		return nil, err
	}
	w.Flags = slices.Concat(w.Flags, flags)
	return golang.List(ctx, w, dir, pattern)
}

// Rejects compiles the packages that the defect changed, and those of their modules that depend on them.
// Only a complaint that names Go code counts: without a module or a toolchain, nothing is known.
func (l *language) Rejects(ctx context.Context, c *lang.Copy, scope lang.Scope) (string, error) {
	var modules, changed []string
	for _, f := range c.Defect {
		changed = append(changed, l.index.ImportPath(path.Dir(f.Path)))
		module, ok := lang.Nearest(c.Tree, path.Dir(f.Path), "go.mod")
		if ok && isGo(f.Path) && !slices.Contains(modules, module) {
			modules = append(modules, module)
		}
	}
	isChanged := func(p *packages.Package) bool {
		return slices.Contains(changed, strings.TrimSuffix(p.PkgPath, "_test"))
	}
	isAffected := func(p *packages.Package) bool {
		return slices.ContainsFunc(slices.Collect(packages.Postorder([]*packages.Package{p})), isChanged)
	}
	for _, module := range modules {
		patterns := []string{"./..."}
		if scope == lang.Programs {
			all, _ := l.goList(ctx, c, module, "./...")
			patterns = programsAmong(lang.Where(all, isAffected), isChanged)
		}
		for _, pattern := range patterns {
			listed, _ := l.goList(ctx, c, module, pattern, "-export")
			for _, p := range listed {
				if len(p.Errors) > 0 && isAffected(p) && (scope == lang.ProgramsAndTests || !isOfTests(p)) {
					return p.Errors[0].Msg, nil
				}
			}
		}
	}
	return "", ctx.Err()
}

// programsAmong returns the paths of the main packages, and of the changed ones, which a program in testdata may use.
func programsAmong(listed []*packages.Package, isChanged func(*packages.Package) bool) (paths []string) {
	for _, p := range listed {
		if !isOfTests(p) && (p.Name == "main" || isChanged(p)) {
			paths = append(paths, p.PkgPath)
		}
	}
	return paths
}

// isOfTests reports whether a package is built only for a test binary.
func isOfTests(p *packages.Package) bool {
	return p.ID != p.PkgPath || strings.HasSuffix(p.ID, ".test")
}

func (l *language) Mark(_ context.Context, _ *lang.Copy, d inject.Defect, dir string) (inject.Defect, bool, error) {
	return golang.Mark(l.Tree, d, dir)
}

const (
	unlinked = "the test does not import that package, nor build it; " +
		"if it runs a prebuilt program, add a `build:` command to the guard file"
	leftOut = "build constraints leave %s out here; " +
		"set `go: {tags: [...]}` or the guard's `env`, or inject into a file that is built"
)

// Foreign looks for the reason why a test would not use the injected Go files.
func (l *language) Foreign(ctx context.Context, c *lang.Copy, test model.Test) (twin bool, why string) {
	listed, err := l.goList(ctx, c, folderOf(test), ".")
	if err != nil {
		return false, "`go list` cannot say what the test builds; mend that first: " + err.Error()
	}
	why = unlinked
	for _, f := range c.Defect {
		importPath, own := l.index.ImportPath(path.Dir(f.Path)), filepath.Join(c.Root, path.Dir(f.Path))
		for _, p := range listed {
			switch {
			case p.Dir == own && slices.Contains(p.IgnoredFiles, filepath.Join(c.Root, f.Path)):
				why = fmt.Sprintf(leftOut, f.Path)
			case p.Dir != own && p.Dir != "" && p.PkgPath == importPath && isGo(f.Path):
				return true, twinCure(importPath, strings.TrimPrefix(p.Dir, c.Root+string(filepath.Separator)))
			}
		}
	}
	return false, why
}

func twinCure(importPath, dir string) string {
	cure := "add a replace directive or a go.work that points at this repository's module"
	if lang.InFolder(dir+"/x", "vendor") {
		cure = "inject into that file, or set `build: go mod vendor`"
	}
	return fmt.Sprintf("the test builds %s from %s; %s", importPath, dir, cure)
}
