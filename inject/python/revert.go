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

// OldSource is [OldFiles] with the test-side files rid of the imports that the old source can't serve, and of what
// needs them while a module loads. leftOut names, for each file, the functions and classes that use such a name.
func OldSource(
	ctx context.Context, run Interpreter, c Change, testSide []string,
) (d inject.Defect, leftOut map[string][]string, err error) {
	compared, err := c.compare(ctx, run)
	if err != nil {
		return d, nil, err
	}
	return compared.OldSource(testSide, plan.Importing{
		Module: func(file string) string { return lastWord(moduleOf(file)) },
		Lacks:  func(imp plan.Import, b plan.Binding) bool { return lacks(compared, imp, b) },
		Spell:  spell,
	})
}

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

// moduleOf returns a file's path with dots, and a dot in front. Each name that it can be imported by is a suffix.
func moduleOf(file string) string {
	if !isCode(file) {
		return ""
	}
	return "." + strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), "/", ".")
}

// lacks reports whether the base can't serve one name of an import.
func lacks(c *plan.Change, imp plan.Import, b plan.Binding) bool {
	return slices.ContainsFunc(c.Files, func(f plan.Versions) bool {
		module := moduleOf(f.After.Path)
		named := strings.HasSuffix(module, "."+imp.From)
		isNew := !slices.ContainsFunc(c.Files, func(other plan.Versions) bool {
			return !other.Before.Absent && moduleOf(other.Before.Path) == module
		})
		if isNew && (named || strings.HasSuffix(module, "."+strings.TrimPrefix(imp.From+"."+b.Name, "."))) {
			return true
		}
		passedOn := strings.Contains(module, "."+imp.From+".") && c.Lacks("", b.Name) // By a star import.
		return (named || passedOn) && slices.Contains(f.NewExports(), b.Name)
	})
}

func spell(imp plan.Import) (string, bool) {
	var names []string
	for _, b := range imp.Bindings {
		names = append(names, b.Form)
	}
	if names == nil {
		return "pass", true
	}
	return imp.Form + strings.Join(names, ", "), true
}

func lastWord(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }
