package source

import (
	"context"
	"io"

	"github.com/guardprobe/guardprobe/scratch/internal/git"
)

// identify returns the id of the tree that git would write for the work tree, and notes whether it is the commit's.
func (s *scan) identify(ctx context.Context, commit string) (string, error) {
	if err := s.hashUnknown(ctx); err != nil {
		return "", err
	}
	for _, f := range s.unknown {
		s.entries = append(s.entries, git.Entry{Path: f.local(), ID: f.id, Mode: f.gitMode})
	}
	if commit == "" {
		s.tree.Dirty = s.tree.Dirty || len(s.entries) > 0
		return s.repo.TreeID(s.entries), nil
	}
	head, err := s.repo.Commit(ctx, commit)
	if err != nil || !s.changed {
		return head.Tree, err
	}
	id := s.repo.TreeID(s.entries)
	s.tree.Dirty = s.tree.Dirty || id != head.Tree
	return id, nil
}

// hashUnknown gives each unknown file its id.
// Git is asked only about files that are not the index's blob byte for byte.
func (s *scan) hashUnknown(ctx context.Context) error {
	var ask []*File
	var paths, rawIDs []string
	for _, f := range s.unknown {
		raw, err := s.rawID(ctx, f)
		if err != nil {
			return err
		}
		if f.Mode == LinkMode || raw == f.id {
			s.setID(f, raw)
		} else {
			ask, paths, rawIDs = append(ask, f), append(paths, f.local()), append(rawIDs, raw)
		}
	}
	ids, err := s.repo.HashFiles(ctx, paths)
	if err != nil {
		return err
	}
	var converted []string
	for i, f := range ask {
		if f.id != "" && ids[i] != rawIDs[i] && ids[i] != f.id {
			converted = append(converted, paths[i])
		}
	}
	keeps, err := s.repo.KeepsCRLF(ctx, converted)
	for i, f := range ask {
		if keeps[paths[i]] {
			ids[i] = rawIDs[i]
		}
		s.setID(f, ids[i])
	}
	return err
}

// rawID hashes a link or a tracked file without conversion. For other files it returns a value that is no id.
func (s *scan) rawID(ctx context.Context, f *File) (id string, err error) {
	if f.id == "" && f.Mode != LinkMode {
		return "untracked", nil
	}
	err = f.Stream(ctx, func(content io.Reader) (err error) {
		id, err = s.repo.BlobID(f.stamp.Size, content)
		return err
	})
	return id, err
}

func (s *scan) setID(f *File, id string) {
	f.stored = id == f.id
	s.changed = s.changed || !f.stored
	f.id = id
}
