package syntax

import (
	"go/ast"
	"go/token"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func (c *converter) statements(list []ast.Stmt) (nodes []*model.Node) {
	for _, statement := range list {
		if declaration, ok := statement.(*ast.DeclStmt); ok {
			nodes = append(nodes, c.local(declaration)...)
		} else {
			nodes = append(nodes, c.statement(statement))
		}
	}
	return nodes
}

func (c *converter) statement(statement ast.Stmt) *model.Node {
	switch s := statement.(type) {
	case nil, *ast.EmptyStmt:
		return nil
	case *ast.ExprStmt:
		n := c.expression(s.X)
		c.markUnfinished(n)
		if _, inParentheses := s.X.(*ast.ParenExpr); inParentheses {
			return c.node(s, "", "()", n)
		}
		return n
	case *ast.BlockStmt:
		return c.node(s, model.Block, "", c.statements(s.List)...).With(model.Scope)
	case *ast.AssignStmt:
		return c.assignment(s)
	case *ast.IncDecStmt:
		return c.node(s, model.Assign, s.Tok.String(), c.expression(s.X).As(model.Target))
	case *ast.ReturnStmt:
		results := c.expressions(model.Value, s.Results)
		if last := len(results) - 1; last >= 0 {
			results[last].WithIf(c.isConcreteError(s.Results[last]), model.Error)
		}
		return c.node(s, model.Return, "", results...)
	case *ast.BranchStmt:
		n := c.node(s, model.Jump, s.Tok.String())
		if s.Label != nil {
			n.Text += " " + s.Label.Name
		}
		return n
	case *ast.LabeledStmt:
		return c.labeled(s)
	case *ast.GoStmt:
		return c.node(s, "", "go", unwrappable(c.expression(s.Call)))
	case *ast.DeferStmt:
		return c.node(s, "", "defer", unwrappable(c.expression(s.Call)))
	case *ast.IfStmt:
		n := c.node(s, model.If, "", c.statement(s.Init), c.expression(s.Cond).As(model.Condition))
		return n.Add(c.statement(s.Body).As(model.Body), c.statement(s.Else).As(model.Else)).With(model.Scope)
	case *ast.ForStmt:
		n := c.node(s, model.Loop, "", c.statement(s.Init), c.expression(s.Cond).As(model.Condition))
		return n.Add(c.statement(s.Post), c.statement(s.Body).As(model.Body)).With(model.Scope)
	case *ast.RangeStmt:
		n := c.node(s, model.Loop, s.Tok.String(), c.targets([]ast.Expr{s.Key, s.Value}, s.Tok)...)
		n.WithIf(c.AST.GoVersion == "" && c.Index.SharesLoopVariables(path.Dir(c.Path)), model.SharesVariables)
		return n.Add(c.expression(s.X).As(model.Value), c.statement(s.Body).As(model.Body)).With(model.Scope)
	case *ast.SwitchStmt:
		return c.arms(c.node(s, "", "switch", c.statement(s.Init), c.expression(s.Tag)), s.Body, s.Tag == nil)
	case *ast.TypeSwitchStmt:
		return c.arms(c.node(s, "", "switch", c.statement(s.Init), c.statement(s.Assign)), s.Body, false)
	case *ast.SelectStmt:
		return c.arms(c.node(s, "", "select").With(model.Races), s.Body, false)
	}
	return c.other(statement, "")
}

// labeled gives what follows a label a block of its own, so that it is watched where a goto lands. Nothing may come
// between a label and a statement that a break or a continue can name.
func (c *converter) labeled(s *ast.LabeledStmt) *model.Node {
	n, inner := c.node(s, "", s.Label.Name+":"), c.statements([]ast.Stmt{s.Stmt})
	switch s.Stmt.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		return n.Add(inner...)
	}
	return n.Add(c.node(s.Stmt, model.Block, "", inner...))
}

func (c *converter) assignment(s *ast.AssignStmt) *model.Node {
	n := c.node(s, model.Assign, s.Tok.String(), c.targets(s.Lhs, s.Tok)...)
	n.Add(c.expressions(model.Value, s.Rhs)...)
	if s.Tok == token.DEFINE {
		n.Text = "="
		n.Add(c.mark(s.TokPos, ":="))
	}
	if name, ok := s.Lhs[0].(*ast.Ident); ok && s.Tok == token.DEFINE && c.isDiff(s.Rhs[0]) {
		c.diffs[c.Info.ObjectOf(name)] = true
	}
	call, isCall := s.Rhs[0].(*ast.CallExpr)
	_, toField := s.Lhs[0].(*ast.SelectorExpr)
	switch dropped := isCall && len(s.Lhs) == 1 && n.Kids[0].Text == "_"; {
	case dropped && c.Info.Types[call.Fun].IsType():
		n.Claim = &model.Claim{Form: model.Compiles}
	case dropped:
		n.WithIf(slices.Contains(errorBuilders, c.qualified(call)), model.Useless)
	case toField && slices.ContainsFunc(s.Rhs, c.storesTest):
		n.Claim = &model.Claim{Form: model.Escapes}
	}
	return n
}

// arms adds the clauses of a switch or a select. In a switch without a tag, a case is a condition.
func (c *converter) arms(n *model.Node, clauses *ast.BlockStmt, conditions bool) *model.Node {
	for _, clause := range clauses.List {
		arm := c.node(clause, model.If, "case").With(model.Scope)
		var body *model.Node
		switch clause := clause.(type) {
		case *ast.CaseClause:
			arm.Add(c.expressions("", clause.List)...)
			if conditions && len(clause.List) == 1 {
				arm.Kids[0].As(model.Condition)
			}
			body = c.span(clause.Colon, clause.End(), model.Block, "").Add(c.statements(clause.Body)...)
		case *ast.CommClause:
			arm.Add(c.statement(clause.Comm))
			body = c.span(clause.Colon, clause.End(), model.Block, "").Add(c.statements(clause.Body)...)
		}
		n.Add(arm.Add(body.As(model.Body)))
	}
	return n.With(model.Scope)
}
