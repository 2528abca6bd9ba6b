// Package marker finds the places at which a defect has changed what a Go file does.
package marker

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// A placer finds where a file differs from its old form, and puts a call there.
// Where no call can stand at the exact place, it goes earlier: a change that ran is never missed.
type placer struct {
	file     *source.File
	old      *placer // It only reads its file.
	call     string
	edits    []inject.Edit
	complete bool
}

// Place returns the edits that put a call wherever a file differs from its old form, and whether every change has one.
func Place(was, now *source.File, call string) (edits []inject.Edit, complete bool) {
	p := placer{file: now, old: &placer{file: was}, call: call, complete: true}
	oldFuncs, oldRest := split(was)
	funcs, rest := split(now)
	for _, d := range funcs {
		i := slices.IndexFunc(oldFuncs, func(old *source.Decl) bool { return old.Name() == d.Name() })
		if i < 0 {
			p.enter(d.Func())
			continue
		}
		p.compareFuncs(oldFuncs[i], d)
		oldFuncs = slices.Delete(oldFuncs, i, i+1)
	}
	same := len(oldFuncs) == 0 && len(oldRest) == len(rest) && sameSetting(was, now)
	for i, d := range rest {
		same = same && i < len(oldRest) && oldRest[i].Name() == d.Name()
		if !same {
			i = slices.IndexFunc(oldRest, func(old *source.Decl) bool { return old.Name() == d.Name() })
		}
		if i < 0 || !p.compareSpecs(oldRest[i], d) {
			same = false
		}
	}
	return p.edits, p.complete && same
}

func split(f *source.File) (funcs, rest []*source.Decl) {
	for _, d := range f.Decls {
		if d.Tok == token.FUNC {
			funcs = append(funcs, d)
		} else if d.Tok != token.IMPORT {
			rest = append(rest, d)
		}
	}
	return funcs, rest
}

// compareSpecs marks the changes within function literals, and reports whether there are no others.
func (p *placer) compareSpecs(old, d *source.Decl) bool {
	if d.Counted || old.Counted {
		return old.Tok == d.Tok && source.Tokens(old.Text(nil, old.Iota)) == source.Tokens(d.Text(nil, d.Iota))
	}
	before, oldLists := p.old.shell(old.Node)
	after, lists := p.shell(d.Node)
	return old.Tok == d.Tok && before == after && plan.MarkBlocks(oldLists, lists)
}

func (p *placer) compareFuncs(old, d *source.Decl) {
	before, after := old.Func().Body, d.Func().Body
	switch {
	case old.Signature() != d.Signature() || (before == nil) != (after == nil):
		p.enter(d.Func())
	case after != nil:
		plan.MarkBlock(p.old.block(before), p.block(after))
	}
}

func (p *placer) enter(fn *ast.FuncDecl) {
	if fn.Body == nil {
		p.complete = false
		return
	}
	p.insert(p.file.Offset(fn.Body.Lbrace)+1, p.call+";")
}

// sameSetting reports whether a file's package, directives, C code and imports mean what they did.
func sameSetting(old, now *source.File) bool {
	directives := func(f *source.File) []string {
		return slices.DeleteFunc(source.Directives(f.AST.Comments...), func(c string) bool {
			return c == "//go:build "+f.Constraint()
		})
	}
	return old.Header() == now.Header() && source.Preambles(old) == source.Preambles(now) &&
		slices.Equal(directives(old), directives(now)) && keepsImports(old, now) && keepsImports(now, old)
}

// keepsImports reports whether b has each package that a imports namelessly, and gives none of a's names to another.
func keepsImports(a, b *source.File) bool {
	others, used := b.Imports(nil), source.QualifierSet(a.AST)
	for _, imp := range a.Imports(nil) {
		if slices.ContainsFunc(others, func(o source.Import) bool { return o.Path == imp.Path }) {
			continue
		}
		if !used[imp.Name] || slices.ContainsFunc(others, func(o source.Import) bool { return o.Name == imp.Name }) {
			return false
		}
	}
	return true
}

func (p *placer) insert(at int, text string) {
	if edit := p.file.Insert(at, text); !slices.Contains(p.edits, edit) {
		p.edits = append(p.edits, edit)
	}
}
