package js

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Gut makes one function return at once.
func (l *language) Gut(ctx context.Context, c *lang.Copy, file, name string) (inject.Defect, error) {
	return l.parser(c).Gut(ctx, l.Tree, file, name)
}

// Snapshots returns the entries that a tree stores for a listed test.
func (l *language) Snapshots(tree lang.Tree, test model.Test) (entries string) {
	for _, declared := range l.index.File(test.File).Named(test.Name) {
		entries += source.Snapshots(tree, test.File, declared)
	}
	return entries
}

func (l *language) compare(ctx context.Context, c *lang.Copy, change lang.Change) (*js.Change, error) {
	return l.changes.Get(fmt.Sprintf("%p %q", change.Base, change.Source), func() (*js.Change, error) {
		return l.parser(c).Compare(ctx, change.Base, l.Tree, change.Source)
	})
}

// Undo returns one step's defect.
func (l *language) Undo(
	ctx context.Context, c *lang.Copy, change lang.Change, test model.Test, step lang.Step,
) (r lang.Reversal, err error) {
	compared, err := l.compare(ctx, c, change)
	switch {
	case err != nil:
	case step == lang.GutNew:
		r.Defect = compared.GutNew()
	case step == lang.OldBodies:
		r.Defect, r.Partial, err = compared.OldBodies()
	default:
		r.Defect, err = l.oldSource(ctx, c, change, compared, test)
	}
	return r, err
}

// oldSource is the whole old source, under a test file and helpers that do not import what it lacks.
func (l *language) oldSource(
	ctx context.Context, c *lang.Copy, change lang.Change, compared *js.Change, test model.Test,
) (inject.Defect, error) {
	d, err := compared.OldFiles()
	if err != nil {
		return d, err
	}
	helpers := l.index.Helpers(l.isTestSide, test.File)
	files := make([]inject.File, len(helpers))
	for i, helper := range helpers {
		if files[i], err = inject.Read(l.Tree, helper); err != nil {
			return d, err
		}
	}
	edits, err := l.parser(c).DropImports(ctx, files, func(importer, module, name string) bool {
		file := l.index.Resolve(importer, module)
		switch {
		case l.index.External(module), file != "" && l.isTestSide(file):
			return false
		case len(change.Source) > 0:
			return compared.Lacks(file, name)
		}
		// The old source is the project's own, under tests that were written for another.
		return change.Lacks[name] || file == "" && strings.HasPrefix(module, ".") && !source.Built(module)
	})
	d.Edits = append(d.Edits, edits...)
	return d, err
}

// Parts returns each part of the change to the code, undone alone. Code that no test of ours could run has none.
func (l *language) Parts(ctx context.Context, c *lang.Copy, change lang.Change) ([]inject.Defect, error) {
	if len(l.testFiles()) == 0 || !slices.ContainsFunc(change.Source, l.Owns) {
		return nil, nil
	}
	compared, err := l.compare(ctx, c, change)
	if err != nil {
		return nil, err
	}
	return l.parser(c).Parts(ctx, compared)
}
