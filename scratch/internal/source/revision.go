package source

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/git"
)

// A revision builds the Tree of a commit. It shares with the working tree every file that is the same in both.
type revision struct {
	root       string
	work, tree *Tree
	spent      *atomic.Int64
}

// Revision lists a commit as a checkout of it would be, with the ignored files and dependencies of the working tree.
func Revision(ctx context.Context, root string, work *Tree, commit string) (*Tree, error) {
	r := revision{root, work, &Tree{Commit: commit, Omitted: work.Omitted}, new(atomic.Int64)}
	var err error
	if r.tree.ID, err = r.add(ctx, work.Histories[0], commit); err != nil {
		return nil, err
	}
	r.tree.sort()
	r.addIgnored()
	r.tree.sort()
	return r.tree, nil
}

// add adds a commit of the root or of a submodule, and returns its tree's id.
func (r revision) add(ctx context.Context, now History, id string) (string, error) {
	commit, err := now.Repo.Commit(ctx, id)
	if err != nil {
		return "", err
	}
	entries, err := now.Repo.Entries(ctx, commit.Tree)
	if err != nil {
		return "", err
	}
	then := History{Prefix: now.Prefix, Repo: now.Repo, Commit: id, Index: entries}
	if id == now.Commit {
		then.Branch = now.Branch
	}
	r.markSparse(now, entries)
	r.tree.Histories = append(r.tree.Histories, then)
	from := &origin{r.root, now.Prefix, now.Repo, r.spent}
	var fresh []*File
	for _, entry := range entries {
		name := now.Prefix + entry.Path
		switch same := r.work.Find(name); {
		case !safe(entry.Path):
			return "", fmt.Errorf(
				"commit %.12s has the path %q, which git would refuse to check out; name another commit", id, name,
			)
		case entry.Sparse:
		case entry.Mode == git.Submodule:
			if err := r.addSubmodule(ctx, name, entry.ID); err != nil {
				return "", err
			}
		case same != nil && same.id == entry.ID && same.gitMode == entry.Mode:
			r.tree.Files = append(r.tree.Files, same)
		default:
			fresh = append(fresh, &File{Path: name, id: entry.ID, gitMode: entry.Mode, stored: true, origin: from})
		}
	}
	return commit.Tree, r.addStored(ctx, now.Repo, fresh)
}

// safe reports whether a path from a commit stays in the work tree and out of its git folder.
func safe(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git") {
			return false
		}
	}
	return true
}

// addStored adds files that only git has.
func (r revision) addStored(ctx context.Context, repo *git.Repo, files []*File) error {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.local()
	}
	converts, err := repo.Converts(ctx, paths)
	modes := map[git.Mode]fs.FileMode{git.Regular: 0o644, git.Executable: 0o755, git.Link: LinkMode}
	for _, f := range files {
		f.Mode, f.Key = modes[f.gitMode], disk.Hash(1).Text(f.id)
		f.convert = f.Mode != LinkMode && converts[f.local()]
		if f.convert {
			// The result depends on settings, so the id does not vouch for it in another run.
			f.Key = f.Key.Mix(rand.Uint64())
		}
	}
	r.tree.Files = append(r.tree.Files, files...)
	return err
}

// addSubmodule falls back on the checkout's files where the recorded commit was never fetched.
func (r revision) addSubmodule(ctx context.Context, name, commit string) error {
	r.tree.Folders = append(r.tree.Folders, Folder{Path: name})
	now, ok := r.work.history(name + "/")
	if !ok {
		return nil
	}
	if _, err := now.Repo.Commit(ctx, commit); err == nil {
		_, err := r.add(ctx, now, commit)
		return err
	}
	r.tree.Histories = append(r.tree.Histories, now)
	r.tree.Files = append(r.tree.Files, r.work.under(name+"/")...)
	return ctx.Err()
}

// markSparse marks the entries that a sparse checkout leaves out, and those in folders that it leaves out.
func (r revision) markSparse(now History, entries []git.Entry) {
	outside := map[string]bool{}
	for _, entry := range now.Index {
		if !entry.Sparse {
			continue
		}
		for name := entry.Path; name != "."; name = path.Dir(name) {
			if _, known := outside[name]; known {
				break
			}
			outside[name] = name == entry.Path || !exists(path.Join(now.Repo.Root, name))
		}
	}
	if len(outside) == 0 {
		return
	}
	for i := range entries {
		for name := entries[i].Path; name != "." && !entries[i].Sparse; name = path.Dir(name) {
			entries[i].Sparse = outside[name]
		}
	}
}

// addIgnored adds what git does not track, wherever the commit has nothing in its way.
func (r revision) addIgnored() {
	taken := func(f *File) bool { return r.tree.blocks(f.Path) || len(r.tree.under(f.Path+"/")) > 0 }
	r.tree.Borrowed = slices.DeleteFunc(slices.Clone(r.work.Borrowed), taken)
	for _, folder := range r.work.Folders {
		if folder.Ignored && !r.tree.blocks(folder.Path) {
			r.tree.Folders = append(r.tree.Folders, folder)
		}
	}
	var ignored []*File
	for _, f := range r.work.Files {
		if f.Ignored && !taken(f) {
			ignored = append(ignored, f)
		}
	}
	r.tree.Files = append(r.tree.Files, ignored...)
}
