package python

import (
	"context"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// A Change is the difference between two trees.
type Change struct {
	Subject, Base inject.Tree
	Source        []string // The changed source-side paths, Python or not.
}

func (c Change) compare(ctx context.Context, run Interpreter) (*plan.Change, error) {
	return plan.Compare(run.language(ctx), c.Base, c.Subject, c.Source)
}

// OldFiles returns the whole old source.
func OldFiles(c Change) (inject.Defect, error) { return plan.OldFiles(c.Base, c.Subject, c.Source) }

// OldBodies keeps new declarations and files, gives changed ones their old form, and brings removed ones back.
// A function that only gained optional parameters gets its old body under its new signature. Any other that is
// called differently keeps its new form, and so does whatever called it the old way.
// No types check that the halves fit together, so the result may be a program that never existed.
func OldBodies(ctx context.Context, run Interpreter, c Change) (inject.Defect, error) {
	compared, err := c.compare(ctx, run)
	if err != nil {
		return inject.Defect{}, err
	}
	d, _, err := compared.OldBodies("revert-declarations")
	return d, err
}

// GutNew guts the functions that the change added, or else those whose signature it changed.
func GutNew(ctx context.Context, run Interpreter, c Change) (inject.Defect, error) {
	compared, err := c.compare(ctx, run)
	if err != nil {
		return inject.Defect{}, err
	}
	return compared.GutNew()
}

// Parts returns one defect for each part of the change to Python files, which undoes that part alone.
// A new function is gutted. Changes to comments, layout and imports are no parts.
func Parts(ctx context.Context, run Interpreter, c Change) ([]inject.Defect, error) {
	compared, err := c.compare(ctx, run)
	if err != nil {
		return nil, err
	}
	return compared.Parts("revert-hunk")
}

// NewNames returns the modules, declarations, attributes and parameters that the change adds. A function whose
// parameters changed is there with "()" after its name.
func NewNames(ctx context.Context, run Interpreter, c Change) (names []string, err error) {
	compared, err := c.compare(ctx, run)
	if err != nil {
		return nil, err
	}
	for _, entry := range compared.NewNames(func(file string) string { return " " + lastWord(moduleOf(file)) }) {
		scope, name, _ := strings.Cut(entry, " ")
		names = append(names, name, lastWord(scope)+"()")
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" || name == "()" || name[0] == '{' })
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}

func lastWord(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }
