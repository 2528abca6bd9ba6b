package source

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/git"
)

// An ignored file or folder is large, and left out, if it exceeds one of these.
const (
	largeBytes = 64 << 20
	largeCount = 10_000
)

// others adds what the index does not list.
func (s *scan) others(ctx context.Context, status git.Status, folders []string) error {
	for _, name := range status.Untracked {
		if err := s.untracked(ctx, name); err != nil {
			return err
		}
	}
	for _, name := range status.Ignored {
		name = s.prefix + strings.TrimSuffix(name, "/")
		if !s.divert(name) {
			s.ignored(ctx, name)
		}
	}
	for _, name := range folders {
		name = s.prefix + name
		if !s.divert(name) {
			s.tree.Folders = append(s.tree.Folders, Folder{Path: name})
		}
	}
	return ctx.Err()
}

// untracked adds a path that git would add. One in a cache or a dependency folder counts only for the tree's id.
func (s *scan) untracked(ctx context.Context, local string) error {
	local, isRepository := strings.CutSuffix(local, "/")
	name := s.prefix + local
	diverted := s.divert(name)
	if isRepository {
		if diverted {
			return nil
		}
		return s.nested(ctx, git.Entry{Path: local})
	}
	f, err := s.stat(name)
	if err == nil && (!diverted || f.Mode == LinkMode) {
		err = f.pin(s.started)
	}
	if gone(err) {
		return nil
	} else if err != nil {
		return unreadable(name, err)
	}
	f.gitMode = git.Regular
	switch {
	case f.Mode == LinkMode:
		f.gitMode = git.Link
	case f.Mode == 0o755 && s.repo.TrustsModes():
		f.gitMode = git.Executable
	}
	s.unknown = append(s.unknown, f)
	if !diverted {
		s.tree.Files = append(s.tree.Files, f)
	}
	return nil
}

func (s *scan) stat(name string) (*File, error) {
	stamp, err := disk.Lstat(s.abs(name))
	f := &File{Path: name, origin: s.origin}
	f.found(stamp)
	return f, err
}

// ignored adds an ignored file or folder. Of a large one it takes only what the Keep globs name.
func (s *scan) ignored(ctx context.Context, name string) {
	var found []*File
	var size int64
	small := s.walk(ctx, name, func(f *File) bool {
		found, size = append(found, f), size+f.stamp.Size
		return size <= largeBytes && len(found) <= largeCount
	})
	if !small {
		found = nil
		s.tree.Omitted = append(s.tree.Omitted, name)
		if s.mayKeep(name) {
			s.walk(ctx, name, func(f *File) bool {
				if s.keeps(f.Path) {
					found = append(found, f)
				}
				return true
			})
		}
	}
	for _, f := range found {
		f.Ignored = true
		_ = s.add(f) // An ignored file that can't be read is of no use to a test either.
	}
}

// mayKeep reports whether a Keep glob could match something at or under name.
func (s *scan) mayKeep(name string) bool {
	return slices.ContainsFunc(s.checkout.Keep, func(glob string) bool {
		base, _ := doublestar.SplitPattern(path.Clean(glob))
		return base == "." || strings.HasPrefix(base+"/", name+"/") || strings.HasPrefix(name, base+"/")
	})
}

// keeps reports whether a Keep glob matches name or one of its folders.
func (s *scan) keeps(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, glob := range s.checkout.Keep {
			if doublestar.MatchUnvalidated(path.Clean(glob), name) {
				return true
			}
		}
	}
	return false
}

// plainFolder adds everything in a checkout that has no git.
func (s *scan) plainFolder(ctx context.Context) error {
	if _, err := os.ReadDir(s.root); err != nil {
		return err
	}
	s.walk(ctx, ".", func(f *File) bool {
		_ = s.add(f) // Without git there is no way to ignore a file, so an unreadable one must not stop the run.
		return true
	})
	return ctx.Err()
}

func (s *scan) add(f *File) error {
	if f.stamp.Mode.IsDir() {
		s.tree.Folders = append(s.tree.Folders, Folder{f.Path, f.Ignored})
		return nil
	}
	err := f.pin(s.started)
	if err == nil {
		s.tree.Files = append(s.tree.Files, f)
	}
	return err
}

// walk visits the files, links and folders at and under name, until visit returns false.
// It reports whether it got to the end.
func (s *scan) walk(ctx context.Context, name string, visit func(*File) bool) bool {
	f, err := s.stat(name)
	if err != nil || f.stamp.Mode&fs.ModeIrregular != 0 {
		return true
	}
	if name != "." {
		if path.Base(name) == ".git" || (f.stamp.Mode.IsDir() || f.Mode == LinkMode) && s.divert(name) {
			return true
		}
		if !visit(f) {
			return false
		}
	}
	if !f.stamp.Mode.IsDir() {
		return true
	}
	entries, _ := os.ReadDir(s.abs(name))
	for _, entry := range entries {
		if ctx.Err() != nil || !s.walk(ctx, path.Join(name, entry.Name()), visit) {
			return false
		}
	}
	return true
}
