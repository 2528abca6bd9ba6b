package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// gives holds the facts that say how many values a function that is wrapped around an expression would get.
var gives = []model.Fact{"gives one", "gives two", "gives three"}

// Values returns how many values a generic function can pass through for an expression. Zero is none.
func Values(n *model.Node) int { return 1 + slices.IndexFunc(gives, n.Is) }

func unwrappable(n *model.Node) *model.Node {
	n.Facts = slices.DeleteFunc(n.Facts, func(fact model.Fact) bool { return slices.Contains(gives, fact) })
	return n
}

// describeName says who declares what a name or a member stands for.
func (c *converter) describeName(n *model.Node, object types.Object) *model.Node {
	variable, isVariable := object.(*types.Var)
	switch _, isPackage := object.(*types.PkgName); {
	case object == nil, isPackage:
	case object.Pkg() == nil && lang.Among("clear close copy delete recover", n.Text):
		n.Home = c.Path // Unlike the other built-in functions, these change something.
	case object.Pkg() == nil && n.Kind == model.Name, c.Home(object) == "" && looksOnlyAtArguments(object):
		n.With(model.Builtin)
	case c.Home(object) == "":
		n.With(model.Outside)
	case object.Parent() != nil && object.Parent() != object.Pkg().Scope(): // It is local.
		n.WithIf(isVariable && variable.Kind() == types.ParamVar && c.hasNoGuardedMethod(object.Type()), model.Inert)
	case !isAbstract(object) || c.isGuarded(c.Home(object)):
		n.Home = c.Home(object)
	}
	return n
}

// hasNoGuardedMethod reports an interface of whose methods the guarded code declares none.
func (c *converter) hasNoGuardedMethod(t types.Type) bool {
	methods, ok := t.Underlying().(*types.Interface)
	isGuarded := func(method *types.Func) bool { return c.Guarded[method.Name()] }
	return ok && !methods.Empty() && !slices.ContainsFunc(slices.Collect(methods.Methods()), isGuarded)
}

// isConcreteError reports an expression of a type that is no interface, and has the method of an error.
func (c *converter) isConcreteError(e ast.Expr) bool {
	t := c.Info.TypeOf(e)
	errorMethods := types.Universe.Lookup("error").Type().Underlying().(*types.Interface)
	return t != nil && !types.IsInterface(t) && t.Underlying() != types.Typ[types.Invalid] &&
		types.Implements(t, errorMethods)
}

// takesAnyError reports the address of a variable to which every error can be assigned.
func (c *converter) takesAnyError(e ast.Expr) bool {
	address, ok := e.(*ast.UnaryExpr)
	if !ok || address.Op != token.AND {
		return false
	}
	t := c.Info.TypeOf(address.X)
	return t != nil && types.IsInterface(t) && types.AssignableTo(types.Universe.Lookup("error").Type(), t)
}

// describeValue adds what an expression's type says about it.
func (c *converter) describeValue(n *model.Node, e ast.Expr) *model.Node {
	t, known := c.Info.TypeOf(e), c.Info.Types[e]
	if t == nil || known.IsType() || known.IsNil() {
		return n
	}
	n.WithIf(types.Identical(t, types.Universe.Lookup("error").Type()), model.Error)
	count := 1
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Info()&types.IsConstType == 0 {
			return n
		}
		n.With(model.Copied, model.NeverNil)
		n.WithIf(u.Info()&types.IsBoolean != 0, model.Boolean)
		n.WithIf(u.Info()&types.IsUnsigned != 0, model.NotNegative)
		n.WithIf(!c.hasGuardedType(t), model.Inert)
	case *types.Struct, *types.Array:
		n.With(model.NeverNil)
	case *types.Slice:
		_, isBasic := u.Elem().(*types.Basic)
		n.WithIf(isBasic && !c.hasGuardedType(t), model.Inert)
	case *types.Signature: // A generic function is no value until it is instantiated.
		count = 0
	case *types.Tuple:
		count = 0
		if n.Kind == model.Call {
			count = u.Len()
		}
	}
	if count > 0 && count <= len(gives) && known.IsValue() && known.Value == nil {
		n.With(gives[count-1])
	}
	return n
}

// declarer returns the declaration of a named type, or of one behind a pointer. It is nil for any other.
func declarer(t types.Type) types.Object {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

func (c *converter) hasGuardedType(t types.Type) bool {
	return declarer(t) != nil && c.isGuarded(c.Home(declarer(t)))
}

func structOf(t types.Type) *types.Struct {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if t == nil {
		return nil
	}
	record, _ := t.Underlying().(*types.Struct)
	return record
}

// isTable reports a list or a map of records whose type the test side declares.
func (c *converter) isTable(t types.Type) bool {
	list, ok := types.Unalias(t).(interface{ Elem() types.Type })
	if _, isPointer := t.(*types.Pointer); !ok || isPointer || structOf(list.Elem()) == nil {
		return false
	}
	row := declarer(list.Elem())
	return row == nil || c.TestSide[c.Home(row)]
}

// checksType reports a declaration that has the compiler check a value against a type: one whose name is blank, or one
// that takes a value of the guarded code for an interface.
func (c *converter) checksType(spec *ast.ValueSpec) bool {
	wanted := c.Info.TypeOf(spec.Type)
	if wanted == nil || len(spec.Values) == 0 {
		return false
	}
	methods, isInterface := wanted.Underlying().(*types.Interface)
	given := c.Info.TypeOf(spec.Values[0])
	_, isFunction := c.object(spec.Values[0]).(*types.Func)
	return spec.Names[0].Name == "_" || isFunction && c.isGuarded(c.Home(c.object(spec.Values[0]))) ||
		isInterface && !methods.Empty() && c.hasGuardedType(given) && !types.Identical(given, wanted)
}

// object returns what a name, a member or an instance of a generic function stands for, or nil.
func (c *converter) object(e ast.Expr) types.Object {
	switch e := c.withoutTypeArguments(e).(type) {
	case *ast.Ident:
		return c.Info.ObjectOf(e)
	case *ast.SelectorExpr:
		return c.Info.Uses[e.Sel]
	}
	return nil
}

func (c *converter) withoutTypeArguments(e ast.Expr) ast.Expr {
	switch instance := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		if c.Info.Types[instance.Index].IsType() {
			return instance.X
		}
	case *ast.IndexListExpr:
		if c.Home != nil {
			return instance.X
		}
	}
	return ast.Unparen(e)
}
