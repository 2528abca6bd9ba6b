package fix

import (
	"cmp"
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/scratch"
)

// choose picks the subject and the base, and names both in the report.
func choose(ctx context.Context, s *session.Session, rev, baseRev string) (*session.Change, error) {
	subject, name, err := s.Subject(ctx, rev)
	if err != nil {
		return nil, err
	}
	if subject.Dirty {
		baseRev = cmp.Or(baseRev, "HEAD")
	}
	var base *scratch.Snapshot
	if baseRev != "" {
		base, err = s.Repo.Revision(ctx, baseRev)
	} else {
		base, err = s.Repo.Parent(ctx, subject)
	}
	if err != nil {
		return nil, err
	}
	s.Measure(name, subject)
	s.MeasureAgainst(cmp.Or(baseRev, "its parent"), base)
	return s.Compare(base, subject), nil
}
