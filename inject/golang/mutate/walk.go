package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

const (
	// longestCopy bounds the text that each variant repeats. A longer site is split into its operands.
	longestCopy = 320
	// mostElements bounds the sites of one literal, so that a large table does not swamp the rest.
	mostElements = 24
)

func (f *File) declaration(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if fn, ok := f.Info.Defs[decl.Name].(*types.Func); ok && decl.Body != nil && !restricted(decl.Doc) {
			f.scope = decl.Name.Pos()
			f.function(fn.Signature(), decl.Body)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			values, ok := spec.(*ast.ValueSpec)
			if !ok || len(values.Values) != len(values.Names) {
				continue
			}
			for i, value := range values.Values {
				f.scope = values.Names[i].Pos()
				switch {
				case values.Names[i].Name == "_":
				case decl.Tok == token.CONST:
					f.constantDecl(values.Names[i], value)
				default:
					f.valueSite(value, true)
					f.literals(value)
				}
			}
		}
	}
}

// restricted reports a function that the compiler limits in ways that a call of the switch would break.
func restricted(doc *ast.CommentGroup) bool {
	return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool {
		return strings.HasPrefix(c.Text, "//go:nosplit") || strings.HasPrefix(c.Text, "//go:systemstack")
	})
}

func (f *File) function(sig *types.Signature, body *ast.BlockStmt) {
	at := f.offset(body.Lbrace) + 1
	f.add(site{span: span{at, at}, form: formEntry, before: -1}, f.entryVariants(sig, body, at))
	f.statements(sig, body.List)
}

// literals visits the function literals in some code.
func (f *File) literals(nodes ...ast.Node) {
	for _, node := range slices.DeleteFunc(nodes, func(node ast.Node) bool { return node == nil }) {
		ast.Inspect(node, func(n ast.Node) bool {
			literal, ok := n.(*ast.FuncLit)
			if !ok {
				return true
			}
			if sig, typed := f.Info.TypeOf(literal).(*types.Signature); typed {
				f.function(sig, literal.Body)
			}
			return false
		})
	}
}

func (f *File) statements(sig *types.Signature, list []ast.Stmt) {
	for _, stmt := range list {
		f.statement(sig, stmt, true)
	}
}

// statement visits a statement. It is free if it stands in a list without a label.
func (f *File) statement(sig *types.Signature, stmt ast.Stmt, free bool) {
	switch s := stmt.(type) {
	case *ast.BlockStmt:
		f.statements(sig, s.List)
	case *ast.LabeledStmt:
		f.statement(sig, s.Stmt, false)
	case *ast.IfStmt:
		f.ifStatement(sig, s, free)
	case *ast.ForStmt:
		f.forStatement(sig, s)
	case *ast.RangeStmt:
		f.valueSite(s.X, false)
		f.literals(s.X)
		f.statements(sig, s.Body.List)
	case *ast.SwitchStmt:
		f.switchStatement(sig, s)
	case *ast.TypeSwitchStmt:
		f.literals(s.Init, s.Assign)
		f.statements(sig, s.Body.List)
	case *ast.SelectStmt:
		f.statements(sig, s.Body.List)
	case *ast.CaseClause:
		f.statements(sig, s.Body)
	case *ast.CommClause:
		f.statements(sig, s.Body)
	default:
		if free {
			f.simple(sig, stmt, nil)
		}
		f.literals(stmt)
	}
}

func (f *File) ifStatement(sig *types.Signature, s *ast.IfStmt, free bool) {
	if s.Init != nil && free {
		f.simple(sig, s.Init, s)
	}
	f.condition(s.Cond, true)
	f.literals(s.Init, s.Cond)
	f.statements(sig, s.Body.List)
	if s.Else != nil {
		f.statement(sig, s.Else, true)
	}
}

