package revert

import (
	"bytes"
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"maps"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/load"
	"github.com/guardprobe/guardprobe/inject/golang/internal/manifest"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// A search looks for the fullest revert by declaration under which some tests build.
type search struct {
	*comparison
	suite   *suite
	tests   []string
	whole   []inject.File // Reverted as files: data, dependencies, and the packages that the tests don't import.
	partial bool          // Something stays as the subject has it, whatever the search finds.
}

// kept is the declarations that stay as the subject has them.
type kept map[*pair]bool

func (k kept) with(pairs ...*pair) kept {
	more := kept{}
	maps.Copy(more, k)
	for _, p := range pairs {
		more[p] = true
	}
	return more
}

// OldBodies returns the fullest revert by declaration under which the tests build, or no files if there is none.
func (c Change) OldBodies(ctx context.Context, loader *load.Loader, tests []string) (files []inject.File, partial bool, err error) {
	tested, err := newSuite(ctx, loader, c)
	if err != nil {
		return nil, false, err
	}
	files, partial, err = tested.oldBodies(ctx, tests, true)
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
	keep, out, err := find.run(ctx)
	if err != nil || len(out.stuck) > 0 {
		return nil, true, err
	}
	partial := find.partial || len(keep) > 0 || find.renumbers(keep)
	if !slices.ContainsFunc(out.files, s.changesSource) {
		return nil, partial, nil
	}
	return out.files, partial, nil
}

func (s *suite) changesSource(f inject.File) bool {
	now, err := inject.Read(s.Subject, f.Path)
	return s.files[f.Path] == nil && (err != nil || now.Absent != f.Absent || now.Mode != f.Mode || !bytes.Equal(now.Data, f.Data))
}

// newSearch compares the files that each side really builds, which leaves out twins for other systems.
func (s *suite) newSearch(ctx context.Context, old []inject.File, tests []string) (*search, error) {
	built, imported := map[string]bool{}, map[string]bool{}
	paths := []string{"."}
	for _, pkg := range s.subject {
		for name := range filesOf(pkg) {
			built[name], imported[path.Dir(name)] = true, true
			if !isTestFile(name) {
				paths = appendNew(paths, pkg.PkgPath)
			}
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
	m, err := s.compareFiles(
		func(name string) bool { return wasBuilt[name] && imported[path.Dir(name)] },
		func(name string) bool { return built[name] }, names)
	if err != nil {
		return nil, err
	}
	whole := slices.DeleteFunc(slices.Clone(old), func(f inject.File) bool {
		dir := path.Dir(f.Path)
		return path.Ext(f.Path) == ".go" && !manifest.Is(f.Path) && (imported[dir] || s.onlyAddsTo(dir))
	})
	partial := slices.ContainsFunc(m.pairs, m.regrouped) || preambles(m.old) != preambles(m.now)
	for _, f := range old {
		if wasBuilt[f.Path] && source.IsGo(f) {
			_, err := source.Parse(f.Path, f.Data)
			partial = partial || err != nil // Its old declarations are unknown, so the subject's stay.
		}
	}
	return &search{comparison: m, suite: s, tests: tests, whole: whole, partial: partial}, nil
}

func preambles(files []*source.File) string {
	text := ""
	for _, f := range files {
		text += f.Preamble()
	}
	return text
}

// renumbers reports whether a new constant lost its value to make room for old ones.
func (s *search) renumbers(keep kept) bool {
	return slices.ContainsFunc(s.pairs, func(p *pair) bool {
		return p.changed && !keep[p] && p.now.Counted && p.old.Iota != p.now.Iota && slices.ContainsFunc(s.pairs, func(n *pair) bool {
			return n.old == nil && n.now.Group == p.now.Group && !n.now.Anonymous()
		})
	})
}

// undone returns the declarations that get their old form back.
func (s *search) undone(keep kept) []*pair {
	var undone []*pair
	words := map[string]bool{}
	for _, p := range s.pairs {
		if p.changed && !keep[p] {
			undone = append(undone, p)
			addWords(words, source.Tokens(p.old.Text(nil, 0)))
		}
	}
	for _, f := range s.whole {
		if source.IsGo(f) && !manifest.Is(f.Path) {
			addWords(words, source.Tokens(string(f.Data)))
		}
	}
	return append(undone, s.needed(words, actsUnnamed, func(p *pair) bool { return keep[p] })...)
}

// actsUnnamed reports whether a removed declaration has an effect even if no code names it:
// an init, a blank variable that calls something, or a method that another package's interface may ask for.
func actsUnnamed(p *pair) bool {
	if fn := p.old.Func(); fn != nil {
		return p.old.Name() == "init" || fn.Recv != nil && fn.Name.IsExported()
	}
	spec, ok := p.old.Node.(*ast.ValueSpec)
	return ok && p.old.Tok == token.VAR && p.old.Anonymous() && spec.Type == nil
}

// attempt builds the revert that spares the kept declarations, and checks it.
func (s *search) attempt(ctx context.Context, keep kept) (pruning, error) {
	ds := s.newDrafts()
	undone := s.undone(keep)
	for _, p := range undone {
		if err := ds.undo(p); err != nil {
			return pruning{}, err
		}
	}
	s.undoBlankImports(ds)
	files, err := ds.finish()
	if err != nil {
		return pruning{}, err
	}
	return s.suite.prune(ctx, slices.Concat(s.wholeFiles(undone), files), s.tests)
}

// wholeFiles spares the new files that a declaration which stays embeds.
func (s *search) wholeFiles(undone []*pair) []inject.File {
	var spared []string
	for _, p := range s.pairs {
		if p.now != nil && !slices.Contains(undone, p) {
			spared = append(spared, s.embedded(p.now, s.whole)...)
		}
	}
	for _, decls := range s.suite.decls {
		for _, d := range decls {
			spared = append(spared, s.embedded(d, s.whole)...)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.whole), func(f inject.File) bool { return slices.Contains(spared, f.Path) })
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
