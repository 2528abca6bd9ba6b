package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// An operator is one way to break code.
type operator struct {
	name string
	rank int
}

// The operators. Those of rank 5 and up seldom show a gap in the tests, and serve to make assertions fire.
var (
	opGut         = operator{"gut", 0}
	opReturn      = operator{"return-changed", 1}
	opNegate      = operator{"condition-negated", 1}
	opSwallow     = operator{"error-swallowed", 2}
	opDrop        = operator{"statement-dropped", 2}
	opArithmetic  = operator{"arithmetic-swapped", 3}
	opBoundary    = operator{"boundary-moved", 3}
	opLogic       = operator{"logic-swapped", 3}
	opFixed       = operator{"condition-fixed", 3}
	opUnwrap      = operator{"call-unwrapped", 4}
	opConstant    = operator{"constant-changed", 4}
	opForce       = operator{"error-forced", 5}
	opValue       = operator{"value-changed", 5}
	opReverse     = operator{"order-reversed", 6}
	opFields      = operator{"fields-changed", 7}
	opRepeat      = operator{"call-added", 7}
	opOverwrite   = operator{"argument-overwritten", 7}
	opNaN         = operator{"nan-returned", 8}
	opPanicInside = operator{"panic", 9}
)

// Placeholders in a variant's text. The plain edit spells them out, and the switchable file reads them from the switch.
const (
	anError     = "\x00E" // A non-nil error.
	extraText   = "\x00X" // The payload, or "x".
	otherText   = "\x00T" // The payload, or "".
	otherNumber = "\x00N" // The payload, or 0.
)

// A form is how a site's variants stand beside the original in the switchable file.
type form int

const (
	formStatement form = iota // Branches of an if statement.
	formEntry                 // The same, before a function's first statement.
	formCondition             // Operands of && and ||.
	formDefine                // Branches that assign temporaries, from which the names are then declared.
	formValue                 // Returns of a function literal that is called at once.
	formPlainOnly             // Not in the switchable file.
)

type span = text.Span

func stretch(start, end int) span { return span{Start: start, End: end} }

// A site is a stretch of code with its variants.
type site struct {
	span
	form     form
	scope    ast.Ident
	number   int
	types    []string    // The types of a formDefine's names, or of a formValue.
	head     int         // Where a formDefine's statement starts.
	before   int         // Where a statement can be put before the site, or -1.
	initOf   *ast.IfStmt // The if statement whose header holds the site.
	variants []variant
}

// A variant replaces part of a site.
type variant struct {
	op operator
	span
	text    string
	dropped ast.Node  // Code that the variant no longer has.
	kept    ast.Node  // A part of that code which it has after all.
	simpler []variant // Others that do the same and read better, the best first. They may leave a name unused.
}

func (v *variant) takesText() bool {
	return strings.Contains(v.text, extraText) || strings.Contains(v.text, otherText) || strings.Contains(v.text, anError)
}

func (v *variant) takesNumber() bool { return strings.Contains(v.text, otherNumber) }

// add keeps a site's variants that change something, differ from each other, and can be made to compile.
func (f *File) add(s site, variants []variant) {
	seen, shadowed := map[string]bool{f.between(s.span): true}, f.shadowed(f.tokens.Pos(s.Start))
	for _, v := range variants {
		needs := func(name string) bool {
			return words(v.text, name) > words(f.between(v.span), name) || v.dropped != nil && words(v.text, name) > 0
		}
		if text := f.with(&s, &v, v.text); !seen[text] && !slices.ContainsFunc(shadowed, needs) && f.canMend(&s, &v) {
			seen[text], s.variants = true, append(s.variants, v)
		}
	}
	s.scope = f.scope
	if len(s.variants) > 0 {
		f.sites = append(f.sites, &s)
	}
}

// with returns a site's code with some text in the place of a variant.
func (f *File) with(s *site, v *variant, text string) string {
	return f.between(stretch(s.Start, v.Start)) + text + f.between(stretch(v.End, s.End))
}

// predeclared are the names that variants take from the language.
var predeclared = strings.Fields("append bool byte delete false float64 int len make new nil panic string true")

// shadowed returns those of the predeclared names that mean something else at pos.
func (f *File) shadowed(pos token.Pos) []string {
	isIntact := func(name string) bool { return f.lookup(name, pos) == types.Universe.Lookup(name) }
	return slices.DeleteFunc(slices.Clone(predeclared), isIntact)
}

// words counts the occurrences of a name in some code.
func words(code, name string) int {
	return len(slices.DeleteFunc(text.Words(code), func(word string) bool { return word != name }))
}

// replace returns a variant that puts text in a node's place. The text must hold the node's own.
func (f *File) replace(op operator, n ast.Node, text string) variant {
	return variant{op: op, span: f.span(n), text: text}
}

// discard returns a variant that puts text in a node's place, and keeps none of the node.
func (f *File) discard(op operator, n ast.Node, text string) variant {
	return variant{op: op, span: f.span(n), text: text, dropped: n}
}

// operand returns an expression's text, fit to stand beside any operator.
func (f *File) operand(e ast.Expr) string {
	switch e.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr, *ast.CompositeLit, *ast.FuncLit:
		return "(" + f.text(e) + ")"
	}
	return f.text(e)
}
