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

func (f *File) returnVariants(sig *types.Signature, stmt *ast.ReturnStmt) []variant {
	results := sig.Results()
	if results.Len() == 0 {
		return []variant{f.discard(opDrop, stmt, "")}
	}
	var variants []variant
	if len(stmt.Results) == results.Len() {
		for i, e := range stmt.Results {
			variants = append(variants, f.values(opReturn, e, results.At(i).Type())...)
			variants = append(variants, f.reworked(stmt, i)...)
			if i > 0 && types.Identical(results.At(i-1).Type(), results.At(i).Type()) && f.swappable(stmt.Results[i-1], e) {
				variants = append(variants, f.swapped(stmt.Results[i-1], e))
			}
		}
		return variants
	}
	// The results are named, or come from one call. Either way they can be changed where they stand.
	names, prelude := make([]string, results.Len()), ""
	kinds := results
	for i := range names {
		names[i] = results.At(i).Name()
	}
	if len(stmt.Results) == 1 {
		for i := range names {
			names[i] = fmt.Sprintf("gp%d", i)
		}
		prelude = strings.Join(names, ", ") + " := " + f.text(stmt.Results[0]) + "; "
		kinds, _ = f.Info.TypeOf(stmt.Results[0]).(*types.Tuple)
		if kinds.Len() != len(names) {
			return nil
		}
	}
	if slices.Contains(names, "_") {
		return nil
	}
	for i, name := range names {
		variants = append(variants, f.returnsAfter(stmt, prelude, f.changes(name, kinds.At(i).Type(), stmt.Pos()), names)...)
	}
	last := len(names) - 1
	if prelude != "" && isError(kinds.At(last).Type()) && !strings.Contains(f.text(stmt), names[last]) {
		for i, v := range variants {
			v.text = strings.ReplaceAll(v.text, names[last], "gpErr")
			variants[i].simpler = []variant{v}
		}
	}
	return variants
}

// reworked are the variants that hold one result in a variable and change it there: its order, length or fields.
func (f *File) reworked(stmt *ast.ReturnStmt, i int) []variant {
	e := stmt.Results[i]
	t := f.Info.TypeOf(e)
	if tv := f.Info.Types[e]; !valid(t) || tv.IsNil() || tv.Value != nil {
		return nil // A variable would give a constant another type.
	}
	changes := f.reshapings("gp0", t, stmt.Pos())
	if literal, ok := literalIn(e); ok {
		changes = f.fieldChanges("gp0", t, literal, stmt.Pos())
	}
	results := make([]string, len(stmt.Results))
	for j, other := range stmt.Results {
		results[j] = f.text(other)
	}
	results[i] = "gp0"
	return f.returnsAfter(stmt, "gp0 := "+f.text(e)+"; ", changes, results)
}

// returnsAfter returns a variant for each change, which makes it between a prelude and the return of some results.
func (f *File) returnsAfter(stmt ast.Stmt, prelude string, changes []change, results []string) (variants []variant) {
	for _, c := range changes {
		if c.text != "" {
			block := fmt.Sprintf("{ %s%s; return %s }", prelude, c.text, strings.Join(results, ", "))
			variants = append(variants, f.replace(c.op, stmt, block))
		}
	}
	return variants
}
