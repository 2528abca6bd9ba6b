package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Undo returns one step's defect. All tests of a project share it.
func (l *language) Undo(
	ctx context.Context, c *lang.Copy, change lang.Change, test model.Test, step lang.Step,
) (lang.Reversal, error) {
	versions, run := l.change(change), l.parser(c, test.File)
	key := fmt.Sprintf("%p %d %q", change.Base, step, change.Source)
	return l.reversals.Get(key, func() (r lang.Reversal, err error) {
		switch step {
		case lang.OldSource:
			r.Defect, _, err = python.OldSource(ctx, run, versions, l.code(model.TestSide))
		case lang.OldBodies:
			r.Defect, err = python.OldBodies(ctx, run, versions)
			r.Partial = true // No compiler vouches that the old bodies fit the new declarations.
		case lang.GutNew:
			r.Defect, err = python.GutNew(ctx, run, versions)
		}
		return r, err
	})
}

// Parts returns each part of the change to Python files, undone alone.
func (l *language) Parts(ctx context.Context, c *lang.Copy, change lang.Change) ([]inject.Defect, error) {
	i := slices.IndexFunc(change.Source, isOwnCode)
	if i < 0 || len(l.layout().suites) == 0 {
		return nil, nil
	}
	parts, err := python.Parts(ctx, l.parser(c, change.Source[i]), l.change(change))
	if errors.Is(err, errNoTools) {
		return nil, nil
	}
	return parts, err
}

func (l *language) change(change lang.Change) python.Change {
	return python.Change{Subject: l.Tree, Base: change.Base, Source: change.Source}
}

// Snapshots returns a test's entries in syrupy's file for its module, and the files that are named after it.
func (l *language) Snapshots(tree lang.Tree, test model.Test) (stored string) {
	name := strings.ReplaceAll(cmp.Or(test.Holder, test.Name), "::", ".")
	for _, file := range lang.Below(tree.Paths(), path.Dir(test.File)) {
		if path.Base(file) != strings.TrimSuffix(path.Base(test.File), ".py")+".ambr" {
			continue
		}
		for entry := range strings.SplitSeq(lang.Content(tree, file), "# name: ") {
			if rest, ok := strings.CutPrefix(entry, name); ok && strings.IndexAny(rest, "[.\r\n") == 0 {
				stored += strings.TrimSpace(entry)
			}
		}
	}
	method := name[strings.LastIndexByte(name, '.')+1:]
	return stored + lang.NamedAfter(tree, test.File, name, method)
}
