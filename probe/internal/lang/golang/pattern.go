package golang

import (
	"regexp"
	"slices"
	"strings"
)

// leavesOut says why the flags keep a test from running. It is empty if they do not.
func (f flags) leavesOut(name string) string {
	if runs, _ := matches(f.run, name); !runs {
		return "the flag -run leaves it out"
	}
	if _, skipped := matches(f.skip, name); skipped && f.skip != "" {
		return "the flag -skip leaves it out"
	}
	return ""
}

// matches reads a pattern as the testing package does: it has alternatives, and each has an expression for each level
// of a name. whole is false if the name has fewer levels than the first alternative that fits.
func matches(pattern, name string) (fits, whole bool) {
	levels := strings.Split(name, "/")
	for _, alternative := range splitPattern(strings.ReplaceAll(pattern, " ", "_"), "|") {
		expressions := splitPattern(alternative, "/")
		shared := min(len(expressions), len(levels))
		if slices.EqualFunc(expressions[:shared], levels[:shared], func(expression, level string) bool {
			found, _ := regexp.MatchString(expression, level)
			return found
		}) {
			return true, shared == len(expressions)
		}
	}
	return false, false
}

// splitPattern splits at the separators that are not escaped or in brackets. Before any other, the text does not parse.
func splitPattern(pattern, separator string) (parts []string) {
	start := 0
	for i := range len(pattern) {
		if pattern[i:i+1] != separator {
			continue
		}
		if _, open := regexp.Compile(pattern[start:i]); open == nil {
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}
