package trial

import (
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Opens runs a guard once more on clean code, and returns the files of the copy that any of its processes opened. No
// runner sees what the programs do that a test starts, so the system is asked. whole is false if it could not tell all.
func (w *Worker) Opens(ctx context.Context, record *model.Record) (files []string, whole bool, err error) {
	if err := w.Reset(ctx); err != nil {
		return nil, false, err
	}
	var folders []string
	for _, file := range w.project.Tree.Paths() {
		folders = append(folders, path.Dir(file))
	}
	slices.Sort(folders)
	files, whole = openedDuring(w.Copy.Root, slices.Compact(folders), func() {
		_, err = w.runOne(ctx, job{records: []*model.Record{record}, timeout: w.project.pool.timeLimit(record)})
	})
	slices.Sort(files)
	return slices.Compact(files), whole, err
}
