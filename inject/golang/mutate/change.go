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

// A change is a statement that makes a variable wrong. Its text is empty if there is no such statement.
type change struct {
	op   operator
	text string
}

// under returns a statement in the block of an if or a for. Like assign, it gives nothing for nothing.
func under(header, statement string) string {
	if statement == "" {
		return ""
	}
	return header + " { " + statement + " }"
}

func assign(target, value string) string {
	if value == "" {
		return ""
	}
	return target + " = " + value
}

func (f *File) changes(name string, t types.Type, pos token.Pos) []change {
	if isError(t) {
		return []change{{opSwallow, assign(name, "nil")}, {opForce, assign(name, anError)}}
	}
	changes := append(f.reshapings(name, t, pos), change{opReturn, f.spoil(name, t, pos)})
	if !is(t, types.IsBoolean) {
		changes = append(changes, change{opReturn, assign(name, f.zero(t, pos))})
	}
	return append(changes, change{opValue, assign(name, f.nonNil(t, pos))})
}

func (f *File) reshapings(name string, t types.Type, pos token.Pos) []change {
	switch u := shape(t).(type) {
	case *types.Slice:
		const loop = "for gpI, gpJ := 0, len(%s)-1; gpI < gpJ; gpI, gpJ = gpI+1, gpJ-1 "
		return []change{
			{opReverse, fmt.Sprintf(loop+"{ %[1]s[gpI], %[1]s[gpJ] = %[1]s[gpJ], %[1]s[gpI] }", name)},
			{opValue, fmt.Sprintf("if len(%s) > 0 { %[1]s = %[1]s[1:] }", name)},
			{opValue, under("for gpI := range "+name, f.spoil(name+"[gpI]", u.Elem(), pos))},
		}
	case *types.Map:
		return f.mapChanges(name, u, pos)
	case *types.Interface:
		if isAny(t) || isParameter(t) {
			return []change{{opValue, f.spoil(name, t, pos)}}
		}
	case *types.Array:
		if u.Len() > 0 {
			return []change{{opValue, f.spoil(name+"[0]", u.Elem(), pos)}}
		}
	}
	return f.fieldChanges(name, t, nil, pos)
}

// mapChanges give a map wrong values, or an entry more.
func (f *File) mapChanges(name string, t *types.Map, pos token.Pos) (changes []change) {
	if is(t.Elem(), types.IsConstType) {
		changes = append(changes, change{opValue, under("for gpKey := range "+name, f.spoil(name+"[gpKey]", t.Elem(), pos))})
	}
	key := f.zero(t.Key(), pos)
	if is(t.Key(), types.IsString) {
		key = textFor(t.Key())
	}
	if key == "" {
		return changes
	}
	return append(changes, change{opValue, under("if "+name+" != nil", assign(name+"["+key+"]", f.zero(t.Elem(), pos)))})
}

// fieldChanges make the fields of a struct, or of one behind a pointer, wrong: the first few one at a time, and the
// rest together. The fields that a literal sets have variants of their own, so for one only the rest change.
func (f *File) fieldChanges(name string, t types.Type, literal *ast.CompositeLit, pos token.Pos) []change {
	fields, behindPointer := structOf(t)
	if fields == nil {
		return nil
	}
	frame := "%s"
	if behindPointer {
		frame = "if " + name + " != nil { %s }"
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
	case isParameter(t) && f.zero(t, pos) != "":
		return fmt.Sprintf(`switch gpV := interface{}(&%s).(type) { case *int: *gpV++; case *string: *gpV += "x"; `+
			`default: %[1]s = %s }`, target, f.zero(t, pos))
	case isAny(t):
		return strings.ReplaceAll(`switch gpV := @.(type) { case int: @ = gpV + 1; case string: @ = gpV + "x"; `+
			`case float64: @ = gpV + 1; case bool: @ = !gpV; default: @ = 1 }`, "@", target)
	}
	return assign(target, f.zero(t, pos))
}
