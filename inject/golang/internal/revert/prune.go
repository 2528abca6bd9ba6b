package revert

import (
	"context"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/load"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// holder returns the declaration in which a fault lies, or nil.
func holder(tree inject.Tree, fault plan.Fault) *source.Decl {
	data, _ := tree.ReadFile(fault.File) // A file that can't be read does not parse.
	f, _ := source.Parse(fault.File, data)
	return f.DeclAt(fault.Offset)
}

var unusedImport = regexp.MustCompile(`^".*" imported .*and not used$`)

// check type-checks the tests with files in place of those on disk. Unused imports are returned apart.
func (s *suite) check(ctx context.Context, files []inject.File) (faults, unused []plan.Fault, err error) {
	checked, err := s.loader.Types(ctx, files, ".")
	for _, pkg := range checked {
		for _, e := range pkg.Errors {
			faults = append(faults, plan.Fault{Message: e.Msg})
		}
		for _, e := range pkg.TypeErrors {
			at := e.Fset.PositionFor(e.Pos, false)
			fault := plan.Fault{File: at.Filename, Offset: at.Offset, Message: e.Msg}
			if unusedImport.MatchString(e.Msg) {
				unused = append(unused, fault)
			} else {
				faults = append(faults, fault)
			}
		}
	}
	return faults, unused, err
}

// A pruning is a state of the source, with the test side cut down to what builds against it.
type pruning struct {
	files   []inject.File
	leftOut map[string]bool
	stuck   []plan.Fault // What no removal may cure. If there is any, files is the source as it was given.
}

// prune removes the test-side declarations that don't build against some source, but none that the given tests need.
func (s *suite) prune(ctx context.Context, files []inject.File, tests []string) (pruning, error) {
	gone := map[*source.Decl]bool{}
	vital := func(d *source.Decl) bool {
		return d == nil || s.vital[d] || slices.ContainsFunc(tests, func(test string) bool {
			return isTest(d) && test == d.Name() || holdsPlace(d, test)
		})
	}
	var cuts []inject.Edit
	var unused []plan.Fault
	check := func() (faults []plan.Fault, err error) {
		cuts = nil
		for d := range gone {
			if !isWithin(d, gone) {
				cuts = append(cuts, d.File.Cut(d.Outer))
			}
		}
		faults, unused, err = s.check(ctx, slices.Concat(files, plan.Blanked(s.Subject, cuts)))
		return append(faults, s.lostEmbeds(files)...), err
	}
	at := func(fault plan.Fault) *source.Decl { return s.declAt(fault.File, fault.Offset) }
	stuck, err := plan.Suite[*source.Decl]{Follows: s.follows, Vital: vital, Gone: gone}.Settle(check, at)
	if err != nil || stuck != nil {
		return pruning{files: files, stuck: stuck}, err
	}
	tree := inject.Over(s.Subject, files...)
	for _, fault := range unused {
		if d := holder(tree, fault); d != nil && d.Tok == token.IMPORT {
			cuts = appendNew(cuts, d.Blank()) // It stays for its side effects.
		}
	}
	edited, err := inject.Defect{Edits: cuts}.Apply(tree)
	return pruning{files: plan.Overlay(files, edited), leftOut: testNames(slices.Collect(maps.Keys(gone)))}, err
}

// withoutTests empties every test file of the package.
func (s *suite) withoutTests(files []inject.File) pruning {
	out := pruning{files: files, leftOut: testNames(s.decls)}
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		if !isTestFile(name) {
			continue
		}
		f := s.files[name]
		end := f.Insert(f.Offset(f.AST.Name.End()), "\n")
		clause := slices.Concat(f.Data[:end.Start], []byte(end.Text))
		out.files = append(out.files, inject.File{Path: name, Data: clause})
	}
	return out
}

// OldSource returns the whole old source without the test declarations that don't build against it,
// and the names of the tests among those.
func (c Change) OldSource(ctx context.Context, w load.Workspace) ([]inject.File, map[string]bool, error) {
	s, err := newSuite(ctx, w, c)
	if err != nil {
		return nil, nil, err
	}
	out, err := s.oldSource(ctx, false)
	if err != nil && ctx.Err() == nil {
		// A module that only the subject requires may rule out the old versions of the others.
		out, err = s.oldSource(ctx, true)
	}
	return out.files, out.leftOut, err
}

func (s *suite) oldSource(ctx context.Context, dropNewModules bool) (pruning, error) {
	files, err := s.oldFiles(dropNewModules)
	if err != nil {
		return pruning{}, err
	}
	if s.packageIsNew() {
		return s.withoutTests(files), nil
	}
	out, err := s.prune(ctx, files, nil)
	if len(out.stuck) > 0 {
		return s.withoutTests(files), err
	}
	return out, err
}

// packageIsNew reports whether the tested package has source files, and the base has none of them.
func (s *suite) packageIsNew() bool {
	dir := path.Clean(s.Package)
	isSource := func(f typedFile) bool { return !isTestFile(f.name) && path.Dir(f.name) == dir }
	isUnchanged := func(f typedFile) bool { return isSource(f) && !slices.Contains(s.Source, f.name) }
	return slices.ContainsFunc(s.subject, isSource) && !slices.ContainsFunc(s.subject, isUnchanged) && s.onlyAddsTo(dir)
}
