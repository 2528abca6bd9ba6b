package syntax

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var checkers = lang.Matchers{
	model.Equal:       "Equals DeepEquals",
	model.IsNil:       "IsNil",
	"!" + model.IsNil: "NotNil IsNotNil",
	model.Throws:      "Panics PanicMatches",
}

// checkerClaim reads the arguments of an assertion of gocheck or quicktest: what was obtained, a checker, and what is
// expected.
func (c *converter) checkerClaim(library string, spelled []ast.Expr, arguments []*model.Node) *model.Claim {
	checker, negated := ast.Unparen(spelled[1]), false
	for {
		inner, ok := checker.(*ast.CallExpr)
		if !ok || c.qualified(inner) != library+".Not" {
			break
		}
		checker, negated = inner.Args[0], !negated
	}
	name := ""
	if object := c.object(checker); object != nil {
		name = strings.TrimPrefix(qualifiedName(object), library+".")
	}
	arguments[0].WithIf(lang.Among("IsNil NotNil IsNotNil HasLen FitsTypeOf Implements", name), model.Glanced)
	return turned(checkers.Claim(name, slices.Concat(arguments[:1], arguments[2:])), negated)
}
