package mutate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
)

// values returns wrong values for an expression that stands where the type want is needed: near, far, zero, non-zero.
func (f *File) values(op operator, e ast.Expr, want types.Type) []variant {
	tv := f.Info.Types[e]
	if want == nil || tv.Type == nil || !tv.IsValue() {
		return nil
	}
	if isError(want) {
		if tv.IsNil() {
			return []variant{f.discard(opForce, e, anError)}
		}
		return []variant{f.discard(opSwallow, e, "nil"), f.discard(opForce, e, anError)}
	}
	var variants []variant
	if tv.IsNil() || op == opReturn && mayBeNil(e, want) {
		switch text := f.nonNil(want, e.Pos()); {
		case text != "" && tv.IsNil():
			return []variant{f.discard(op, e, text)}
		case tv.IsNil():
			return nil
		case text != "":
			variants = append(variants, f.discard(opValue, e, text))
		}
	}
	variants = append(variants, f.near(op, e)...)
	if op == opReturn {
		variants = append(variants, f.far(e)...)
	}
	switch zero := f.zero(want, e.Pos()); {
	case is(want, types.IsBoolean) && tv.Value == nil && op == opReturn:
		variants = append(variants, f.discard(opFixed, e, "false"), f.discard(opFixed, e, "true"))
	case is(want, types.IsBoolean), zero == "", f.isZero(e):
	case types.Identical(want, types.Typ[types.String]):
		variants = append(variants, f.discard(op, e, otherText))
	case types.Identical(want, types.Typ[types.Int]):
		variants = append(variants, f.discard(op, e, otherNumber))
	default:
		variants = append(variants, f.discard(op, e, zero))
	}
	return variants
}

// mayBeNil reports an expression that could be nil, and that no other variant would then make anything else.
func mayBeNil(e ast.Expr, t types.Type) bool {
	_, isSlice := shape(t).(*types.Slice)
	_, isLiteral := literalIn(e)
	return !isSlice && !isLiteral && !isAny(t)
}

// literalIn returns the literal of T{} or &T{}.
func literalIn(e ast.Expr) (*ast.CompositeLit, bool) {
	if unary, ok := e.(*ast.UnaryExpr); ok && unary.Op == token.AND {
		e = unary.X
	}
	literal, ok := e.(*ast.CompositeLit)
	return literal, ok
}

// near returns a value just beside the expression's own, of the same type.
func (f *File) near(op operator, e ast.Expr) []variant {
	tv := f.Info.Types[e]
	if tv.Value != nil && op != opReturn {
		op = opConstant
	}
	switch t := tv.Type; {
	case is(t, types.IsString) && f.otherConstant(e) != "":
		return []variant{f.replace(op, e, f.otherConstant(e)), f.replace(op, e, f.text(e)+` + "x"`)}
	case is(t, types.IsBoolean):
		return []variant{f.replace(op, e, f.negated(e))}
	case is(t, types.IsString):
		return []variant{f.replace(op, e, f.text(e)+" + "+textFor(t))}
	case is(t, types.IsNumeric) && f.fits(tv, 1), isNumberParameter(t):
		return []variant{f.replace(op, e, f.text(e)+" + 1")}
	case is(t, types.IsNumeric) && f.fits(tv, -1):
		return []variant{f.replace(op, e, f.text(e)+" - 1")}
	case t != nil && op == opReturn:
		return f.longer(op, e)
	}
	return nil
}

// otherConstant returns, for a constant of the package that has a named type, another of that type, or "".
func (f *File) otherConstant(e ast.Expr) string {
	name, _ := e.(*ast.Ident)
	own, ok := f.Info.Uses[name].(*types.Const)
	if !ok || own.Parent() != f.Package.Scope() || own.Type() == own.Type().Underlying() {
		return ""
	}
	for _, candidate := range own.Parent().Names() {
		_, seen := own.Parent().Innermost(e.Pos()).LookupParent(candidate, e.Pos())
		other, ok := seen.(*types.Const)
		if ok && other.Type() == own.Type() && constant.Compare(other.Val(), token.NEQ, own.Val()) &&
			f.Fset.File(other.Pos()) == f.Fset.File(own.Pos()) {
			return candidate
		}
	}
	return ""
}

// longer gives a slice one element more.
func (f *File) longer(op operator, e ast.Expr) []variant {
	switch slice, ok := shape(f.Info.TypeOf(e)).(*types.Slice); {
	case ok && types.Identical(slice.Elem(), types.Typ[types.Byte]):
		return []variant{f.replace(op, e, "append("+f.text(e)+", "+extraText+"...)")}
	case ok && f.zero(slice.Elem(), e.Pos()) != "":
		return []variant{f.replace(op, e, "append("+f.text(e)+", "+f.zero(slice.Elem(), e.Pos())+")")}
	}
	return nil
}

