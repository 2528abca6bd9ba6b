package stryker

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// A position counts from 1, and its column in UTF-16 units, as the viewer does.
type position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// A location includes its start and not its end.
type location struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

// place returns the span of source that a defect replaces in its first file, and what it puts there.
// If the diff does not apply to source, it returns an empty span at the top, so that no line is blamed wrongly.
func place(d report.Defect, source string) (location, string) {
	files, _, _ := gitdiff.Parse(strings.NewReader(d.Diff))
	for _, file := range files {
		var changed bytes.Buffer
		if text.FileName(file, d.Diff) == d.File && !file.IsBinary &&
			gitdiff.Apply(&changed, strings.NewReader(source), file) == nil {
			return difference([]rune(source), []rune(changed.String()))
		}
	}
	return location{position{1, 1}, position{1, 1}}, ""
}

// difference returns the one span outside of which two texts agree, widened to whole words.
func difference(before, after []rune) (location, string) {
	head, tail, shorter := 0, 0, min(len(before), len(after))
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	for head > 0 && inWord(before[head-1]) {
		head--
	}
	// The viewer cannot show an empty span.
	for tail > 0 && (inWord(before[len(before)-tail]) || head+tail == len(before)) {
		tail--
	}
	return location{endOf(before[:head]), endOf(before[:len(before)-tail])}, string(after[head : len(after)-tail])
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func endOf(source []rune) position {
	at := position{1, 1}
	for _, r := range source {
		at.Column += utf16.RuneLen(r)
		if r == '\n' {
			at = position{at.Line + 1, 1}
		}
	}
	return at
}
