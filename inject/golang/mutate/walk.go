package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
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
			f.scope = ast.Ident{NamePos: decl.Name.Pos(), Name: source.FuncName(decl)}
			f.entry(fn.Signature(), decl.Body)
			f.visit(fn.Signature(), decl.Body)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			values, ok := spec.(*ast.ValueSpec)
			if !ok || len(values.Values) != len(values.Names) {
				continue
			}
			for i, value := range values.Values {
				f.scope = *values.Names[i]
				switch {
				case values.Names[i].Name == "_":
				case decl.Tok == token.CONST:
					f.constantDecl(values.Names[i], value)
				default:
					f.valueSite(value, true)
					f.visit(nil, value)
				}
			}
		}
	}
}

// restricted reports a function that the compiler limits in ways that a call of the switch would break.
func restricted(doc *ast.CommentGroup) bool {
	return slices.ContainsFunc(source.Directives(doc), func(directive string) bool {
		return strings.HasPrefix(directive, "//go:nosplit") || strings.HasPrefix(directive, "//go:systemstack")
	})
}

// visit adds the sites in some code of the function with this signature.
func (f *File) visit(sig *types.Signature, code ast.Node) {
	ast.PreorderStack(code, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			if own, typed := f.Info.TypeOf(n).(*types.Signature); typed {
				f.entry(own, n.Body)
				f.visit(own, n.Body)
			}
			return false
		case *ast.IfStmt:
			if _, labeled := stack[len(stack)-1].(*ast.LabeledStmt); n.Init != nil && !labeled {
				f.simple(sig, n.Init, n)
			}
			f.condition(n.Cond, true)
		case *ast.ForStmt:
			f.forHeader(n)
		case *ast.RangeStmt:
			f.valueSite(n.X, false)
		case *ast.SwitchStmt:
			f.switchHeader(n)
		case *ast.AssignStmt, *ast.BranchStmt, *ast.DeclStmt, *ast.DeferStmt, *ast.ExprStmt, *ast.GoStmt,
			*ast.IncDecStmt, *ast.ReturnStmt, *ast.SendStmt:
			if isListed(n, stack[len(stack)-1]) {
				f.simple(sig, n.(ast.Stmt), nil)
			}
		}
		return true
	})
}

// isListed reports whether a statement stands in a list, and not in a header or after a label.
func isListed(stmt, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause:
		return true
	case *ast.CommClause:
		return parent.Comm != stmt
	}
	return false
}

func (f *File) forHeader(s *ast.ForStmt) {
	if init, ok := s.Init.(*ast.AssignStmt); ok && len(init.Lhs) == len(init.Rhs) {
		f.valueSites(init.Rhs)
	}
	f.condition(s.Cond, false)
	f.ticks = append(f.ticks, f.offset(s.Body.Lbrace)+1)
}

func (f *File) switchHeader(s *ast.SwitchStmt) {
	if s.Tag != nil {
		f.valueSite(s.Tag, false)
		return
	}
	for _, clause := range s.Body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			f.condition(e, true)
		}
	}
}

// condition adds the site of a branch's or a loop's condition, which may be nil.
func (f *File) condition(e ast.Expr, branch bool) {
	if tv := f.Info.Types[e]; tv.Value != nil || !is(tv.Type, types.IsBoolean) {
		return
	}
	variants := []variant{f.fixed(e, "false", token.LAND)}
	if branch {
		variants = append(variants, f.replace(opNegate, e, f.negated(e)), f.fixed(e, "true", token.LOR))
	}
	if len(f.text(e)) <= longestCopy {
		variants = append(variants, f.inside(e)...)
	}
	f.add(site{span: f.span(e), form: formCondition, before: -1}, variants)
}

// fixed returns the variant that settles a condition, and leaves its text standing behind the operator.
func (f *File) fixed(e ast.Expr, value string, op token.Token) variant {
	v := f.replace(opFixed, e, value+" "+op.String()+" "+f.operand(e))
	v.simpler = []variant{f.discard(opFixed, e, value)}
	if binary, ok := e.(*ast.BinaryExpr); !ok || binary.Op.Precedence() >= op.Precedence() {
		v.simpler = append(v.simpler, f.replace(opFixed, e, value+" "+op.String()+" "+f.text(e)))
	}
	return v
}

// valueSite adds a site for an expression that no statement's site covers, or else for its operands.
// Inside a function it wraps no call, since that would change what runtime.Caller and recover see.
func (f *File) valueSite(e ast.Expr, packageLevel bool) {
	t := f.Info.TypeOf(e)
	name := f.spell("%s", t, e.Pos())
	literal, isLiteral := e.(*ast.CompositeLit)
	needsContext := isLiteral && literal.Type == nil || is(t, types.IsUntyped)
	if name == "" || needsContext || len(f.text(e)) > longestCopy || !packageLevel && f.calls(e) {
		f.operandSites(e, packageLevel)
		return
	}
	if _, isArray := t.Underlying().(*types.Array); isArray && !isLiteral { // Wrapped, it would be a copy.
		return
	}
	variants := append(f.declaredValues(e, t, name), f.inside(e)...)
	f.add(site{span: f.span(e), form: formValue, types: []string{name}, before: -1}, variants)
}

func (f *File) valueSites(values []ast.Expr) {
	for _, value := range values {
		f.valueSite(value, false)
	}
}

func (f *File) operandSites(e ast.Expr, packageLevel bool) {
	var operands []ast.Expr
	if literal, ok := literalIn(ast.Unparen(e)); ok {
		operands = elements(literal)
	}
	call, isCall := ast.Unparen(e).(*ast.CallExpr)
	if isCall && f.Info.Types[call].Value == nil && !f.Info.Types[call.Fun].IsType() && f.builtin(call) != "make" {
		operands = call.Args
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
