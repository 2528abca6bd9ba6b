package python

import (
	"regexp"
	"slices"
	"strings"
)

// outlineMark matches a text in triple quotes, and the head of a class or a function with its indent and its name.
var outlineMark = regexp.MustCompile(`(?ms)[rR]?(?:""".*?"""|'''.*?''')|^([ \t]*)(?:async def|def|class) (\w+)`)

// A docstring is the place of one, with its quotes.
type docstring struct {
	owner      string // With the top-level declaration around it. Empty for the module.
	start, end int
}

// docstringsOf returns the first text in triple quotes that starts a line in the module, and in each declaration.
func docstringsOf(text string) (found []docstring) {
	top, owner, isOpen := "", "", true
	for _, at := range outlineMark.FindAllStringSubmatchIndex(text, -1) {
		if isHead := at[4] >= 0; isHead {
			name := text[at[4]:at[5]]
			if at[2] == at[3] {
				top = name
			}
			owner, isOpen = top+"."+name, true
			continue
		}
		lead := text[strings.LastIndex(text[:at[0]], "\n")+1 : at[0]]
		if isOpen && strings.TrimSpace(lead) == "" {
			found = append(found, docstring{owner, at[0], at[1]})
		}
		isOpen = false
	}
	return found
}

// WithOldTests puts back each docstring that had examples, or the whole of a document that pytest runs.
func (l *language) WithOldTests(file, old, now string) string {
	if l.layout().isDoctest(file) {
		return old
	}
	if !l.Owns(file) || !strings.Contains(old, ">>> ") {
		return now
	}
	before := docstringsOf(old)
	for _, doc := range slices.Backward(docstringsOf(now)) {
		i := slices.IndexFunc(before, func(other docstring) bool { return other.owner == doc.owner })
		if i >= 0 && strings.Contains(old[before[i].start:before[i].end], ">>> ") {
			now = now[:doc.start] + old[before[i].start:before[i].end] + now[doc.end:]
		}
	}
	return now
}
