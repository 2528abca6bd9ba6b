package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// MergeBase returns the best common ancestor of a revision and a commit.
func (r *Repo) MergeBase(ctx context.Context, rev, commit string) (string, error) {
	other, err := r.Resolve(ctx, rev)
	if err != nil {
		return "", err
	}
	out, err := r.run(ctx, "", "merge-base", other, commit)
	switch {
	case err == nil:
		return strings.TrimSpace(out), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case r.shallow() != "":
		return "", fmt.Errorf(
			"this shallow clone does not reach back to where commit %.12s and %q part; %s", commit, rev, deepen,
		)
	case exitedWith(err, 1):
		return "", fmt.Errorf(
			"commit %.12s and %q have no history in common; give --base the branch that the change will be merged into",
			commit, rev,
		)
	}
	return "", err
}

// exitedWith reports whether git ended with this code and no complaint.
func exitedWith(err error, code int) bool {
	var exit interface{ ExitCode() int }
	return errors.As(err, &exit) && exit.ExitCode() == code
}

// DefaultBranch returns a name for the branch that changes are merged into. It is the short name,
// unless that would mean something else, such as a tag.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	const remote, local = "refs/remotes/origin/", "refs/heads/"
	named, _ := r.run(ctx, "", "symbolic-ref", "--quiet", remote+"HEAD")
	config, _ := r.config()
	for _, ref := range []string{strings.TrimSpace(named), remote + "main", remote + "master",
		local + "main", local + "master", local + "trunk", local + config["init.defaultbranch"]} {
		if _, err := r.run(ctx, "", "show-ref", "--verify", "--quiet", ref); err == nil {
			short, err := r.run(ctx, "", "rev-parse", "--abbrev-ref=strict", ref)
			return strings.TrimSpace(short), err
		}
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return "", errors.New(
		"cannot tell the default branch: origin/HEAD is not set, and there is no main, master or trunk; " +
			"give --base the branch that the change will be merged into",
	)
}
