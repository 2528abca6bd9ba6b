package trial

import (
	"context"
	"fmt"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/scratch"
)

// A Disk is where a worker keeps its files. It is a scratch copy, except in tests of the core.
type Disk interface {
	// Reset makes it hold a snapshot and nothing else.
	Reset(ctx context.Context, snapshot lang.Tree) error
	// Wipe empties it, so that not even a cache is left.
	Wipe() error
	Write(files ...inject.File) error
	// Commit has its git take the present state of some files as committed, and no others.
	Commit(ctx context.Context, paths ...string) error
	Holds(file inject.File) bool
	// Scratch returns the copy in which languages start their processes.
	Scratch() *scratch.Copy
	Close() error
}

// Copies returns what makes the scratch copies of a repository.
func Copies(repo *scratch.Repo) func(context.Context) (Disk, error) {
	return func(ctx context.Context) (Disk, error) {
		c, err := repo.NewCopy(ctx)
		return scratchDisk{c}, err
	}
}

type scratchDisk struct{ *scratch.Copy }

func (d scratchDisk) Scratch() *scratch.Copy { return d.Copy }

func (d scratchDisk) Reset(ctx context.Context, tree lang.Tree) error {
	snapshot, ok := tree.(*scratch.Snapshot)
	if !ok {
		return fmt.Errorf("a scratch copy cannot hold a %T", tree)
	}
	return d.Copy.Reset(ctx, snapshot)
}

// Write removes files first, so that a file may take the place of a folder.
func (d scratchDisk) Write(files ...inject.File) error {
	var gone, present []scratch.File
	for _, f := range files {
		if f.Absent {
			gone = append(gone, scratch.File(f))
		} else {
			present = append(present, scratch.File(f))
		}
	}
	return d.Copy.Write(append(gone, present...)...)
}

func (d scratchDisk) Holds(file inject.File) bool { return d.Copy.Holds(scratch.File(file)) }