func (f *File) forStatement(sig *types.Signature, s *ast.ForStmt) {
	if init, ok := s.Init.(*ast.AssignStmt); ok && len(init.Lhs) == len(init.Rhs) {
		for _, value := range init.Rhs {
			f.valueSite(value, false)
		}
	}
	if s.Cond != nil {
		f.condition(s.Cond, false)
	}
	f.ticks = append(f.ticks, f.offset(s.Body.Lbrace)+1)
	f.literals(s.Init, s.Cond, s.Post)
	f.statements(sig, s.Body.List)
}

func (f *File) switchStatement(sig *types.Signature, s *ast.SwitchStmt) {
	if s.Tag != nil {
		f.valueSite(s.Tag, false)
	}
	f.literals(s.Init, s.Tag)
	for _, clause := range s.Body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			if s.Tag == nil {
				f.condition(e, true)
			}
			f.literals(e)
		}
	}
	f.statements(sig, s.Body.List)
}

// condition adds the site of a branch's or a loop's condition.
func (f *File) condition(e ast.Expr, branch bool) {
	if tv := f.Info.Types[e]; tv.Value != nil || !is(tv.Type, types.IsBoolean) {
		return
	}
	variants := []variant{f.replace(opFixed, e, "false && "+f.operand(e))}
	if branch {
		variants = append(variants, f.replace(opNegate, e, f.negated(e)), f.replace(opFixed, e, "true || "+f.operand(e)))
	}
	if len(f.text(e)) <= longestCopy {
		variants = append(variants, f.inside(e)...)
	}
	f.add(site{span: f.span(e), form: formCondition, before: -1}, variants)
}

// valueSite adds a site for an expression that no statement's site covers, or else for its operands.
// Inside a function it wraps no call, since that would change what runtime.Caller and recover see.
func (f *File) valueSite(e ast.Expr, packageLevel bool) {
	t := f.Info.TypeOf(e)
	name, named := f.typeName(t, e.Pos())
	literal, isLiteral := e.(*ast.CompositeLit)
	needsContext := isLiteral && literal.Type == nil || is(t, types.IsUntyped)
	if !named || needsContext || len(f.text(e)) > longestCopy || !packageLevel && f.calls(e) {
		f.operandSites(e, packageLevel)
		return
	}
	if _, isArray := t.Underlying().(*types.Array); isArray && !isLiteral { // Wrapped, it would be a copy.
		return
	}
	variants := append(f.declaredValues(e, t, name), f.inside(e)...)
	f.add(site{span: f.span(e), form: formValue, types: []string{name}, before: -1}, variants)
}

func (f *File) operandSites(e ast.Expr, packageLevel bool) {
	var operands []ast.Expr
	switch e := e.(type) {
	case *ast.ParenExpr:
		f.operandSites(e.X, packageLevel)
	case *ast.UnaryExpr:
		if literal, ok := e.X.(*ast.CompositeLit); ok {
			f.operandSites(literal, packageLevel)
		}
	case *ast.CompositeLit:
		operands = elements(e)
	case *ast.CallExpr:
		if f.Info.Types[e].Value == nil && !f.Info.Types[e.Fun].IsType() && f.builtin(e) != "make" {
			operands = e.Args
		}
	}
	stride := 1 + len(operands)/mostElements
	for i := 0; i < len(operands); i += stride {
		if f.Info.Types[operands[i]].IsValue() {
			f.valueSite(operands[i], packageLevel)
		}
	}
}

func elements(literal *ast.CompositeLit) []ast.Expr {
	values := slices.Clone(literal.Elts)
	for i, element := range values {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			values[i] = pair.Value
		}
	}
	return values
}

// calls reports whether evaluating an expression calls a function or receives from a channel.
func (f *File) calls(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			name := f.builtin(n)
			found = found || name == "recover" || name == "" && !f.Info.Types[n.Fun].IsType()
		case *ast.UnaryExpr:
			found = found || n.Op == token.ARROW
		case *ast.FuncLit:
			return false
		}
		return !found
	})
	return found
}

func (f *File) builtin(call *ast.CallExpr) string {
	if name, ok := ast.Unparen(call.Fun).(*ast.Ident); ok && f.Info.Types[call.Fun].IsBuiltin() {
		return name.Name
	}
	return ""
}
