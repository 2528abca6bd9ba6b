package fix

import (
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// save adds each proven guard to the guard file, with its witness as a patch.
func save(ctx context.Context, s *session.Session, change *session.Change, cases []judge.Case) error {
	var proofs []session.Proof
	for _, c := range cases {
		diff, err := repeatable(ctx, s, change, c)
		if err != nil {
			return err
		}
		if diff != "" {
			proofs = append(proofs, session.Proof{Name: c.Guard.Name, Test: c.Guard.ID(), Diff: diff})
		}
	}
	return s.Save(proofs, len(cases))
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
