package lang

import (
	"regexp"
	"slices"
)

// An Inline is the place of a test within a file of the source.
type Inline struct {
	Owner      string // The declaration that it belongs to, if any. Several may have one name.
	Start, End int
	Code       string   // The part of it that runs. With none it only stands where a test could, and is not put back.
	Own        []string // The variables that it gives a value.
}

// An Edited file is one that a change keeps.
type Edited struct {
	Path, Old, Now string
	Lost           map[string]bool // The names that the changed code declared, and declares no longer.
}

// In returns its text.
func (i Inline) In(file string) string { return file[i.Start:i.End] }

// WithOldInlines returns a file's present text, with the old text of each test that has changed. Of several with one
// owner, those that have changed are paired in their order. One that was deleted goes to the end, in the form that
// standAlone gives it, unless it uses a name that is lost.
func (e Edited) WithOldInlines(find func(text string) []Inline, standAlone func(string) string) string {
	old, now := e.Old, e.Now
	before, after := find(old), find(now)
	gone := notAmong(old, before, now, after)
	text, from := "", 0
	for _, edited := range notAmong(now, after, old, before) {
		i := slices.IndexFunc(gone, func(other Inline) bool { return other.Owner == edited.Owner })
		if i < 0 {
			continue
		}
		if gone[i].Code != "" {
			text += now[from:edited.Start] + gone[i].In(old)
			from = edited.End
		}
		gone = slices.Delete(gone, i, i+1)
	}
	text += now[from:]
	for _, test := range gone {
		if test.Code != "" && !e.losesCodeOf(test) {
			text += standAlone(test.In(old))
		}
	}
	return text
}

var (
	identifier = regexp.MustCompile(`[A-Za-z_]\w*`)
	quotedText = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)
)

// Variables returns what the groups of a declaration match in some code, outside its quoted texts.
func Variables(declaration *regexp.Regexp, code string) (names []string) {
	for _, match := range declaration.FindAllStringSubmatch(quotedText.ReplaceAllString(code, ""), -1) {
		names = append(names, match[1:]...)
	}
	return names
}

// losesCodeOf reports whether an old test uses a lost name that its file has outside that test too.
func (e Edited) losesCodeOf(test Inline) bool {
	around := identifier.FindAllString(e.Old[:test.Start]+e.Old[test.End:], -1)
	code := quotedText.ReplaceAllString(test.Code, "")
	return slices.ContainsFunc(identifier.FindAllString(code, -1), func(name string) bool {
		return e.Lost[name] && slices.Contains(around, name) && !slices.Contains(test.Own, name)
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
