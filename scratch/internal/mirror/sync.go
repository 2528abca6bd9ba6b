package mirror

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/conc"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
)

// manyItems is the size of plan from which working on several folders at once pays.
const manyItems = 500

// A Mirror is a folder and its manifest. It is not safe for concurrent use.
//
// The manifest is a list of facts, each the fingerprint of a path, a stamp and a content key: while the file has that
// stamp, it has that content. A fact never becomes false, and a damaged one matches nothing, so a manifest that is old,
// cut short or lost costs only a comparison of contents.
type Mirror struct {
	root, manifest string
	facts          []disk.Hash // In the order of the last plan's items.
	unsaved        bool
	made           map[string]bool // Folders that Write created.
}

// Open returns the mirror at root, with what the manifest file remembers of it.
func Open(root, manifest string) *Mirror {
	data, _ := os.ReadFile(manifest)
	m := &Mirror{root: root, manifest: manifest, facts: make([]disk.Hash, len(data)/8), made: map[string]bool{}}
	for i := range m.facts {
		m.facts[i] = disk.Hash(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return m
}

// Save writes the manifest, if it has changed.
func (m *Mirror) Save() error {
	if !m.unsaved {
		return nil
	}
	data := make([]byte, 0, 8*len(m.facts))
	for _, fact := range m.facts {
		data = binary.LittleEndian.AppendUint64(data, uint64(fact))
	}
	m.unsaved = false
	return os.WriteFile(m.manifest, data, 0o600)
}

// A pass is one Sync.
type pass struct {
	*Mirror
	plan  *Plan
	known func() map[disk.Hash]bool
	next  []disk.Hash

	helpers conc.WaitGroup
	busy    chan struct{} // Holds a token for each helper at work.
	fail    context.CancelCauseFunc

	mu      sync.Mutex
	checked map[int]disk.Stamp // Items that were compared or written.
}

// Sync makes the folder equal to the plan. Nothing else may write to the folder meanwhile.
func (m *Mirror) Sync(ctx context.Context, plan *Plan) error {
	p := &pass{Mirror: m, plan: plan, next: make([]disk.Hash, len(plan.items)), checked: map[int]disk.Stamp{}}
	p.known = sync.OnceValue(func() map[disk.Hash]bool {
		known := make(map[disk.Hash]bool, len(m.facts))
		for _, fact := range m.facts {
			known[fact] = true
		}
		return known
	})
	work, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	p.fail = fail
	p.busy = make(chan struct{}, min(8, runtime.GOMAXPROCS(0))-1)
	clear(m.made)
	p.syncFolder(work, plan.folders[""])
	p.helpers.Wait()
	if err := cmp.Or(ctx.Err(), context.Cause(work)); err != nil {
		return err
	}
	now := time.Now()
	for i, stamp := range p.checked {
		if stamp.Settled(now) {
			p.next[i] = fact(plan.items[i], stamp)
		}
	}
	m.facts, m.unsaved = p.next, m.unsaved || !slices.Equal(m.facts, p.next)
	if len(p.checked) >= manyItems {
		return m.Save()
	}
	return nil
}

func fact(item Item, stamp disk.Stamp) disk.Hash {
	return stamp.Hash().Mix(uint64(item.Key)).Text(item.Path)
}

func (m *Mirror) abs(path string) string { return filepath.Join(m.root, filepath.FromSlash(path)) }

// syncFolder puts right a folder and all below it. The first failure ends the context, as its cause.
func (p *pass) syncFolder(ctx context.Context, f *folder) {
	if ctx.Err() != nil {
		return
	}
	if err := p.syncItems(ctx, f); err != nil {
		p.fail(err)
	}
	for _, child := range f.children {
		if len(p.plan.items) < manyItems {
			p.syncFolder(ctx, child)
			continue
		}
		select {
		case p.busy <- struct{}{}:
			p.helpers.Go(func() {
				p.syncFolder(ctx, child)
				<-p.busy
			})
		default:
			p.syncFolder(ctx, child)
		}
	}
}

// syncItems puts right one folder and what is directly in it.
func (p *pass) syncItems(ctx context.Context, f *folder) error {
	name := p.abs(f.path)
	if err := p.fence().EnsureFolder(name, 0o755); err != nil {
		return err
	}
	dir, err := disk.OpenFolder(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := p.removeStrays(f, dir); err != nil {
		return err
	}
	for _, i := range f.items {
		if err := p.syncItem(ctx, dir, i); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) removeStrays(f *folder, dir disk.Folder) error {
	names, err := dir.Names()
	if err != nil {
		return err
	}
	wanted := make(map[string]bool, len(f.items)+len(f.children))
	for _, i := range f.items {
		wanted[baseOf(p.plan.items[i].Path)] = true
	}
	for _, child := range f.children {
		wanted[baseOf(child.path)] = true
	}
	for _, name := range names {
		if !wanted[name] {
			if err := p.fence().Remove(filepath.Join(p.abs(f.path), name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) syncItem(ctx context.Context, dir disk.Folder, i int) error {
	item := p.plan.items[i]
	if item.Link != nil {
		if name := p.abs(item.Path); !p.linked(name, *item.Link) {
			return p.putLink(name, *item.Link)
		}
		return nil
	}
	stamp, err := dir.Lstat(baseOf(item.Path))
	plausible := err == nil && stamp.Mode == item.Mode && !stamp.Shared
	if is := fact(item, stamp); plausible && (i < len(p.facts) && p.facts[i] == is || p.known()[is]) {
		p.next[i] = is
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if name := p.abs(item.Path); !plausible || !holds(ctx, name, item.Content) {
		if err := p.putFile(ctx, name, item, !errors.Is(err, fs.ErrNotExist)); err != nil {
			return fmt.Errorf("copying %s: %w", item.Path, err)
		}
		if stamp, err = dir.Lstat(baseOf(item.Path)); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.checked[i] = stamp
	return nil
}
