// Package source lists what belongs to a working tree or a revision, and reads it without mixing states.
package source

import (
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/scratch/internal/git"
)

// A Tree is one state of a repository. Paths are slash-separated, from its root.
type Tree struct {
	Commit, ID string
	Dirty      bool
	Files      []*File  // Sorted by path.
	Borrowed   []*File  // What stands in for the dependency folders.
	Folders    []Folder // Folders that exist even if no file is in them.
	Omitted    []string // Caches and large ignored paths.
	Histories  []History
}

// A Folder exists in a copy even if it is empty.
type Folder struct {
	Path    string
	Ignored bool
}

// A History is the git state of the root or of a submodule.
type History struct {
	Prefix         string // Empty, or a folder with a final slash.
	Repo           *git.Repo
	Commit, Branch string
	Index          []git.Entry
}

// Find returns the file at a path, or nil.
func (t *Tree) Find(name string) *File {
	if i, ok := t.search(name); ok {
		return t.Files[i]
	}
	return nil
}

// Owns reports whether a path is, or holds, a file that is not ignored.
func (t *Tree) Owns(name string) bool {
	if f := t.Find(name); f != nil {
		return !f.Ignored
	}
	return slices.ContainsFunc(t.under(name+"/"), func(f *File) bool { return !f.Ignored })
}

func (t *Tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(
		t.Files,
		name,
		func(f *File, name string) int { return strings.Compare(f.Path, name) },
	)
}

// under returns the files whose paths begin with prefix.
func (t *Tree) under(prefix string) []*File {
	start, _ := t.search(prefix)
	end := start
	for end < len(t.Files) && strings.HasPrefix(t.Files[end].Path, prefix) {
		end++
	}
	return t.Files[start:end]
}

// blocks reports whether a file is at name or in the place of one of its folders.
func (t *Tree) blocks(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if t.Find(name) != nil {
			return true
		}
	}
	return false
}

func (t *Tree) sort() {
	slices.SortFunc(t.Files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
}

func (t *Tree) history(prefix string) (History, bool) {
	for _, h := range t.Histories {
		if h.Prefix == prefix {
			return h, true
		}
	}
	return History{}, false
}

// Changed returns the sorted paths that differ between two trees. An ignored file counts as absent.
func Changed(a, b *Tree) []string {
	var changed []string
	for _, old := range a.Files {
		if !old.Ignored {
			if now := b.Find(old.Path); now == nil || now.Ignored || !old.equal(now) {
				changed = append(changed, old.Path)
			}
		}
	}
	for _, now := range b.Files {
		if old := a.Find(now.Path); !now.Ignored && (old == nil || old.Ignored) {
			changed = append(changed, now.Path)
		}
	}
	slices.Sort(changed)
	return changed
}
