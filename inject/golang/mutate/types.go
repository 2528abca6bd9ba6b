package mutate

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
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

// spell puts a type's name into a format, as code at pos can spell it. It returns "" if the type is unexported,
// shadowed, or in a package that the file does not import.
func (f *File) spell(format string, t types.Type, pos token.Pos) string {
	if !valid(t) {
		return ""
	}
	name := types.TypeString(t, f.qualifier)
	tv, err := types.Eval(f.Fset, f.Package, pos, name)
	if err != nil || !tv.IsType() || !types.Identical(tv.Type, t) {
		return ""
	}
	return strings.Replace(format, "%s", name, 1)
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

// zero returns a type's zero value, as it can be written where that type is needed, or "".
func (f *File) zero(t types.Type, pos token.Pos) string {
	switch {
	case !valid(t):
		return ""
	case isParameter(t):
		return f.spell("*new(%s)", t, pos)
	case is(t, types.IsNumeric):
		return "0"
	case is(t, types.IsString):
		return `""`
	case is(t, types.IsBoolean):
		return "false"
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return f.spell("(%s{})", t, pos)
	}
	return "nil"
}

// zeros returns a zero value for each variable. One whose type cannot be spelled stands for itself, if it is in scope.
func (f *File) zeros(variables *types.Tuple, pos token.Pos) (zeros []string, ok bool) {
	for variable := range variables.Variables() {
		zero := f.zero(variable.Type(), pos)
		if zero == "" && f.lookup(variable.Name(), pos) != variable {
			return nil, false
		}
		zeros = append(zeros, cmp.Or(zero, variable.Name()))
	}
	return zeros, true
}

// lookup returns what a name stands for at pos, or nil.
func (f *File) lookup(name string, pos token.Pos) types.Object {
	_, found := cmp.Or(f.Package.Scope().Innermost(pos), f.Package.Scope()).LookupParent(name, pos)
	return found
}

// nonNil returns a value other than nil for a type that has a nil, or "". A slice or a map is not empty either.
func (f *File) nonNil(t types.Type, pos token.Pos) string {
	switch u := shape(t).(type) {
	case *types.Slice:
		return f.spell("make(%s, 1)", t, pos)
	case *types.Chan:
		return f.spell("make(%s)", t, pos)
	case *types.Pointer:
		return f.spell("new(%s)", u.Elem(), pos)
	case *types.Map:
		if key, value := f.zero(u.Key(), pos), f.zero(u.Elem(), pos); key != "" && value != "" {
			return f.spell("(%s{"+key+": "+value+"})", t, pos)
		}
	case *types.Interface:
		named, _ := t.(*types.Named)
		switch {
		case isAny(t):
			return "1"
		case isError(t):
			return anError
		case named != nil && types.NewMethodSet(u).Lookup(named.Obj().Pkg(), named.Obj().Name()) == nil:
			// Embedded under its name, the interface hides none of its own methods.
			return f.spell("(struct{ %s }{})", t, pos)
		}
	}
	return ""
}

// structOf returns the fields of a struct, or of one behind a pointer. They are nil for any other type.
func structOf(t types.Type) (fields *types.Struct, behindPointer bool) {
	pointer, behindPointer := t.Underlying().(*types.Pointer)
	if behindPointer {
		t = pointer.Elem()
	}
	fields, _ = t.Underlying().(*types.Struct)
	return fields, behindPointer
}
