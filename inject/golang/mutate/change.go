package mutate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Bounds on the fields of a returned struct that get a defect each, and on those that share one.
const (
	mostFields   = 6
	mostTogether = 32
)

// A change is a statement that makes a variable wrong.
type change struct {
	op   operator
	text string
}

func (f *File) changes(name string, t types.Type, pos token.Pos) []change {
	if isError(t) {
		return []change{{opSwallow, name + " = nil"}, {opForce, name + " = " + anError}}
	}
	changes := f.reshapings(name, t, pos)
	if text := f.spoil(name, t, pos); text != "" {
		changes = append(changes, change{opReturn, text})
	}
	if zero, ok := f.zero(t, pos); ok && !is(t, types.IsBoolean) {
		changes = append(changes, change{opReturn, name + " = " + zero})
	}
	if text := f.nonNil(t, pos); text != "" {
		changes = append(changes, change{opValue, name + " = " + text})
	}
	return changes
}

func (f *File) reshapings(name string, t types.Type, pos token.Pos) []change {
	if t == nil {
		return nil
	}
	switch u := shape(t).(type) {
	case *types.Slice:
		const loop = "for gpI, gpJ := 0, len(%s)-1; gpI < gpJ; gpI, gpJ = gpI+1, gpJ-1 "
		changes := []change{
			{opReverse, fmt.Sprintf(loop+"{ %[1]s[gpI], %[1]s[gpJ] = %[1]s[gpJ], %[1]s[gpI] }", name)},
			{opValue, fmt.Sprintf("if len(%s) > 0 { %[1]s = %[1]s[1:] }", name)},
		}
		if text := f.spoil(name+"[gpI]", u.Elem(), pos); text != "" {
			changes = append(changes, change{opValue, fmt.Sprintf("for gpI := range %s { %s }", name, text)})
		}
		return changes
	case *types.Map:
		return f.mapChanges(name, u, pos)
	case *types.Interface:
		if text := f.spoil(name, t, pos); text != "" && (isAny(t) || isParameter(t)) {
			return []change{{opValue, text}}
		}
	case *types.Array:
		if text := f.spoil(name+"[0]", u.Elem(), pos); text != "" && u.Len() > 0 {
			return []change{{opValue, text}}
		}
	case *types.Struct, *types.Pointer:
		return f.fieldChanges(name, t, nil, pos)
	}
	return nil
}

// mapChanges give a map wrong values, or an entry more.
func (f *File) mapChanges(name string, t *types.Map, pos token.Pos) []change {
	var changes []change
	if is(t.Elem(), types.IsConstType) {
		text := f.spoil(name+"[gpKey]", t.Elem(), pos)
		changes = append(changes, change{opValue, fmt.Sprintf("for gpKey := range %s { %s }", name, text)})
	}
	key, keyOK := f.zero(t.Key(), pos)
	if is(t.Key(), types.IsString) {
		key = textFor(t.Key())
	}
	if value, ok := f.zero(t.Elem(), pos); ok && keyOK {
		changes = append(changes, change{opValue, fmt.Sprintf("if %s != nil { %[1]s[%s] = %s }", name, key, value)})
	}
	return changes
}

// fieldChanges make the fields of a struct, or of one behind a pointer, wrong: the first few one at a time, and the
// rest together. The fields that a literal sets have variants of their own, so for one only the rest change.
func (f *File) fieldChanges(name string, t types.Type, literal *ast.CompositeLit, pos token.Pos) []change {
	frame := "%s"
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t, frame = pointer.Elem(), "if "+name+" != nil { %s }"
	}
	fields, ok := t.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	var changes []change
	var rest []string
	for field := range fields.Fields() {
		inner, isStruct := field.Type().Underlying().(*types.Struct)
		switch target := name + "." + field.Name(); {
		case field.Name() == "_" || !field.Exported() && field.Pkg() != f.Package:
		case sets(literal, field), len(rest) >= mostTogether:
		case isStruct:
			rest = append(rest, f.innerChanges(target, inner, pos)...)
		case !is(field.Type(), types.IsConstType):
			if text := f.nonNil(field.Type(), pos); text != "" {
				rest = append(rest, fmt.Sprintf("if %s == nil { %[1]s = %s }", target, text))
			}
		case literal == nil && len(changes) < mostFields:
			changes = append(changes, change{opValue, fmt.Sprintf(frame, f.spoil(target, field.Type(), pos))})
		default:
			rest = append(rest, f.spoil(target, field.Type(), pos))
		}
	}
	if rest != nil {
		changes = append(changes, change{opFields, fmt.Sprintf(frame, strings.Join(rest, "; "))})
	}
	return changes
}

// innerChanges make the plain fields of a struct within a struct wrong.
func (f *File) innerChanges(name string, t *types.Struct, pos token.Pos) (texts []string) {
	for field := range t.Fields() {
		if field.Exported() && is(field.Type(), types.IsConstType) && len(texts) < mostFields {
			texts = append(texts, f.spoil(name+"."+field.Name(), field.Type(), pos))
		}
	}
	return texts
}

func sets(literal *ast.CompositeLit, field *types.Var) bool {
	return literal != nil && slices.ContainsFunc(literal.Elts, func(element ast.Expr) bool {
		pair, keyed := element.(*ast.KeyValueExpr)
		return !keyed || types.ExprString(pair.Key) == field.Name()
	})
}

// spoil returns a statement that gives a variable another value, or "".
func (f *File) spoil(target string, t types.Type, pos token.Pos) string {
	switch {
	case is(t, types.IsNumeric), isNumberParameter(t):
		return target + "++"
	case is(t, types.IsString):
		return target + " += " + textFor(t)
	case is(t, types.IsBoolean):
		return target + " = !" + target
	case isParameter(t):
		zero, ok := f.zero(t, pos)
		if !ok {
			return ""
		}
		return fmt.Sprintf(`switch gpV := interface{}(&%s).(type) { case *int: *gpV++; case *string: *gpV += "x"; `+
			`default: %[1]s = %s }`, target, zero)
	case isAny(t):
		return strings.ReplaceAll(`switch gpV := @.(type) { case int: @ = gpV + 1; case string: @ = gpV + "x"; `+
			`case float64: @ = gpV + 1; case bool: @ = !gpV; default: @ = 1 }`, "@", target)
	}
	if zero, ok := f.zero(t, pos); ok {
		return target + " = " + zero
	}
	return ""
}
