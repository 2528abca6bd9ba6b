package mutate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var swappedOperator = map[token.Token]struct {
	to token.Token
	op operator
}{
	token.LSS: {token.LEQ, opBoundary}, token.LEQ: {token.LSS, opBoundary},
	token.GTR: {token.GEQ, opBoundary}, token.GEQ: {token.GTR, opBoundary},
	token.EQL: {token.NEQ, opNegate}, token.NEQ: {token.EQL, opNegate},
	token.LAND: {token.LOR, opLogic}, token.LOR: {token.LAND, opLogic},
	token.ADD: {token.SUB, opArithmetic}, token.SUB: {token.ADD, opArithmetic},
	token.MUL: {token.QUO, opArithmetic}, token.QUO: {token.MUL, opArithmetic}, token.REM: {token.QUO, opArithmetic},
	token.AND: {token.AND_NOT, opArithmetic}, token.AND_NOT: {token.AND, opArithmetic},
	token.OR: {token.XOR, opArithmetic}, token.XOR: {token.OR, opArithmetic},
	token.SHL: {token.SHR, opArithmetic}, token.SHR: {token.SHL, opArithmetic},
}

// inside returns the variants that change one part of an expression and keep its type.
// A constant expression changes only as a whole, and function literals have sites of their own.
func (f *File) inside(e ast.Expr) []variant {
	if tv := f.Info.Types[e]; tv.Value != nil || !tv.IsValue() {
		return nil
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.inside(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.NOT || e.Op == token.SUB {
			return append(f.inside(e.X), f.replace(opNegate, e, f.operand(e.X)))
		}
		if _, isLiteral := e.X.(*ast.CompositeLit); isLiteral {
			return f.inside(e.X)
		}
	case *ast.BinaryExpr:
		return f.insideBinary(e)
	case *ast.CallExpr:
		return append(f.insideCall(e), f.unwrapped(e)...)
	case *ast.CompositeLit:
		return f.insideLiteral(e)
	case *ast.IndexExpr:
		return f.bounds(e.X, e.Index)
	case *ast.SliceExpr:
		return f.bounds(e.X, e.Low, e.High)
	case *ast.SelectorExpr:
		return f.insideCall(e.X)
	}
	return nil
}

func (f *File) insideBinary(e *ast.BinaryExpr) []variant {
	variants := slices.Concat(f.inside(e.X), f.inside(e.Y))
	left := f.Info.TypeOf(e.X)
	if e.Op == token.ADD && is(left, types.IsString) {
		return append(variants, f.replace(opReverse, e, f.operand(e.Y)+" + "+f.operand(e.X)))
	}
	arithmetic := e.Op.Precedence() >= token.ADD.Precedence()
	swap, ok := swappedOperator[e.Op]
	if ok && (!arithmetic || is(left, types.IsNumeric)) && (swap.to != token.QUO || !f.isZero(e.Y)) {
		variants = append(variants, f.operatorAt(swap.op, e.OpPos, e.Op, swap.to))
	}
	for _, operand := range []ast.Expr{e.X, e.Y} {
		tv := f.Info.Types[operand]
		if tv.Value != nil && is(tv.Type, types.IsNumeric) && f.fits(tv, 1) && !isMinusOne(tv.Value) {
			variants = append(variants, f.replace(opConstant, operand, "("+f.text(operand)+" + 1)"))
		}
	}
	return variants
}

// operatorAt swaps one token for another. Spaces keep it from joining a neighbour, as + would in a+-b.
func (f *File) operatorAt(op operator, pos token.Pos, from, to token.Token) variant {
	at := stretch(f.offset(pos), f.offset(pos)+len(from.String()))
	if strings.IndexByte("+-*&^<", f.Data[at.End]) >= 0 {
		return variant{op: op, span: at, text: to.String() + " "}
	}
	return variant{op: op, span: at, text: to.String()}
}

// isMinusOne tells the constant that one more would turn into a divisor of zero.
func isMinusOne(value constant.Value) bool {
	return constant.Compare(value, token.EQL, constant.MakeInt64(-1))
}

// insideCall changes a call's arguments, and keeps it a call.
func (f *File) insideCall(e ast.Expr) []variant {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || f.Info.Types[call].Value != nil || f.builtin(call) == "make" {
		return nil
	}
	variants := f.inside(call.Fun)
	conversion := f.Info.Types[call.Fun].IsType()
	for i, arg := range call.Args {
		variants = append(variants, f.inside(arg)...)
		if name := f.builtin(call); !conversion && name != "len" && name != "cap" && !f.isFormat(call, i) {
			variants = append(variants, f.near(opValue, arg)...)
		} else if f.isFormat(call, i) {
			variants = append(variants, f.replace(opConstant, arg, f.text(arg)+` + "x"`))
			variants = append(variants, f.replace(opUnwrap, arg, strings.ReplaceAll(f.text(arg), "%w", "%v")))
		}
		if i == 0 || call.Ellipsis.IsValid() || f.builtin(call) == "append" {
			continue
		}
		if before := call.Args[i-1]; f.swappable(before, arg) && !f.isFormat(call, i-1) {
			variants = append(variants, f.swapped(before, arg))
		}
	}
	return variants
}

// isFormat reports whether an argument is a constant that may be a printf format, which a payload must not join.
func (f *File) isFormat(call *ast.CallExpr, i int) bool {
	sig, ok := f.Info.TypeOf(call.Fun).(*types.Signature)
	tv := f.Info.Types[call.Args[i]]
	return ok && sig.Variadic() && i == sig.Params().Len()-2 && tv.Value != nil && is(tv.Type, types.IsString)
}

func (f *File) swappable(a, b ast.Expr) bool {
	x, y := f.Info.Types[a], f.Info.Types[b]
	return x.IsValue() && y.IsValue() && valid(x.Type) && types.Identical(x.Type, y.Type) && f.text(a) != f.text(b)
}

func (f *File) swapped(a, b ast.Expr) variant {
	between := f.between(stretch(f.span(a).End, f.span(b).Start))
	return variant{op: opReverse, span: stretch(f.span(a).Start, f.span(b).End), text: f.text(b) + between + f.text(a)}
}

// unwrapped replaces a call by an argument of the same type: no copy, no escaping, no trimming.
func (f *File) unwrapped(call *ast.CallExpr) []variant {
	t := f.Info.TypeOf(call)
	if !valid(t) || f.Info.Types[call.Fun].IsType() {
		return nil
	}
	candidates := slices.Clone(call.Args)
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		candidates = append(candidates, method.X)
	}
	for _, arg := range candidates {
		if tv := f.Info.Types[arg]; tv.IsValue() && tv.Value == nil && tv.Type != nil && types.Identical(tv.Type, t) {
			v := f.replace(opUnwrap, call, f.operand(arg))
			v.dropped, v.kept = call, arg
			return []variant{v}
		}
	}
	return nil
}

