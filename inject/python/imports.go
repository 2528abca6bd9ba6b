package python

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// OldSource is [OldFiles] with the test-side files rid of the imports that the old source can't serve, and of what
// needs them while a module loads. leftOut names, for each file, the functions and classes that use such a name.
func OldSource(
	ctx context.Context, run Interpreter, c Change, testSide []string,
) (d inject.Defect, leftOut map[string][]string, err error) {
	compared, err := c.compare(ctx, run)
	if err != nil {
		return d, nil, err
	}
	tests, err := plan.ReadAll(c.Subject, testSide)
	if err != nil {
		return d, nil, err
	}
	added := compared.NewExports(func(file string) string { return lastWord(moduleOf(file)) })
	outlines, err := compared.Read(nil, slices.DeleteFunc(tests, func(f inject.File) bool {
		return !slices.ContainsFunc(added, func(name string) bool { return bytes.Contains(f.Data, []byte(name)) })
	}))
	if err != nil {
		return d, nil, err
	}
	d, err = OldFiles(c)
	leftOut = map[string][]string{}
	unserved := func(imp plan.Import, b plan.Binding) bool { return lacks(compared, imp, b) }
	for _, f := range outlines {
		if edits, users := compared.Prune(f, unserved, spell); edits != nil {
			d.Edits, leftOut[f.Path] = append(d.Edits, edits...), users
		}
	}
	return d, leftOut, err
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
