package scratch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/scratch/internal/cache"
	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/mirror"
	"github.com/guardprobe/guardprobe/scratch/internal/proc"
	"github.com/guardprobe/guardprobe/scratch/internal/sandbox"
)

var errClosed = errors.New("the scratch copy is closed")

// ErrCacheRemoved says that a copy was removed from the cache while it was in use.
var ErrCacheRemoved = errors.New("guardprobe's cache folder was removed during the run, so no result can be trusted; " +
	"run it again, and if something clears that folder, set GUARDPROBE_CACHE to another")

// A Copy is a place in the cache where snapshots are laid out, changed and tested.
// Its methods are safe for concurrent use, but no process should be running during a Reset.
type Copy struct {
	Root  string // The copy of the repository. It has the checkout's base name, and the same path in every run.
	Temp  string // The children's TMPDIR. Reset empties it.
	Store string // A folder for runners' binaries and reports. It survives Reset and runs.

	checkout string
	cache    string // As the repository has it.
	slot     *cache.Slot
	children *proc.Supervisor
	environ  []string

	enclosure *enclosure // Nil without a sandbox.
	view      *sandbox.View
	running   atomic.Int32 // The sandboxes in use.

	mu        sync.Mutex
	mirror    *mirror.Mirror // Nil once the copy is closed.
	size      int64
	committed []string // The repositories in which Commit has changed HEAD.
}

// NewCopy locks the lowest free slot of this repository.
// Root holds whatever the last run left there until Reset is called.
func (r *Repo) NewCopy(ctx context.Context) (*Copy, error) {
	work, err := r.scan(ctx, false)
	if err != nil {
		return nil, err
	}
	children, err := proc.NewSupervisor()
	if err != nil {
		return nil, err
	}
	slot, err := cache.Acquire(ctx, r.Cache, r.Root, r.enclosure != nil)
	if err != nil {
		return nil, errors.Join(err, children.Close())
	}
	c := &Copy{
		Root:      filepath.Join(slot.Dir, "copy", filepath.Base(r.Root)),
		Temp:      slot.Temp,
		Store:     filepath.Join(slot.Dir, "store"),
		checkout:  r.Root,
		cache:     r.Cache,
		slot:      slot,
		children:  children,
		enclosure: r.enclosure,
	}
	c.mirror = mirror.Open(c.Root, filepath.Join(slot.Dir, "manifest"))
	c.environ = c.inherit(work.Omitted)
	err = errors.Join(c.tidy(), disk.EnsureFolder(c.Root, 0o755))
	if err == nil && c.Sandboxed() {
		c.view = c.enclosure.view(r.Root, work)
		err = c.disarm(false) // A run that was killed had no time for it.
	}
	if err != nil {
		return nil, errors.Join(cache.Explain(err), children.Close(), slot.Release())
	}
	return c, nil
}

// tidy puts right what lies around Root.
// Tools look in the folder above it for their settings, so nothing else may be there.
func (c *Copy) tidy() error {
	return errors.Join(
		disk.Empty(filepath.Dir(c.Root), 0o755, filepath.Base(c.Root)), disk.Empty(c.Temp, 0o700),
		disk.EnsureFolder(c.Store, 0o755),
	)
}

func (c *Copy) open() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.mirror != nil
}

// edit runs a change to the copy's files, and explains a failure that is the disk's.
func (c *Copy) edit(change func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.mirror == nil {
		return errClosed
	}
	if c.slot.Lost() {
		return ErrCacheRemoved
	}
	return cache.Explain(change())
}

// Reset makes Root equal to the snapshot, and empties Temp. A file that is right already is not touched,
// and one that is written gets the current time, so build caches stay both warm and truthful.
func (c *Copy) Reset(ctx context.Context, s *Snapshot) error {
	l, err := s.layout()
	if err != nil {
		return err
	}
	return c.edit(func() error {
		if l.size > c.size {
			c.size = l.size
			if err := c.slot.Record(c.size); err != nil {
				return err
			}
		}
		if err := c.tidy(); err != nil {
			return err
		}
		if err := c.mirror.Sync(ctx, l.plan); err != nil {
			return err
		}
		c.committed = nil
		c.enclosure.admit(c)
		return nil
	})
}

// Wipe empties Root and Temp, so that the next Reset makes a new copy.
func (c *Copy) Wipe() error {
	return c.edit(func() error { return errors.Join(c.tidy(), disk.Empty(c.Root, 0o755)) })
}

// A File is the state of one path.
type File struct {
	Path   string
	Data   []byte      // The content, or a link's target.
	Mode   fs.FileMode // Zero means 0o644.
	Absent bool
}

func (c *Copy) item(f File) mirror.Item {
	if f.Mode&fs.ModeSymlink != 0 {
		return mirror.Item{Path: f.Path, Link: relocate(c.checkout, f.Path, string(f.Data))}
	}
	return mirror.Item{Path: f.Path, Mode: cmp.Or(f.Mode.Perm(), 0o644), Content: mirror.Bytes(f.Data)}
}

// Write writes or removes files until the next Reset. Folders that it made go when their last file does.
// It refuses a path that leaves Root, directly or through a link. A link at the path itself is replaced, not followed.
func (c *Copy) Write(files ...File) error {
	return c.edit(func() error {
		// Removals come first, because a folder may take the place of a file or a link.
		for _, f := range files {
			if f.Absent {
				if err := c.mirror.Delete(f.Path); err != nil {
					return err
				}
			}
		}
		for _, f := range files {
			if !f.Absent {
				if err := c.mirror.Put(c.item(f)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Holds reports whether the disk has exactly these files, and lacks those that are Absent.
func (c *Copy) Holds(files ...File) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range files {
		if c.mirror == nil || f.Absent && !c.mirror.Lacks(f.Path) || !f.Absent && !c.mirror.Has(c.item(f)) {
			return false
		}
	}
	return true
}

// Close ends every process that is left and unlocks the slot. A second call does nothing.
// It returns ErrCacheRemoved if the copy did not last until now.
func (c *Copy) Close() error {
	c.mu.Lock()
	files := c.mirror
	c.mirror = nil
	c.mu.Unlock()
	if files == nil {
		return nil
	}
	err := c.children.Close()
	if c.slot.Lost() {
		return errors.Join(err, ErrCacheRemoved, c.slot.Release())
	}
	// Both records only save time, so a full disk must not fail a run that is complete.
	_ = files.Save()
	if c.size > 0 {
		_ = c.slot.Record(c.size + disk.Size(c.Store))
	}
	return errors.Join(err, c.slot.Release())
}

// CacheDir returns the folder that guardprobe owns, and creates it. It lies in $GUARDPROBE_CACHE,
// or else in guardprobe in the user's cache folder. Clean removes whatever is put there.
func CacheDir() (string, error) { return cache.Dir("") }

// CacheDir is the function of that name, with the repository's Cache.
func (r *Repo) CacheDir() (string, error) { return cache.Dir(r.Cache) }

// Clean empties the cache but for the slots in use, and returns the bytes that it freed.
func Clean() (freed int64, err error) { return cache.Clean() }
