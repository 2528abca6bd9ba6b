// Package text edits one source file of any language.
// An edit keeps every byte outside it, and follows the file's line ends.
package text

import (
	"bytes"
	"io/fs"
	"strings"
	"unicode"

	"github.com/guardprobe/guardprobe/inject"
)

// A File is a path and its content.
type File struct {
	Path string
	Data []byte
}

// A Span is the bytes of a file from Start up to End.
type Span struct{ Start, End int }

// Holds reports whether the byte at an offset lies in the span.
func (s Span) Holds(offset int) bool { return s.Start <= offset && offset < s.End }

// Covers reports whether all of another span lies in this one.
func (s Span) Covers(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// Text returns the source in a span.
func (f File) Text(s Span) string { return string(f.Data[s.Start:s.End]) }

// Replace returns the edit that puts text in place of a span.
func (f File) Replace(s Span, text string) inject.Edit {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if line, _, _ := bytes.Cut(f.Data, []byte("\n")); bytes.HasSuffix(line, []byte("\r")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return inject.Edit{File: f.Path, Start: s.Start, End: s.End, Text: text}
}

// Insert returns the edit that puts text at an offset.
func (f File) Insert(at int, text string) inject.Edit { return f.Replace(Span{at, at}, text) }

// Lines widens a span to whole lines.
func (f File) Lines(s Span) Span {
	lines := Span{bytes.LastIndexByte(f.Data[:s.Start], '\n') + 1, len(f.Data)}
	if i := bytes.IndexByte(f.Data[s.End:], '\n'); i >= 0 {
		lines.End = s.End + i + 1
	}
	return lines
}

// Line returns the line that holds an offset.
func (f File) Line(at int) Span { return f.Lines(Span{at, at}) }

// Edited returns the file's content after edits that do not overlap.
func (f File) Edited(edits []inject.Edit) ([]byte, error) {
	files, err := inject.Defect{Edits: edits}.Apply(alone(f.Data))
	if len(files) == 0 {
		return f.Data, err
	}
	return files[0].Data, err
}

// alone is a tree in which every path has the same content.
type alone []byte

func (a alone) ReadFile(string) ([]byte, error) { return a, nil }
func (alone) Mode(string) (fs.FileMode, bool)   { return 0o644, true }

// Words returns everything in some code that could be a name.
func Words(code string) []string {
	return strings.FieldsFunc(code, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_$#", r)
	})
}
