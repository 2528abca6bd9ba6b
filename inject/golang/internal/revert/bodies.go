package revert

import (
	"cmp"
	"context"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/load"
	"github.com/guardprobe/guardprobe/inject/golang/internal/manifest"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// A search looks for the fullest revert by declaration under which some tests build.
type search struct {
	*comparison
	suite   *suite
	tests   []string
	whole   []inject.File // Reverted as files: data, dependencies, and the packages that the tests don't import.
	built   []inject.File // The last revert that built.
	partial bool          // Something stays as the subject has it, whatever the search finds.
}

// OldBodies returns the fullest revert by declaration under which the tests build, or no files if there is none.
func (c Change) OldBodies(ctx context.Context, w load.Workspace, tests []string) ([]inject.File, bool, error) {
	tested, err := newSuite(ctx, w, c)
	if err != nil {
		return nil, false, err
	}
	files, partial, err := tested.oldBodies(ctx, tests, true)
	if (err != nil || files == nil && partial) && ctx.Err() == nil && slices.ContainsFunc(c.Source, manifest.Is) {
		files, _, err = tested.oldBodies(ctx, tests, false)
		partial = true
	}
	return files, partial, err
}

func (s *suite) oldBodies(ctx context.Context, tests []string, oldModules bool) ([]inject.File, bool, error) {
	old, err := s.OldFiles()
	if err != nil {
		return nil, false, err
	}
	if !oldModules {
		old = slices.DeleteFunc(old, func(f inject.File) bool { return manifest.Is(f.Path) })
	}
	find, err := s.newSearch(ctx, old, tests)
	if err != nil {
		return nil, false, err
	}
	words := plan.Words{}
	for _, f := range find.whole {
		if isCode(f) {
			words.Add(text.Words(source.Tokens(string(f.Data)))...)
		}
	}
	try := func(undone []*plan.Pair) ([]plan.Problem, error) { return find.try(ctx, undone) }
	revert, err := plan.Search{Change: find.Change, Words: words, Try: try}.Run()
	partial := find.partial || revert.Partial || slices.ContainsFunc(revert.Undone, find.renumbers)
	if !revert.Found || !slices.ContainsFunc(find.built, s.changesSource) {
		return nil, partial, err
	}
	return find.built, partial, nil
}

func (s *suite) changesSource(f inject.File) bool {
	edits, err := inject.Rewrite(s.Subject, f)
	return s.files[f.Path] == nil && (err != nil || len(edits) > 0)
}

// newSearch compares the files that each side really builds, which leaves out twins for other systems.
func (s *suite) newSearch(ctx context.Context, old []inject.File, tests []string) (*search, error) {
	built, imported := map[string]bool{}, map[string]bool{}
	paths := []string{"."}
	for _, f := range s.subject {
		built[f.name], imported[path.Dir(f.name)] = true, true
		if !isTestFile(f.name) {
			paths = appendNew(paths, f.pkg.PkgPath)
		}
	}
	listing, err := s.loader.List(ctx, old, paths...)
	if err != nil {
		return nil, err
	}
	names, wasBuilt := maps.Clone(s.names), map[string]bool{}
	for _, pkg := range listing {
		names[pkg.PkgPath] = cmp.Or(pkg.Name, names[pkg.PkgPath])
		for _, name := range pkg.GoFiles {
			wasBuilt[s.loader.Relative(name)] = true
		}
	}
	m, err := s.compare(func(name string, old bool) bool {
		return old && wasBuilt[name] && imported[path.Dir(name)] || !old && built[name]
	}, names)
	if err != nil {
		return nil, err
	}
	whole := slices.DeleteFunc(slices.Clone(old), func(f inject.File) bool {
		dir := path.Dir(f.Path)
		return path.Ext(f.Path) == ".go" && !manifest.Is(f.Path) && (imported[dir] || s.onlyAddsTo(dir))
	})
	partial := source.Preambles(m.old...) != source.Preambles(m.now...)
	for _, f := range old {
		if wasBuilt[f.Path] && source.IsGo(f) {
			_, err := source.Parse(f.Path, f.Data)
			partial = partial || err != nil // Its old declarations are unknown, so the subject's stay.
		}
	}
	return &search{comparison: m, suite: s, tests: tests, whole: whole, partial: partial}, nil
}

// renumbers reports whether a new constant lost its value to make room for an old one that is put back.
func (s *search) renumbers(p *plan.Pair) bool {
	now := syntax(p.Now)
	if now == nil || !now.Counted || syntax(p.Old).Iota == now.Iota {
		return false
	}
	return slices.ContainsFunc(s.Pairs, func(n *plan.Pair) bool {
		return n.Old == nil && syntax(n.Now).Group == now.Group && len(n.Now.Names) > 0
	})
}

// try builds one revert, and has the types judge it.
func (s *search) try(ctx context.Context, undone []*plan.Pair) ([]plan.Problem, error) {
	ds := s.newDrafts()
	s.undoBlankImports(ds)
	files, err := ds.undo(undone)
	if err != nil {
		return nil, err
	}
	out, err := s.suite.prune(ctx, slices.Concat(s.wholeFiles(undone), files), s.tests)
	if len(out.stuck) == 0 {
		s.built = out.files
	}
	var problems []plan.Problem
	for _, p := range out.stuck {
		blame := func() []*plan.Pair { return suspects(inject.Over(s.Subject, out.files...), p, undone) }
		problems = append(problems, plan.Problem{Message: p.File + p.Message, Suspects: blame})
	}
	return problems, err
}

// wholeFiles spares the new files that a declaration which stays embeds.
func (s *search) wholeFiles(undone []*plan.Pair) []inject.File {
	var spared []string
	for _, p := range s.Pairs {
		if p.Now != nil && !slices.Contains(undone, p) {
			spared = append(spared, s.suite.embedded(syntax(p.Now), s.whole)...)
		}
	}
	for _, d := range s.suite.decls {
		spared = append(spared, s.suite.embedded(d, s.whole)...)
	}
	isSpared := func(f inject.File) bool { return slices.Contains(spared, f.Path) }
	return slices.DeleteFunc(slices.Clone(s.whole), isSpared)
}

// undoBlankImports reverts the imports that are there for their side effects, in the files that both sides have.
func (s *search) undoBlankImports(ds drafts) {
	onlyIn := func(f *source.File, others []*source.File) []source.Import {
		return slices.DeleteFunc(f.Imports(s.names), func(imp source.Import) bool {
			return imp.Name != "_" || servesDirectives(imp) || slices.ContainsFunc(others, func(o *source.File) bool {
				return packageOf(o) == packageOf(f) && holds(o.Imports(s.names), imp)
			})
		})
	}
	for _, now := range s.now {
		i := slices.IndexFunc(s.old, func(f *source.File) bool { return f.Path == now.Path })
		if i < 0 {
			continue
		}
		if added, removed := onlyIn(now, s.old), onlyIn(s.old[i], s.now); len(added)+len(removed) > 0 {
			ds.of(now).dropped, ds.of(now).wanted = added, removed
		}
	}
}

// suspects returns the undone declarations that may have caused a fault.
func suspects(tree inject.Tree, fault plan.Fault, undone []*plan.Pair) []*plan.Pair {
	d := holder(tree, fault)
	if d == nil {
		return nil
	}
	isThere := func(p *plan.Pair) bool { return p.Old.File.Scope == packageOf(d.File) && isOldForm(d, syntax(p.Old)) }
	return fault.Suspects(undone, d.File.File, d.Span, isThere, showsOutside)
}

// isOldForm reports whether a declaration is an old one that was put back, or an import that this one uses.
func isOldForm(d, old *source.Decl) bool {
	if d.Tok != token.IMPORT {
		return d.Name() == old.Name()
	}
	used := source.QualifierSet(old.Node)
	return slices.ContainsFunc(old.File.Imports(nil), func(imp source.Import) bool {
		return used[imp.Name] && strings.HasSuffix(d.File.Text(d.Span), strconv.Quote(imp.Path))
	})
}

// showsOutside reports whether undoing a declaration can break its users, which a new body alone can't.
func showsOutside(p *plan.Pair) bool {
	old, now := syntax(p.Old), syntax(p.Now)
	if now == nil || now.Func() == nil || p.Reshaped() {
		return !p.Extended()
	}
	used := source.QualifierSet(now.Func().Type)
	return slices.ContainsFunc(now.File.Imports(nil), func(imp source.Import) bool {
		return used[imp.Name] && !holds(old.File.Imports(nil), imp)
	})
}
