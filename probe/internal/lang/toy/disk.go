package toy

import (
	"context"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/scratch"
)

// A Disk stands in for a scratch copy, which a language that starts no process does not need.
type Disk struct {
	Files map[string]string // What has been written since the last reset.
}

// Reset forgets what was written.
func (d *Disk) Reset(context.Context, lang.Tree) error { return d.Wipe() }

// Wipe does the same.
func (d *Disk) Wipe() error {
	d.Files = map[string]string{}
	return nil
}

// Write keeps some files.
func (d *Disk) Write(files ...inject.File) error {
	for _, f := range files {
		d.Files[f.Path] = string(f.Data)
	}
	return nil
}

// Commit has no git to tell.
func (d *Disk) Commit(context.Context, ...string) error { return nil }

// Holds reports whether a file was last written with this content.
func (d *Disk) Holds(f inject.File) bool { return d.Files[f.Path] == string(f.Data) }

// Scratch returns no copy.
func (d *Disk) Scratch() *scratch.Copy { return nil }

// Close has nothing to do.
func (d *Disk) Close() error { return nil }
