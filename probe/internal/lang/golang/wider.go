package golang

import (
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// WiderRuns returns, for each module, a build of the packages that depend on the change and that no test builds, and
// what go test does with all those packages before it starts their tests.
func (l *language) WiderRuns(
	ctx context.Context, c *lang.Copy, change lang.Change, _ []model.Test,
) ([]lang.WiderRun, error) {
	changed := lang.Where(change.Source, l.Owns)
	dependents := l.index.Dependents(changed)
	untested := lang.Where(dependents, func(dir string) bool { return !l.index.HasTests(dir) && !l.isLinkedByATest(dir) })
	builds, err := l.byModule(ctx, c, untested, func(file string) bool { return lang.Has(change.Base, ".", file) })
	if err != nil {
		return nil, err
	}
	manifests := lang.Where(change.Source, func(file string) bool { return path.Base(file) == "go.mod" })
	// What vet refuses depends on the types that a package imports, and on its module's version of Go.
	vets, err := l.byModule(ctx, c, l.index.Dependents(slices.Concat(changed, manifests)), func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	var runs []lang.WiderRun
	for _, module := range builds {
		runs = append(runs, module.run("no test builds those packages", lang.Beside, "-vet=off"))
	}
	for _, module := range vets {
		const why = "`go test` has vet look at a package before it starts the tests"
		run := module.run(why, lang.AsPartOf, append([]string{"-exec=true"}, module.tools.flags.vet...)...)
		run.Origins = l.origins(module, change.Base, changed)
		runs = append(runs, run)
	}
	for i := range runs {
		runs[i].Name = runs[i].LineFor(l.Tree)
	}
	return runs, nil
}

var packageClause = regexp.MustCompile(`(?m)^package \w+`)

// origins returns, for packages of a set, those that are gone and from which a changed file has moved there as it was.
func (l *language) origins(set packageSet, base lang.Tree, changed []string) map[string][]string {
	origins := map[string][]string{}
	code := func(tree lang.Tree, file string) string {
		return packageClause.ReplaceAllString(lang.Content(tree, file), "")
	}
	for _, file := range changed {
		dir := path.Dir(file)
		isGone := len(l.index.Files(dir, false))+len(l.index.Files(dir, true)) == 0
		isItsTwin := func(other string) bool {
			return slices.Contains(set.dirs, path.Dir(other)) && code(l.Tree, other) == code(base, file)
		}
		if !isGone || l.index.Module(dir) != set.module {
			continue
		}
		for _, twin := range lang.Where(changed, isItsTwin) {
			origins[path.Dir(twin)] = append(origins[path.Dir(twin)], dir)
		}
	}
	return origins
}

// A packageSet holds some packages of one module.
type packageSet struct {
	module string
	dirs   []string
	file   string // Of the first.
	tools  *toolchain
}

// byModule groups those of some packages that ./... takes, and that are built from a wanted file.
func (l *language) byModule(
	ctx context.Context, c *lang.Copy, dirs []string, isWanted func(file string) bool,
) (sets []packageSet, _ error) {
	for _, dir := range dirs {
		files := lang.Where(slices.Concat(l.index.Files(dir, false), l.index.Files(dir, true)), isWanted)
		if len(files) == 0 || l.index.ImportPath(dir) == "" || l.index.Ignored(dir) {
			continue
		}
		tools, err := l.toolchain(ctx, c, dir, nil)
		if err != nil {
			return nil, err
		}
		files = lang.Where(files, func(file string) bool { return tools.includes(l.Tree, file) })
		if len(files) == 0 {
			continue
		}
		module := l.index.Module(dir)
		if i := slices.IndexFunc(sets, func(set packageSet) bool { return set.module == module }); i >= 0 {
			sets[i].dirs = append(sets[i].dirs, dir)
		} else {
			sets = append(sets, packageSet{module: module, dirs: []string{dir}, file: files[0], tools: tools})
		}
	}
	return sets, nil
}

func (s packageSet) run(why string, stands lang.Standing, flags ...string) lang.WiderRun {
	words := slices.Concat([]string{"go", "test"}, flags, s.tools.flags.build)
	line := lang.InDir(s.module, shellquote.Join(words...))
	return lang.WiderRun{Line: line, File: s.file, Why: why, Stands: stands, Dir: s.module, Packages: s.dirs}
}

// isLinkedByATest reports whether some test imports a package without tests, directly or not.
func (l *language) isLinkedByATest(dir string) bool {
	isProgram := l.index.PackageName(dir) == "main"
	return !isProgram && slices.ContainsFunc(l.index.Dependents(l.index.Files(dir, false)), func(user string) bool {
		return l.index.HasTests(user) && l.index.Links(user, l.index.ImportPath(dir))
	})
}
