// Package history asks whether today's tests would notice if past fixes were undone.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/command/try"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// mostFixes bounds the fixes that are tried when the user names no range.
const mostFixes = 30

// Options say which commits to try, and how.
type Options struct {
	Range  string
	Save   bool
	Budget time.Duration
}

// A study undoes past fixes on one tree.
type study struct {
	*session.Session
	project *trial.Project
	hunter  *try.Hunter
	proofs  []session.Proof
	tried   int // The fixes that could still be undone.
}

// Run undoes each past fix on the working tree, the newest first, and reports the results.
func Run(ctx context.Context, s *session.Session, opts Options) error {
	budget, err := session.NewBudget(opts.Budget)
	if err != nil {
		return err
	}
	log, err := s.Repo.Log(ctx, cmp.Or(opts.Range, "HEAD"))
	if err != nil {
		return err
	}
	subject, err := s.Repo.WorkingTree(ctx)
	if err != nil {
		return err
	}
	s.Measure("the working tree", subject)
	project := s.Project(subject)
	h := &study{Session: s, project: project, hunter: try.NewHunter(s, project)}
	fixes := lang.Where(log, func(commit scratch.Logged) bool { return isFix(commit.Message) })
	undoAll := func(ctx context.Context) error { return h.undoAll(ctx, fixes, opts.Range == "") }
	err = s.Within(ctx, budget, session.Step{What: "the fixes that the report does not count", Do: undoAll})
	if len(s.Report.Header.History) > 0 {
		s.Report.SumUpHistory()
	} else if err == nil && !s.Report.Header.OutOfTime {
		s.Report.Note("No commit here says that it is a fix and changes code. Commits read, without merges and the first: "+
			"%d. If the clone is shallow, fetch its history. `guardprobe fix COMMIT` tries any commit.", len(log))
	}
	if err != nil || !opts.Save {
		return err
	}
	return s.Save(h.proofs, len(h.proofs))
}

func (h *study) undoAll(ctx context.Context, fixes []scratch.Logged, capped bool) error {
	for _, fix := range fixes {
		if capped && h.tried == mostFixes {
			h.Report.Note("These are the latest %d fixes that still apply. `guardprobe history %.12s` tries all older ones.",
				mostFixes, fix.Commit)
			break
		}
		h.Expect(1)
		if err := h.undo(ctx, fix); err != nil {
			return err
		}
		h.Done(subjectOf(fix.Message))
	}
	return nil
}

// undo puts one fix's bug back, and looks for a test that notices. A commit that changed no code is passed over.
func (h *study) undo(ctx context.Context, commit scratch.Logged) error {
	defect, changesCode, err := h.revert(ctx, commit.Commit)
	if err != nil || !changesCode {
		return err
	}
	fix := report.PastFix{Commit: commit.Commit, Subject: subjectOf(commit.Message)}
	name := fmt.Sprintf("fix-%.7s", fix.Commit)
	hunt := judge.Hunt{Defect: defect}
	if defect.Problem == nil {
		h.tried++
		hunt, err = h.hunter.Catch(ctx, defect, name)
	}
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	fix = h.Report.PastFix(h.project.Tree, fix, hunt)
	if fix.Status != report.PastGuarded {
		return nil
	}
	diff, err := defect.Diff(h.project.Tree)
	h.proofs = append(h.proofs, session.Proof{Name: name, Test: fix.Guard, Diff: diff})
	return err
}
