package inject

import (
	"bytes"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const byteOrderMark = "\uFEFF"

// splitLines returns the lines of text, each with its line end.
func splitLines(text string) []string {
	return slices.Collect(strings.Lines(text))
}

// isBinary reports whether data is not made of lines.
func isBinary(data []byte) bool {
	return bytes.IndexByte(data, 0) >= 0
}

// lineEnd returns the end of the line that holds offset at, or of the line before if that one has none.
func lineEnd(data []byte, at int) string {
	i := bytes.IndexByte(data[at:], '\n')
	if i >= 0 {
		i += at
	} else {
		i = bytes.LastIndexByte(data, '\n')
	}
	if i > 0 && data[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// withLineEnd returns text with eol at the end of every line that has an end.
func withLineEnd(text, eol string) string {
	return strings.NewReplacer("\r\n", eol, "\n", eol).Replace(text)
}

// A comparison holds the stretch of two texts in which they differ, so that its cost does not grow with the rest.
type comparison struct {
	offset   int // The number of equal bytes before the stretch.
	old, new []string
	runs     []lcs.Diff // Indexes into old and new.
}

// compare finds the runs of changed lines, and keeps up to margin equal lines before the first and after the last.
func compare(before, after []byte, margin int) comparison {
	start := bytes.LastIndexByte(before[:commonPrefix(before, after)], '\n') + 1
	end := len(before) - commonSuffix(before[start:], after[start:])
	growth := len(after) - len(before)
	if !startsLine(before, end) || !startsLine(after, end+growth) {
		end = nextLine(before, end)
	}
	from, to, lead := start, end, 0
	for ; lead < margin && from > 0; lead++ {
		from = bytes.LastIndexByte(before[:from-1], '\n') + 1
	}
	trail := 0
	for ; trail < margin && to < len(before); trail++ {
		to = nextLine(before, to)
	}
	c := comparison{
		offset: from,
		old:    splitLines(string(before[from:to])),
		new:    splitLines(string(after[from : to+growth])),
	}
	c.runs = changedRuns(
		c.old,
		c.new,
		lcs.Diff{Start: lead, End: len(c.old) - trail, ReplStart: lead, ReplEnd: len(c.new) - trail},
	)
	return c
}

func startsLine(data []byte, at int) bool {
	return at == 0 || data[at-1] == '\n'
}

func nextLine(data []byte, at int) int {
	if i := bytes.IndexByte(data[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(data)
}

// stride is how many bytes are compared at once, which is many times faster than one by one.
const stride = 256

func commonPrefix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for n+stride <= limit && bytes.Equal(a[n:n+stride], b[n:n+stride]) {
		n += stride
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) int {
	i, j := len(a), len(b)
	for min(i, j) >= stride && bytes.Equal(a[i-stride:i], b[j-stride:j]) {
		i, j = i-stride, j-stride
	}
	for min(i, j) > 0 && a[i-1] == b[j-1] {
		i, j = i-1, j-1
	}
	return len(a) - i
}

// searchDepth is the number of changed lines past which go-udiff stops looking for equal ones.
const searchDepth = 100

// changedRuns compares one span of a and b. A span with too many changes for go-udiff is halved at a shared line.
func changedRuns(a, b []string, span lcs.Diff) []lcs.Diff {
	x, y := a[span.Start:span.End], b[span.ReplStart:span.ReplEnd]
	var runs []lcs.Diff
	changed := 0
	for _, d := range lcs.DiffLines(x, y) {
		changed += d.End - d.Start + d.ReplEnd - d.ReplStart
		runs = append(runs, lcs.Diff{
			Start: span.Start + d.Start, End: span.Start + d.End,
			ReplStart: span.ReplStart + d.ReplStart, ReplEnd: span.ReplStart + d.ReplEnd,
		})
	}
	if changed < searchDepth {
		return runs
	}
	i, j, ok := pivot(x, y)
	if !ok {
		return runs
	}
	head, tail := span, span
	head.End, head.ReplEnd = span.Start+i, span.ReplStart+j
	tail.Start, tail.ReplStart = head.End+1, head.ReplEnd+1
	return append(changedRuns(a, b, head), changedRuns(a, b, tail)...)
}

// pivot returns the indexes of a line that occurs once in a and once in b.
// It takes the one whose ranks among such lines are nearest the middle of both, as a moved line seldom is.
func pivot(a, b []string) (i, j int, ok bool) {
	counts := make(map[string][2]int, len(a))
	for side, lines := range [][]string{a, b} {
		for _, line := range lines {
			c := counts[line]
			c[side]++
			counts[line] = c
		}
	}
	repeated := func(line string) bool { return counts[line] != [2]int{1, 1} }
	inA, inB := slices.DeleteFunc(slices.Clone(a), repeated), slices.DeleteFunc(slices.Clone(b), repeated)
	if len(inA) == 0 {
		return 0, 0, false
	}
	distance := func(rank int) int { return max(rank-len(inA)/2, len(inA)/2-rank) }
	cost := make(map[string]int, len(inA))
	for rank := range inA {
		cost[inA[rank]] += distance(rank)
		cost[inB[rank]] += distance(rank)
	}
	best := slices.MinFunc(inA, func(x, y string) int { return cost[x] - cost[y] })
	return slices.Index(a, best), slices.Index(b, best), true
}

// lineOffsets returns where each line starts, and last of all where the text ends.
func lineOffsets(lines []string, first int) []int {
	offsets := append(make([]int, 0, len(lines)+1), first)
	for _, line := range lines {
		first += len(line)
		offsets = append(offsets, first)
	}
	return offsets
}
