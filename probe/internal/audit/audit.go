// Package audit asks of each test and each assertion whether some generated defect makes it fail.
package audit

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/declared"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/session"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// Options say which tests to audit, and how hard to try.
type Options struct {
	Paths, Tests []string
	Since        string
	Plain, All   bool
	Budget       time.Duration
}

// An auditor is one audit in one lab.
type auditor struct {
	Options
	Plan
	memory   *memory
	swept    func(*runner.Mutant) bool // The defects whose fates are wanted. Nil is none.
	session  *session.Session
	lab      *trial.Lab
	waivers  *session.Waivers
	deadline time.Time
	untaken  int               // Judged tests whose search has not begun.
	putOff   []*runner.Profile // Those that were too slow for the budget at their turn.
	lastCall bool              // It is their turn.
	fates    *fates
	seen     map[runner.Place]bool
}

// Run audits the working tree and records the results.
func Run(ctx context.Context, s *session.Session, opts Options) error {
	subject, err := s.Repo.WorkingTree(ctx)
	if err != nil {
		return err
	}
	s.Measure("the working tree", subject)
	if opts.All && s.Outcome.Report.Shard != nil {
		return errors.New("--all needs every test to tell what none of them guards; leave out --shard, or divide the work by paths")
	}
	a := newAuditor(s, s.Lab(subject), opts)
	if a.waivers, err = s.Waivers(ctx, a.lab); err != nil {
		return err
	}
	tests, err := a.choose(ctx, subject)
	if err != nil {
		return err
	}
	if len(tests) == 0 {
		s.Outcome.Note("There is no test to audit.")
	}
	a.Judged = s.Share(tests)
	if a.Proofs = declaredProofs(s, a.lab); a.All {
		a.Sweep = func([]*runner.Mutant) func(*runner.Mutant) bool { return func(*runner.Mutant) bool { return true } }
	}
	mutants, err := a.audit(ctx)
	if err == nil && a.All {
		a.reportUnguarded(mutants)
	}
	return err
}

// declaredProofs tries a test against the defects that the guard file declares for it.
func declaredProofs(s *session.Session, lab *trial.Lab) func(context.Context, *trial.Bench, string) (*trial.Exam, error) {
	var plans runner.Memo[bool, []declared.Plan]
	return func(ctx context.Context, b *trial.Bench, id string) (*trial.Exam, error) {
		all, err := plans.Get(true, func() ([]declared.Plan, error) {
			tests := slices.DeleteFunc(slices.Clone(s.Settings.Guards), func(g guardfile.Guard) bool { return g.Test == "" })
			return declared.Plans(ctx, s, lab, tests)
		})
		for _, plan := range all {
			if plan.Guard.ID() == id && plan.Problem == nil {
				return plan.Examine(ctx, b)
			}
		}
		return nil, err
	}
}

func newAuditor(s *session.Session, lab *trial.Lab, opts Options) *auditor {
	a := &auditor{Options: opts, session: s, lab: lab, fates: newFates(), memory: recall(s.Repo.Root), seen: map[runner.Place]bool{}}
	if opts.Budget > 0 {
		a.deadline = time.Now().Add(opts.Budget)
	}
	if err := scratch.CanConfine(); err != nil && !s.Outcome.Report.Sandboxed {
		s.Outcome.Note("Generated defects run unconfined here (%v), so a test under one can change any file that you can.", err)
	}
	return a
}

// choose returns the tests that the paths, --since and --test leave.
func (a *auditor) choose(ctx context.Context, subject *scratch.Snapshot) (tests []runner.Test, err error) {
	switch {
	case len(a.Tests) > 0:
		tests, err = session.Named(ctx, a.lab, a.Tests)
	case a.Since != "":
		tests, err = a.touched(ctx, subject)
	default:
		tests, err = a.lab.TestsOf(ctx, a.languagesInPaths())
	}
	if err != nil {
		return nil, err
	}
	roots, err := a.roots()
	return slices.DeleteFunc(tests, func(t runner.Test) bool { return !under(roots, t.File) }), err
}

func (a *auditor) touched(ctx context.Context, subject *scratch.Snapshot) ([]runner.Test, error) {
	base, err := a.session.Repo.Revision(ctx, a.Since)
	if err != nil {
		return nil, err
	}
	described := session.Describe(a.Since, base)
	a.session.Outcome.Report.Base = &described
	tests, err := session.Touched(ctx, a.lab, a.session.Compare(a.lab, base, subject))
	return slices.DeleteFunc(tests, func(t runner.Test) bool { return t.Excluded }), err
}

// languagesInPaths leaves out the languages with no file under the paths, so that their tools are not needed.
func (a *auditor) languagesInPaths() []runner.Language {
	roots, _ := a.roots()
	return slices.DeleteFunc(slices.Clone(a.lab.Languages), func(lang runner.Language) bool {
		return !slices.ContainsFunc(a.lab.Tree.Paths(), func(file string) bool { return lang.Owns(file) && under(roots, file) })
	})
}

// roots returns the paths from the repository's root. A folder takes in all below it, with or without Go's "/...".
func (a *auditor) roots() ([]string, error) {
	var roots []string
	for _, typed := range a.Paths {
		absolute := a.session.Absolute(strings.TrimSuffix(typed, "..."))
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			absolute = resolved
		}
		rel, err := filepath.Rel(a.session.Repo.Root, absolute)
		if err != nil || !filepath.IsLocal(rel) || !session.Exists(absolute) {
			return nil, fmt.Errorf("%s is no file or folder of the repository at %s; name a test with --test", typed, a.session.Repo.Root)
		}
		roots = append(roots, filepath.ToSlash(rel))
	}
	return roots, nil
}

func under(roots []string, file string) bool {
	return roots == nil || slices.ContainsFunc(roots, func(root string) bool {
		return root == "." || file == root || strings.HasPrefix(file, root+"/")
	})
}

func (a *auditor) prepare(ctx context.Context, tests []runner.Test) (audits []runner.Audit, err error) {
	for _, lang := range a.lab.Languages {
		own := slices.DeleteFunc(slices.Clone(tests), func(t runner.Test) bool { return a.lab.Owner(t.File) != lang })
		if len(own) == 0 {
			continue
		}
		auditable, ok := lang.(runner.Auditor)
		if !ok && len(a.Tests) == 0 {
			a.session.Outcome.Note("Tests that run through a command of the guard file are not audited.")
			continue
		} else if !ok {
			return nil, fmt.Errorf("%s is in a language that guardprobe cannot audit; declare its defects in the guard file instead", own[0].ID())
		}
		if err := a.session.Require(ctx, a.lab, own[0]); err != nil {
			return nil, err
		}
		if err := a.lab.With(ctx, func(b *trial.Bench) error {
			prepared, err := auditable.Audit(ctx, &b.Stage, own)
			audits = append(audits, prepared)
			return err
		}); err != nil {
			return nil, err
		}
	}
	return audits, nil
}
