package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Part is a test, or one within it that has a name of its own.
type Part struct {
	model.Test
	Row bool // It may run several times or not at all, so it is judged with what holds it.
}

// StandsAt says where the part's code starts. Its line stays if that is in another file.
func (p *Part) StandsAt(place model.Place, offset int) {
	p.Bodies = []model.Position{{File: place.File, Offset: offset}}
	p.Heads = append(slices.Clip(p.Heads), place)
	if place.File == p.File {
		p.Line = place.Line
	}
}

// WithParts returns what [Audit.Tests] does: each of some tests, followed by its parts that can run by themselves.
// One whose holder is among the tests comes with that, unless it is a row. partsOf lists a file's parts, outer before
// inner, and the separator stands between the name of a part and that of the one around it.
func WithParts(tests []model.Test, partsOf func(file string) []Part, separator string) (chosen []model.Test) {
	taken, seen := map[string]bool{}, map[string]bool{}
	for _, test := range tests {
		taken[test.ID()] = test.Holder == ""
	}
	var parts Memo[string, []Part]
	for _, test := range tests {
		if test.Holder != "" && taken[test.TopID()] {
			continue
		}
		family := []model.Test{test}
		for _, part := range parts.Value(test.File, func() []Part { return partsOf(test.File) }) {
			switch {
			case part.Row:
			case strings.HasPrefix(test.Name+separator, part.Name+separator): // The closest part around a row judges it.
				family[0].Bodies, family[0].Heads = part.Bodies, part.Heads
			case strings.HasPrefix(part.Name, test.Name+separator) && part.Holder == cmp.Or(test.Holder, test.Name):
				family = append(family, part.Test)
			}
		}
		for _, member := range family {
			if !seen[member.ID()] {
				seen[member.ID()] = true
				chosen = append(chosen, member)
			}
		}
	}
	return chosen
}
