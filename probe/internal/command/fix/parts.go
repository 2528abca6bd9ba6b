package fix

import (
	"context"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// tryParts undoes each part of the change alone, and reports those that get past every test that they could affect.
func tryParts(ctx context.Context, s *session.Session, change *session.Change) error {
	project := change.Now
	parts, err := parts(ctx, change)
	if err != nil {
		return err
	}
	s.Expect(len(parts))
	green, err := greenGroups(ctx, s, change)
	if err != nil {
		return err
	}
	var unbuilt atomic.Int64
	err = project.Each(ctx, len(parts), func(ctx context.Context, w *trial.Worker, i int) error {
		fate, err := session.Follow(ctx, w, green, model.Defect{Defect: parts[i]})
		switch {
		case err != nil:
			return err
		case fate == judge.Unknown:
			unbuilt.Add(1)
		case fate != judge.Caught:
			s.Report.UnguardedPart(project.Tree, parts[i])
		}
		s.Done(parts[i].Edits[0].File)
		return nil
	})
	if n := unbuilt.Load(); n > 0 {
		s.Report.Note("%d of the change's %d parts do not build when undone alone, and were not tried.", n, len(parts))
	}
	return err
}

// greenGroups returns, group by group, the records of the affected tests that pass on the clean tree.
func greenGroups(ctx context.Context, s *session.Session, change *session.Change) ([][]*model.Record, error) {
	affected, err := session.Affected(ctx, change.Now, change.Code)
	if err != nil {
		return nil, err
	}
	results, err := s.RunGroups(ctx, change.Now, affected, session.Manner{})
	return results.Green(change.Now, affected), err
}

// parts splits code by its language's rules, and other source files by hunk.
func parts(ctx context.Context, change *session.Change) (parts []inject.Defect, err error) {
	project := change.Now
	for _, language := range project.Languages() {
		reverter, ok := language.(lang.Reverter)
		if !ok {
			continue
		}
		own, err := trial.Ask(ctx, project, func(ctx context.Context, c *lang.Copy) ([]inject.Defect, error) {
			return reverter.Parts(ctx, c, lang.Change{Base: change.Base, Source: change.Source})
		})
		if err != nil {
			return nil, err
		}
		parts = append(parts, own...)
	}
	for _, file := range change.Code {
		if project.Owner(file) != nil || !project.Sides.Claimed(file) {
			continue
		}
		whole, err := lang.PutBack(project.Tree, lang.Change{Base: change.Base, Source: []string{file}})
		if err != nil {
			return nil, err
		}
		for _, edit := range whole.Edits {
			parts = append(parts, inject.Defect{Kind: "revert-hunk", Edits: []inject.Edit{edit}})
		}
	}
	return parts, nil
}