// far returns values beyond any tolerance, on both sides, and a shorter slice.
func (f *File) far(e ast.Expr) []variant {
	tv := f.Info.Types[e]
	_, isSlice := shape(tv.Type).(*types.Slice)
	_, isName := e.(*ast.Ident)
	switch {
	case isSlice && isName:
		return []variant{f.replace(opValue, e, f.text(e)+"[:len("+f.text(e)+")/2]")}
	case is(tv.Type, types.IsString):
		return []variant{f.replace(opValue, e, textFor(tv.Type)+" + "+f.text(e))}
	case !is(tv.Type, types.IsNumeric):
		return nil
	case tv.Value != nil && f.fits(tv, -100):
		return []variant{f.replace(opValue, e, f.text(e)+" - 100")}
	case tv.Value != nil:
		return nil
	}
	far := "*100 + 100"
	if basic := tv.Type.Underlying().(*types.Basic); basic.Kind() == types.Int64 || basic.Info()&types.IsFloat != 0 {
		far = "*100 + 1e13" // Hours, where it is a duration.
	}
	variants := []variant{f.replace(opValue, e, f.operand(e)+far)}
	if !is(tv.Type, types.IsUnsigned) {
		variants = append(variants, f.replace(opValue, e, "-"+f.operand(e)+" - 1"))
	}
	if is(tv.Type, types.IsFloat) {
		variants = append(variants, f.replace(opNaN, e, f.operand(e)+" * 0 / 0"))
	}
	return variants
}

func (f *File) negated(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return f.text(e.X)
		}
	case *ast.BinaryExpr:
		if other, ok := map[token.Token]string{token.EQL: " != ", token.NEQ: " == "}[e.Op]; ok {
			return f.text(e.X) + other + f.text(e.Y)
		}
	}
	return "!" + f.operand(e)
}

// fits reports whether an expression plus delta compiles: a constant must stay within its type.
func (f *File) fits(tv types.TypeAndValue, delta int64) bool {
	if tv.Value == nil {
		return true
	}
	if !is(tv.Type, types.IsInteger) {
		size, _ := constant.Float64Val(constant.Real(tv.Value))
		return math.Abs(size) < 1e15
	}
	bits := map[types.BasicKind]uint{
		types.Int8: 7, types.Int16: 15, types.Int64: 63, types.Uint8: 8, types.Uint16: 16, types.Uint32: 32, types.Uint64: 64,
	}[tv.Type.Underlying().(*types.Basic).Kind()]
	if bits == 0 {
		bits = 31 // What int, uint and uintptr hold on every platform.
	}
	limit := constant.Shift(constant.MakeInt64(1), token.SHL, bits)
	least := constant.UnaryOp(token.SUB, limit, 0)
	if is(tv.Type, types.IsUnsigned) {
		least = constant.MakeInt64(0)
	}
	sum := constant.BinaryOp(constant.ToInt(tv.Value), token.ADD, constant.MakeInt64(delta))
	return constant.Compare(sum, token.GEQ, least) && constant.Compare(sum, token.LSS, limit)
}

func (f *File) isZero(e ast.Expr) bool {
	switch value := f.Info.Types[e].Value; {
	case value == nil, value.Kind() == constant.Bool:
		return false
	case value.Kind() == constant.String:
		return constant.StringVal(value) == ""
	default:
		return constant.Sign(value) == 0
	}
}

// constantDecl adds the defects of a constant. No switch can change one, so each needs a build of its own,
// and whether that build works depends on every use of the constant.
func (f *File) constantDecl(name *ast.Ident, e ast.Expr) {
	declared, ok := f.Info.Defs[name].(*types.Const)
	if !ok {
		return
	}
	variants := f.near(opConstant, e)
	if len(variants) > 0 && is(declared.Type(), types.IsString) {
		variants = []variant{f.replace(opConstant, e, f.text(e)+" + "+extraText)}
	}
	if tv := f.Info.Types[e]; is(declared.Type(), types.IsNumeric) && !f.isZero(e) {
		variants = append(variants, f.replace(opConstant, e, f.operand(e)+" * 0"))
		variants = append(variants, f.replace(opValue, e, f.operand(e)+" * 1000"))
	} else if is(tv.Type, types.IsString) && !f.isZero(e) && is(declared.Type(), types.IsUntyped) {
		variants = append(variants, f.discard(opConstant, e, otherText))
	}
	f.add(site{span: f.span(e), form: formPlainOnly, before: -1}, variants)
}

// textFor returns what to add to a string. Only a plain string can take the switch's payload without a conversion.
func textFor(t types.Type) string {
	if types.Identical(types.Default(t), types.Typ[types.String]) {
		return extraText
	}
	return `"x"`
}
