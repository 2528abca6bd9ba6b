package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// whyUncollected has for each cause what is wrong, and on a second line the cure.
var whyUncollected = map[model.UncollectedCause]string{
	"": "the runner does not collect it, and nothing calls it\n" +
		"Give it a name and a place that the runner takes, or remove it.",
	model.InUnusedSuite:  "nothing hands its suite to the runner\nRun the suite, or remove it.",
	model.InMisnamedFile: "the runner takes no file of that name\nName the file like the other files of tests.",
	model.OutputUnseen:   "its last comment does not start with Output:\nPut the output there, or call it something else.",
}

// Uncollected reports what is written as a test and never runs.
func (b *Builder) Uncollected(tests []model.Uncollected) {
	for _, test := range tests {
		finding := report.Finding{Kind: report.KindTestNeverRuns, File: test.File, Line: test.Line}
		finding.Guard = test.File + "::" + test.Name
		finding.Message = test.Name + " never runs: " + whyUncollected[test.Cause]
		if test.Cause == model.NeverStarted {
			finding.Message = test.Name + " never starts the tests, so none of its package runs\nHave it run them."
		}
		content := ""
		if test.ShadowedAt > 0 {
			finding.Level, content = report.LevelError, test.Source
			finding.Message = fmt.Sprintf("%s never runs: its namesake on line %d takes its place\n"+
				"Give each a name of its own.", test.Name, test.ShadowedAt)
		}
		if test.Inherited {
			finding.Level = report.LevelWarning
		}
		if !b.isDisabled(finding.Guard) {
			b.find(finding, content)
		}
	}
}

// isDisabled reports whether a review has said already that a test does not run any more.
func (b *Builder) isDisabled(id string) (is bool) {
	b.locked(func() {
		is = slices.ContainsFunc(b.findings, func(f report.Finding) bool {
			return f.Kind == report.KindTestDisabled && f.Guard == id
		})
	})
	return is
}

// findShutOut reports the tests that the runner passed over because another asks to run alone, once for each file.
func (r auditReport) findShutOut(cases []Case) {
	names, first := map[model.Place][]string{}, map[model.Place]string{}
	for _, c := range cases {
		if at := c.Guard.Profile.ShutOutBy; at.File != "" && c.Reason == report.Skipped {
			names[at] = append(names[at], strconv.Quote(c.Guard.Name))
			first[at] = cmp.Or(first[at], c.Guard.ID())
		}
	}
	for at, shutOut := range names {
		r.find(report.Finding{
			Kind:  report.KindTestNeverRuns,
			Guard: first[at],
			File:  at.File,
			Line:  at.Line,
			Message: strings.Join([]string{
				"this asks to run alone, so the other tests of its file never run: " + counted(shutOut),
				"Remove the .only.",
			}, "\n"),
		}, "only")
	}
}
