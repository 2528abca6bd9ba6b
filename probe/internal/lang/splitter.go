package lang

import "bytes"

// longestLine is where a Splitter cuts a line short.
const longestLine = 64 << 10

// A Splitter cuts a runner's output into lines as it comes, in bounded memory. The zero Splitter is ready to use.
type Splitter struct {
	partial []byte
}

// Add hands on each line that some more output completes. The mark with which the runner starts its own lines also
// ends the one before, since a test may leave that open. A line is valid only during the call.
func (l *Splitter) Add(output []byte, mark byte, take func(line []byte)) {
	for line := range bytes.Lines(output) {
		for i, part := range bytes.Split(line, []byte{mark}) {
			if i > 0 {
				l.Flush(take)
				l.partial = append(l.partial, mark)
			}
			l.partial = append(l.partial, part[:min(len(part), longestLine-len(l.partial))]...)
		}
		if line[len(line)-1] == '\n' {
			l.Flush(take)
		}
	}
}

// Flush hands on what is buffered as a whole line.
func (l *Splitter) Flush(take func(line []byte)) {
	if len(l.partial) > 0 {
		take(l.partial)
		l.partial = l.partial[:0]
	}
}
