package js

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// oldImports returns the imports that restored text uses and the new file lacks.
func oldImports(f plan.Versions, words plan.Words) string {
	var out strings.Builder
	for _, old := range f.Old.Imports {
		old.Bindings = slices.DeleteFunc(slices.Clone(old.Bindings), func(b plan.Binding) bool {
			return !words[b.Local] || slices.Contains(f.Now.Taken(), b.Local)
		})
		if len(old.Bindings) > 0 {
			out.WriteString(spell(old) + "\n")
		}
	}
	return out.String()
}

// spell writes an import on one line, as one statement for each binding.
func spell(imp plan.Import) string {
	var statements []string
	module := imp.Form == "import"
	for _, b := range imp.Bindings {
		what := "{ " + b.Name + ": " + b.Local + " }"
		switch {
		case b.Name == b.Local:
			what = "{ " + b.Name + " }"
		case b.Name == "*" && module:
			what = "* as " + b.Local
		case b.Name == "*", b.Name == "default" && module:
			what = b.Local
		case module:
			what = "{ " + b.Name + " as " + b.Local + " }"
		}
		if module {
			statements = append(statements, fmt.Sprintf("%s %s from %q;", b.Form, what, imp.From))
		} else {
			statements = append(statements, fmt.Sprintf("const %s = require(%q);", what, imp.From))
		}
	}
	return strings.Join(statements, " ")
}

// DropImports returns the edits that take some bindings out of the imports of these files, so that they load
// without them. unwanted gets the importing file, the module as it is spelled, and the name or "*".
// Lines keep their numbers.
func (p Parser) DropImports(
	ctx context.Context, files []inject.File, unwanted func(file, from, name string) bool,
) ([]inject.Edit, error) {
	outlines, err := p.outlines(ctx, files...)
	var edits []inject.Edit
	for _, o := range outlines {
		dropped := func(imp plan.Import, b plan.Binding) bool { return unwanted(o.Path, imp.From, b.Name) }
		more, _ := o.Narrow(dropped, func(left plan.Import) (string, bool) {
			was := o.Text(left.Span)
			awaited := left.Form == "require" && strings.Contains(was, "await") // No require can stand for it.
			return spell(left) + strings.Repeat("\n", strings.Count(was, "\n")), !awaited || left.Bindings == nil
		})
		edits = append(edits, more...)
	}
	return edits, err
}
