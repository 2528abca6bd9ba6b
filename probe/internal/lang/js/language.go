// Package js runs the tests of JavaScript and TypeScript projects: bun test, vitest, jest, mocha and node --test.
package js

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// A language is JavaScript and TypeScript in one project.
type language struct {
	lang.Project
	index *source.Index

	testFiles     func() []string // The files that look as if one of the runners takes them.
	selfContained func() []string // Those of mocha that do not act on the others.
	preloaded     func() []string
	hasPackages   func() bool
	viteConfigs   func() []string
	packageHomes  func() []string // The folders in which code of the checkout may find a package.
	realPrograms  lang.Memo[string, []byte]
	findable      lang.Memo[bool, string]
	setups        lang.Memo[string, setup]
	tools         lang.Memo[string, tool]
	collected     lang.Memo[string, []string]
	parsing       lang.Memo[bool, scratch.Command]
	changes       lang.Memo[string, *js.Change]
}

// New returns the language for a project, or nil if it has no such files.
func New(project lang.Project) lang.Language {
	l := &language{Project: project, index: source.NewIndex(project.Tree)}
	isOwn := func(file string) bool { return l.Owns(file) && !source.Foreign(file) }
	if !slices.ContainsFunc(project.Tree.Paths(), isOwn) {
		return nil
	}
	l.testFiles = sync.OnceValue(l.findTestFiles)
	l.selfContained = sync.OnceValue(l.findSelfContained)
	l.preloaded = sync.OnceValue(l.findPreloaded)
	l.hasPackages = sync.OnceValue(l.findPackages)
	l.viteConfigs = sync.OnceValue(l.findViteConfigs)
	l.packageHomes = sync.OnceValue(l.findPackageHomes)
	return l
}

// Owns reports whether the file is JavaScript or TypeScript.
func (l *language) Owns(file string) bool { return js.IsCode(file) }

// Side places code, snapshots and the runners' settings.
func (l *language) Side(file string) model.Side {
	switch {
	case l.index.TestSide(file):
		return model.TestSide
	case l.Owns(file):
		return model.SourceSide
	}
	return model.Unknown
}

var fakers = strings.Fields("@faker-js/faker @ngneat/falso factory-girl factory.ts faker fishery rosie")

// MayServeTests reports a file that imports a library which makes up data. A package that ships with that library, or
// may offer the file to others, makes up data as its product.
func (l *language) MayServeTests(file string) bool {
	dir := l.index.PackageOf(file)
	manifest := l.index.Manifest(dir)
	importsOne := slices.ContainsFunc(l.index.Modules(file), func(module string) bool {
		name := source.PackageName(module)
		return slices.Contains(fakers, name) && manifest.Dependencies[name]+manifest.PeerDependencies[name] == ""
	})
	stem, _, _ := strings.Cut(path.Base(file), ".")
	isMain := stem == "index" && path.Dir(file) == dir
	return importsOne && !isMain && !strings.Contains(manifest.Main+string(manifest.Exports)+string(manifest.Bin), stem+".")
}

func (l *language) isTestSide(file string) bool { return l.SideOf(file) == model.TestSide }

// Within returns one of node's subtests.
func (l *language) Within(parent model.Test, rest string) (model.Test, bool) {
	if l.setupOf(parent.File).kind != kindNode || !strings.HasPrefix(rest, titled.Separator) || rest == titled.Separator {
		return parent, false
	}
	parent.Holder = parent.Name
	parent.Name += rest
	return parent, true
}

// Row returns the row of a test with a computed title that an id names, by its full name or its own title.
func (l *language) Row(parent model.Test, id string) (model.Test, bool) {
	return l.index.File(parent.File).Row(parent, id)
}

// Affected returns the tests of each file that imports one of these files, directly or not, or that may.
// A file that is no code affects every test of its package.
func (l *language) Affected(ctx context.Context, c *lang.Copy, files []string) ([]model.Test, error) {
	var direct, possible []string
	for _, file := range l.testFiles() {
		closure, open := l.index.Closure(file)
		switch {
		case slices.ContainsFunc(files, func(changed string) bool { return slices.Contains(closure, changed) }):
			direct = append(direct, file)
		case slices.ContainsFunc(files, func(changed string) bool { return l.mayAffect(changed, closure, open) }):
			possible = append(possible, file)
		}
	}
	tests, err := l.list(ctx, c, append(direct, possible...))
	return slices.DeleteFunc(tests, func(test model.Test) bool { return test.Excluded != "" }), err
}

// mayAffect reports whether a file could reach a test in some other way than by an import.
func (l *language) mayAffect(changed string, closure []string, open bool) bool {
	isSource := l.Owns(changed) && lang.Has(l.Tree, ".", changed) && !l.isTestSide(changed)
	if isSource && !strings.Contains(path.Base(changed), ".config.") {
		return open || slices.Contains(l.preloaded(), changed)
	}
	if l.index.HoldsTests(changed) || source.NamedAsTest(changed) {
		return false
	}
	dir := l.index.PackageOf(changed)
	return slices.ContainsFunc(closure, func(file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") })
}

// findPreloaded returns what the runners' set-up files import, since no test has to.
func (l *language) findPreloaded() []string {
	named := lang.Where(l.Tree.Paths(), func(file string) bool {
		return l.Owns(file) && strings.Contains(strings.ToLower(path.Base(file)), "setup") && !source.Foreign(file)
	})
	files, _ := l.index.Closure(append(named, l.mochaSetUp()...)...)
	return files
}
