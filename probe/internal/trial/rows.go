package trial

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// readRows notes which rows a test has on clean code, and from then on how each of them ends.
func readRows(run *model.Run, own []model.Case, record *model.Record) {
	for _, c := range own {
		own = append(slices.Clip(own), c.Rows...)
	}
	if len(record.Clean()) == 0 {
		for _, c := range own {
			if c.Row != "" && c.State == model.Passed {
				run.Rows = append(run.Rows, c.Row)
			}
		}
		run.Rows = slices.Compact(slices.Sorted(slices.Values(run.Rows)))
		return
	}
	rows := record.Baseline().Rows
	run.RowEndings = make([]model.Ending, len(rows))
	endings := map[model.State]model.Ending{model.Passed: model.Green, model.Failed: model.Fired}
	for _, c := range own {
		if i, found := slices.BinarySearch(rows, c.Row); found {
			run.RowEndings[i] = max(run.RowEndings[i], endings[c.State])
		}
	}
}
