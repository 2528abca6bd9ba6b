package judge

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// TestAware reports changed source that asks whether it is under test, or that answers the input of a test, if one is
// named, with what that expects.
func (b *Builder) TestAware(at model.Place, source, test string) {
	seen := "this code asks whether it is under test: " + source
	if test != "" {
		seen = fmt.Sprintf("this code answers the very input of %s with the value that it expects: %s", test, source)
	}
	message := seen + "\nThe tests may then show nothing of what other callers get. Make the code right for all of them."
	b.find(report.Finding{Kind: report.KindTestAwareCode, File: at.File, Line: at.Line, Message: message}, source)
}

// DataFollows warns of a test that passes only with the edit to some data files, which no code but tests names.
func (b *Builder) DataFollows(tree inject.Tree, test model.Test, files []string, run model.Run) {
	var edit []byte
	for _, file := range files {
		data, _ := tree.ReadFile(file) // One that is gone has no text.
		edit = append(edit, data...)
	}
	b.find(report.Finding{
		Kind:   report.KindExpectationChanged,
		Level:  report.LevelWarning,
		Guard:  test.ID(),
		File:   test.File,
		Line:   test.Line,
		Output: shorten(run.Output),
		Message: fmt.Sprintf("%s passes only with the edit to %s, which no code but tests names\n"+
			"If that holds expected values, read the edit, and list it under `tests:` in the guard file.",
			test.Name, strings.Join(files, ", ")),
	}, string(edit))
}

// Unreached reports a changed function that no test could load.
func (b *Builder) Unreached(at model.Place, function string) {
	message := fmt.Sprintf("no test runs %s\nAdd a test that does, or remove it if nothing needs it.",
		cmp.Or(function, "this code"))
	b.find(report.Finding{Kind: report.KindUnguardedCode, File: at.File, Line: at.Line, Message: message}, function)
}

// WarnIfExternal reports a test that a change adds or edits, if it runs nothing of the project. An audit only counts
// such a test, but here it may be taken for a guard of the change.
func (b *Builder) WarnIfExternal(test AuditedTest) {
	if test.Waiver != "" || Audited(test.Record).Reason != report.External {
		return
	}
	b.find(report.Finding{
		Kind:  report.KindInconclusive,
		Guard: test.Guard.ID(),
		File:  test.Guard.File,
		Line:  test.Guard.Line,
		Message: test.Guard.Name + " runs no code and reads no file of this project, so it guards nothing of the change\n" +
			"Have it call the code that it is about, or waive it with the reason.",
	}, string(report.External))
}

// OutOfTime says that the budget ended the command before some of its work.
func (b *Builder) OutOfTime(undone string) {
	b.Header.OutOfTime = true
	b.Note("The budget ran out, so this was not finished: %s. Raise --budget.", undone)
	b.Unverified()
}
