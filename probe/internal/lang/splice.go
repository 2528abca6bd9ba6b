package lang

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Splice adds text around stretches of a file. Stretches nest. Of two that are the same, the first is the outer.
type Splice struct {
	insertions []insertion
}

type insertion struct {
	at    int
	order [3]int // At one place, what closes goes first, inner before outer; then what opens, outer before inner.
	text  string
}

// Wrap puts text before and after a node.
func (s *Splice) Wrap(node *model.Node, before, after string) {
	size, count := node.End-node.Start, len(s.insertions)
	s.insertions = append(s.insertions,
		insertion{node.Start, [3]int{2, -size, count}, before},
		insertion{node.End, [3]int{0, size, -count}, after})
}

// Insert puts text between what closes and what opens at an offset.
func (s *Splice) Insert(at int, text string) {
	s.insertions = append(s.insertions, insertion{at, [3]int{1, 0, len(s.insertions)}, text})
}

// Apply returns a file's content with the additions.
func (s *Splice) Apply(data []byte) (out []byte) {
	slices.SortFunc(s.insertions, func(a, b insertion) int {
		return cmp.Or(cmp.Compare(a.at, b.at), slices.Compare(a.order[:], b.order[:]))
	})
	done := 0
	for _, in := range s.insertions {
		out = append(append(out, data[done:in.at]...), in.text...)
		done = in.at
	}
	return append(out, data[done:]...)
}

// ByFile sorts points by the files that they are in.
func ByFile(points []*model.Point) map[*model.File][]*model.Point {
	files := map[*model.File][]*model.Point{}
	for _, point := range points {
		files[point.Node.File] = append(files[point.Node.File], point)
	}
	return files
}

var word = regexp.MustCompile(`[\pL_$#][\pL\d_$-]*`)

// Names returns the words that the groups of a pattern match in an error's text.
func Names(pattern *regexp.Regexp, text string) (names []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		names = append(names, word.FindAllString(strings.Join(match[1:], " "), -1)...)
	}
	return names
}

// CountWord returns how often a text has a name as a whole word.
func CountWord(text, name string) int {
	return len(Where(word.FindAllString(text, -1), func(found string) bool { return found == name }))
}
