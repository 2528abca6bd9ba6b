package probe

import (
	"context"
	"errors"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/history"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/command/try"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/report"
)

// TryOptions are the settings of Try. The defect is one of: File with Find and Replace, File with Gut, or Patch.
type TryOptions struct {
	Options
	File          string // A relative path starts at Dir.
	Find, Replace string // Find must occur exactly once in File.
	Gut           string // A function of File, or Type.Method, that is to return zero values.
	Patch         []byte // A diff, whose paths start at the repository's root.

	Tests []string // None is the tests that reach the defect.
	Save  bool     // Add the proofs to the guard file.
}

// HistoryOptions are the settings of History.
type HistoryOptions struct {
	Options
	Range  string        // Commits, as git log takes them. Empty is the latest 30 fixes that still apply.
	Save   bool          // Add the proofs to the guard file.
	Budget time.Duration // Stop after this long. Zero is no limit.
}

// Try asks whether a test catches one defect.
func Try(ctx context.Context, opts TryOptions) (*report.Report, error) {
	defect, err := opts.defect()
	if err != nil {
		return nil, err
	}
	return opts.measure(ctx, "try", func(s *session.Session) error {
		return try.Run(ctx, s, try.Options{Defect: defect, Patch: opts.Patch, Tests: opts.Tests, Save: opts.Save})
	})
}

func (o TryOptions) defect() (guardfile.Defect, error) {
	switch {
	case len(o.Patch) > 0 && o.File+o.Find+o.Replace+o.Gut == "":
		return guardfile.Defect{Kind: "patch", File: "the patch"}, nil
	case len(o.Patch) > 0, o.File == "":
	case o.Gut != "" && o.Find+o.Replace == "":
		return guardfile.Defect{Kind: "gut", File: o.File, Func: o.Gut}, nil
	case o.Gut == "" && o.Find != "":
		return guardfile.Defect{Kind: "edit", File: o.File, Find: o.Find, Replace: o.Replace}, nil
	}
	return guardfile.Defect{}, errors.New("give exactly one defect: a file with a text to find and its replacement, " +
		"a file with a function to gut, or a patch that is not empty")
}

// History asks whether today's tests would notice if each past fix were undone.
func History(ctx context.Context, opts HistoryOptions) (*report.Report, error) {
	return opts.measure(ctx, "history", func(s *session.Session) error {
		return history.Run(ctx, s, history.Options{Range: opts.Range, Save: opts.Save, Budget: opts.Budget})
	})
}
