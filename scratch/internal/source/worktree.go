package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sourcegraph/conc/pool"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/git"
)

// A Checkout says what to scan.
type Checkout struct {
	Root  string
	Repo  *git.Repo // Nil without git.
	Keep  []string  // Globs of ignored files to take whatever their size.
	Cache string    // A folder that is never taken.
}

// A scan collects one work tree's part of a Tree. Its paths are from the outermost root.
type scan struct {
	*origin
	checkout Checkout
	tree     *Tree
	started  time.Time

	index   []git.Entry
	entries []git.Entry // What `git add -A` would leave in the index, but for the unhashed files.
	unknown []*File     // Files whose ids must be worked out.
	kinds   map[string]kind
	changed bool // The entries may differ from the commit's.
}

// Scan lists the checkout as it is on disk.
func Scan(ctx context.Context, checkout Checkout) (*Tree, error) {
	tree := &Tree{}
	s := &scan{origin: &origin{root: checkout.Root, repo: checkout.Repo, spent: new(atomic.Int64)},
		checkout: checkout, tree: tree, started: time.Now(), kinds: map[string]kind{}}
	var err error
	if checkout.Repo == nil {
		err = s.plainFolder(ctx)
	} else {
		tree.Commit, tree.ID, err = s.workTree(ctx)
	}
	tree.sort()
	return tree, err
}

// workTree adds the work tree's files, and returns its HEAD and the id of its content.
func (s *scan) workTree(ctx context.Context) (commit, id string, err error) {
	var status git.Status
	var files []File
	var folders []string
	group := pool.New().WithErrors().WithFirstError()
	group.Go(func() (err error) {
		status, err = s.repo.Status(ctx)
		return err
	})
	group.Go(func() (err error) {
		if s.index, folders, err = s.repo.Index(ctx); err == nil {
			files, err = s.stampIndex()
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return "", "", err
	}
	s.changed = status.Staged || len(status.Modified)+len(status.Untracked) > 0
	s.tree.Histories = append(s.tree.Histories, History{s.prefix, s.repo, status.Commit, status.Branch, s.index})
	s.tree.Files, s.entries = slices.Grow(s.tree.Files, len(files)), make([]git.Entry, 0, len(files))
	for i := range files {
		if err := s.tracked(ctx, &s.index[i], &files[i], status.Modified); err != nil {
			return "", "", err
		}
	}
	if err := s.others(ctx, status, folders); err != nil {
		return "", "", err
	}
	id, err = s.identify(ctx, status.Commit)
	return status.Commit, id, err
}

// stampIndex returns a file for each entry of the index, with its stamp if something is at its path.
func (s *scan) stampIndex() ([]File, error) {
	root, err := disk.OpenFolder(s.abs(s.prefix))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := make([]File, len(s.index))
	group := pool.New().WithErrors().WithFirstError()
	for start, share := 0, max(2000, len(files)/8+1); start < len(files); start += share {
		group.Go(func() error {
			for i := start; i < min(start+share, len(files)); i++ {
				entry, f := s.index[i], &files[i]
				f.Path, f.id, f.gitMode, f.origin = s.prefix+entry.Path, entry.ID, entry.Mode, s.origin
				if stamp, err := root.Lstat(entry.Path); err == nil {
					f.found(stamp)
				} else if !gone(err) {
					return unreadable(f.Path, err)
				}
			}
			return nil
		})
	}
	return files, group.Wait()
}

func gone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

func unreadable(name string, err error) error {
	return fmt.Errorf("%s cannot be read (%w); make it readable, or have git ignore it", name, err)
}

// tracked adds one entry of the index as it is on disk.
func (s *scan) tracked(ctx context.Context, entry *git.Entry, f *File, modified map[string]git.Mode) error {
	mode, isModified := modified[entry.Path]
	entry.Sparse = entry.Sparse && !f.onDisk
	switch {
	case !f.onDisk && entry.Assumed:
		s.entries = append(s.entries, *entry)
		return nil
	case !f.onDisk || isModified && mode == 0 || f.stamp.Mode&fs.ModeIrregular != 0:
		s.changed = true
		return nil
	case f.stamp.Mode.IsDir():
		return s.nested(ctx, *entry)
	}
	s.tree.Files = append(s.tree.Files, f)
	if isModified {
		f.gitMode = mode
	}
	// A file that changed about when git looked at it may have been edited just afterwards.
	if doubtful := isModified || !f.stamp.Settled(s.started); doubtful && !entry.Assumed {
		s.unknown = append(s.unknown, f)
	} else {
		f.stored = !entry.Assumed
		s.entries = append(s.entries, *entry)
	}
	if !f.stored || f.Mode == LinkMode {
		if err := f.pin(s.started); err != nil {
			return unreadable(f.Path, err)
		}
	}
	return nil
}

// nested adds a submodule, or an untracked repository, which git would add as one.
func (s *scan) nested(ctx context.Context, entry git.Entry) error {
	name := s.prefix + entry.Path
	s.tree.Folders = append(s.tree.Folders, Folder{Path: name})
	if _, err := os.Lstat(s.abs(name + "/.git")); err == nil {
		repo, err := git.Open(ctx, s.abs(name))
		if err != nil && !errors.Is(err, git.ErrNoRepository) {
			return err
		}
		if err == nil && repo.Root != s.repo.Root {
			defer repo.Close()
			inner := &scan{origin: &origin{s.root, name + "/", repo, s.spent},
				checkout: s.checkout, tree: s.tree, started: s.started, kinds: map[string]kind{}}
			commit, _, err := inner.workTree(ctx)
			if err != nil {
				return fmt.Errorf("in %s: %w", name, err)
			}
			if commit != "" {
				s.changed = s.changed || commit != entry.ID
				entry.ID, entry.Mode = commit, git.Submodule
			}
		}
	}
	if entry.Mode == git.Submodule {
		s.entries = append(s.entries, entry)
	}
	return nil
}

// tracks reports whether the index has anything in a folder.
func (s *scan) tracks(folder string) bool {
	prefix := folder[len(s.prefix):] + "/"
	i, _ := slices.BinarySearchFunc(
		s.index,
		prefix,
		func(e git.Entry, prefix string) int { return strings.Compare(e.Path, prefix) },
	)
	return i < len(s.index) && strings.HasPrefix(s.index[i].Path, prefix)
}
