package inject

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns up to three of the names, those most like a wanted one, for a message about a name that does not
// exist. What follows a name's last dot or its first "::" may stand for the whole.
func Nearest(names []string, wanted string) []string {
	distance := make(map[string]int, len(names))
	for _, name := range names {
		_, short, qualified := strings.Cut(name, "::")
		if !qualified {
			short = name[strings.LastIndexByte(name, '.')+1:]
		}
		distance[name] = min(levenshtein.ComputeDistance(name, wanted), levenshtein.ComputeDistance(short, wanted))
	}
	sorted := slices.Clone(names)
	slices.SortStableFunc(sorted, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return sorted[:min(len(sorted), 3)]
}
