package scratch

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// undoScript takes back what commitScript did, if it still stands. Once a run has asked git about the files, which
// first rewrites the index, the untracked files that runs made meanwhile go too: git would show them as changes.
const undoScript = `test -f .git/guardprobe-index || exit 0
cmp -s .git/index .git/guardprobe-added || touch .git/guardprobe-asked
test -f .git/guardprobe-asked && git ls-files -z --others --exclude-standard |
	xargs -0 sh -c 'for path; do find "./$path" -prune -newer .git/guardprobe-added -exec rm {} +; done' sh
mv .git/guardprobe-index .git/index
rm -f ".git/refs/replace/$(git rev-parse HEAD)"`

// commitScript has HEAD stand for a commit that differs from it only in its tree. Its id, tags, parents and message
// stay, so no guard can go red over those. An ignored file stays out. Before the first commit, only the index changes.
const commitScript = `set -e
test -f .git/index || git read-tree --empty
cp .git/index .git/guardprobe-index
git --literal-pathspecs add --all -- "$@" || for path; do git --literal-pathspecs add --all -- "$path" || true; done
tree=$(git write-tree --missing-ok)
cp .git/index .git/guardprobe-added
head=$(git rev-parse --verify --quiet HEAD) || exit 0
twin=$(git cat-file commit "$head" | sed "1s/.*/tree $tree/" | git hash-object -t commit -w --stdin)
test "$twin" = "$head" || git update-ref "refs/replace/$head" "$twin"`

// Commit has the copy's git take the present state of some paths as part of HEAD, as it would be in CI. It first takes
// back the last call, and so does Reset. It does nothing where git cannot, as in a folder that is no repository.
func (c *Copy) Commit(ctx context.Context, paths ...string) error {
	byRepository := map[string][]string{}
	for _, file := range paths {
		if root, ok := c.repositoryOf(file); ok {
			byRepository[root] = append(byRepository[root], strings.TrimPrefix(file, root+"/"))
		}
	}
	c.mu.Lock()
	earlier := c.committed
	c.committed = slices.Collect(maps.Keys(byRepository))
	c.mu.Unlock()
	for _, root := range earlier {
		if err := c.runScript(ctx, root, undoScript); err != nil {
			return err
		}
	}
	for root, files := range byRepository {
		if err := c.runScript(ctx, root, commitScript, files...); err != nil {
			return err
		}
	}
	return nil
}

// repositoryOf returns the root of the innermost repository or submodule that holds a file.
func (c *Copy) repositoryOf(file string) (root string, ok bool) {
	for root = path.Dir(file); ; root = path.Dir(root) {
		info, err := os.Lstat(filepath.Join(c.Root, root, ".git"))
		if err == nil || root == "." {
			return root, err == nil && info.IsDir()
		}
	}
}

func (c *Copy) runScript(ctx context.Context, dir, script string, args ...string) error {
	if _, err := os.Stat(filepath.Join(c.Root, dir)); err != nil {
		return nil // A run has removed the folder, and its git with it.
	}
	_, err := c.Run(ctx, Command{Args: append([]string{"sh", "-c", script, "sh"}, args...), Dir: dir, Confine: true})
	return err
}
