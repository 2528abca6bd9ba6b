package js

import (
	"context"
	"path"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// A Change is the difference between two forms of the guarded code.
type Change struct{ plan *plan.Change }

// Compare reads both forms of the changed source files.
func (p Parser) Compare(ctx context.Context, base, subject inject.Tree, source []string) (*Change, error) {
	compared, err := plan.Compare(p.language(ctx), base, subject, source)
	return &Change{compared}, err
}

// OldFiles returns the defect that puts the whole old source back.
func (c *Change) OldFiles() (inject.Defect, error) {
	var old []inject.File
	for _, f := range c.plan.Files {
		old = append(old, f.Before)
	}
	return plan.Rewrite("revert", c.plan.Subject, old)
}

// OldBodies returns the fullest revert that keeps what the change added: changed declarations get their old text
// back, along with the removed declarations and imports. A function that only gained optional parameters gets its
// old body under its new signature. Any other that is called differently keeps its new form, and so does whatever
// called it the old way. partial says that something of the new form stayed.
func (c *Change) OldBodies() (d inject.Defect, partial bool, err error) {
	return c.plan.OldBodies("revert", "package.json")
}

// GutNew returns the defect that guts the functions that the change added, or else those whose signature it changed.
func (c *Change) GutNew() inject.Defect {
	d, _ := c.plan.GutNew() // The outlines hold every edit, so nothing can fail.
	return d
}

// Parts returns one defect for each run of changed lines that changes behaviour, and one for each new function,
// which guts it.
func (p Parser) Parts(ctx context.Context, c *Change) ([]inject.Defect, error) {
	compared := *c.plan
	compared.Language = p.language(ctx)
	return compared.Parts("gut")
}

// Lacks reports whether the base has no such export of a file. The file is "" where the import could not be
// followed, and the name is "*" for the module itself. An export that only moved between changed files counts
// as new in its new file alone.
func (c *Change) Lacks(file, name string) bool {
	if name == "default" { // Every module has its own, so only the named file can lack it.
		return c.plan.FileLacks(file, name)
	}
	return c.plan.Lacks(file, name)
}

// NewNames returns the names of the declarations, members, functions and files that the change added.
func (c *Change) NewNames() []string { return c.plan.NewNames(moduleName) }

// moduleName returns the last word of the name by which a file is imported.
func moduleName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "index" {
		return path.Base(path.Dir(file))
	}
	return name
}

// Gut returns the defect that makes one function return at once, with the empty value of its declared type or else
// undefined. The name is a function's, or Class.method; any unique end of it will do.
func (p Parser) Gut(ctx context.Context, tree inject.Tree, file, name string) (inject.Defect, error) {
	return p.language(ctx).GutNamed(tree, file, name)
}
