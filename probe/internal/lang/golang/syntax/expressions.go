package syntax

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func (c *converter) expressions(role model.Role, list []ast.Expr) (nodes []*model.Node) {
	for _, e := range list {
		if e != nil {
			nodes = append(nodes, c.expression(e).As(role))
		}
	}
	return nodes
}

func (c *converter) expression(e ast.Expr) *model.Node {
	if e == nil {
		return nil
	}
	e = ast.Unparen(e)
	return c.describeValue(c.shape(e), e)
}

func (c *converter) shape(expression ast.Expr) *model.Node {
	switch e := expression.(type) {
	case *ast.Ident:
		return c.name(e).WithIf(isTest(c.Info.TypeOf(e)), model.Reporter)
	case *ast.BasicLit:
		if e.Kind == token.STRING {
			return c.node(e, model.Literal, source.Unquote(e)).With(model.Text)
		}
		return c.node(e, model.Literal, e.Value).With(model.Number)
	case *ast.SelectorExpr:
		if _, isType := c.Info.Uses[e.Sel].(*types.TypeName); isType && c.Home(c.Info.Uses[e.Sel]) == "" {
			return c.node(e, "", types.ExprString(e)).With(model.Builtin) // To name a type runs nothing.
		}
		n := c.node(e, model.Member, e.Sel.Name, c.expression(e.X))
		if slices.Contains(failMethods, e.Sel.Name) && isTest(c.Info.TypeOf(e.X)) {
			n.Claim = &model.Claim{Form: model.Escapes} // A method value such as t.Errorf takes the test along.
		}
		return c.describeName(n, c.Info.Uses[e.Sel])
	case *ast.IndexExpr:
		return c.node(e, model.Member, "", c.expression(e.X), c.expression(e.Index))
	case *ast.SliceExpr:
		bounds := c.mark(e.Lbrack, fmt.Sprint(e.Low == nil)).Add(c.expressions("", []ast.Expr{e.Low, e.High, e.Max})...)
		bounds.End = c.tokens.Offset(e.End())
		return c.node(e, model.Member, "", c.expression(e.X), bounds)
	case *ast.StarExpr:
		return c.node(e, model.Member, "", c.expression(e.X))
	case *ast.UnaryExpr:
		return c.unary(e)
	case *ast.BinaryExpr:
		n := c.node(e, model.Operator, e.Op.String(), c.expression(e.X), c.expression(e.Y))
		if c.isDiff(e.X) && types.ExprString(e.Y) == `""` {
			return c.diffIsEmpty(n)
		}
		n.Kids[0].WithIf(n.Kids[1].Is(model.Nil), model.Glanced)
		return n
	case *ast.CallExpr:
		return c.call(e)
	case *ast.CompositeLit:
		return c.composite(e)
	case *ast.FuncLit:
		n := c.function(e, e.Type, e.Body)
		if slices.ContainsFunc(e.Type.Params.List, c.isForeignTest) {
			n.Claim = &model.Claim{Form: model.Escapes}
		}
		return n
	case *ast.ChanType:
		return c.other(e, fmt.Sprint(e.Dir))
	}
	return c.other(expression, "")
}

// other converts syntax that means nothing special to an outline.
func (c *converter) other(whole ast.Node, detail string) *model.Node {
	n := c.node(whole, "", fmt.Sprintf("%T%s", whole, detail))
	ast.Inspect(whole, func(part ast.Node) bool {
		if list, ok := part.(*ast.FieldList); ok {
			n.Add(c.mark(whole.Pos(), "fields").Add(c.fields(list)...))
		} else if e, ok := part.(ast.Expr); ok && part != whole {
			n.Add(c.expression(e))
		}
		return part == whole
	})
	return n
}

func (c *converter) name(e *ast.Ident) *model.Node {
	object := c.Info.ObjectOf(e)
	predeclared := object == nil || object.Pkg() == nil
	switch {
	case e.Name == "_":
		return c.node(e, "", e.Name)
	case e.Name == "nil" && predeclared:
		return c.node(e, model.Literal, e.Name).With(model.Nil)
	case (e.Name == "true" || e.Name == "false") && predeclared:
		return c.node(e, model.Literal, e.Name).With(model.Boolean)
	}
	return c.describeName(c.node(e, model.Name, e.Name), object)
}

func (c *converter) unary(e *ast.UnaryExpr) *model.Node {
	operand := c.expression(e.X)
	switch {
	case e.Op == token.ARROW: // It waits, and like a call it may give another value each time.
		receive := c.span(e.Pos(), e.Pos(), model.Name, e.Op.String())
		receive.Home = c.Path
		call := c.node(e, model.Call, "", receive.As(model.Callee), operand.As(model.Value))
		return c.node(e, model.Await, "", call).With(model.Listens)
	case e.Op == token.AND && operand.Kind != model.List: // Whoever gets the address may assign to it.
		unwrappable(operand).As(model.Target)
	}
	return c.node(e, model.Operator, e.Op.String(), operand).WithIf(e.Op == token.AND, model.NeverNil)
}

func (c *converter) composite(e *ast.CompositeLit) *model.Node {
	n := c.node(e, model.List, "", c.expression(e.Type))
	record := structOf(c.Info.TypeOf(e))
	_, isMap := e.Type.(*ast.MapType)
	hasFields := record != nil || c.Home == nil && !isMap
	for i, element := range e.Elts {
		entry := c.node(element, model.Pair, "")
		switch pair, keyed := element.(*ast.KeyValueExpr); {
		case keyed && hasFields && token.IsIdentifier(types.ExprString(pair.Key)):
			entry.Text = types.ExprString(pair.Key)
			entry.Add(c.expression(pair.Value).As(model.Value))
		case keyed:
			entry.Add(c.expression(pair.Key).As(model.Target), c.expression(pair.Value).As(model.Value))
		case record != nil && i < record.NumFields():
			entry.Text = record.Field(i).Name()
			entry.Add(c.expression(element).As(model.Value))
		default:
			entry = c.expression(element)
		}
		n.Add(entry.As(model.Value))
	}
	n.WithIf(c.isTable(c.Info.TypeOf(e)), model.Table)
	if slices.ContainsFunc(e.Elts, c.storesTest) {
		n.Claim = &model.Claim{Form: model.Escapes}
	}
	return n
}
