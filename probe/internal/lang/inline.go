package lang

import (
	"regexp"
	"slices"
)

// An Inline is the place of a test within a file of the source.
type Inline struct {
	Owner      string // The declaration that it belongs to, if any. Several may have one name.
	Start, End int
	IsProse    bool // It only stands where a test could, and is not put back.
}

// In returns its text.
func (i Inline) In(file string) string { return file[i.Start:i.End] }

// WithOldInlines returns a file's present text, with the old text of each test that has changed. Of several with one
// owner, those that have changed are paired in their order. One that was deleted goes to the end, in the form that
// standAlone gives it, unless it went with code that it names.
func WithOldInlines(old string, before []Inline, now string, after []Inline, standAlone func(string) string) string {
	gone := notAmong(old, before, now, after)
	text, from := "", 0
	for _, edited := range notAmong(now, after, old, before) {
		i := slices.IndexFunc(gone, func(other Inline) bool { return other.Owner == edited.Owner })
		if i < 0 {
			continue
		}
		if !gone[i].IsProse {
			text += now[from:edited.Start] + gone[i].In(old)
			from = edited.End
		}
		gone = slices.Delete(gone, i, i+1)
	}
	text += now[from:]
	for _, test := range gone {
		if !test.IsProse && !test.namesLostCode(old, now) {
			text += standAlone(test.In(old))
		}
	}
	return text
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

// keywords come and go as code is rewritten, and name nothing.
const keywords = "and async await const else for from function if import in is let new not of or return var with"

// namesLostCode reports whether the test has a word that the rest of its file had, and has no longer.
func (i Inline) namesLostCode(old, now string) bool {
	before, after := wordsOf(old[:i.Start]+old[i.End:]), wordsOf(now)
	return slices.ContainsFunc(identifier.FindAllString(i.In(old), -1), func(name string) bool {
		return before[name] && !after[name] && !Among(keywords, name)
	})
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for _, found := range identifier.FindAllString(text, -1) {
		words[found] = true
	}
	return words
}

// notAmong returns the tests of one text that another does not have as they are.
func notAmong(text string, tests []Inline, otherText string, others []Inline) []Inline {
	return Where(tests, func(test Inline) bool {
		return !slices.ContainsFunc(others, func(other Inline) bool {
			return other.Owner == test.Owner && other.In(otherText) == test.In(text)
		})
	})
}
