package review

import (
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// partThatTurnsRed looks among the packages of a command that fails in both trees for some that only the change turns
// red. It returns the command for those, or nil.
func (r *review) partThatTurnsRed(ctx context.Context, run lang.WiderRun) (*lang.WiderRun, error) {
	if len(run.Packages) < 2 {
		return nil, nil
	}
	for half := range slices.Chunk(run.Packages, (len(run.Packages)+1)/2) {
		run.Packages = half
		run.Name = run.LineFor(r.subject)
		now, err := r.commandRecord(ctx, r.change.Now, run.Name, run.Name)
		if err != nil {
			return nil, err
		}
		if now.Sound() {
			continue
		}
		switch broke, err := r.turnsRed(ctx, run, r.change.Before, r.change.Now); {
		case err != nil:
			return nil, err
		case broke:
			return &run, nil
		}
		if part, err := r.partThatTurnsRed(ctx, run); part != nil || err != nil {
			return part, err
		}
	}
	return nil, nil
}

// fileIn returns a Go file in one of some folders, or else another file.
func (r *review) fileIn(folders []string, other string) string {
	for _, file := range r.subject.Paths() {
		if path.Ext(file) == ".go" && slices.Contains(folders, path.Dir(file)) {
			return file
		}
	}
	return other
}
