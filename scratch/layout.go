package scratch

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/guardprobe/guardprobe/scratch/internal/disk"
	"github.com/guardprobe/guardprobe/scratch/internal/mirror"
	"github.com/guardprobe/guardprobe/scratch/internal/source"
)

// A layout is what every copy of a snapshot holds.
type layout struct {
	plan *mirror.Plan
	size int64 // An estimate of the bytes on disk.
}

func layOut(checkout string, tree *source.Tree) (layout, error) {
	const block = 4096
	l := layout{plan: mirror.NewPlan(len(tree.Files) + len(tree.Borrowed) + 16)}
	for _, f := range slices.Concat(tree.Files, tree.Borrowed) {
		item := mirror.Item{Path: f.Path, Mode: f.Mode, Key: f.Key, Content: f}
		if f.Mode == source.LinkMode {
			target, err := f.Read()
			if err != nil {
				return l, err
			}
			if item.Link = (&mirror.Link{Target: string(target)}); !f.Outward {
				item.Link = relocate(checkout, f.Path, string(target))
			}
		}
		l.plan.Add(item)
		l.size += f.Size() + block
	}
	for _, folder := range tree.Folders {
		l.plan.AddFolder(folder.Path)
	}
	for _, history := range tree.Histories {
		if err := l.addGitFolder(history); err != nil {
			return l, err
		}
	}
	return l, nil
}

// addGitFolder makes the copy's git folder part of the plan, so that a reset also undoes a test's commits.
func (l layout) addGitFolder(h source.History) error {
	files, err := h.Repo.Twin(h.Commit, h.Branch, h.Index)
	if err != nil {
		return err
	}
	dir := h.Prefix + ".git/"
	l.plan.AddFolder(dir + "refs/heads")
	l.plan.AddFolder(dir + "refs/tags")
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data := files[name]
		l.plan.Add(
			mirror.Item{
				Path:    dir + name,
				Mode:    0o644,
				Key:     disk.Hash(0).Text(string(data)),
				Content: mirror.Bytes(data),
			},
		)
	}
	return nil
}

// relocate returns where the copy of a link must point. A link into the checkout points into the copy,
// and a relative link out of the checkout points at the same place as before.
func relocate(checkout, path, target string) *mirror.Link {
	end := target
	if !filepath.IsAbs(target) {
		from := filepath.Join(filepath.Dir(filepath.FromSlash(path)), target)
		if filepath.IsLocal(from) {
			return &mirror.Link{Target: target}
		}
		end = filepath.Join(checkout, from)
	}
	if rel, inside := intoCheckout(checkout, end); inside {
		return &mirror.Link{Target: rel, Rooted: true}
	}
	return &mirror.Link{Target: end}
}

// intoCheckout returns the path from the checkout's root to an absolute name, which may get there through links.
func intoCheckout(checkout, name string) (string, bool) {
	name = filepath.Clean(name)
	if rel, inside := disk.Within(checkout, name); inside {
		return rel, true
	}
	// The shortest part that leads into the checkout decides, because a link in the checkout may lead out again.
	for end := 1; end <= len(name); end++ {
		if end == len(name) || name[end] == filepath.Separator {
			resolved, err := filepath.EvalSymlinks(name[:end])
			if err != nil {
				break
			}
			if _, inside := disk.Within(checkout, resolved); inside {
				return disk.Within(checkout, filepath.Join(resolved, name[end:]))
			}
		}
	}
	return "", false
}
