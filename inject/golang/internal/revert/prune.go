package revert

import (
	"bytes"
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

// A Problem is a reason why the tests don't build.
type Problem struct {
	File    string // From the root. Empty if the problem has no place.
	Offset  int
	Message string
}

// holder returns the declaration in which the problem lies, or nil.
func (p Problem) holder(tree inject.Tree) *source.Decl {
	data, _ := tree.ReadFile(p.File) // A file that can't be read does not parse.
	f, _ := source.Parse(p.File, data)
	return f.DeclAt(p.Offset)
}

var unusedImport = regexp.MustCompile(`^".*" imported .*and not used$`)

// check type-checks the tests with files in place of those on disk.
func (s *suite) check(ctx context.Context, files []inject.File) ([]Problem, error) {
	checked, err := s.loader.Types(ctx, files, ".")
	var problems []Problem
	for _, pkg := range checked {
		for _, e := range pkg.Errors {
			problems = append(problems, Problem{Message: e.Msg})
		}
		for _, e := range pkg.TypeErrors {
			at := e.Fset.PositionFor(e.Pos, false)
			problems = append(problems, Problem{File: at.Filename, Offset: at.Offset, Message: e.Msg})
		}
	}
	return problems, err
}

// A pruning is a state of the source, with the test side cut down to what builds against it.
type pruning struct {
	files   []inject.File
	leftOut map[string]bool
	stuck   []Problem // What no removal may cure. If there is any, files is the source as it was given.
}

// prune removes the test-side declarations that don't build against some source, but none that the given tests need.
func (s *suite) prune(ctx context.Context, files []inject.File, tests []string) (pruning, error) {
	gone := map[*source.Decl]bool{}
	vital := func(d *source.Decl) bool {
		return d == nil || s.vital[d] || isTest(d) && slices.Contains(tests, d.Name())
	}
	remove := plan.Suite[*source.Decl]{Follows: s.follows, Vital: vital, Gone: gone}.Remove
	for {
		problems, err := s.check(ctx, slices.Concat(files, s.blanked(gone)))
		if err != nil {
			return pruning{}, err
		}
		var unused, stuck []Problem
		size := len(gone)
		for _, problem := range problems {
			if unusedImport.MatchString(problem.Message) {
				unused = append(unused, problem)
			} else if !remove(s.files[problem.File].DeclAt(problem.Offset)) {
				stuck = appendNew(stuck, problem)
			}
		}
		stuck = append(stuck, s.lostEmbeds(files, remove)...)
		switch {
		case len(gone) > size:
		case len(stuck) > 0:
			return pruning{files: files, stuck: stuck}, nil
		default:
			return s.cut(files, gone, unused)
		}
	}
}

// blanked returns the test-side files with spaces in place of what is gone, so that offsets stay those of the subject.
func (s *suite) blanked(gone map[*source.Decl]bool) []inject.File {
	content := map[string][]byte{}
	for d := range gone {
		if content[d.File.Path] == nil {
			content[d.File.Path] = bytes.Clone(d.File.Data)
		}
		cut := d.File.Cut(d.Outer)
		copy(content[d.File.Path][cut.Start:], bytes.Repeat([]byte(" "), cut.End-cut.Start))
	}
	var files []inject.File
	for name, data := range content {
		files = append(files, inject.File{Path: name, Data: data})
	}
	return files
}

// cut removes what is gone for good. Unused imports stay for their side effects.
func (s *suite) cut(files []inject.File, gone map[*source.Decl]bool, unused []Problem) (pruning, error) {
	out := pruning{leftOut: testNames(slices.Collect(maps.Keys(gone)))}
	var edits []inject.Edit
	for d := range gone {
		edits = append(edits, d.File.Cut(d.Outer))
	}
	tree := inject.Over(s.Subject, files...)
	for _, problem := range unused {
		if d := problem.holder(tree); d != nil && d.Tok == token.IMPORT {
			edits = appendNew(edits, d.Blank())
		}
	}
	edited, err := inject.Defect{Edits: edits}.Apply(tree)
	out.files = overlay(files, edited)
	return out, err
}

// overlay returns files with later states in place of earlier ones.
func overlay(files, later []inject.File) []inject.File {
	files = slices.DeleteFunc(slices.Clone(files), func(f inject.File) bool {
		return slices.ContainsFunc(later, func(l inject.File) bool { return l.Path == f.Path })
	})
	return append(files, later...)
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
