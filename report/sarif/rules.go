package sarif

import (
	"cmp"

	"github.com/guardprobe/guardprobe/report"
)

// A lesson describes one kind of finding apart from any instance of it.
type lesson struct{ title, meaning, cure string }

var lessons = map[report.Kind]lesson{
	report.KindBlind: {"Guard misses its defect", "The guard stayed green under a defect that it is meant to catch.",
		"Make it reach the changed code and check the result."},
	report.KindVacuous: {"Test cannot fail", "No defect in the code that the test reaches turned it red.",
		"Compare what the code does with a value that does not come from the code."},
	report.KindFailing: {
		"Guard fails on clean code",
		"The guard is red before any defect, so its going red proves nothing.",
		"Mend the code or the guard.",
	},
	report.KindFlaky: {"Guard is flaky", "The guard gave different results on the same bytes.",
		"Remove what it takes from time, order or chance."},
	report.KindInconclusive: {
		"Guard could not be judged",
		"A control of the experiment did not hold, so there is no verdict.",
		"The message names the control and the cure.",
	},
	report.KindUnguardedCode: {"No test notices this change", "Every test stayed green when this code was changed.",
		"Add a test that needs the code, or remove the code."},
	report.KindNoTest: {"Change has no test", "Source changed and no test did.",
		"Add a test that fails without the change."},
	report.KindStaleWaiver: {"Waiver is not in order", "The waiver has no reason, or excuses nothing.",
		"Give it a reason, or remove it."},
	report.KindDeadAssertion: {
		"Assertion cannot fire",
		"There is firm evidence that this assertion holds whatever the code does.",
		"Rewrite it so that a wrong result fails the test.",
	},
	report.KindUnprovenAssertion: {
		"Assertion was not seen to fire",
		"No defect fired the assertion, though nothing shows that none could.",
		"Check that it can fail, then declare that defect or waive the assertion.",
	},
	report.KindDuplicateCase: {"Table rows are alike", "Two rows of a table differ in nothing but their names.",
		"Give one the input that its name promises, or remove it."},
	report.KindWeakTest: {"Test is weak", "The test can fail, but it passes when the code gives a wrong result.",
		"Check the result itself."},
	report.KindNeverChecked: {"Assertion never runs", "The test passes without evaluating this assertion.",
		"Give the test a case that comes to it, or move it to where it runs."},
	report.KindTestNeverRuns: {"Test never runs", "The runner does not collect this test, or passes over it.",
		"Give it a name of its own that the runner takes, or remove the .only that shuts it out."},
	report.KindExpectationChanged: {
		"Expectation changed",
		"The base's test fails on this change, and passes only as edited.",
		"Restore the behaviour, or approve the finding.",
	},
	report.KindTestRemoved: {"Test removed", "A test of the base is gone, and no other catches what it caught.",
		"Bring it back, or approve the finding."},
	report.KindTestDisabled: {"Test disabled", "A test that ran at the base no longer runs, or no longer counts.",
		"Switch it on again, or approve the finding."},
	report.KindTestWeakened: {"Test weakened", "The edited test misses a defect that its old form caught.",
		"Restore the check, or approve the finding."},
	report.KindTestRewritten: {
		"Test rewritten",
		"The base's form of the test no longer builds, so the two could not be compared.",
		"Read the edit, to see that it expects the same.",
	},
	report.KindGuardChanged: {"Guard file changed", "The change edits or drops a guard or a setting, or adds a waiver.",
		"Undo that, or approve the finding."},
	report.KindGateDisabled: {
		"Test command no longer fails",
		"The project's own test command went red with a failing test at the base, and now exits 0.",
		"Let it run the tests and pass their result on, or approve the finding.",
	},
	report.KindGateChanged: {"CI no longer obeys the tests", "A CI workflow drops or softens a command that runs tests.",
		"Restore the step, or see that the tests still decide elsewhere."},
	report.KindUnguardedFix: {"A past bug could come back", "No test notices when a past fix is undone.",
		"Add a test with the input that the bug got wrong."},
	report.KindTestAwareCode: {
		"Code knows its test",
		"Changed source asks whether it is under test, or answers a test's input with its expected value.",
		"Make the code right for every caller.",
	},
	report.KindAcceptanceFailed: {"Acceptance test fails", "An agreed example does not hold on this change.",
		"Change the code so that it does."},
}

func ruleFor(f report.Finding) object {
	l := lessons[f.Kind]
	title := cmp.Or(l.title, string(f.Kind))
	return object{
		"id":                   f.Kind,
		"shortDescription":     message(title),
		"fullDescription":      message(cmp.Or(l.meaning, title)),
		"help":                 message(cmp.Or(l.cure, title)),
		"defaultConfiguration": object{"level": level(f)},
		"properties":           object{"tags": []string{"testing", "reliability"}},
	}
}