func (f *File) insideLiteral(literal *ast.CompositeLit) (variants []variant) {
	values := elements(literal)
	for _, value := range values {
		variants = append(variants, f.inside(value)...)
		variants = append(variants, f.near(opValue, value)...)
	}
	fields, _ := structOf(f.Info.TypeOf(literal))
	for i, value := range values {
		tv := f.Info.Types[value]
		isText := is(tv.Type, types.IsString) && !f.isZero(value)
		if fields == nil || i >= fields.NumFields() || tv.IsNil() || tv.Value != nil && !isText {
			continue
		}
		field := fields.Field(i).Type()
		if pair, ok := literal.Elts[i].(*ast.KeyValueExpr); ok {
			field = f.Info.TypeOf(pair.Key)
		}
		if zero := f.zero(field, value.Pos()); zero != "" {
			variants = append(variants, f.discard(opValue, value, zero))
		}
	}
	return variants
}

// bounds moves an index or the ends of a slice. A constant one could be checked by the compiler, so it moves only
// where no length and no other end is constant.
func (f *File) bounds(collection ast.Expr, indexes ...ast.Expr) []variant {
	tv := f.Info.Types[collection]
	if !tv.IsValue() || !valid(tv.Type) {
		return nil
	}
	_, isSlice := tv.Type.Underlying().(*types.Slice)
	loose := isSlice || is(tv.Type, types.IsString) && tv.Value == nil
	indexes = slices.DeleteFunc(indexes, func(e ast.Expr) bool { return e == nil })
	variants := f.insideCall(collection)
	for _, index := range indexes {
		variants = append(variants, f.inside(index)...)
		at := f.Info.Types[index]
		if loose && is(at.Type, types.IsInteger) && (at.Value == nil || len(indexes) == 1) && f.fits(at, 1) {
			variants = append(variants, f.replace(opBoundary, index, f.text(index)+" + 1"))
		}
	}
	return variants
}
