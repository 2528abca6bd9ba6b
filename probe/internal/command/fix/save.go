package fix

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// save adds each proven guard to the guard file, with its witness as a patch.
func save(ctx context.Context, s *session.Session, change *session.Change, cases []judge.Case) error {
	var guards []guardfile.Guard
	patches := map[string]string{}
	for _, c := range cases {
		diff, err := repeatable(ctx, s, change, c)
		if err != nil {
			return err
		}
		patch := fmt.Sprintf("guards/%.4x.patch", sha256.Sum256([]byte(diff)))
		known := slices.Concat(s.Settings.Guards, guards)
		isSame := func(g guardfile.Guard) bool { return g.Test == c.Guard.ID() && g.Defects[0].File == patch }
		if diff == "" || slices.ContainsFunc(known, isSame) {
			continue
		}
		patches[patch] = diff
		guards = append(guards, guardfile.Guard{
			Name:    freeName(known, c.Guard.Name),
			Test:    c.Guard.ID(),
			Defects: []guardfile.Defect{{Kind: "patch", File: patch}},
		})
	}
	if len(guards) == 0 {
		s.Report.Note("There was no new proof to save.")
		return nil
	}
	if err := write(s, guards, patches); err != nil {
		return fmt.Errorf("cannot save the proof: %w", err)
	}
	s.Report.Note("Saved %d of %d guards to %s. Commit it with guards/, and `guardprobe run` repeats the proof.",
		len(guards), len(cases), s.GuardFileName())
	return nil
}

// repeatable returns a witness that run can repeat, or "". A declared patch may not touch the test side,
// so a witness that had to leave tests out is replaced by one that need not.
func repeatable(ctx context.Context, s *session.Session, change *session.Change, c judge.Case) (string, error) {
	if c.Verdict != report.Proven {
		return "", nil
	}
	project := change.Now
	if project.EditsTests(c.Standing[c.Trial].Defect) {
		err := project.With(ctx, func(w *trial.Worker) (err error) {
			c, err = undo(ctx, w, change, c.Guard.Test, []lang.Step{lang.OldBodies, lang.GutNew})
			return err
		})
		if err != nil {
			return "", err
		}
		if c.Verdict != report.Proven || project.EditsTests(c.Standing[c.Trial].Defect) {
			s.Report.Note("%s was not saved: its proof needs other tests left out, which a declared defect can't do.",
				c.Guard.Name)
			return "", nil
		}
	}
	return c.Standing[c.Trial].Defect.Diff(project.Tree)
}

func freeName(known []guardfile.Guard, wanted string) string {
	name := wanted
	for n := 2; slices.ContainsFunc(known, func(g guardfile.Guard) bool { return g.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return name
}

// write puts the patches down first, so that the guard file never names one that is missing.
func write(s *session.Session, guards []guardfile.Guard, patches map[string]string) error {
	existing, err := os.ReadFile(s.GuardFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	updated, err := guardfile.AddGuards(existing, guards)
	if err != nil {
		return err
	}
	for patch, diff := range patches {
		if err := session.WriteFile(filepath.Join(s.Repo.Root, patch), []byte(diff)); err != nil {
			return err
		}
	}
	return session.WriteFile(s.GuardFile, updated)
}
