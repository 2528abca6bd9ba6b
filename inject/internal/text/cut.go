package text

import (
	"bytes"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
)

// Cut returns the edit that removes a declaration with its semicolon, and its lines if it has them to itself.
// A comment that starts with two slashes may follow it there.
func (f File) Cut(s Span) inject.Edit {
	if rest := bytes.TrimLeft(f.Data[s.End:], " \t"); bytes.HasPrefix(rest, []byte(";")) {
		s.End = len(f.Data) - len(rest) + 1
	}
	lines := f.Lines(s)
	before := strings.TrimSpace(f.Text(Span{lines.Start, s.Start}))
	after := strings.TrimSpace(f.Text(Span{s.End, lines.End}))
	if before != "" || after != "" && !strings.HasPrefix(after, "//") {
		return f.Replace(s, "")
	}
	for _, blank := range []string{"\n", "\r\n"} {
		if bytes.HasSuffix(f.Data[:lines.Start], []byte("\n"+blank)) {
			lines.Start -= len(blank)
			break
		}
	}
	return f.Replace(lines, "")
}
