package mutate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// entry adds the site before a function's first statement: it returns at once, or spoils an argument.
func (f *File) entry(sig *types.Signature, body *ast.BlockStmt) {
	pos := body.Lbrace + 1
	s := site{span: stretch(f.offset(pos), f.offset(pos)), form: formEntry, before: -1}
	var variants []variant
	add := func(op operator, text string) { variants = append(variants, variant{op: op, span: s.span, text: text}) }
	if zeros, ok := f.zeros(sig.Results(), pos); ok && len(body.List) > 0 {
		add(opGut, strings.TrimSpace("return "+strings.Join(zeros, ", ")))
		if last := len(zeros) - 1; last >= 0 && isError(sig.Results().At(last).Type()) {
			add(opForce, "return "+strings.Join(append(zeros[:last], anError), ", "))
		}
	}
	for param := range sig.Params().Variables() {
		if isUsable(param) {
			add(opOverwrite, f.overwrite(param, pos))
			add(opOverwrite, f.overwriteEntries(param, pos))
			add(opRepeat, f.callBack(param.Name(), param.Type(), pos))
		}
	}
	for _, hook := range f.hooksIn(body) {
		add(opRepeat, f.callBack(f.text(hook), f.Info.TypeOf(hook), pos))
	}
	if isUsable(sig.Recv()) && sig.Results().Len() > 0 && !is(sig.Recv().Type(), types.IsConstType) {
		add(opOverwrite, f.overwrite(sig.Recv(), pos))
	}
	if isUsable(sig.Recv()) && f.fills(sig, body) {
		for _, c := range f.fieldChanges(sig.Recv().Name(), sig.Recv().Type(), &ast.CompositeLit{}, pos) {
			add(c.op, "defer func() { "+c.text+" }()")
		}
	}
	add(opPanicInside, `panic("guardprobe")`)
	f.add(s, variants) // It leaves out those without text, since they change nothing.
}

func isUsable(v *types.Var) bool { return v != nil && v.Name() != "" && v.Name() != "_" }

// fills reports whether a method is there to change its receiver: it assigns to it, or returns nothing. Such a
// method can also leave wrong what it should not touch, which no change to its own statements shows.
func (f *File) fills(sig *types.Signature, body *ast.BlockStmt) bool {
	isPart := func(target ast.Expr) bool {
		var owner *ast.Ident
		switch target := target.(type) {
		case *ast.SelectorExpr:
			owner, _ = target.X.(*ast.Ident)
		case *ast.StarExpr:
			owner, _ = target.X.(*ast.Ident)
		}
		return f.Info.Uses[owner] == sig.Recv()
	}
	sets := func(assign *ast.AssignStmt) bool { return slices.ContainsFunc(assign.Lhs, isPart) }
	_, shared := sig.Recv().Type().(*types.Pointer)
	return shared && (sig.Results().Len() == 0 || slices.ContainsFunc(source.Nodes[*ast.AssignStmt](body), sets))
}

// overwrite returns a statement that changes a parameter, and the caller's data where the parameter shares it.
func (f *File) overwrite(param *types.Var, pos token.Pos) string {
	name := param.Name()
	switch t := shape(param.Type()).(type) {
	case *types.Slice:
		return under("if len("+name+") > 0", f.spoil(name+"[0]", t.Elem(), pos))
	case *types.Map:
		return fmt.Sprintf("for gpKey := range %s { delete(%[1]s, gpKey) }", name)
	case *types.Pointer:
		return under("if "+name+" != nil", f.spoil("(*"+name+")", t.Elem(), pos))
	case *types.Basic:
		return f.spoil(name, param.Type(), pos)
	case *types.Interface:
		if isAny(param.Type()) || isParameter(param.Type()) {
			return f.spoil(name, param.Type(), pos)
		}
		if streams(t, "Write") {
			return fmt.Sprintf("if %s != nil { %[1]s.Write([]byte(%s)) }", name, extraText)
		}
		if streams(t, "Read") {
			return fmt.Sprintf("if %s != nil { %[1]s.Read([]byte{0}) }", name)
		}
	}
	return ""
}

// overwriteEntries returns a statement that changes the values of a map. Emptying it mostly leads to a crash.
func (f *File) overwriteEntries(param *types.Var, pos token.Pos) string {
	if entries, ok := shape(param.Type()).(*types.Map); ok {
		if change := f.spoil("gpEntry", entries.Elem(), pos); change != "" {
			return fmt.Sprintf("for gpKey, gpEntry := range %s { %s; %[1]s[gpKey] = gpEntry }", param.Name(), change)
		}
	}
	return ""
}

// streams reports whether an interface has a method of this name that takes bytes, as io.Reader and io.Writer do.
func streams(t *types.Interface, name string) bool {
	for method := range t.Methods() {
		if sig := method.Signature(); method.Name() == name && sig.Params().Len() == 1 && !sig.Variadic() {
			return types.Identical(sig.Params().At(0).Type(), types.NewSlice(types.Typ[types.Byte]))
		}
	}
	return false
}

// hooksIn returns the variables and fields from outside a body that it calls, since a test may have replaced them.
func (f *File) hooksIn(body *ast.BlockStmt) (hooks []ast.Expr) {
	isOuter := func(e ast.Expr) bool {
		name, _ := e.(*ast.Ident)
		variable, ok := f.Info.Uses[name].(*types.Var)
		return ok && (variable.Pos() < body.Pos() || variable.Pos() > body.End())
	}
	for _, call := range source.Nodes[*ast.CallExpr](body) {
		field, isField := call.Fun.(*ast.SelectorExpr)
		if isOuter(call.Fun) || isField && isOuter(field.X) && isOuter(field.Sel) && f.lostLines(f.span(field), "") == "" {
			hooks = append(hooks, call.Fun)
		}
	}
	return hooks
}

// callBack returns a statement that calls a variable, if it is a function, with zero values.
func (f *File) callBack(name string, t types.Type, pos token.Pos) string {
	sig, ok := t.Underlying().(*types.Signature)
	if !ok || sig.Variadic() {
		return ""
	}
	args, ok := f.zeros(sig.Params(), pos)
	if !ok {
		return ""
	}
	return fmt.Sprintf("if %s != nil { %[1]s(%s) }", name, strings.Join(args, ", "))
}
