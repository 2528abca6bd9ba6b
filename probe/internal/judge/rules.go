package judge

import (
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// NoTest reports a change to the source that came with no change to any test.
func (b *Builder) NoTest(files []string) {
	b.find(report.Finding{
		Kind: report.KindNoTest,
		File: files[0],
		Line: 1,
		Message: fmt.Sprintf("the source changed and no test did (%s)\n", strings.Join(files[:min(len(files), 5)], ", ")) +
			"Add a test that fails without the change, or name one with `guardprobe fix --test`.",
	}, "")
}

// StrayWaiver reports a waiver that matches nothing.
func (b *Builder) StrayWaiver(id string, at model.Place, why error) {
	b.staleWaiver(id, at, fmt.Sprintf("a waiver matches nothing: %v\nCorrect it or remove it.", why))
}

// UnreasonedWaiver reports a waiver that gives no reason.
func (b *Builder) UnreasonedWaiver(id string, at model.Place) {
	message := fmt.Sprintf("the waiver of %s gives no reason, so it does not count\nWrite down why it is excused.", id)
	b.staleWaiver(id, at, message)
}

func (b *Builder) staleWaiver(id string, at model.Place, message string) {
	b.find(report.Finding{Kind: report.KindStaleWaiver, Guard: id, File: at.File, Line: at.Line, Message: message}, "")
}

// RulesChanged reports that a change edits the rules by which it is reviewed, and returns whether a person has approved
// that. content identifies the edit.
func (b *Builder) RulesChanged(at model.Place, guard, what, content string) (approved bool) {
	return !b.find(report.Finding{
		Kind:    report.KindGuardChanged,
		Guard:   guard,
		File:    at.File,
		Line:    at.Line,
		Message: "the change " + what + "\nUntil that is approved, the base's rules count.",
	}, content)
}

// Agreed judges the run of an agreed example on a subject's source.
func (b *Builder) Agreed(test model.Test, run model.Run, subject string) {
	if run.Passed() {
		return
	}
	finding := report.Finding{
		Kind:   report.KindAcceptanceFailed,
		Guard:  test.ID(),
		File:   test.File,
		Line:   test.Line,
		Output: shorten(run.Output),
		Message: fmt.Sprintf("the agreed example %s does not pass on this source (%s)\n", test.Name, run.Result) +
			"Mend the code, or have the agreement changed first.",
	}
	if run.Why == report.Skipped {
		finding.Kind = report.KindInconclusive
		finding.Message = fmt.Sprintf("the agreed example %s was skipped\nGive it what it needs to run.", test.Name)
	}
	if b.find(finding, "acceptance "+subject) {
		b.Unverified()
	}
}
