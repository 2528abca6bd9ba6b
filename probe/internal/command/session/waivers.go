package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// Waivers are the written excuses that count.
type Waivers struct {
	// Refused holds the comments that do not count, because the change under review added them.
	Refused []model.Place

	report   *judge.Builder
	comments *outline.Comments
	reasons  map[string]string // By test id or guard name.
}

// CommentWaivers returns the waivers in a tree's comments.
func (s *Session) CommentWaivers(tree inject.Tree) *Waivers {
	return &Waivers{report: s.Report, comments: &outline.Comments{Tree: tree}, reasons: map[string]string{}}
}

// Waivers returns those in the comments and in the guard file, and reports the guard file's that have no reason or
// match nothing.
func (s *Session) Waivers(ctx context.Context, project *trial.Project) (*Waivers, error) {
	w := s.CommentWaivers(project.Tree)
	for _, waiver := range s.Settings.Waive {
		key, at := waiver.Test, model.Place{File: s.GuardFileName(), Line: waiver.Line}
		if !slices.ContainsFunc(s.Settings.Guards, func(g guardfile.Guard) bool { return g.Name == key && g.Test != key }) {
			test, err := project.Resolve(ctx, key, nil)
			if _, missing := errors.AsType[*trial.NoSuchTest](err); missing {
				s.Report.StrayWaiver(key, at, err)
				continue
			} else if err != nil {
				return nil, err
			}
			key = test.ID()
		}
		if strings.TrimSpace(waiver.Reason) == "" {
			s.Report.UnreasonedWaiver(key, at)
			continue
		}
		w.reasons[key] = waiver.Reason
	}
	return w, nil
}

// Reason returns why a guard is excused, or "". A test's waiver covers its subtests and rows.
func (w *Waivers) Reason(guard model.Guard) string {
	if reason := w.Comment(guard.Test, guard.Heads...); reason != "" {
		return reason
	}
	id := guard.ID()
	for i := len(id); i >= len(guard.TopID()); i-- {
		if reason, ok := w.reasons[id[:i]]; ok && (i == len(id) || strings.ContainsRune("/[", rune(id[i]))) {
			return reason
		}
	}
	return w.reasons[guard.Title]
}

// Comment returns the reason of the waiver on or above one of some lines of a test, or "".
func (w *Waivers) Comment(test model.Test, lines ...model.Place) string {
	waiver, found := w.comments.WaiverAt(lines...)
	if !found || slices.Contains(w.Refused, waiver.Place) {
		return ""
	}
	if waiver.Reason == "" {
		w.report.UnreasonedWaiver(test.ID(), waiver.Place)
	}
	return waiver.Reason
}
