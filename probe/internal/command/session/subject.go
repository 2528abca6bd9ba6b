package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/report"

	"github.com/guardprobe/guardprobe/scratch"
)

// Subject returns a revision with its name. Without one it is the working tree if that has uncommitted source
// or test changes, and else HEAD.
func (s *Session) Subject(ctx context.Context, rev string) (*scratch.Snapshot, string, error) {
	name := cmp.Or(rev, "HEAD")
	commit, err := s.Repo.Revision(ctx, name)
	if err != nil || rev != "" {
		return commit, name, err
	}
	switch work, err := s.Repo.WorkingTree(ctx); {
	case err != nil:
		return nil, "", err
	case !work.Dirty:
		return work, name, nil // The same files, and cheaper to read.
	case s.holdsWork(commit, work):
		return work, "the working tree", nil
	}
	return commit, name, nil
}

// holdsWork reports whether the working tree has uncommitted source or test changes. A new file that no language
// claims, such as a note, a log or a report, is not one.
func (s *Session) holdsWork(head, work *scratch.Snapshot) bool {
	change := s.Compare(head, work)
	if len(change.TestSide) > 0 || s.command == "review" && len(change.Declared) > 0 {
		return true
	}
	return slices.ContainsFunc(change.Code, func(file string) bool {
		_, tracked := head.Mode(file)
		return change.Now.Owner(file) != nil || tracked && !strings.HasSuffix(file, ".gitignore")
	})
}

// Measure makes a snapshot the report's subject.
func (s *Session) Measure(name string, subject *scratch.Snapshot) {
	s.measured = subject
	s.Report.Header.Subject = Describe(name, subject)
}

// MeasureAgainst makes a snapshot the report's base.
func (s *Session) MeasureAgainst(name string, base *scratch.Snapshot) {
	s.Report.Header.Base = new(Describe(name, base))
}

// Describe names a snapshot for the report.
func Describe(name string, snapshot *scratch.Snapshot) report.Tree {
	return report.Tree{Name: name, Commit: snapshot.Commit, Tree: snapshot.Tree, Dirty: snapshot.Dirty}
}
