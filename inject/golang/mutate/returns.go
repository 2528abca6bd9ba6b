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
	if receiver := sig.Recv(); receiver != nil && f.fills(receiver, body) {
		for _, c := range f.fieldChanges(receiver.Name(), receiver.Type(), &ast.CompositeLit{}, body.Lbrace+1) {
			add(c.op, "defer func() { "+c.text+" }()")
		}
	}
	add(opPanicInside, `panic("guardprobe")`)
	return variants
}

// fills reports whether a method assigns to its receiver or to a field of it. Such a method can also leave wrong
// what it should not touch, which no change to its own statements shows.
func (f *File) fills(receiver *types.Var, body *ast.BlockStmt) bool {
	if _, shared := receiver.Type().(*types.Pointer); !shared {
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
	return false
}

// overwrite returns a statement that changes a parameter, and the caller's data where the parameter shares it.
func (f *File) overwrite(param *types.Var, pos token.Pos) string {
	name := param.Name()
	if name == "" || name == "_" {
		return ""
	}
	switch t := param.Type().Underlying().(type) {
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
	}
	return ""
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
	args := make([]string, sig.Params().Len())
	for i := range args {
		if args[i], ok = f.zero(sig.Params().At(i).Type(), pos); !ok {
			return ""
		}
	}
	return fmt.Sprintf("if %s != nil { %[1]s(%s) }", name, strings.Join(args, ", "))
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
		if kinds, _ = f.Info.TypeOf(stmt.Results[0]).(*types.Tuple); kinds.Len() != len(names) {
			return nil
		}
	}
	for i, name := range names {
		for _, c := range f.changes(name, kinds.At(i).Type(), stmt.Pos()) {
			if !slices.Contains(names, "_") {
				variants = append(variants, f.replace(c.op, stmt, fmt.Sprintf("{ %s%s; return %s }", prelude, c.text, strings.Join(names, ", "))))
			}
		}
	}
	return variants
}

// reworked are the variants that hold one result in a variable and change it there: its order, length or fields.
func (f *File) reworked(stmt *ast.ReturnStmt, i int) []variant {
	e := stmt.Results[i]
	t := f.Info.TypeOf(e)
	if !valid(t) || f.Info.Types[e].IsNil() {
		return nil
	}
	var changes []change
	if literal, ok := literalIn(e); ok {
		changes = f.fieldChanges("gp0", t, literal, stmt.Pos())
	} else {
		changes = f.reshapings("gp0", t, stmt.Pos())
	}
	results := make([]string, len(stmt.Results))
	for j, other := range stmt.Results {
		results[j] = f.text(other)
	}
	results[i] = "gp0"
	var variants []variant
	for _, c := range changes {
		variants = append(variants, f.replace(c.op, stmt, fmt.Sprintf("{ gp0 := %s; %s; return %s }", f.text(e), c.text, strings.Join(results, ", "))))
	}
	return variants
}
