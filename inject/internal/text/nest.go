package text

import (
	"cmp"
	"slices"
)

// A Nest puts text around stretches of a file, which may lie within each other. Where several meet, those that close
// come first, inner before outer, then what is inserted, and then those that open, outer before inner.
// Of two stretches that are the same, the first is the outer.
type Nest struct {
	pieces []piece
}

type piece struct {
	Span
	text  string
	order [3]int
}

// Open puts text that belongs to the start of a stretch in the place of a span, which may be empty.
func (n *Nest) Open(stretch, at Span, text string) {
	n.pieces = append(n.pieces, piece{at, text, [3]int{2, stretch.Start - stretch.End}})
}

// Close puts text after a stretch.
func (n *Nest) Close(stretch Span, text string) {
	order := [3]int{0, stretch.End - stretch.Start, -len(n.pieces)}
	n.pieces = append(n.pieces, piece{Span{stretch.End, stretch.End}, text, order})
}

// Wrap puts text before and after a stretch.
func (n *Nest) Wrap(stretch Span, before, after string) {
	n.Open(stretch, Span{stretch.Start, stretch.Start}, before)
	n.Close(stretch, after)
}

// Insert puts text at an offset.
func (n *Nest) Insert(at int, text string) {
	n.pieces = append(n.pieces, piece{Span{at, at}, text, [3]int{1}})
}

// Apply returns a file's content with all that was put in.
func (n *Nest) Apply(data []byte) (out []byte) {
	slices.SortStableFunc(n.pieces, func(a, b piece) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), slices.Compare(a.order[:], b.order[:]))
	})
	done := 0
	for _, p := range n.pieces {
		out = append(append(out, data[done:max(done, p.Start)]...), p.text...)
		done = max(done, p.End)
	}
	return append(out, data[done:]...)
}
