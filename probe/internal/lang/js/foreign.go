package js

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Mark adds markers to a defect.
func (l *language) Mark(ctx context.Context, c *lang.Copy, d inject.Defect, dir string) (inject.Defect, bool, error) {
	return l.parser(c).Mark(ctx, l.Tree, d, dir)
}

// Foreign explains why a test may not load the changed files: it gets their package from elsewhere, or as built.
func (l *language) Foreign(_ context.Context, c *lang.Copy, test model.Test) (twin bool, why string) {
	closure, _ := l.index.Closure(test.File)
	var changed []string
	for _, laid := range c.Defect {
		changed = append(changed, laid.Path)
	}
	for _, laid := range c.Defect {
		dir := l.index.PackageOf(laid.Path)
		name := l.index.Manifest(dir).Name
		for _, importer := range closure {
			if used := l.twinOf(c, importer, dir); used != "" && !l.isTestSide(laid.Path) {
				return !l.aliased(test.File, name), fmt.Sprintf("%s gets %s from %s, not from %s of this repository; "+
					"make it a workspace package that node_modules links to, or import it by its path",
					importer, name, used, dir)
			}
		}
		if why := l.missesChange(test.File, laid.Path, changed); why != "" {
			return true, why
		}
	}
	why = "the test does not load the changed file; "
	if l.Settings.Build != "" {
		return false, why + "check that it imports it unmocked, and that `build:` rebuilds what it imports"
	}
	return false, why + "if it imports built files, such as those in dist, put the command that builds them " +
		"under `build:` in the guard file, and if it mocks the module, guard that with another test"
}

// twinOf returns the folder that a file really gets when it imports a package of the repository, if that is another.
func (l *language) twinOf(c *lang.Copy, importer, dir string) string {
	manifest := l.index.Manifest(dir)
	isPackage := func(module string) bool { return source.PackageName(module) == manifest.Name }
	if manifest.Name == "" || !slices.ContainsFunc(l.index.Modules(importer), isPackage) {
		return ""
	}
	for _, above := range lang.Upward(path.Dir(importer)) {
		if above == dir && manifest.Exports != nil { // A package with exports can import itself.
			break
		}
		installed, err := filepath.EvalSymlinks(filepath.Join(c.Root, above, "node_modules", manifest.Name))
		if err != nil {
			continue
		}
		rest, inside := strings.CutPrefix(installed+"/", lang.RealPath(filepath.Join(c.Root, dir))+"/")
		if inside && !strings.Contains(rest, "node_modules") {
			break
		}
		return installed
	}
	return ""
}

// aliased reports whether some settings spell a package's name, and so may lead it back to its source.
func (l *language) aliased(testFile, name string) bool {
	compilers := []string{"tsconfig.json", "tsconfig.base.json", "jsconfig.json"}
	return slices.ContainsFunc(lang.Upward(path.Dir(testFile)), func(dir string) bool {
		settings := string(l.index.Manifest(dir).Jest)
		for _, name := range slices.Concat(configs[kindJest], configs[kindVitest]) {
			files, _ := l.index.Closure(path.Join(dir, name))
			for _, file := range files {
				settings += lang.Content(l.Tree, file)
			}
		}
		for _, name := range compilers {
			_, paths, _ := strings.Cut(lang.Content(l.Tree, path.Join(dir, name)), `"paths"`)
			settings += paths
		}
		scope, _, _ := strings.Cut(name, "/")
		return strings.Contains(settings, scope)
	})
}
