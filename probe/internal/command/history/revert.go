package history

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// revert returns the defect that undoes what a commit did to the guarded code, and whether it did anything to it.
func (h *study) revert(ctx context.Context, commit string) (d model.Defect, changesCode bool, err error) {
	after, err := h.Repo.Revision(ctx, commit)
	if err != nil {
		return d, false, err
	}
	before, err := h.Repo.Parent(ctx, after)
	if err != nil {
		return d, false, err
	}
	files := h.undoable(scratch.Changed(before, after), after)
	unfixed, err := released(before, after, files)
	if err != nil {
		return d, false, err
	}
	isChanged := func(file string) bool { return lang.Content(unfixed, file) != lang.Content(after, file) }
	if !slices.ContainsFunc(files, isChanged) {
		return d, false, nil
	}
	d, err = h.Revert(ctx, h.project, unfixed, after, files)
	if err != nil {
		return d, false, err
	}
	d.Lacks = takenAway(h.project.Tree, d.Defect)
	if d.Problem != nil {
		return d, true, nil
	}
	changesCode, err = h.changesCode(ctx, d)
	return d, changesCode, err
}

// takenAway returns what tells whether a defect removes a name. A test that only misses such a name shows no bug.
func takenAway(tree inject.Tree, defect inject.Defect) func(string, model.Place) bool {
	var removed strings.Builder
	for _, edit := range defect.Edits {
		data, _ := tree.ReadFile(edit.File) // A file that the defect brings back has nothing to lose.
		if edit.Delete {
			removed.WriteString(edit.File)
			removed.Write(data)
		} else {
			removed.Write(data[edit.Start:edit.End])
		}
	}
	return func(name string, _ model.Place) bool {
		return strings.Contains(removed.String(), name[strings.LastIndexAny(name, "./")+1:])
	}
}

// changesCode reports whether a defect changes more of today's code than layout, comments and type annotations. To bring
// back a file that nothing uses any more is no such change.
func (h *study) changesCode(ctx context.Context, d model.Defect) (bool, error) {
	files, err := d.Apply(h.project.Tree)
	if err != nil {
		return false, err
	}
	undone := lang.Over(h.project.Tree, files)
	return trial.Ask(ctx, h.project, func(ctx context.Context, c *lang.Copy) (bool, error) {
		for _, file := range files {
			if _, exists := h.project.Tree.Mode(file.Path); !exists {
				continue
			}
			outliner, ok := h.project.Owner(file.Path).(lang.Outliner)
			if !ok || file.Absent {
				return true, nil
			}
			now := outline.NewIndex(h.project.Tree, outliner, h.project.SideOf)
			then := outline.NewIndex(undone, outliner, h.project.SideOf)
			if err := errors.Join(now.Load(ctx, c, file.Path), then.Load(ctx, c, file.Path)); err != nil {
				return false, err
			}
			if !outline.SameCode(now, then, file.Path) {
				return true, nil
			}
		}
		return false, nil
	})
}
