// Package try asks whether a test catches one defect that the user spells out.
package try

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// mostShown bounds the tests that get an entry, unless the user names them.
const mostShown = 3

// Options say which defect to try, and on which tests.
type Options struct {
	Defect guardfile.Defect // Its file is as the user typed it. For a patch that is only a label.
	Patch  []byte
	Tests  []string
	Save   bool
}

// Run tries the defect on the working tree.
func Run(ctx context.Context, s *session.Session, opts Options) error {
	subject, err := s.Repo.WorkingTree(ctx)
	if err != nil {
		return err
	}
	s.Measure("the working tree", subject)
	h := &hunt{Hunter: NewHunter(s, s.Project(subject))}
	if opts.Defect.Kind != "patch" {
		opts.Defect.File, err = fromRoot(s, opts.Defect.File)
		if err != nil {
			return err
		}
	}
	h.Defect, err = run.Make(ctx, s, h.project, opts.Defect, opts.Patch)
	switch {
	case err != nil:
		return err
	case h.Defect.Problem != nil:
		return fmt.Errorf("cannot make the defect: %w", h.Defect.Problem)
	case h.project.EditsTests(h.Defect):
		return fmt.Errorf("%s is on the test side; break the code that the tests guard instead", opts.Defect.File)
	case len(opts.Tests) > 0:
		err = h.tryNamed(ctx, opts.Tests)
	default:
		err = h.tryReaching(ctx)
	}
	if err != nil {
		return err
	}
	s.Report.Tried(h.project.Tree, h.Hunt)
	if opts.Save {
		return h.save(opts.Defect)
	}
	return nil
}

// fromRoot returns the path of a file from the repository's root.
func fromRoot(s *session.Session, typed string) (string, error) {
	file, err := filepath.Rel(s.Repo.Root, s.Absolute(typed))
	if err != nil || !filepath.IsLocal(file) {
		return "", fmt.Errorf("%s is outside the repository; name a file inside it", typed)
	}
	return filepath.ToSlash(file), nil
}

func (h *hunt) tryNamed(ctx context.Context, ids []string) error {
	tests, err := session.Named(ctx, h.project, ids, nil)
	if err != nil {
		return err
	}
	if err := h.session.Require(ctx, h.project, tests...); err != nil {
		return err
	}
	h.session.Expect(len(tests))
	return h.project.With(ctx, func(w *trial.Worker) error {
		for _, test := range tests {
			if _, err := h.try(ctx, w, test); err != nil {
				return err
			}
			h.session.Done(test.Name)
		}
		return nil
	})
}

// tryReaching looks for tests that catch the defect, and if there is none, for those that run it and pass.
func (h *hunt) tryReaching(ctx context.Context) error {
	err := h.catch(ctx, mostShown)
	if proven := h.Proven(); len(proven) > 0 {
		h.Cases = proven
	}
	if err != nil || len(h.Cases) > 0 || h.Doubt != "" {
		return err
	}
	err = h.project.With(ctx, func(w *trial.Worker) error {
		for _, group := range h.passed {
			tests, err := h.reaching(ctx, w, group, mostShown-len(h.Cases))
			for i := 0; i < len(tests) && err == nil; i++ {
				_, err = h.try(ctx, w, tests[i])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if len(h.Cases) == mostShown {
		h.session.Report.Note("Other tests may run this code too. All that pass on clean code stayed green under the defect.")
	}
	return err
}

func (h *hunt) save(declared guardfile.Defect) error {
	diff, err := h.Defect.Diff(h.project.Tree)
	if err != nil {
		return err
	}
	if declared.Kind == "patch" {
		declared = guardfile.Defect{}
	}
	var proofs []session.Proof
	for _, c := range h.Proven() {
		proofs = append(proofs, session.Proof{Name: c.Guard.Name, Test: c.Guard.ID(), Defect: declared, Diff: diff})
	}
	return h.session.Save(proofs, len(h.Cases))
}
