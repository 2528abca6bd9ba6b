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
// standAlone gives it, unless it went with code that it calls.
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
		if !test.IsProse && !test.callsLostCode(old, now) {
			text += standAlone(test.In(old))
		}
	}
	return text
}

var calledName = regexp.MustCompile(`(\w+)\(`)

// callsLostCode reports whether the test calls a name that the rest of its file had, and has no longer.
func (i Inline) callsLostCode(old, now string) bool {
	rest := old[:i.Start] + old[i.End:]
	return slices.ContainsFunc(calledName.FindAllStringSubmatch(i.In(old), -1), func(call []string) bool {
		declared := regexp.MustCompile(`\b(def|class|function|const|let)\s+` + call[1] + `\b`)
		return declared.MatchString(rest) && !declared.MatchString(now)
	})
}

// notAmong returns the tests of one text that another does not have as they are.
func notAmong(text string, tests []Inline, otherText string, others []Inline) []Inline {
	return Where(tests, func(test Inline) bool {
		return !slices.ContainsFunc(others, func(other Inline) bool {
			return other.Owner == test.Owner && other.In(otherText) == test.In(text)
		})
	})
}
