package source

import (
	"go/ast"
	"go/types"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeepAliveUsesEachUnreadVariableWhereverItIsDeclared(t *testing.T) {
	const prelude = "package p\n\nvar global = 1\n\ntype T struct{ x int }\n\nfunc F(c chan int, v any, spare int) {\n"
	for body, unread := range map[string]int{
		"x := 1; x = 2":                              1,
		"x := 1; _ = T{x: 2}":                        1,
		"var (x, y int; z = y)":                      2,
		"x, y := 1, 2; x, z := y, 3":                 2,
		"for i, x := range []int{} {}":               2,
		"for x := 0; ; {}":                           1,
		"if x := 1; true {} else if y := 2; true {}": 2,
		"switch x := 1; { default: }":                1,
		"switch x := 1; y := v.(type) { case int: }": 2,
		"select { case x := <-c: y := 1 }":           2,
		"_ = func(a int) { x := 1 }":                 1,
		"const k = 1; x := 1; _ = x":                 0,
	} {
		f, err := Parse("p.go", []byte(prelude+body+"\n}\n"))
		require.NoError(t, err)
		edits := f.KeepAlive()
		require.Len(t, edits, unread, body)
		data, err := f.Edited(edits)
		require.NoError(t, err)
		f, err = Parse("p.go", data)
		require.NoError(t, err, body)
		_, err = new(types.Config).Check("p", f.fset, []*ast.File{f.AST}, nil)
		require.NoError(t, err, body)
	}
}
