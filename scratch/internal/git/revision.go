package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const deepen = "run `git fetch --unshallow`, or check out with the full history (fetch-depth: 0 in GitHub Actions)"

// ErrUnknownRevision says that a name stands for no commit.
var ErrUnknownRevision = errors.New("unknown revision")

// Resolve returns the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	// The name is resolved before it is peeled, because a suffix would become part of a search such as ":/fix".
	id, err := r.verify(ctx, rev)
	if err == nil {
		if id, err = r.verify(ctx, id+"^{commit}"); err == nil {
			return id, nil
		}
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if r.shallow() != "" {
		return "", fmt.Errorf("%w %q in this shallow clone; check the name, or %s", ErrUnknownRevision, rev, deepen)
	}
	if _, err := r.verify(ctx, "HEAD"); err != nil {
		return "", fmt.Errorf("%w %q: the current branch has no commits yet; commit first", ErrUnknownRevision, rev)
	}
	return "", fmt.Errorf("%w %q: it names no single commit; check it with `git log`, or fetch it",
		ErrUnknownRevision, rev)
}

func (r *Repo) verify(ctx context.Context, rev string) (string, error) {
	if strings.HasPrefix(rev, "-") || strings.HasPrefix(rev, "^") {
		return "", fmt.Errorf("%q is no revision", rev)
	}
	out, err := r.run(ctx, "", "rev-parse", "--verify", "--quiet", rev)
	return strings.TrimSpace(out), err
}

// Parent returns the first parent of a commit.
func (r *Repo) Parent(ctx context.Context, id string) (string, error) {
	commit, err := r.Commit(ctx, id)
	if err != nil {
		return "", err
	}
	if commit.Parent == "" {
		return "", fmt.Errorf(
			"commit %.12s is the first commit and has no parent to compare with; name a later commit or a base",
			id,
		)
	}
	if strings.Contains(r.shallow(), id) {
		if _, err := r.Commit(ctx, commit.Parent); err != nil {
			return "", fmt.Errorf("the parent of commit %.12s is missing from this shallow clone; %s", id, deepen)
		}
	}
	return commit.Parent, nil
}

// shallow returns the commits at which a shallow clone's history is cut, one to a line.
func (r *Repo) shallow() string {
	data, _ := os.ReadFile(filepath.Join(r.common, "shallow"))
	return string(data)
}
