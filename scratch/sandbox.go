package scratch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/scratch/internal/cache"
	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/proc"
	"github.com/guardprobe/guardprobe/scratch/internal/sandbox"
	"github.com/guardprobe/guardprobe/scratch/internal/source"
)

// An enclosure is what the sandboxed copies of one repository share.
type enclosure struct {
	bwrap  *sandbox.Bubblewrap
	hidden []string // Real paths.
	builds string   // The build caches, which no trusted run uses.

	mu    sync.Mutex
	slots map[string]string // The slot of each copy that holds a snapshot, by its Root.
}

// Sandbox makes every process of every Copy run under bubblewrap: with no network, no inherited secret, and no file but
// its copy, the system's programs, toolchains and dependencies. The hidden files cannot be read there,
// and are in no snapshot. Call it before taking snapshots. It refuses where the sandbox would not hold.
//
// From then on no child of this process inherits the open files that this process inherited.
func (r *Repo) Sandbox(ctx context.Context, hidden ...string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.work != nil {
		return errors.New("the sandbox comes too late for the snapshots that were taken; call Sandbox first")
	}
	bwrap, err := sandbox.Find(ctx, r.Root)
	if err != nil {
		return err
	}
	e := &enclosure{bwrap: bwrap, slots: map[string]string{}}
	for _, name := range slices.DeleteFunc(slices.Clone(hidden), func(name string) bool { return name == "" }) {
		abs, err := filepath.Abs(name)
		if err != nil {
			return err
		}
		if r.git != nil && r.git.Stores(ctx, abs) {
			return fmt.Errorf(
				"the sandbox cannot hide %s: git has stored its content, and tests can read the history; "+
					"use one that was never added to git",
				name,
			)
		}
		e.hidden = append(e.hidden, disk.Resolve(abs))
	}
	if e.builds, err = cache.SandboxBuilds(r.Cache, r.Root); err == nil {
		r.enclosure = e
	}
	return err
}

// withhold takes out of a tree the hidden files,
// and those that a link named node_modules brings in from some other kind of folder.
func (e *enclosure) withhold(checkout string, tree *source.Tree) {
	if e == nil {
		return
	}
	hidden := func(name string) bool {
		return slices.ContainsFunc(e.hidden, func(secret string) bool {
			_, inside := disk.Within(secret, name)
			return inside
		})
	}
	tree.Files = slices.DeleteFunc(
		tree.Files,
		func(f *source.File) bool { return len(e.hidden) > 0 && hidden(filepath.Join(checkout, f.Path)) },
	)
	tree.Borrowed = slices.DeleteFunc(tree.Borrowed, func(f *source.File) bool {
		if f.Mode == source.LinkMode {
			return false
		}
		resolved := disk.Resolve(filepath.Join(checkout, f.Path))
		return hidden(resolved) || !strings.Contains(resolved, "/node_modules/")
	})
}

// view works out what the copies of a working tree see beside themselves.
func (e *enclosure) view(checkout string, work *source.Tree) *sandbox.View {
	host := sandbox.Host{
		Home:     sandbox.Home(),
		Checkout: checkout,
		Cache:    filepath.Dir(filepath.Dir(e.builds)),
		Owns:     work.Owns,
		Hidden:   e.hidden,
	}
	for _, f := range work.Borrowed {
		if f.Outward {
			host.Dependencies = append(host.Dependencies, filepath.Join(checkout, f.Path))
		}
	}
	for _, history := range work.Histories {
		host.Objects = append(host.Objects, history.Repo.Objects())
	}
	return sandbox.NewView(host)
}

// admit lets the other copies read this one. Before its first Reset it could still hold a hidden file.
func (e *enclosure) admit(c *Copy) {
	if e != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.slots[c.Root] = c.slot.Dir
	}
}

// folders returns what a process of c gets. A program that was built in another copy may want to write there.
// It finds its own copy in that place, so that it can't change a folder that we are working in.
func (e *enclosure) folders(c *Copy, wanted []string) sandbox.Folders {
	e.mu.Lock()
	defer e.mu.Unlock()
	f := sandbox.Folders{
		ReadOnly: append(
			slices.Collect(maps.Values(e.slots)),
			filepath.Join(filepath.Dir(filepath.Dir(e.builds)), cache.ToolsFolder),
		),
		Writable: map[string]string{c.Root: c.Root, c.Temp: c.Temp, c.Store: c.Store, e.builds: e.builds},
	}
	for _, dir := range wanted {
		if _, isCopy := e.slots[dir]; isCopy {
			f.Writable[dir] = c.Root
		}
	}
	return f
}

func (c *Copy) runSandboxed(ctx context.Context, spec proc.Spec, wanted []string) (proc.Exit, error) {
	if err := os.MkdirAll(c.enclosure.builds, 0o700); err != nil {
		return proc.Exit{}, cache.Explain(err)
	}
	c.running.Add(1)
	exit, err := c.enclosure.bwrap.Run(ctx, c.children, c.view, c.enclosure.folders(c, wanted), spec)
	idle := c.running.Add(-1) == 0
	if err != nil && !c.open() {
		return exit, err
	}
	return exit, errors.Join(err, c.disarm(idle))
}

// disarm makes Store, and Temp if no process is using it, safe to work in from outside the sandbox.
// The only links that stay are those by which the Go runner reaches a toolchain, and those from Temp into the copy.
func (c *Copy) disarm(idle bool) error {
	err := sandbox.Disarm(c.Store, func(name string) bool {
		target, _ := os.Readlink(filepath.Join(c.Store, name))
		return strings.HasPrefix(name, "goroot-") && !strings.Contains(name, "/") && filepath.IsAbs(target) &&
			c.view.Shows(disk.Resolve(target))
	})
	if idle {
		err = errors.Join(err, sandbox.Disarm(c.Temp, func(name string) bool {
			target, _ := filepath.EvalSymlinks(filepath.Join(c.Temp, name))
			_, ours := fenceAround(target, c.Root, c.Temp)
			return ours
		}))
	}
	if err != nil {
		return fmt.Errorf("cannot clear what a sandboxed process left behind (%w); run `guardprobe clean`", err)
	}
	return nil
}

// Sandboxed reports whether the copy's processes run in the sandbox.
func (c *Copy) Sandboxed() bool { return c.enclosure != nil }
