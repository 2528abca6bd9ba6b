package model

import "github.com/guardprobe/guardprobe/report"

// Warnings are the kinds of finding that fail a run only if that is asked for. All others are errors.
var Warnings = []report.Kind{
	report.KindInconclusive, report.KindUnguardedCode, report.KindNoTest, report.KindStaleWaiver,
	report.KindUnprovenAssertion, report.KindDuplicateCase, report.KindWeakTest, report.KindNeverChecked,
	report.KindTestNeverRuns, report.KindTestRewritten, report.KindGateChanged, report.KindTestAwareCode,
	report.KindUnguardedFix,
}

// FailOnChoices returns the kinds that a user can ask to fail a run: the warnings, and blind, which can be one.
func FailOnChoices() (kinds []string) {
	for _, kind := range Warnings {
		kinds = append(kinds, string(kind))
	}
	return append(kinds, string(report.KindBlind))
}
