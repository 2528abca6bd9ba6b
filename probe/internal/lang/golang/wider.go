package golang

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// WiderRuns returns, for each module, a build of the packages that depend on the change and that no test builds.
func (l *language) WiderRuns(
	ctx context.Context, c *lang.Copy, change lang.Change, _ []model.Test,
) (runs []lang.WiderRun, err error) {
	untested := map[string][]string{} // By module.
	for _, dir := range l.index.Dependents(lang.Where(change.Source, l.Owns)) {
		if l.index.HasTests(dir) || l.index.ImportPath(dir) == "" || l.index.Ignored(dir) || l.isLinkedByATest(dir) {
			continue
		}
		tools, err := l.toolchain(ctx, c, dir, nil)
		if err != nil {
			return nil, err
		}
		isInBoth := func(file string) bool { return tools.includes(l.Tree, file) && lang.Has(change.Base, ".", file) }
		if slices.ContainsFunc(l.index.Files(dir, false), isInBoth) {
			untested[l.index.Module(dir)] = append(untested[l.index.Module(dir)], dir)
		}
	}
	for _, module := range slices.Sorted(maps.Keys(untested)) {
		dirs := untested[module]
		tools, err := l.toolchain(ctx, c, dirs[0], nil)
		if err != nil {
			return nil, err
		}
		words := slices.Concat([]string{"go", "test", "-vet=off"}, tools.flags.build)
		for _, dir := range dirs {
			below, _ := filepath.Rel(module, dir) // A module holds its packages.
			words = append(words, "./"+below)
		}
		line := lang.InDir(module, shellquote.Join(words...))
		file := l.index.Files(dirs[0], false)[0]
		runs = append(runs, lang.WiderRun{Name: line, Line: line, File: file, Why: "no test builds those packages"})
	}
	return runs, nil
}

// isLinkedByATest reports whether some test imports a package without tests, directly or not.
func (l *language) isLinkedByATest(dir string) bool {
	isProgram := l.index.PackageName(dir) == "main"
	return !isProgram && slices.ContainsFunc(l.index.Dependents(l.index.Files(dir, false)), func(user string) bool {
		return l.index.HasTests(user) && l.index.Links(user, l.index.ImportPath(dir))
	})
}
