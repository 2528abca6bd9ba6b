package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Hunt is the evidence on one defect that was put to all the tests that it could affect.
type Hunt struct {
	Defect  model.Defect
	Cases   []Case // The tests that got a full trial.
	Unbuilt bool   // Some tests do not build under it.
	Doubt   string // Why a test that may notice it gave no result.

	Untried []string // The sorts of test that did not run.
}

// untried says, as a line of a message, which tests did not run.
func (h Hunt) untried() string {
	if len(h.Untried) == 0 {
		return ""
	}
	return "Not tried: " + strings.Join(h.Untried, "; ") + ".\n"
}

// Proven returns the cases of the tests that catch the defect.
func (h Hunt) Proven() []Case {
	return slices.DeleteFunc(slices.Clone(h.Cases), func(c Case) bool { return c.Verdict != report.Proven })
}

// escapes reports whether every test that the defect could affect was seen to pass under it.
func (h Hunt) escapes() bool {
	notBlind := func(c Case) bool { return c.Verdict != report.Blind }
	return !h.Unbuilt && h.Doubt == "" && !slices.ContainsFunc(h.Cases, notBlind)
}

// Tried reports on a defect of the user's. One proof is enough. Blind tests are errors only if nothing else is in doubt.
func (b *Builder) Tried(tree inject.Tree, h Hunt) {
	var policy Policy
	switch {
	case len(h.Proven()) > 0:
		policy.Excuse = "Another test catches this defect."
	case !h.escapes(), len(h.Cases) == 0 && len(h.Untried) > 0:
		policy.Undone = true
		b.Unverified()
		if h.Doubt != "" {
			b.Note("It is not known whether a test catches the defect: %s.", h.Doubt)
		}
	case len(h.Cases) == 0:
		defect := describe(tree, h.Defect.Defect, false)
		b.find(report.Finding{
			Kind:    report.KindUnguardedCode,
			Level:   report.LevelError,
			File:    defect.File,
			Line:    defect.Line,
			Defect:  &defect,
			Message: "no test runs the code that this defect changes\nAdd a test that does, or remove it if nothing needs it.",
		}, changes(defect.Diff))
	}
	if len(h.Proven()) == 0 && len(h.Untried) > 0 {
		b.Note("No test that ran was proven to catch it. %s", strings.TrimSpace(h.untried()))
	}
	for _, c := range h.Cases {
		b.Record(tree, c, policy)
	}
}

// PastFix reports on a commit that was undone, and returns what came of it.
func (b *Builder) PastFix(tree inject.Tree, fix report.PastFix, h Hunt) report.PastFix {
	named := fmt.Sprintf("%.7s %q", fix.Commit, fix.Subject)
	defect := describe(tree, h.Defect.Defect, false)
	finding := report.Finding{File: defect.File, Line: defect.Line, Defect: &defect}
	switch proven := h.Proven(); {
	case len(proven) > 0:
		fix.Status, fix.Guard = report.PastGuarded, proven[0].Guard.ID()
		b.Record(tree, proven[0], Policy{})
	case h.Defect.Problem != nil, h.Unbuilt:
		fix.Status = report.PastOutdated
	case h.escapes():
		fix.Status, finding.Kind = report.PastUnguarded, report.KindUnguardedFix
		finding.Message = "no test notices when the code of " + named + " is undone\n" + h.untried() +
			"Add a test with the input that the bug got wrong."
		b.find(finding, fix.Commit)
		b.Measured()
	default:
		fix.Status, finding.Kind = report.PastInconclusive, report.KindInconclusive
		finding.Message = fmt.Sprintf("it is not known whether a test notices when %s is undone\nThe reason: %s.",
			named, h.whyUnknown())
		if b.find(finding, fix.Commit) {
			b.Unverified()
		}
	}
	b.Header.History = append(b.Header.History, fix)
	return fix
}

func (h Hunt) whyUnknown() string {
	if h.Doubt != "" {
		return h.Doubt
	}
	c := h.Cases[slices.IndexFunc(h.Cases, func(c Case) bool { return c.Verdict != report.Blind })]
	seen, _ := explain(c)
	return c.Guard.Name + " " + seen
}

// SumUpHistory says what came of all past fixes.
func (b *Builder) SumUpHistory() {
	counts := map[report.PastStatus]int{}
	for _, fix := range b.Header.History {
		counts[fix.Status]++
	}
	b.Note("Past fixes: %d guarded, %d unguarded, %d inconclusive, and %d that no longer apply or build when undone.",
		counts[report.PastGuarded], counts[report.PastUnguarded], counts[report.PastInconclusive],
		counts[report.PastOutdated])
}
