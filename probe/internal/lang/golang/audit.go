package golang

import (
	"context"
	"fmt"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/tools/go/packages"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang"
	"github.com/guardprobe/guardprobe/inject/golang/mutate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// audits counts the audits of this process, each of which has its own folder in a copy's store.
var audits atomic.Int32

// An audit is some tests and the code that they reach, with its switch.
type audit struct {
	*language
	name    string
	chosen  []model.Test
	typed   map[string]syntax.Source   // By file.
	links   map[string]map[string]bool // For each audited folder, the folders that its test binary links.
	sources []*switchable
	ranges  *siteRanges
	sites   int // How many the sources take. Those of the points come after them.

	methods    map[string]bool // The names of the guarded code's methods.
	onTestSide map[string]bool // For each file that has types.
	points     []*model.Point
	unmarked   map[*model.Point]bool // Those that no statement can be put before.

	mu       sync.Mutex // Guards repairs, and what they change in the sources.
	repairs  int
	switched lang.Memo[string, lang.Binary]
	overlays lang.Memo[string, overlay]
}

// A switchable is one file of the guarded code.
type switchable struct {
	*mutate.File
	first   int // Its sites come after this one.
	mutants []*model.Mutant
	skip    map[int]bool // Lines whose switch the compiler refused.
	plain   bool         // It cannot hold a switch at all.
}

// Audit reads the tests and the code with their types, and generates the defects.
func (l *language) Audit(ctx context.Context, c *lang.Copy, tests []model.Test) (lang.Audit, error) {
	a := &audit{language: l, typed: map[string]syntax.Source{}, links: map[string]map[string]bool{}}
	a.name, a.onTestSide, a.methods = fmt.Sprint("audit-", audits.Add(1)), map[string]bool{}, map[string]bool{}
	a.ranges = recallRanges(c)
	dirs := map[string][]string{} // By module.
	for _, test := range tests {
		if a.links[test.Group] == nil {
			module := l.index.Module(test.Group)
			a.links[test.Group], dirs[module] = map[string]bool{}, append(dirs[module], test.Group)
		}
	}
	for _, module := range slices.Sorted(maps.Keys(dirs)) {
		if err := a.load(ctx, c, module, dirs[module]); err != nil {
			return nil, err
		}
	}
	if err := a.ranges.keep(c); err != nil {
		return nil, err
	}
	tools, err := l.toolchain(ctx, c, ".", nil)
	if err != nil {
		return nil, err
	}
	a.chosen = lang.WithParts(l.gathered(tools, tests), func(file string) []lang.Part {
		if a.typed[file].File == nil {
			return nil
		}
		return lang.Where(a.typed[file].Tests(), func(part lang.Part) bool { return tools.flags.leavesOut(part.Name) == "" })
	}, "/")
	return a, nil
}

// load reads the tests in some folders of a module, what they import, and the programs that they may build.
func (a *audit) load(ctx context.Context, c *lang.Copy, module string, dirs []string) error {
	if slices.ContainsFunc(dirs, a.spawns) {
		isProgram := func(dir string) bool { return a.index.Module(dir) == module && a.index.PackageName(dir) == "main" }
		dirs = append(dirs, a.index.Dirs(isProgram)...)
	}
	var patterns []string
	for _, dir := range dirs {
		patterns = append(patterns, filepath.Join(c.Root, dir))
	}
	w, err := a.workspace(ctx, c, module)
	if err != nil {
		return err
	}
	loaded, err := golang.Load(ctx, w, module, patterns...)
	folder := func(p *packages.Package) string { return path.Clean("./" + strings.TrimPrefix(p.Dir, c.Root)) }
	for _, p := range loaded {
		a.addFiles(p)
		if links := a.links[folder(p)]; links != nil {
			for linked := range packages.Postorder([]*packages.Package{p}) {
				links[folder(linked)] = true
			}
		}
	}
	return err
}

// spawns reports whether a folder's tests, or a package of helpers, can start programs.
func (a *audit) spawns(dir string) bool {
	isShared := func(file string) bool { return path.Dir(file) == dir || !source.IsTest(file) }
	return slices.ContainsFunc(a.index.Spawners(), isShared)
}

func (a *audit) addFiles(p *packages.Package) {
	home := func(object types.Object) string {
		if file := p.Fset.File(object.Pos()); file != nil && a.typed[file.Name()].File != nil {
			return file.Name()
		}
		return ""
	}
	for _, file := range p.Syntax {
		name := p.Fset.File(file.FileStart).Name()
		data, err := a.Tree.ReadFile(name)
		if err != nil || a.typed[name].File != nil {
			continue
		}
		a.onTestSide[name] = a.SideOf(name) == model.TestSide
		a.typed[name] = syntax.Source{
			File:     &source.File{Path: name, Data: data, AST: file, Fset: p.Fset},
			Index:    a.index,
			Info:     p.TypesInfo,
			Home:     home,
			Guarded:  a.methods,
			TestSide: a.onTestSide,
		}
		if !a.onTestSide[name] {
			a.addSource(mutate.Source{Path: name, Data: data, Fset: p.Fset, File: file, Package: p.Types, Info: p.TypesInfo})
		}
	}
}

func (a *audit) addSource(code mutate.Source) {
	s := &switchable{File: mutate.New(code), skip: map[int]bool{}, plain: a.index.Embedded(code.Path)}
	s.first = a.ranges.first(code.Path, s.Sites)
	for _, generated := range s.Mutants {
		mutant := &model.Mutant{
			Place:  model.Place{File: code.Path, Line: generated.Line},
			Kind:   generated.Kind,
			Rank:   generated.Rank,
			Scope:  generated.Name,
			Text:   generated.Text,
			Number: generated.Number,
			Defect: func(payload model.Payload) inject.Defect { return generated.Defect(payload.Value) },
		}
		mutant.Readable = func(payload model.Payload) inject.Defect { return generated.Readable(payload.Value) }
		if generated.Site > 0 && !s.plain {
			mutant.Handle = hooks.Handle{Site: s.first + generated.Site, Variant: generated.Variant}
		}
		a.methods[mutant.Function()] = a.methods[mutant.Function()] || mutant.Function() != mutant.Scope
		s.mutants = append(s.mutants, mutant)
	}
	a.sources = append(a.sources, s)
	a.sites = max(a.sites, s.first+s.Sites)
}

func (a *audit) Tests() []model.Test { return a.chosen }

// Outline reads the files that take part in the build with their types. It leaves any other without a root.
func (a *audit) Outline(_ context.Context, _ *lang.Copy, _ lang.Tree, files []string) ([]*model.File, error) {
	outlines := make([]*model.File, len(files))
	for i, file := range files {
		outlines[i] = &model.File{Path: file}
		if typed := a.typed[file]; typed.File != nil {
			outlines[i] = typed.Outline()
		} else if a.index.IsScript(file) {
			outlines[i] = syntax.ScriptOutline(a.index, file, []byte(lang.Content(a.Tree, file)))
		}
	}
	return outlines, nil
}

// Mutants returns the defects of the packages whose tests are audited, and of those that have none of their own.
func (a *audit) Mutants() (mutants []*model.Mutant) {
	for _, s := range a.sources {
		if dir := path.Dir(s.Path); a.links[dir] != nil || !a.index.HasTests(dir) {
			mutants = append(mutants, s.mutants...)
		}
	}
	return mutants
}

// Reachable returns the defects of all packages that the tests are built from.
func (a *audit) Reachable() (mutants []*model.Mutant) {
	for _, s := range a.sources {
		mutants = append(mutants, s.mutants...)
	}
	return mutants
}
