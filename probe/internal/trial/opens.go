package trial

import (
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// NewLookout returns one for the folders of a copy that holds a tree.
func NewLookout(root string, tree lang.Tree) *Lookout {
	var folders []string
	for _, file := range tree.Paths() {
		folders = append(folders, path.Dir(file))
	}
	slices.Sort(folders)
	return newLookout(root, slices.Compact(folders))
}

// Opens runs a guard once more on clean code, and returns the files of the copy that any of its processes opened. No
// runner sees what the programs do that a test starts, so the system is asked. whole is false if it could not tell all.
func (w *Worker) Opens(ctx context.Context, record *model.Record) (files []string, whole bool, err error) {
	if err := w.Reset(ctx); err != nil {
		return nil, false, err
	}
	lookout := NewLookout(w.Copy.Root, w.project.Tree)
	defer lookout.Close()
	files, whole = lookout.During(func() {
		_, err = w.runOne(ctx, job{records: []*model.Record{record}, timeout: w.project.pool.timeLimit(record)})
	})
	slices.Sort(files)
	return slices.Compact(files), whole, err
}
