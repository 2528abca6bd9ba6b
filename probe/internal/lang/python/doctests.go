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

// example matches the code of a doctest, without the output that it expects.
var example = regexp.MustCompile(`>>> .*(?:\n[ \t]*\.\.\. .*)*`)

// ownVariable matches a name that an example gives a value.
var ownVariable = regexp.MustCompile(`(?:>>>|\.\.\.|;)\s+(\w+)\s*=[^=]|\b(?:for|as)\s+(\w+)`)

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
			code := strings.Join(example.FindAllString(text[at[0]:at[1]], -1), "\n")
			own := lang.Variables(ownVariable, code)
			found = append(found, lang.Inline{Owner: owner, Start: at[0], End: at[1], Code: code, Own: own})
		}
		isOpen = false
	}
	return found
}

// WithOldTests puts back each docstring that had examples, or the whole of a document that pytest runs.
func (l *language) WithOldTests(file lang.Edited) string {
	if l.layout().isDoctest(file.Path) {
		return file.Old
	}
	if !l.Owns(file.Path) || !strings.Contains(file.Old, ">>> ") {
		return file.Now
	}
	return withOldDoctests(file)
}

func withOldDoctests(file lang.Edited) string {
	count := 0
	return file.WithOldInlines(docstringsOf, func(docstring string) string {
		count++
		return fmt.Sprintf("\n\ndef _old_examples_%d():\n    %s\n", count, docstring)
	})
}
