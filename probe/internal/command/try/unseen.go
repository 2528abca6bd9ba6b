package try

import (
	"context"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// weighUnseen notes the tests that were not run, and raises a doubt if there is no other, or if some cannot even be
// listed.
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
			h.noteUntried("tests that are not measured (" + test.Excluded + ")")
		}
	}
	if err != nil {
		return err
	}
	if h.Doubt == "" && len(session.Included(tests)) == 0 {
		h.Doubt = "guardprobe sees no test that it could run on this code, as `guardprobe list` shows"
	}
	return h.project.With(ctx, func(w *trial.Worker) error { return h.weighCode(ctx, w) })
}

// weighCode raises a doubt if the defect does not build where no test builds it, or if tests use another copy of
// the code.
func (h *hunt) weighCode(ctx context.Context, w *trial.Worker) error {
	complaint, err := w.Rejects(ctx, h.Defect)
	if complaint != "" {
		h.Unbuilt = true
		h.Doubt = "the code does not build with it: " + strings.Join(strings.Fields(complaint), " ")
	}
	if err != nil || complaint != "" || len(h.passed) == 0 {
		return err
	}
	trace, hint, err := w.Reach(ctx, h.passed[0][:1], h.Defect)
	if trace.Foreign {
		h.Doubt = hint
	}
	return err
}

func (h *hunt) noteUntried(tests string) {
	if !slices.Contains(h.Untried, tests) {
		h.Untried = append(h.Untried, tests)
	}
}
