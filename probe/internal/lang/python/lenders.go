package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	functionName  = regexp.MustCompile(`(?m)^[ \t]*(?:async )?def (\w+)\(`)
	hookName      = regexp.MustCompile(`(?i)^(async)?(set_?up|tear_?down)`)
	assertionLine = regexp.MustCompile(`(?m)^[ \t]+(?:assert\b|self\.assert)`)
)

// onlyLendsTests reports a module that asserts, whose functions are all named as tests or hooks, and whose tests
// nothing calls but a runner.
func (l *language) onlyLendsTests(file string) bool {
	text := lang.Content(l.Tree, file)
	var tests []string
	for _, match := range functionName.FindAllStringSubmatch(text, -1) {
		if strings.HasPrefix(match[1], "test") {
			tests = append(tests, match[1])
		} else if !hookName.MatchString(match[1]) {
			return false
		}
	}
	if len(tests) == 0 || !assertionLine.MatchString(text) {
		return false
	}
	callsOne := regexp.MustCompile(`\b(` + strings.Join(tests, "|") + `)\(`)
	return !slices.ContainsFunc(l.Tree.Paths(), func(other string) bool {
		return isOwnCode(other) && callsOne.MatchString(functionName.ReplaceAllString(lang.Content(l.Tree, other), ""))
	})
}
