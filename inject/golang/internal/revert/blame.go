package revert

import (
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// suspects returns the undone declarations that may have caused a problem: the one that holds it, or else
// those that its line and message name, or else those that the declaration around it names.
func suspects(tree inject.Tree, problem Problem, undone []*plan.Pair) []*plan.Pair {
	holder := problem.holder(tree)
	if holder == nil {
		return nil
	}
	f := holder.File
	near := plan.Words{}.Add(text.Words(f.Text(f.Line(problem.Offset)) + " " + problem.Message)...)
	far := plan.Words{}.Add(text.Words(f.Text(holder.Span))...)
	for _, suspect := range []func(*plan.Pair) bool{
		func(p *plan.Pair) bool { return p.Old.File.Scope == packageOf(f) && isOldForm(holder, syntax(p.Old)) },
		func(p *plan.Pair) bool { return showsOutside(p) && near.Any(p.Old.Names) },
		func(p *plan.Pair) bool { return showsOutside(p) && far.Any(p.Old.Names) },
	} {
		found := slices.DeleteFunc(slices.Clone(undone), func(p *plan.Pair) bool { return !suspect(p) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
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
