package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// Log returns the id and the message of each commit in a range that has one parent, the newest first.
func (r *Repo) Log(ctx context.Context, revisions string) (ids, messages []string, err error) {
	if strings.HasPrefix(revisions, "-") {
		return nil, nil, fmt.Errorf("%q is no range of commits; give one such as v1.0..HEAD", revisions)
	}
	out, err := r.run(ctx, "", "log", "-z", "--min-parents=1", "--max-parents=1", "--no-show-signature",
		"--encoding=UTF-8", "--format=%H %B", revisions, "--")
	if err != nil {
		if _, unborn := r.verify(ctx, "HEAD"); unborn != nil && ctx.Err() == nil {
			return nil, nil, errors.New("the current branch has no commits yet; commit first")
		}
		for name := range strings.SplitSeq(strings.ReplaceAll(revisions, "...", ".."), "..") {
			if _, unknown := r.Resolve(ctx, cmp.Or(name, "HEAD")); unknown != nil {
				err = unknown
			}
		}
		return nil, nil, fmt.Errorf("cannot list the commits of %q (%w); check the range with `git log`", revisions, err)
	}
	for _, record := range records(out) {
		id, message, _ := strings.Cut(record, " ")
		ids, messages = append(ids, id), append(messages, message)
	}
	return ids, messages, nil
}

// Renames returns the latest names of the files that single commits have renamed between one commit and HEAD.
func (r *Repo) Renames(ctx context.Context, commit string) (map[string]string, error) {
	out, err := r.run(ctx, "", "log", "-z", "--reverse", "--topo-order", "--find-renames", "--diff-filter=R",
		"--name-status", "--no-show-signature", "--format=", commit+"..HEAD", "--")
	latest, first := map[string]string{}, map[string]string{}
	for fields := records(out); len(fields) >= 3; fields = fields[3:] {
		from, to := fields[1], fields[2]
		if first[from] == "" && latest[from] != "" {
			continue // It is a later file with the name of one that has moved.
		}
		origin := cmp.Or(first[from], from)
		delete(first, from)
		latest[origin], first[to] = to, origin
	}
	return latest, err
}
