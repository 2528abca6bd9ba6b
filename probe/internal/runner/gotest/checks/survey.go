package checks

import (
	"go/ast"
	"go/constant"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/runner/gotest/source"
)

// plumbing are the packages whose functions a test may call without pinning their behaviour.
var plumbing = regexp.MustCompile(`^(testing\.|fmt\.|errors\.New|log\.|reflect\.DeepEqual|(bytes|slices|maps)\.Equal|github.com/(stretchr/testify|google/go-cmp)/|gotest\.tools)`)

// reflective are the functions whose results depend on how a type is declared: its fields, their order and their tags.
var reflective = regexp.MustCompile(`^(reflect\.(TypeOf|ValueOf)|encoding/binary\.\w+|.*\.((Unm|M)arshal\w*|(En|De)code))$`)

// hasGuardedType reports a value of a struct type that the guarded code declares, or one that holds such values.
func (f *file) hasGuardedType(e ast.Expr) bool {
	t := f.Info.TypeOf(e)
	for {
		holder, ok := types.Unalias(t).(interface{ Elem() types.Type })
		if !ok {
			break
		}
		t = holder.Elem()
	}
	named := namedOf(t)
	if named == nil {
		return false
	}
	_, isStruct := named.Underlying().(*types.Struct)
	return isStruct && f.index.guarded(named.Obj())
}

// makesAnyType reports a function such as Zero[T any]() T. With nothing to make a T from, no defect gives another.
func makesAnyType(called types.Object) bool {
	callee, ok := called.(*types.Func)
	if !ok {
		return false
	}
	sig := callee.Origin().Signature()
	if sig.Recv() != nil || sig.Params().Len() > 0 || sig.Results().Len() != 1 {
		return false
	}
	_, isParameter := sig.Results().At(0).Type().(*types.TypeParam)
	return isParameter
}

// survey follows the test-side code that a guard uses, and notes what it names, spells out and relies on.
func (g *Guard) survey(f *file, code ast.Node, skip map[ast.Node]bool) {
	ast.Inspect(code, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return !skip[n]
		case *ast.CompositeLit:
			g.Duplicates = append(g.Duplicates, f.duplicates(n)...)
		case *ast.BasicLit:
			if value := f.Info.Types[n].Value; value != nil && value.Kind() == constant.String && !f.inFailureMessage(n) {
				g.Literals = append(g.Literals, runner.Examples(constant.StringVal(value))...)
			}
		case *ast.CallExpr:
			name := f.qualified(n)
			g.Spawns = g.Spawns || strings.HasPrefix(name, "os/exec.") || name == "os.StartProcess" || strings.Contains(name, "/icmd.")
			if callee := f.callee(n); callee != nil && callee.Pkg() != nil && f.index.home(callee) == nil && !plumbing.MatchString(name) {
				g.External = true
				g.Reflects = g.Reflects || reflective.MatchString(name) && slices.ContainsFunc(n.Args, f.hasGuardedType)
			}
			g.Reflects = g.Reflects || makesAnyType(f.callee(n)) && f.index.guarded(f.callee(n))
		case *ast.Ident:
			g.follow(f, f.Info.Uses[n])
			if call, ok := f.parents[n].(*ast.CallExpr); ok && call.Fun != n {
				g.noteTrap(f.Info.Uses[n])
			}
		}
		return true
	})
}

func (g *Guard) follow(f *file, object types.Object) {
	if object == nil {
		return
	}
	d := f.index.decls[object.Pos()]
	_, isFunction := object.(*types.Func)
	if _, isPackage := object.(*types.PkgName); d == nil && !isFunction && !isPackage && object.Pkg() != nil && f.index.home(object) == nil && !plumbing.MatchString(object.Pkg().Path()+"."+object.Name()) {
		g.External = true
	}
	if d == nil || g.Names[object.Pos()] {
		return
	}
	g.Names[object.Pos()] = true
	// A guarded type or constant may be checked at compile time, and a helper package is code of its own.
	g.External = g.External || !d.file.testSide && !isFunction || d.file.testSide && !source.IsTest(d.file.Path)
	if !d.file.testSide {
		return
	}
	g.survey(d.file, d.node, nil)
	for _, method := range f.index.methods[object.Pos()] {
		if !strings.HasPrefix(method.name.Name, "Test") {
			g.follow(f, method.file.Info.Defs[method.name])
			g.noteTrap(method.file.Info.Defs[method.name])
		}
	}
}

// noteTrap reads test-side code that the guarded code may call, such as a fake's method. A panic there is a check
// that no line of the test shows.
func (g *Guard) noteTrap(object types.Object) {
	if _, isFunction := object.(*types.Func); isFunction {
		inner := g.file.helperOf(object)
		g.Opaque = g.Opaque || inner != nil && slices.ContainsFunc(inner.sites, func(site *Site) bool { return site.aborts && !site.Setup })
	}
}

func (f *file) inFailureMessage(n ast.Node) bool {
	call, ok := f.parents[n].(*ast.CallExpr)
	return ok && (strings.HasPrefix(f.qualified(call), "testing.") || strings.HasPrefix(f.qualified(call), "os."))
}

var speaksOfTypes = regexp.MustCompile(`(?i)interface|implement|satisf|conform|compile`)

// checksTypes reports whether some code has the compiler check a value against a type, and then drops it.
// It may go on to use the value if its purpose says that the type is the point.
func (f *file) checksTypes(code ast.Node, purpose string) bool {
	for n := range ast.Preorder(code) {
		if spec, ok := n.(*ast.ValueSpec); ok && spec.Type != nil && len(spec.Values) > 0 && (f.onlyDropped(spec.Names[0]) || speaksOfTypes.MatchString(purpose)) {
			return true
		}
		if stmt, ok := n.(ast.Stmt); ok {
			if call := loneCall(stmt); call != nil && f.Info.Types[call.Fun].IsType() {
				return true
			}
		}
	}
	return false
}

func assertsType(code ast.Node) bool {
	for n := range ast.Preorder(code) {
		if _, ok := n.(*ast.TypeAssertExpr); ok {
			return true
		}
	}
	return false
}

// onlyDropped reports a blank name, or a variable of an interface or function type that is only assigned to one.
func (f *file) onlyDropped(name *ast.Ident) bool {
	variable := f.Info.Defs[name]
	if name.Name == "_" || variable == nil {
		return true
	}
	dropped := types.IsInterface(variable.Type()) || isFunc(variable.Type())
	f.eachUse(variable, func(use *ast.Ident) {
		assign, ok := f.parents[use].(*ast.AssignStmt)
		dropped = dropped && ok && f.text(assign.Lhs[0]) == "_"
	})
	return dropped
}

var goBuild = regexp.MustCompile(`"(build|run|install)"|go (build|run|install) `)

// runsGo reports whether a folder's tests seem to build a program.
func (x *Index) runsGo(dir string) bool {
	for name, f := range x.files {
		if f.testSide && path.Dir(name) == dir && goBuild.Match(f.Data) {
			return true
		}
	}
	return false
}
