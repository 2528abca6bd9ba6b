package scratch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardprobe/guardprobe/scratch/internal/cache"
	"github.com/guardprobe/guardprobe/scratch/internal/git"
	"github.com/guardprobe/guardprobe/scratch/internal/source"
)

// ErrUnknownRevision says that a name stands for no commit.
var ErrUnknownRevision = git.ErrUnknownRevision

// A Repo is a checkout, with or without git. Its methods are safe for concurrent use.
type Repo struct {
	Root string   // Absolute, with links resolved.
	Keep []string // Doublestar globs of large ignored files to copy anyway. Set it before taking snapshots.

	Cache string // Takes the place of $GUARDPROBE_CACHE. Set it before anything else is called.

	git   *git.Repo
	noGit error // Why git is nil.

	enclosure *enclosure // Nil without a sandbox.

	mu     sync.Mutex
	work   *source.Tree // The latest scan of the checkout.
	kept   string       // Keep as it was for that scan.
	opened []*git.Repo
}

// Open returns the git work tree that holds dir. Without git it returns the nearest folder upward that has
// a guard file, else the nearest that has a project's manifest, else dir. Inherited GIT_* variables do not redirect it.
func Open(ctx context.Context, dir string) (*Repo, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the folder %s (%w); name a folder of the repository", dir, err)
	}
	if info, err := os.Stat(abs); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name a folder of the repository", dir)
	}
	repo, err := git.Open(ctx, abs)
	if errors.Is(err, git.ErrNoRepository) {
		return &Repo{Root: projectRoot(abs), noGit: err}, nil
	} else if err != nil {
		return nil, err
	}
	return &Repo{Root: repo.Root, git: repo, opened: []*git.Repo{repo}}, nil
}

func projectRoot(start string) string {
	for _, names := range [][]string{
		{"guardprobe.yaml", "guardprobe.yml"}, {"go.work", "go.mod", "pyproject.toml", "package.json"},
	} {
		for dir, last := start, ""; dir != last; dir, last = filepath.Dir(dir), dir {
			for _, name := range names {
				if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
					return dir
				}
			}
		}
	}
	return start
}

// Close releases the files that reading git's objects left open.
func (r *Repo) Close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, repo := range r.opened {
		err = errors.Join(err, repo.Close())
	}
	return err
}

// WorkingTree returns the tracked, untracked and ignored files as they are on disk now.
func (r *Repo) WorkingTree(ctx context.Context) (*Snapshot, error) {
	tree, err := r.scan(ctx, true)
	if err != nil {
		return nil, err
	}
	return newSnapshot(r.Root, tree), nil
}

// scan returns the state of the checkout. Unless a fresh one is asked for, the latest will do,
// so that all snapshots of a run have the same ignored files.
func (r *Repo) scan(ctx context.Context, fresh bool) (*source.Tree, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	keep := fmt.Sprintf("%q", r.Keep)
	if r.work != nil && !fresh && keep == r.kept {
		return r.work, nil
	}
	for _, glob := range r.Keep {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("%q is not a valid glob of files to copy; close its brackets and braces", glob)
		}
	}
	ours, _ := cache.Path(r.Cache) // Where there is no cache, there is none to leave out.
	tree, err := source.Scan(ctx, source.Checkout{Root: r.Root, Repo: r.git, Keep: r.Keep, Cache: ours})
	if err != nil {
		return nil, err
	}
	for _, history := range tree.Histories {
		if history.Repo != r.git {
			r.opened = append(r.opened, history.Repo)
		}
	}
	r.enclosure.withhold(r.Root, tree)
	r.work, r.kept = tree, keep
	return tree, nil
}

// Revision returns the commit that rev names, in any of git's syntaxes, as a checkout would give it.
// The checkout's ignored files and dependency folders come with it.
func (r *Repo) Revision(ctx context.Context, rev string) (*Snapshot, error) {
	if r.git == nil {
		return nil, r.needsGit()
	}
	commit, err := r.git.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	return r.commit(ctx, commit)
}

// Parent returns the first parent of the snapshot's Commit.
func (r *Repo) Parent(ctx context.Context, s *Snapshot) (*Snapshot, error) {
	if err := r.hasHistory(s); err != nil {
		return nil, err
	}
	parent, err := r.git.Parent(ctx, s.Commit)
	if err != nil {
		return nil, err
	}
	return r.commit(ctx, parent)
}

// MergeBase returns the commit at which the history of the snapshot's Commit parts from that of rev.
func (r *Repo) MergeBase(ctx context.Context, s *Snapshot, rev string) (*Snapshot, error) {
	if err := r.hasHistory(s); err != nil {
		return nil, err
	}
	base, err := r.git.MergeBase(ctx, rev, s.Commit)
	if err != nil {
		return nil, err
	}
	return r.commit(ctx, base)
}

// A Logged is a commit as a log shows it.
type Logged struct {
	Commit, Message string
}

// Log returns the commits of a range, in git's syntax, that have one parent. The newest comes first.
func (r *Repo) Log(ctx context.Context, revisions string) (log []Logged, err error) {
	if r.git == nil {
		return nil, r.needsGit()
	}
	ids, messages, err := r.git.Log(ctx, revisions)
	for i, id := range ids {
		log = append(log, Logged{id, messages[i]})
	}
	return log, err
}

// RenamedSince maps the files that commits after the snapshot's have renamed to their latest names.
func (r *Repo) RenamedSince(ctx context.Context, s *Snapshot) (map[string]string, error) {
	if err := r.hasHistory(s); err != nil {
		return nil, err
	}
	return r.git.Renames(ctx, s.Commit)
}

// DefaultBranch returns the branch that origin/HEAD names, or else the first that exists of origin/main,
// origin/master, main, master, trunk and the one that init.defaultBranch names.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	if r.git == nil {
		return "", r.needsGit()
	}
	return r.git.DefaultBranch(ctx)
}

func (r *Repo) hasHistory(s *Snapshot) error {
	if r.git == nil {
		return r.needsGit()
	}
	if s.Commit == "" {
		return errors.New("the current branch has no commits yet, so there is nothing to compare with; commit first")
	}
	return nil
}

func (r *Repo) needsGit() error {
	if errors.Is(r.noGit, exec.ErrNotFound) {
		return errors.New("revisions need the git program, which is not on PATH; install git")
	}
	return fmt.Errorf(
		"%s is not in a git repository, so it has no revisions; use a clone, or run `git init` and commit",
		r.Root,
	)
}

func (r *Repo) commit(ctx context.Context, id string) (*Snapshot, error) {
	work, err := r.scan(ctx, false)
	if err != nil {
		return nil, err
	}
	tree, err := source.Revision(ctx, r.Root, work, id)
	if err != nil {
		return nil, err
	}
	r.enclosure.withhold(r.Root, tree)
	return newSnapshot(r.Root, tree), nil
}
