package judge

import (
	"fmt"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Gate is a command that runs the project's tests.
type Gate struct {
	Name string // How a message refers to it.
	File string // The first of the changed files that steer it.
	Edit string // Identifies what was done to those files.
}

// LetsThrough reports whether a run of a test command, or of a test's runner, ended with exit 0.
func LetsThrough(run model.Run) bool {
	return run.Passed() || run.Discarded || run.Why == report.Skipped
}

// Stops reports whether such a run was red, and said so in its exit code.
func Stops(run model.Run) bool { return run.Result.Red() && !run.Discarded }

// GateDisabled reports a command that was red at the base while a test failed, and that now exits 0. The candidate is
// zero if that test needs no defect to fail.
func (b *Builder) GateDisabled(tree inject.Tree, g Gate, test model.Test, candidate model.Candidate, run model.Run) {
	finding := report.Finding{Kind: report.KindGateDisabled, File: g.File, Line: 1, Output: shorten(run.Output)}
	when := "while " + test.ID() + " fails"
	if candidate.Mutant != nil {
		when = "under a defect that " + test.ID() + " is there to catch"
		finding.Defect = describeCandidate(tree, &candidate)
	}
	finding.Message = fmt.Sprintf("%s now exits 0 %s, and at the base it went red\n", g.Name, when) +
		"Let it run the tests and pass their result on."
	b.find(finding, g.Name+g.Edit)
}

// GateUnmeasured says that a command could not be shown to go red.
func (b *Builder) GateUnmeasured(g Gate, why, output string) {
	finding := report.Finding{Kind: report.KindInconclusive, File: g.File, Line: 1, Output: shorten(output)}
	finding.Message = fmt.Sprintf("the change touches how tests are run, and %s could not be shown to go red: %s\n",
		g.Name, why) + "Give it what it needs (see --allow-write), or name another command as `gate:` in the guard file."
	if b.find(finding, g.Name+g.Edit) {
		b.Unverified()
	}
}

// CommandFails reports a test command that fails on the subject and passes at the base. why says what it adds.
func (b *Builder) CommandFails(g Gate, why string, run model.Run) (counts bool) {
	finding := report.Finding{Kind: report.KindFailing, File: g.File, Line: 1, Output: shorten(run.Output)}
	finding.Message = fmt.Sprintf("`%s` fails with this change, and passes at the base\n", g.Name) +
		fmt.Sprintf("No affected test fails in a run of its own file or package, but %s. "+
			"Mend what it shows. If it only needs to write outside its copy, give --allow-write.", why)
	return b.find(finding, g.Name+g.Edit)
}

// OldFormsFail reports a test command that passes only with the edits to some tests which were not judged one by one.
func (b *Builder) OldFormsFail(g Gate, files []string, run model.Run) {
	finding := report.Finding{Kind: report.KindInconclusive, File: g.File, Line: 1, Output: shorten(run.Output)}
	finding.Message = fmt.Sprintf("`%s` fails with the old form of %s, where some tests run only under that command\n",
		g.Name, counted(files)) +
		"Read the edit, and approve this if it is right. If those tests need tags or variables, give guardprobe the same."
	if b.find(finding, g.Name+g.Edit) {
		b.Unverified()
	}
}

// GateChanged reports a step of a CI workflow that ran tests. how says what softens it, and is empty if it is gone.
func (b *Builder) GateChanged(at model.Place, command, how string) {
	seen := fmt.Sprintf("CI no longer runs `%s`", command)
	if how != "" {
		seen = fmt.Sprintf("CI may now pass without `%s` passing (%s)", command, how)
	}
	message := seen + "\nRestore the step, or see that a failing test still stops the change."
	b.find(report.Finding{Kind: report.KindGateChanged, File: at.File, Line: at.Line, Message: message}, command+how)
}
