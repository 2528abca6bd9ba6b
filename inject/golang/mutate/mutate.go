// Package mutate generates defects for a type-checked Go file, and one version of the file that holds them all
// behind a switch.
//
// A site is a statement or an expression, and a variant is other text for it. The switchable file holds each
// variant's text beside the original, on the same lines, so it does just what the plain edit would do. It needs
// no language feature that the plain edit does not need.
//
// The switchable file expects these names in the package that it imports as the switch:
//
//	func GuardprobeAt(site int) int // Counts a step, and returns the site's active variant, or 0.
//	var GuardprobeSite, GuardprobeVariant, GuardprobeNumber int
//	var GuardprobeText string
//	func GuardprobeExtra() string   // The payload, or "x".
//	func GuardprobeError() error    // An error whose text is the payload, or "guardprobe".
package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/inject"
)

// Source is a file with its types. Info needs Types, Defs and Uses. Code whose types are unknown is left alone.
type Source struct {
	Path    string
	Data    []byte
	Fset    *token.FileSet
	File    *ast.File
	Package *types.Package
	Info    *types.Info
}

// A Mutant is one generated defect.
type Mutant struct {
	Kind          string // The operator's name.
	Rank          int    // Lower is likelier to be noticed, and says more when it is not.
	Line          int
	Scope         token.Pos // The name of the top-level declaration that holds it.
	Name          string    // That name. A method's is Type.Method.
	Site, Variant int       // Its switch, counted from 1 within the file. Site is 0 if it has none, as for a constant.
	Text, Number  bool      // Whether it takes a payload: a string to plant, or a whole number to return.

	file    *File
	site    *site
	variant *variant
}

// Defect returns the mutant as an edit that compiles and moves no line. An empty payload is the default one.
func (m Mutant) Defect(payload string) inject.Defect {
	return inject.Defect{Kind: m.Kind, Edits: m.file.plain(m.site, m.variant, payload)}
}

// A File is the defects of one source file.
type File struct {
	Mutants []Mutant
	Sites   int // How many site numbers the file takes.

	Source
	tokens *token.File
	sites  []*site
	ticks  []int // Where a loop has no site to count its rounds.
	uses   map[types.Object]int
	scope  ast.Ident
	isTidy func() bool // isFormatted, worked out once.
}

// New finds the defects of a file. Files of one package must not be passed at the same time.
func New(src Source) *File {
	f := &File{Source: src, tokens: src.Fset.File(src.File.Package)}
	f.uses, f.isTidy = f.countUses(src.File), sync.OnceValue(f.isFormatted)
	for _, decl := range src.File.Decls {
		f.declaration(decl)
	}
	for _, s := range f.sites {
		if s.form != formPlainOnly {
			f.Sites++
			s.number = f.Sites
		}
		for i := range s.variants {
			v := &s.variants[i]
			f.Mutants = append(f.Mutants, Mutant{
				Kind: v.op.name, Rank: v.op.rank, Line: f.line(v.Start), Scope: s.scope.Pos(), Name: s.scope.Name,
				Site: s.number, Variant: i + 1, Text: v.takesText(), Number: v.takesNumber(), file: f, site: s, variant: v,
			})
		}
	}
	return f
}

func (f *File) offset(pos token.Pos) int { return f.tokens.Offset(pos) }

func (f *File) line(offset int) int { return f.tokens.PositionFor(f.tokens.Pos(offset), false).Line }

func (f *File) span(n ast.Node) span { return stretch(f.offset(n.Pos()), f.offset(n.End())) }

func (f *File) text(n ast.Node) string { return f.between(f.span(n)) }

func (f *File) between(s span) string { return string(f.Data[s.Start:s.End]) }

// lostLines returns the line ends that would go if code took the place of a span.
func (f *File) lostLines(s span, code string) string {
	return strings.Repeat("\n", max(0, strings.Count(f.between(s), "\n")-strings.Count(code, "\n")))
}
