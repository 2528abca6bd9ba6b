package session

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// Revert returns the defect that undoes, on a project, what a commit did to some files. It follows those that have been
// renamed since.
func (s *Session) Revert(
	ctx context.Context, project *trial.Project, before lang.Tree, commit *scratch.Snapshot, files []string,
) (d model.Defect, err error) {
	isGone := func(file string) bool {
		_, existed := commit.Mode(file)
		_, exists := project.Tree.Mode(file)
		return existed && !exists
	}
	var names map[string]string
	if slices.ContainsFunc(files, isGone) {
		names, err = s.Repo.RenamedSince(ctx, commit)
		if err != nil {
			return d, err
		}
	}
	files = slices.Clone(files)
	oldNames := map[string]string{}
	for i, file := range files {
		if name, ok := names[file]; ok && isGone(file) && project.SideOf(name) == project.SideOf(file) {
			files[i] = name
			oldNames[name] = file
		}
	}
	d.Defect, d.Problem = inject.Revert(project.Tree, renamed{before, oldNames}, renamed{commit, oldNames}, files)
	return d, nil
}

// renamed is an old tree that answers to today's names.
type renamed struct {
	tree     inject.Tree
	oldNames map[string]string
}

func (r renamed) ReadFile(file string) ([]byte, error) {
	return r.tree.ReadFile(cmp.Or(r.oldNames[file], file))
}

func (r renamed) Mode(file string) (fs.FileMode, bool) {
	return r.tree.Mode(cmp.Or(r.oldNames[file], file))
}
