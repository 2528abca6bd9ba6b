// Package golang makes defects in Go source: it guts functions, undoes changes by declaration, and marks
// a defect so that a run shows whether it was loaded and reached. It never writes to a tree.
package golang

import (
	"fmt"
	"regexp"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// receiverNoise is what (*Type[T]).Method has beyond Type.Method.
var receiverNoise = regexp.MustCompile(`\[.*\]|[()*\s]`)

// Gut returns the defect that makes a function return zero values and do nothing else.
// The name is Func, Type.Method or (*Type).Method.
func Gut(tree inject.Tree, file, name string) (inject.Defect, error) {
	data, err := tree.ReadFile(file)
	if err != nil {
		return inject.Defect{}, fmt.Errorf("gut %s: %w", name, err)
	}
	f, err := source.Parse(file, data)
	if err != nil {
		return inject.Defect{}, fmt.Errorf("gut %s: %w", name, err)
	}
	wanted := receiverNoise.ReplaceAllString(name, "")
	var funcs []*source.Decl
	var others []string
	for _, d := range f.Decls {
		switch fn := d.Func(); {
		case fn == nil:
		case d.Name() != wanted:
			others = append(others, d.Name())
		case fn.Body == nil:
			return inject.Defect{}, fmt.Errorf("%s: %s has no body in Go; gut a function that calls it", file, name)
		default:
			funcs = append(funcs, d)
		}
	}
	if len(funcs) == 0 {
		return inject.Defect{}, plan.NoFunction(file, wanted, others)
	}
	edits, err := f.Gut(funcs...)
	return inject.Defect{Kind: "gut", Edits: edits}, err
}
