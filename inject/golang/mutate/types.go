package mutate

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// is reports whether a type is basic, under its name if it has one, with any of these properties.
func is(t types.Type, info types.BasicInfo) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func valid(t types.Type) bool {
	_, tuple := t.(*types.Tuple)
	return t != nil && !tuple && t.Underlying() != types.Typ[types.Invalid]
}

func isError(t types.Type) bool {
	return t != nil && types.Identical(t, types.Universe.Lookup("error").Type())
}

// isAny reports an interface that holds every value.
func isAny(t types.Type) bool {
	methods, ok := t.Underlying().(*types.Interface)
	return ok && methods.Empty() && !isParameter(t)
}

func isParameter(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

// terms returns the underlying types that a constraint lists, or nil if it lists none or is an intersection.
func terms(t types.Type) (listed []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Union:
		for term := range u.Terms() {
			inner := terms(term.Type())
			if inner == nil {
				return nil
			}
			listed = append(listed, inner...)
		}
		return listed
	case *types.Interface:
		if u.NumEmbeddeds() != 1 {
			return nil
		}
		return terms(u.EmbeddedType(0))
	}
	return []types.Type{t.Underlying()}
}

// shape returns a type's underlying type, and for a parameter such as S ~[]E the slice or map that it stands for.
func shape(t types.Type) types.Type {
	if listed := terms(t); isParameter(t) && len(listed) == 1 {
		switch listed[0].(type) {
		case *types.Slice, *types.Map:
			return listed[0]
		}
	}
	return t.Underlying()
}

// isNumberParameter reports a type parameter that only numbers satisfy.
func isNumberParameter(t types.Type) bool {
	isOther := func(term types.Type) bool { return !is(term, types.IsNumeric) }
	return isParameter(t) && terms(t) != nil && !slices.ContainsFunc(terms(t), isOther)
}

// typeName returns how code at pos can spell a type, if it can: the type may be unexported, shadowed, or in a
// package that the file does not import.
func (f *File) typeName(t types.Type, pos token.Pos) (string, bool) {
	if !valid(t) {
		return "", false
	}
	name := types.TypeString(t, f.qualifier)
	tv, err := types.Eval(f.Fset, f.Package, pos, name)
	return name, err == nil && tv.IsType() && types.Identical(tv.Type, t)
}

func (f *File) qualifier(p *types.Package) string {
	for _, spec := range f.File.Imports {
		if path, _ := strconv.Unquote(spec.Path.Value); path == p.Path() && spec.Name != nil {
			return spec.Name.Name
		}
	}
	if p == f.Package {
		return ""
	}
	return p.Name()
}

// zero returns a type's zero value, as it can be written where that type is needed.
func (f *File) zero(t types.Type, pos token.Pos) (string, bool) {
	if !valid(t) {
		return "", false
	}
	if isParameter(t) {
		name, ok := f.typeName(t, pos)
		return "*new(" + name + ")", ok
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		name, ok := f.typeName(t, pos)
		return "(" + name + "{})", ok
	}
	switch {
	case is(t, types.IsNumeric):
		return "0", true
	case is(t, types.IsString):
		return `""`, true
	case is(t, types.IsBoolean):
		return "false", true
	}
	return "nil", true
}

func (f *File) zeros(results *types.Tuple, pos token.Pos) ([]string, bool) {
	var zeros []string
	for result := range results.Variables() {
		zero, ok := f.zero(result.Type(), pos)
		if _, found := f.Package.Scope().Innermost(pos).LookupParent(result.Name(), pos); !ok && found != result {
			return nil, false
		} else if !ok {
			zero = result.Name()
		}
		zeros = append(zeros, zero)
	}
	return zeros, true
}

// nonNil returns a value other than nil for a type that has a nil, or "". A slice or a map is not empty either.
func (f *File) nonNil(t types.Type, pos token.Pos) string {
	spell := func(before string, t types.Type, after string) string {
		if name, ok := f.typeName(t, pos); ok {
			return before + name + after
		}
		return ""
	}
	switch u := shape(t).(type) {
	case *types.Slice:
		return spell("make(", t, ", 1)")
	case *types.Chan:
		return spell("make(", t, ")")
	case *types.Pointer:
		return spell("new(", u.Elem(), ")")
	case *types.Map:
		key, keyOK := f.zero(u.Key(), pos)
		if value, ok := f.zero(u.Elem(), pos); ok && keyOK {
			return spell("(", t, "{"+key+": "+value+"})")
		}
	case *types.Interface:
		named, _ := t.(*types.Named)
		switch {
		case isAny(t):
			return "1"
		case isError(t):
			return anError
		case named != nil && !hasMethod(u, named.Obj()):
			return spell("(struct{ ", t, " }{})")
		}
	}
	return ""
}

// hasMethod tells whether an interface, embedded under this name, would hide one of its own methods.
func hasMethod(t *types.Interface, name types.Object) bool {
	method, _, _ := types.LookupFieldOrMethod(t, false, name.Pkg(), name.Name())
	return method != nil
}
