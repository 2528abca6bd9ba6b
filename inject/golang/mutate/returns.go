package mutate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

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
