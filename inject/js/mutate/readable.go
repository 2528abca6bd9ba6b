package mutate

import (
	"regexp"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
)

var (
	nextLine = regexp.MustCompile(`^(\r?\n)+([ \t]*)`)
	// A statement can go without a trace if the one before it is complete, and the next cannot continue that.
	endsStatement   = regexp.MustCompile(`(^|\n)[^/\n]*[{};]\s*\n$`)
	startsStatement = regexp.MustCompile(`^\r?\n\s*[\w}]`)
)

// Readable returns the same defect as a person would write it. Its lines may move.
func (m Mutant) Readable(payload string) inject.Defect {
	edit := m.edit(payload)
	before, after := strings.TrimRight(m.file.text[:edit.Start], " \t"), m.file.text[edit.End:]
	next := nextLine.FindStringSubmatch(after)
	switch {
	case next == nil:
	case edit.Start == edit.End && m.site.Before == " ":
		edit.Text = next[1] + next[2] + strings.TrimSpace(edit.Text)
	case edit.Text == ";" && endsStatement.MatchString(before) && startsStatement.MatchString(after):
		edit.Start, edit.End, edit.Text = len(before), edit.End+strings.Index(after, "\n")+1, ""
	}
	return inject.Defect{Kind: m.Kind, Edits: []inject.Edit{edit}}
}
