package mutate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// entryVariants are statements put before a function's first: it returns at once, or spoils an argument.
func (f *File) entryVariants(sig *types.Signature, body *ast.BlockStmt, at int) []variant {
	var variants []variant
	add := func(op operator, text string) {
		variants = append(variants, variant{op: op, span: span{at, at}, text: text})
	}
	if zeros, ok := f.zeros(sig.Results(), body.Lbrace+1); ok && len(body.List) > 0 {
		add(opGut, strings.TrimSpace("return "+strings.Join(zeros, ", ")))
		if last := len(zeros) - 1; last >= 0 && isError(sig.Results().At(last).Type()) {
			add(opForce, "return "+strings.Join(append(zeros[:last], anError), ", "))
		}
	}
	for param := range sig.Params().Variables() {
		if text := f.overwrite(param, body.Lbrace+1); text != "" {
			add(opOverwrite, text)
			if text := f.overwriteEntries(param, body.Lbrace+1); text != "" {
				add(opOverwrite, text)
			}
		} else if text := f.callBack(param.Name(), param.Type(), body.Lbrace+1); text != "" {
			add(opRepeat, text)
		}
	}
	for _, hook := range f.hooksIn(body) {
		if text := f.callBack(f.text(hook), f.Info.TypeOf(hook), body.Lbrace+1); text != "" {
			add(opRepeat, text)
		}
	}
	if receiver := sig.Recv(); receiver != nil && sig.Results().Len() > 0 && !is(receiver.Type(), types.IsConstType) {
		if text := f.overwrite(receiver, body.Lbrace+1); text != "" {
			add(opOverwrite, text)
		}
	}
	if receiver := sig.Recv(); receiver != nil && f.fills(sig, body) {
		for _, c := range f.fieldChanges(receiver.Name(), receiver.Type(), &ast.CompositeLit{}, body.Lbrace+1) {
			add(c.op, "defer func() { "+c.text+" }()")
		}
	}
	add(opPanicInside, `panic("guardprobe")`)
	return variants
}

// fills reports whether a method is there to change its receiver: it assigns to it, or returns nothing. Such a
// method can also leave wrong what it should not touch, which no change to its own statements shows.
func (f *File) fills(sig *types.Signature, body *ast.BlockStmt) bool {
	receiver := sig.Recv()
	if _, shared := receiver.Type().(*types.Pointer); !shared || receiver.Name() == "" || receiver.Name() == "_" {
		return false
	}
	for n := range ast.Preorder(body) {
		if assign, ok := n.(*ast.AssignStmt); ok && slices.ContainsFunc(assign.Lhs, func(target ast.Expr) bool {
			var owner *ast.Ident
			switch target := target.(type) {
			case *ast.SelectorExpr:
				owner, _ = target.X.(*ast.Ident)
			case *ast.StarExpr:
				owner, _ = target.X.(*ast.Ident)
			}
			return f.Info.Uses[owner] == receiver
		}) {
			return true
		}
	}
	return sig.Results().Len() == 0
}

// overwrite returns a statement that changes a parameter, and the caller's data where the parameter shares it.
func (f *File) overwrite(param *types.Var, pos token.Pos) string {
	name := param.Name()
	if name == "" || name == "_" {
		return ""
	}
	switch t := shape(param.Type()).(type) {
	case *types.Slice:
		if change := f.spoil(name+"[0]", t.Elem(), pos); change != "" {
			return fmt.Sprintf("if len(%s) > 0 { %s }", name, change)
		}
	case *types.Map:
		return fmt.Sprintf("for gpKey := range %s { delete(%[1]s, gpKey) }", name)
	case *types.Pointer:
		if change := f.spoil("(*"+name+")", t.Elem(), pos); change != "" {
			return fmt.Sprintf("if %s != nil { %s }", name, change)
		}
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
	for n := range ast.Preorder(body) {
		call, ok := n.(*ast.CallExpr)
		if !ok || strings.Contains(f.text(call.Fun), "\n") {
			continue
		}
		if field, ok := call.Fun.(*ast.SelectorExpr); ok && isOuter(field.X) && isOuter(field.Sel) || isOuter(call.Fun) {
			hooks = append(hooks, call.Fun)
		}
	}
	return hooks
}

// callBack returns a statement that calls a variable, if it is a function, with zero values.
func (f *File) callBack(name string, t types.Type, pos token.Pos) string {
	sig, ok := t.Underlying().(*types.Signature)
	if !ok || sig.Variadic() || name == "" || name == "_" {
		return ""
	}
	args, ok := f.zeros(sig.Params(), pos)
	if !ok {
		return ""
	}
	return fmt.Sprintf("if %s != nil { %[1]s(%s) }", name, strings.Join(args, ", "))
}
