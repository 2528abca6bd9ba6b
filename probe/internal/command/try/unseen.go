package try

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// weighUnseen notes the tests that were not run, and raises a doubt if those that stayed green use another copy of the
// code, or if some cannot even be listed.
func (h *hunt) weighUnseen(ctx context.Context) error {
	isData := func(file string) bool { return h.project.Owner(file) == nil }
	languages := lang.Where(h.project.Languages(), func(language lang.Language) bool {
		_, canRead := language.(lang.Frontend)
		return !canRead || slices.ContainsFunc(h.files(), language.Owns) || slices.ContainsFunc(h.files(), isData)
	})
	if slices.ContainsFunc(h.project.Tree.Paths(), func(file string) bool {
		owner := h.project.Owner(file)
		return owner != nil && !slices.Contains(languages, owner) && h.project.SideOf(file) == model.TestSide
	}) {
		h.noteUntried("tests in other languages")
	}
	tests, err := h.project.Tests(ctx, languages...)
	for _, test := range tests {
		if test.Unsupported != "" {
			h.Doubt = "guardprobe cannot list the tests of " + test.File + ", and tries one only if it is named"
		} else if test.Excluded != "" {
			h.noteUntried("tests that the runner's settings leave out")
		}
	}
	if err != nil || len(h.passed) == 0 {
		return err
	}
	return h.project.With(ctx, func(w *trial.Worker) error {
		trace, hint, err := w.Reach(ctx, h.passed[0][:1], h.Defect)
		if trace.Foreign {
			h.Doubt = hint
		}
		return err
	})
}

func (h *hunt) noteUntried(tests string) {
	if !slices.Contains(h.Untried, tests) {
		h.Untried = append(h.Untried, tests)
	}
}
