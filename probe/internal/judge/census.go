package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// LeftOut counts, by reason, those of some tests that the runners' settings leave out.
func (b *Builder) LeftOut(tests []model.Test) {
	ids := map[string][]string{}
	for _, test := range tests {
		if test.Excluded != "" && test.Unsupported == "" && test.Holder == "" {
			ids[test.Excluded] = append(ids[test.Excluded], test.ID())
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(ids)) {
		b.Note("Not measured, since %s: %s.", reason, counted(ids[reason]))
	}
}

// Unread counts the files that look like tests in languages for which there is no runner.
func (b *Builder) Unread(files []string) {
	if len(files) > 0 {
		b.Note("Not measured, since guardprobe does not read the language: %s. "+
			"With `runners:` in the guard file, it can try declared defects on them.", counted(files))
	}
}

// Unsupported gives an entry to each of some tests that stands for a file which cannot be read.
func (b *Builder) Unsupported(tests []model.Test) {
	for _, test := range tests {
		if test.Unsupported == "" {
			continue
		}
		why, _, _ := strings.Cut(test.Unsupported, "\n")
		b.addEntry(report.Guard{
			ID:      test.ID(),
			File:    test.File,
			Line:    test.Line,
			Verdict: report.Inconclusive,
			Reason:  report.Unsupported,
			Detail:  "is inconclusive: " + why,
			Trials:  []report.Trial{},
		})
		finding := report.Finding{Kind: report.KindInconclusive, Guard: test.ID(), File: test.File, Line: test.Line}
		finding.Message = test.File + " is inconclusive: " + test.Unsupported
		if b.find(finding, string(report.Unsupported)) {
			b.Unverified()
		}
	}
}

// Unlisted gives an entry to the file of each of some records whose run showed tests that the listing lacks.
func (b *Builder) Unlisted(records []*model.Record) {
	const why = "the runner has tests in it that its text does not show: %s\n" +
		"Declare them with the runner's own functions, or within a group that has no other test."
	names := map[string][]string{}
	for _, record := range records {
		if found := record.Baseline().Unlisted; len(found) > len(names[record.Guard.File]) {
			names[record.Guard.File] = found
		}
	}
	for _, file := range slices.Sorted(maps.Keys(names)) {
		b.Unsupported([]model.Test{{File: file, Line: 1, Unsupported: fmt.Sprintf(why, counted(names[file]))}})
	}
}

// counted names the first few of some things, and counts the rest.
func counted(names []string) string {
	const shown = 3
	list := strings.Join(names[:min(len(names), shown)], ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return list
}
