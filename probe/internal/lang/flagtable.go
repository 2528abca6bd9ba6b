package lang

import (
	"path"
	"slices"
	"strings"
)

// A FlagTable names some flags of a runner by how many values each takes. Each field is a list of patterns, with spaces
// between them.
type FlagTable struct {
	None, One, Many string
	But             string // Those that a pattern matches, and that are not meant.
}

// Pick returns the table's flags among the words of a command, with their values.
func (t FlagTable) Pick(words []string) (flags []string) {
	values := 0
	for _, word := range words {
		name, _, joined := strings.Cut(word, "=")
		switch {
		case !strings.HasPrefix(word, "-") && values > 0:
			values--
		case !matchesAny(t.None+" "+t.One+" "+t.Many, name), matchesAny(t.But, name):
			values = 0
			continue
		case matchesAny(t.Many, name):
			values = len(words)
		case matchesAny(t.One, name) && !joined:
			values = 1
		default:
			values = 0
		}
		flags = append(flags, word)
	}
	return flags
}

func matchesAny(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}
