package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// simple adds the site of a statement that holds no others. initOf is the if statement whose header it is in.
func (f *File) simple(sig *types.Signature, stmt ast.Stmt, initOf *ast.IfStmt) {
	s := site{span: f.span(stmt), form: formStatement, before: f.offset(stmt.Pos()), initOf: initOf}
	if initOf != nil {
		s.before = -1
	}
	short := s.End-s.Start <= longestCopy
	variants := []variant{f.discard(opDrop, stmt, "")}
	var operands []ast.Expr
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt:
		operands, variants = stmt.Results, nil
		if short {
			variants = f.returnVariants(sig, stmt)
		}
	case *ast.AssignStmt:
		if stmt.Tok == token.DEFINE {
			f.define(s, stmt.Lhs, stmt.Rhs)
			return
		}
		if len(stmt.Lhs) == 1 && f.text(stmt.Lhs[0]) == "_" && !f.calls(stmt.Rhs[0]) {
			return // It does nothing.
		}
		operands = stmt.Rhs
		if short {
			variants = append(variants, f.assignVariants(stmt)...)
		}
	case *ast.DeclStmt:
		f.variables(s, stmt.Decl.(*ast.GenDecl))
		return
	case *ast.IncDecStmt:
		other := map[token.Token]string{token.INC: "--", token.DEC: "++"}[stmt.Tok]
		variants = append(variants, f.replace(opArithmetic, stmt, f.text(stmt.X)+other))
	case *ast.ExprStmt:
		operands, variants = []ast.Expr{stmt.X}, f.callVariants(sig, stmt, short && initOf == nil)
	case *ast.SendStmt:
		operands = []ast.Expr{stmt.Value}
		if short {
			variants = append(variants, f.values(opValue, stmt.Value, f.Info.TypeOf(stmt.Value))...)
		}
	case *ast.BranchStmt:
		if stmt.Label != nil || stmt.Tok == token.FALLTHROUGH {
			return
		}
	}
	for _, e := range operands {
		if !short {
			f.valueSite(e, false)
		} else if _, stands := stmt.(*ast.ExprStmt); stands {
			variants = append(variants, f.insideCall(e)...)
		} else {
			variants = append(variants, f.inside(e)...)
		}
	}
	f.add(s, variants)
}

// callVariants drop a call that stands alone, and make one of a callback or an interface's method twice.
// A panic gives way to a return, since without either a function may lack its last statement.
func (f *File) callVariants(sig *types.Signature, stmt *ast.ExprStmt, mayGrow bool) []variant {
	variants := []variant{f.discard(opDrop, stmt, "")}
	switch call, ok := ast.Unparen(stmt.X).(*ast.CallExpr); {
	case !ok:
	case f.builtin(call) == "panic":
		zeros, ok := f.zeros(sig.Results(), stmt.Pos())
		if !ok || !mayGrow {
			return nil
		}
		return []variant{f.discard(opDrop, stmt, strings.TrimSpace("return "+strings.Join(zeros, ", ")))}
	case mayGrow && f.isDynamic(call) && !strings.Contains(f.text(stmt), "\n") && !strings.Contains(f.text(stmt), "func"):
		return append(variants, f.replace(opRepeat, stmt, f.text(stmt)+"; "+f.text(stmt)))
	}
	return variants
}

// isDynamic reports a call whose target the caller supplies, so that a test can count it.
func (f *File) isDynamic(call *ast.CallExpr) bool {
	return typeutil.Callee(f.Info, call) != nil && typeutil.StaticCallee(f.Info, call) == nil &&
		!f.Info.Types[call.Fun].IsBuiltin()
}

func (f *File) assignVariants(stmt *ast.AssignStmt) []variant {
	var variants []variant
	other, ok := swappedAssign[stmt.Tok]
	if ok && is(f.Info.TypeOf(stmt.Lhs[0]), types.IsNumeric) && !f.isZero(stmt.Rhs[0]) {
		variants = append(variants, f.operatorAt(opArithmetic, stmt.TokPos, stmt.Tok, other))
	}
	if len(stmt.Lhs) != len(stmt.Rhs) || stmt.Tok != token.ASSIGN && stmt.Tok != token.ADD_ASSIGN {
		return variants
	}
	for i, value := range stmt.Rhs {
		if name, ok := stmt.Lhs[i].(*ast.Ident); !ok || name.Name != "_" {
			variants = append(variants, f.values(opValue, value, f.Info.TypeOf(stmt.Lhs[i]))...)
		}
	}
	return variants
}

func (f *File) variables(s site, decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		values, ok := spec.(*ast.ValueSpec)
		if !ok || decl.Tok != token.VAR || len(values.Values) == 0 {
			continue
		}
		if decl.Lparen.IsValid() {
			f.valueSites(values.Values)
			continue
		}
		names := make([]ast.Expr, len(values.Names))
		for i, name := range values.Names {
			names[i] = name
		}
		f.define(s, names, values.Values)
	}
}

// define adds the site of a declaration's values. Its temporaries need types that can be named here.
func (f *File) define(s site, names, values []ast.Expr) {
	s.form, s.head = formDefine, s.Start
	s.span = stretch(f.offset(values[0].Pos()), f.offset(values[len(values)-1].End()))
	var variants []variant
	for i, name := range names {
		t := f.Info.TypeOf(name)
		if tuple, ok := f.Info.TypeOf(values[0]).(*types.Tuple); ok && t == nil && i < tuple.Len() {
			t = types.Default(tuple.At(i).Type())
		}
		typeName := f.spell("%s", t, values[0].Pos())
		if typeName == "" || s.End-s.Start > longestCopy {
			f.valueSites(values)
			return
		}
		s.types = append(s.types, typeName)
		if len(names) == len(values) {
			variants = append(variants, f.declaredValues(values[i], t, typeName)...)
		}
	}
	for _, value := range values {
		if len(names) == len(values) {
			variants = append(variants, f.inside(value)...)
		} else {
			variants = append(variants, f.insideCall(value)...)
		}
	}
	f.add(s, variants)
}

// declaredValues are wrong values that have the type t even where nothing else gives them one.
func (f *File) declaredValues(value ast.Expr, t types.Type, typeName string) []variant {
	variants := f.values(opValue, value, t)
	if !token.IsIdentifier(typeName) {
		typeName = "(" + typeName + ")"
	}
	isDefault := types.Identical(t, types.Typ[types.Int]) || types.Identical(t, types.Typ[types.String])
	for i, v := range variants {
		if v.dropped != nil && !isDefault && v.text != anError {
			variants[i].text = typeName + "(" + v.text + ")"
		}
	}
	if _, isSlice := shape(t).(*types.Slice); isSlice && f.Info.TypeOf(value) != nil && f.calls(value) {
		variants = append(variants, f.longer(opValue, value)...)
	}
	return variants
}

var swappedAssign = map[token.Token]token.Token{
	token.ADD_ASSIGN: token.SUB_ASSIGN, token.SUB_ASSIGN: token.ADD_ASSIGN,
	token.MUL_ASSIGN: token.QUO_ASSIGN, token.QUO_ASSIGN: token.MUL_ASSIGN,
	token.OR_ASSIGN: token.AND_ASSIGN, token.AND_ASSIGN: token.OR_ASSIGN, token.XOR_ASSIGN: token.OR_ASSIGN,
	token.SHL_ASSIGN: token.SHR_ASSIGN, token.SHR_ASSIGN: token.SHL_ASSIGN,
}
