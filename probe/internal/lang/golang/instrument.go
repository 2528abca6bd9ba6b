package golang

import (
	"bytes"
	"fmt"
	"path"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func (a *audit) Watch(points []*model.Point) { a.points = points }

// unmarked reports a point that no statement can be put before.
func (a *audit) unmarked(point *model.Point) bool {
	return point.Node.Statement().Around(model.Function) == nil || a.index.Embedded(point.Node.File.Path)
}

// instrumented returns the test-side files with calls of the hooks at their points. No line moves.
func (a *audit) instrumented(observe bool) map[string][]byte {
	files := map[string][]byte{}
	for file, points := range lang.ByFile(a.points) {
		if a.index.Embedded(file.Path) {
			continue
		}
		var splice lang.Splice
		typed := a.typed[file.Path]
		splice.Insert(typed.Fset.PositionFor(typed.AST.Name.End(), false).Offset, `; import _gp "testing"`)
		for _, point := range points {
			a.instrument(&splice, point, observe)
		}
		data := append(splice.Apply(file.Data), "\nvar _ = _gp.GuardprobeAt\n"...)
		if observe && !a.index.HasGenerics(path.Dir(file.Path)) {
			// A constraint gives one file a later language, in which all code that compiles means what it meant.
			data = bytes.ReplaceAll(data, []byte("//go:build "), []byte("// go build"))
			data = append([]byte("//go:build go1.21\n\n//line :1:1\n"), data...)
		}
		files[file.Path] = data
	}
	return files
}

func (a *audit) instrument(splice *lang.Splice, point *model.Point, observe bool) {
	site := a.sites + point.ID
	switch values := syntax.Values(point.Node); {
	case point.Kind == model.ValuePoint && observe && values > 0:
		splice.Wrap(point.Node, fmt.Sprintf("_gp.GuardprobeSee%d(", values), fmt.Sprintf(").At(%d)", site))
	case point.Kind == model.ValuePoint, a.unmarked(point):
	case point.Kind == model.RaisePoint:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeTells(%q); ", hooks.Raises))
	case point.Kind == model.LogPoint:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeTells(%q); ", hooks.Logs))
	default:
		splice.Insert(point.Node.Statement().Start, fmt.Sprintf("_gp.GuardprobeAt(%d); ", site))
	}
}
