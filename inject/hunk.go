package inject

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// drift says what is known of a file since a patch to it was made, and so how far the patch's line numbers count.
type drift int

const (
	driftUnknown drift = iota // A line number settles a tie between places that match with context.
	driftNone                 // Line numbers are right.
	driftSome                 // Line numbers settle nothing.
)

// A hunk is the lines that a fragment expects, and the runs among them that it replaces.
type hunk struct {
	line int // Where the patch says that old starts, from zero.
	old  []string
	runs []run
}

// A run replaces the lines from start up to end with text.
type run struct {
	start, end int
	text       string
}

func newHunk(f *gitdiff.TextFragment) hunk {
	h := hunk{line: int(f.OldPosition - min(f.OldLines, 1))}
	for lines := f.Lines; len(lines) > 0; {
		if lines[0].Op == gitdiff.OpContext {
			h.old, lines = append(h.old, lines[0].Line), lines[1:]
			continue
		}
		start := len(h.old)
		var text strings.Builder
		for ; len(lines) > 0 && lines[0].Op != gitdiff.OpContext; lines = lines[1:] {
			if lines[0].Op == gitdiff.OpDelete {
				h.old = append(h.old, lines[0].Line)
			} else {
				text.WriteString(lines[0].Line)
			}
		}
		h.runs = append(h.runs, run{start, len(h.old), text.String()})
	}
	return h
}

// A target is a file's text, indexed for finding hunks in it.
type target struct {
	data    []byte
	lines   []string
	offsets []int
	places  map[string][]int // The indexes of the lines with each bare text.
	drift   drift
}

// bare returns a line without what editors and checkouts change unasked.
func bare(line string) string {
	return strings.TrimPrefix(strings.TrimRight(line, "\r\n"), byteOrderMark)
}

// applyFragments returns data with every fragment applied at the one place where it fits.
func applyFragments(data []byte, fragments []*gitdiff.TextFragment, d drift) ([]byte, error) {
	t := target{data: data, lines: splitLines(string(data)), places: map[string][]int{}, drift: d}
	t.offsets = lineOffsets(t.lines, 0)
	for i, line := range t.lines {
		t.places[bare(line)] = append(t.places[bare(line)], i)
	}
	var edits []Edit
	for _, fragment := range fragments {
		placed, err := t.place(newHunk(fragment))
		if err != nil {
			return nil, fmt.Errorf("the hunk for line %d %w", fragment.OldPosition, err)
		}
		edits = append(edits, placed...)
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	out, err := File{Data: data}.edited(edits)
	if err != nil {
		return nil, errors.New("two hunks match the same lines")
	}
	return out.Data, nil
}

func (t target) matches(lines []string, at int) bool {
	return at >= 0 && at <= len(t.lines)-len(lines) &&
		slices.EqualFunc(lines, t.lines[at:at+len(lines)], func(a, b string) bool { return bare(a) == bare(b) })
}

// find returns the first few places where lines occur. It looks only where the rarest of them is.
func (t target) find(lines []string) []int {
	if len(lines) == 0 {
		return nil
	}
	rarest := 0
	for i, line := range lines {
		if len(t.places[bare(line)]) < len(t.places[bare(lines[rarest])]) {
			rarest = i
		}
	}
	var found []int
	for _, at := range t.places[bare(lines[rarest])] {
		if t.matches(lines, at-rarest) {
			found = append(found, at-rarest)
			if len(found) > maxPlaces {
				break
			}
		}
	}
	return found
}

// place returns the edits of a hunk. If it fits nowhere as a whole, each of its runs is looked for alone.
func (t target) place(h hunk) ([]Edit, error) {
	hasContext := h.runs[0].start > 0 || h.runs[0].end < len(h.old)
	var found []int
	switch {
	case (t.drift == driftNone || len(t.lines) == 0 || t.drift == driftUnknown && hasContext) &&
		t.matches(h.old, h.line):
		found = []int{h.line}
	case len(h.old) == 0:
		return nil, errors.New("has no context to find its place by")
	default:
		found = t.find(h.old)
	}
	if len(found) > 1 {
		return nil, ambiguous(found)
	}
	var edits []Edit
	for i, r := range h.runs {
		if len(found) == 1 {
			edits = append(edits, t.edit(h, r, found[0]+r.start))
			continue
		}
		at, err := t.locate(h.around(i))
		if err != nil {
			return nil, err
		}
		edits = append(edits, t.edit(h, r, at))
		if i > 0 && edits[i].Start < edits[i-1].End {
			return nil, errNoMatch
		}
	}
	return edits, nil
}

var errNoMatch = errors.New("no longer matches the file")

func ambiguous(found []int) error {
	return fmt.Errorf("fits more than one place, at %s", lineList(found))
}

// edit returns the edit that applies a run at line at.
// Its text takes the file's line ends unless the patch has them too.
func (t target) edit(h hunk, r run, at int) Edit {
	e := Edit{Start: t.offsets[at], End: t.offsets[at+r.end-r.start], Text: r.text}
	if e.Text != "" && e.End < len(t.data) && !strings.HasSuffix(e.Text, "\n") {
		e.Text += "\n"
	}
	if !startsLine(t.data, e.Start) {
		e.Text = "\n" + e.Text
	}
	if from := at - r.start; from >= 0 && slices.Equal(h.old, t.lines[from:min(from+len(h.old), len(t.lines))]) {
		return e
	}
	e.Text = withLineEnd(strings.TrimPrefix(e.Text, byteOrderMark), lineEnd(t.data, e.Start))
	if e.Start == 0 && e.Text != "" && len(t.lines) > 0 && strings.HasPrefix(t.lines[0], byteOrderMark) {
		e.Start, e.End = len(byteOrderMark), max(e.End, len(byteOrderMark))
	}
	return e
}
