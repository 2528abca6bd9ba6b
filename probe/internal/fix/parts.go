package fix

import (
	"context"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/outcome"
	"github.com/guardprobe/guardprobe/probe/internal/session"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// tryParts undoes each part of the change alone, and reports those that get past every test that they could affect.
func tryParts(ctx context.Context, s *session.Session, lab *trial.Lab, change session.Change) error {
	parts, err := parts(ctx, lab, change)
	if err != nil {
		return err
	}
	groups, err := session.Affected(ctx, lab, change.Code)
	if err != nil {
		return err
	}
	s.Expect(len(groups) + len(parts))
	suites := make([]trial.Suite, len(groups))
	if err := lab.Each(ctx, len(groups), func(ctx context.Context, b *trial.Bench, i int) (err error) {
		suites[i], err = b.Green(ctx, groups[i])
		s.Done(groups[i][0].File)
		return err
	}); err != nil {
		return err
	}
	var unbuilt atomic.Int64
	err = lab.Each(ctx, len(parts), func(ctx context.Context, b *trial.Bench, i int) error {
		noticed, built, err := b.Notices(ctx, suites, trial.Defect{Defect: parts[i]})
		switch {
		case err != nil:
			return err
		case !built:
			unbuilt.Add(1)
		case !noticed:
			defect := outcome.Defect(lab.Tree, parts[i])
			s.Outcome.Find(report.Finding{
				Kind: report.KindUnguardedCode, Level: report.LevelWarning, File: defect.File, Line: defect.Line, Defect: &defect,
				Message: "no test notices when this part of the change is undone\nAdd a test that needs it, or drop it if nothing does.",
			}, outcome.Changes(defect.Diff))
		}
		s.Done(parts[i].Edits[0].File)
		return nil
	})
	if n := unbuilt.Load(); n > 0 {
		s.Outcome.Note("%d of the change's %d parts do not build when undone alone, and were not tried.", n, len(parts))
	}
	return err
}

// parts splits code by its language's rules, and other source files by hunk.
func parts(ctx context.Context, lab *trial.Lab, change session.Change) (parts []inject.Defect, err error) {
	if err := lab.With(ctx, func(b *trial.Bench) error {
		for _, lang := range lab.Languages {
			own, err := lang.Parts(ctx, &b.Stage, change.Change)
			if err != nil {
				return err
			}
			parts = append(parts, own...)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	for _, file := range change.Code {
		if lab.Owner(file) != nil || !lab.Claimed(file) {
			continue
		}
		old, err := inject.Read(change.Base, file)
		if err != nil {
			return nil, err
		}
		edits, err := inject.Rewrite(lab.Tree, old)
		if err != nil {
			return nil, err
		}
		for _, edit := range edits {
			parts = append(parts, inject.Defect{Kind: "revert-hunk", Edits: []inject.Edit{edit}})
		}
	}
	return parts, nil
}
