package git

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// largeBlob is the size above which a blob is streamed from the git program instead of being held in memory.
const largeBlob = 4 << 20

// A library reads objects with go-git. It opens the object store alone, so the repository's
// extensions and the format of its references do not matter.
type library struct {
	dir   string
	mu    sync.Mutex // go-git's storage is not safe for concurrent use.
	store *filesystem.Storage
}

// lock returns the store. The caller unlocks mu.
func (l *library) lock() *filesystem.Storage {
	l.mu.Lock()
	if l.store == nil {
		options := filesystem.Options{MaxOpenDescriptors: 8, LargeObjectThreshold: largeBlob}
		l.store = filesystem.NewStorageWithOptions(osfs.New(l.dir), cache.NewObjectLRU(8*cache.MiByte), options)
	}
	return l.store
}

func (l *library) close() error {
	store := l.lock()
	defer l.mu.Unlock()
	l.store = nil
	return store.Close()
}

func (l *library) commit(_ context.Context, id string) (Commit, error) {
	store := l.lock()
	defer l.mu.Unlock()
	found, err := object.GetCommit(store, plumbing.NewHash(id))
	if err != nil {
		return Commit{}, err
	}
	commit := Commit{Tree: found.TreeHash.String()}
	if len(found.ParentHashes) > 0 {
		commit.Parent = found.ParentHashes[0].String()
	}
	return commit, nil
}

// entries does not use go-git's tree walker, which takes a missing subtree for the end of the tree.
func (l *library) entries(ctx context.Context, tree string) ([]Entry, error) {
	store := l.lock()
	defer l.mu.Unlock()
	var entries []Entry
	var walk func(prefix string, id plumbing.Hash) error
	walk = func(prefix string, id plumbing.Hash) error {
		found, err := object.GetTree(store, id)
		if err != nil {
			return err
		}
		for _, entry := range found.Entries {
			if Mode(entry.Mode) != folder {
				entries = append(
					entries,
					Entry{Path: prefix + entry.Name, ID: entry.Hash.String(), Mode: canonical(Mode(entry.Mode))},
				)
			} else if err := walk(prefix+entry.Name+"/", entry.Hash); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	err := walk("", plumbing.NewHash(tree))
	return entries, err
}

// canonical maps the group-writable mode of very old repositories to the usual one, as git does.
func canonical(mode Mode) Mode {
	if mode == 0o100664 {
		return Regular
	}
	return mode
}

func (l *library) blob(_ context.Context, id string) (io.ReadCloser, error) {
	store := l.lock()
	defer l.mu.Unlock()
	hash := plumbing.NewHash(id)
	if size, err := store.EncodedObjectSize(hash); err != nil || size > largeBlob {
		return nil, errors.New("the blob is missing or large")
	}
	found, err := object.GetBlob(store, hash)
	if err != nil {
		return nil, err
	}
	content, err := found.Reader()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data, err := io.ReadAll(content)
	return io.NopCloser(bytes.NewReader(data)), err
}
