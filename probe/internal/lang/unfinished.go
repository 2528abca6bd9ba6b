package lang

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Alone reports whether the process is to run one test and no other.
func (r Request) Alone() bool { return len(r.Tests) == 1 && r.Company < model.Group }

// Unfinished returns the cases that the death of the process adds, for a runner that does not report when a test
// starts. It counts against a test only if no other ran.
func (r Request) Unfinished(reported []model.Case) []model.Case {
	ended := slices.ContainsFunc(reported, func(c model.Case) bool { return c.Test != "" && c.State != model.Skipped })
	if r.Alone() && !ended {
		return r.Each(model.Running, "").Cases
	}
	return r.Each(model.CutOff, "").Cases
}
