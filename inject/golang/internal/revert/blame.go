package revert

import (
	"context"
	"go/token"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// run starts from the fullest revert, keeps what the errors blame until none is left, and then gives up
// each kept declaration that turns out not to be needed. The result is stuck if nothing builds.
func (s *search) run(ctx context.Context) (kept, pruning, error) {
	keep := kept{}
	for {
		out, err := s.attempt(ctx, keep)
		if err != nil {
			return nil, out, err
		}
		if len(out.stuck) == 0 {
			return s.shrink(ctx, keep, out)
		}
		blamed, err := s.blame(ctx, keep, out)
		if err != nil || len(blamed) == 0 {
			return nil, out, err
		}
		keep = keep.with(blamed...)
	}
}

func (s *search) shrink(ctx context.Context, keep kept, best pruning) (kept, pruning, error) {
	for shrunk := true; shrunk; {
		shrunk = false
		for _, p := range s.pairs {
			if !keep[p] {
				continue
			}
			fewer := keep.with()
			delete(fewer, p)
			out, err := s.attempt(ctx, fewer)
			if err != nil {
				return nil, out, err
			}
			if len(out.stuck) == 0 {
				keep, best, shrunk = fewer, out, true
			}
		}
	}
	return keep, best, nil
}

// blame returns the declarations to keep next: all that are some problem's only suspect, or else
// the suspect that cures the first problem, or else all of that problem's suspects.
func (s *search) blame(ctx context.Context, keep kept, out pruning) ([]*pair, error) {
	undone := s.undone(keep)
	tree := inject.Over(s.Subject, out.files...)
	var sure, doubtful []*pair
	var first Problem
	for _, problem := range out.stuck {
		switch suspects := suspects(tree, problem, undone); {
		case len(suspects) == 1:
			sure = append(sure, suspects[0])
		case doubtful == nil:
			doubtful, first = suspects, problem
		}
	}
	if sure != nil {
		return sure, nil
	}
	if doubtful == nil {
		doubtful, first = undone, out.stuck[0]
	}
	for _, p := range doubtful {
		tried, err := s.attempt(ctx, keep.with(p))
		if err != nil {
			return nil, err
		}
		if count(tried.stuck, first) < count(out.stuck, first) {
			return []*pair{p}, nil
		}
	}
	return doubtful, nil
}

// count returns how many problems are like one, whose offset moves from attempt to attempt.
func count(problems []Problem, like Problem) int {
	n := 0
	for _, p := range problems {
		if p.File == like.File && p.Message == like.Message {
			n++
		}
	}
	return n
}

// suspects returns the undone declarations that may have caused a problem: the one that holds it, or else
// those that its line and message name, or else those that the declaration around it names.
func suspects(tree inject.Tree, problem Problem, undone []*pair) []*pair {
	data, err := tree.ReadFile(problem.File)
	if err != nil {
		return nil
	}
	f, err := source.Parse(problem.File, data)
	if err != nil {
		return nil
	}
	holder := source.DeclAt(f.Decls(), problem.Offset)
	if holder == nil {
		return nil
	}
	line := f.Text(f.Lines(source.Span{Start: problem.Offset, End: problem.Offset}))
	near, far := addWords(map[string]bool{}, line+" "+problem.Message), addWords(map[string]bool{}, f.Text(holder.Span))
	for _, suspect := range []func(*pair) bool{
		func(p *pair) bool { return packageOf(p.decl().File) == packageOf(f) && isOldForm(holder, p) },
		func(p *pair) bool { return showsOutside(p) && namedIn(p.decl(), near) },
		func(p *pair) bool { return showsOutside(p) && namedIn(p.decl(), far) },
	} {
		if found := slices.DeleteFunc(slices.Clone(undone), func(p *pair) bool { return !suspect(p) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// isOldForm reports whether a declaration is the pair's old form or an import that the old form uses.
func isOldForm(d *source.Decl, p *pair) bool {
	if d.Tok != token.IMPORT {
		return d.Name() == p.old.Name()
	}
	used := source.QualifierSet(p.old.Node)
	for _, imp := range d.File.Imports(nil) {
		if imp.Decl.Span == d.Span {
			return slices.ContainsFunc(p.old.File.Imports(nil), func(o source.Import) bool { return o.Path == imp.Path && used[o.Name] })
		}
	}
	return false
}

// showsOutside reports whether undoing a declaration can break its users, which a new body alone can't.
func showsOutside(p *pair) bool {
	if p.now == nil || p.now.Func() == nil || p.old.Func() == nil {
		return true
	}
	return p.now.Signature() != p.old.Signature() || !sameImports(p)
}

func sameImports(p *pair) bool {
	used, old := source.QualifierSet(p.now.Func().Type), p.old.File.Imports(nil)
	return !slices.ContainsFunc(p.now.File.Imports(nil), func(imp source.Import) bool { return used[imp.Name] && !holds(old, imp) })
}
