package python

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// outlineMark matches a text in triple quotes, and the head of a class or a function with its indent and its name.
var outlineMark = regexp.MustCompile(`(?ms)[rR]?(?:""".*?"""|'''.*?''')|^([ \t]*)(?:async def|def|class) (\w+)`)

// beforeBody matches the code that a docstring may follow: none, or the end of a head, and then only comments.
var beforeBody = regexp.MustCompile(`(?:\A\x{FEFF}?|:[ \t]*(?:#.*)?\r?\n)(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*\z`)

// docstringsOf returns the docstrings of the module and of its declarations, with their quotes. An owner is named
// with the top-level declaration around it.
func docstringsOf(text string) (found []lang.Inline) {
	top, owner, head, isOpen := "", "", 0, true
	for _, at := range outlineMark.FindAllStringSubmatchIndex(text, -1) {
		if isHead := at[4] >= 0; isHead {
			name := text[at[4]:at[5]]
			if at[2] == at[3] {
				top = name
			}
			owner, head, isOpen = top+"."+name, at[0], true
			continue
		}
		if isOpen && beforeBody.MatchString(text[head:at[0]]) {
			found = append(found, lang.Inline{Owner: owner, Start: at[0], End: at[1]})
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
	return withOldDoctests(old, now)
}

func withOldDoctests(old, now string) string {
	before := docstringsOf(old)
	for i, doc := range before {
		before[i].IsProse = !strings.Contains(doc.In(old), ">>> ")
	}
	count := 0
	return lang.WithOldInlines(old, before, now, docstringsOf(now), func(docstring string) string {
		count++
		return fmt.Sprintf("\n\ndef _old_examples_%d():\n    %s\n", count, docstring)
	})
}
