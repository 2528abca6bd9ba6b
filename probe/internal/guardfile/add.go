package guardfile

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// AddGuards returns a guard file with guards appended to its list. All else stays byte for byte,
// but for the brackets of an empty list. A guard whose name is taken is an error.
func AddGuards(existing []byte, guards []Guard) ([]byte, error) {
	want, root, err := parse(existing)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", Name, err)
	}
	if len(guards) == 0 {
		return existing, nil
	}
	block := "guards:\n" + blockItems(guards, "  ")
	added, _, err := parse([]byte(block))
	if err != nil {
		return nil, fmt.Errorf("the guards to add are not valid: %w", err)
	}
	for _, g := range added.Guards {
		if slices.ContainsFunc(want.Guards, func(old Guard) bool { return old.Name == g.Name }) {
			return nil, fmt.Errorf("the guard file has a guard named %q already; rename or remove that one", g.Name)
		}
	}
	want.Guards = append(want.Guards, added.Guards...)
	text, _ := decodeText(existing)
	src := newSource(text)
	// A comment or a bracket can be part of a value, so only the parser can tell which splice is right.
	splices := src.splices(root, guards)
	for _, s := range splices[:min(len(splices), maxSplices)] {
		edited := text[:s.start] + strings.ReplaceAll(s.text, "\n", src.eol) + text[s.end:]
		out, err := encoderFor(existing).Bytes([]byte(edited))
		if err != nil {
			return nil, err
		}
		if got, _, err := parse(out); err == nil && reflect.DeepEqual(got.withoutLines(), want.withoutLines()) {
			return out, nil
		}
	}
	return nil, fmt.Errorf(
		"the guard file's layout or size leaves no safe place for more guards; add these by hand:\n%s",
		block,
	)
}

// maxSplices bounds how often a file is parsed in the search for a place.
const maxSplices = 64

func encoderFor(data []byte) *encoding.Encoder {
	for mark, e := range map[string]encoding.Encoding{
		"\xEF\xBB\xBF": unicode.UTF8BOM,
		"\xFF\xFE":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xFE\xFF":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return e.NewEncoder()
		}
	}
	return encoding.Nop.NewEncoder()
}

// withoutLines clears the line numbers of f and returns it.
func (f *File) withoutLines() *File {
	for i := range f.Guards {
		f.Guards[i].Line = 0
		for j := range f.Guards[i].Defects {
			f.Guards[i].Defects[j].Line = 0
		}
	}
	for i := range f.Waive {
		f.Waive[i].Line = 0
	}
	return f
}

// A splice replaces the bytes from start up to end with text.
type splice struct {
	start, end int
	text       string
}

// A source is a guard file's text, by lines.
type source struct {
	text, eol string
	starts    []int // The offset of each line, and last of all the text's length.
}

var (
	lineBreak = regexp.MustCompile(`\r\n|\r|\n`)
	filler    = regexp.MustCompile(`^(\s*(#.*)?|(---|\.\.\.)(\s+#.*)?)\s*$`)
	dash      = regexp.MustCompile(`^( *)-\s`)
	noGuards  = regexp.MustCompile(`^[^#:]*:([ \t]*(?:\[[ \t]*\]|~|null|Null|NULL))`)
)

func newSource(text string) source {
	s := source{text: text, eol: cmp.Or(lineBreak.FindString(text), "\n"), starts: []int{0}}
	for _, m := range lineBreak.FindAllStringIndex(text, -1) {
		s.starts = append(s.starts, m[1])
	}
	s.starts = slices.Compact(append(s.starts, len(text)))
	return s
}

func (s source) count() int { return len(s.starts) - 1 }

func (s source) line(i int) string { return s.text[s.starts[i]:s.starts[min(i+1, s.count())]] }

// splices returns the ways in which the guards might be added, the neatest first.
func (s source) splices(root *node, guards []Guard) []splice {
	indent := strings.Repeat(" ", root.column-1)
	i := slices.IndexFunc(root.entries, func(e entry) bool { return e.key.text == "guards" })
	switch {
	case i < 0 && root.flow:
		return s.beforeBracket(0, s.count(), '}', "guards: ["+flowItems(guards)+"]")
	case i < 0:
		text := indent + "guards:\n" + blockItems(guards, indent+"  ")
		return append([]splice{s.beforeLine(s.count(), text)}, s.afterContent(0, s.count(), text)...)
	}
	value := root.entries[i].value
	from, to := min(root.entries[i].key.line-1, s.count()), s.count()
	if i+1 < len(root.entries) {
		to = min(max(root.entries[i+1].key.line-1, from+1), to)
	}
	if m := noGuards.FindStringSubmatchIndex(s.line(from)); m != nil && !root.flow {
		last := s.beforeLine(from+1, blockItems(guards, indent+"  "))
		rest := toLF.Replace(s.text[s.starts[from]+m[3] : last.start])
		return []splice{{s.starts[from] + m[2], last.end, rest + last.text}}
	}
	if value.flow {
		return s.beforeBracket(from, min(to+1, s.count()), ']', flowItems(guards))
	}
	indent += "  "
	for line := from + 1; line < to; line++ {
		if m := dash.FindStringSubmatch(s.line(line)); m != nil {
			indent = m[1]
			break
		}
	}
	return s.afterContent(from, to, blockItems(guards, indent))
}

func (s source) beforeLine(i int, text string) splice {
	at := s.starts[i]
	if at > 0 && s.text[at-1] != '\n' && s.text[at-1] != '\r' {
		text = "\n" + text
	}
	return splice{at, at, text}
}

// afterContent returns the insertions between the last line with content in a range and the range's end.
func (s source) afterContent(from, to int, text string) []splice {
	first := to
	for first > from+1 && filler.MatchString(s.line(first-1)) {
		first--
	}
	var out []splice
	for i := first; i <= to; i++ {
		out = append(out, s.beforeLine(i, text))
	}
	return out
}

// beforeBracket returns the insertions before each closing bracket in a range of lines, from the last one back.
func (s source) beforeBracket(from, to int, bracket byte, text string) []splice {
	var out []splice
	for at := s.starts[to] - 1; at >= s.starts[from] && len(out) < maxSplices; at-- {
		if s.text[at] != bracket {
			continue
		}
		before := strings.TrimRight(s.text[:at], " \t\r\n")
		end := len(before)
		if strings.HasSuffix(before, ",") || strings.HasSuffix(before, "[") || strings.HasSuffix(before, "{") {
			out = append(out, splice{end, end, " " + text})
		} else {
			out = append(out, splice{end, end, ", " + text})
		}
		out = append(out, splice{at, at, "  " + text}, splice{at, at, "  , " + text})
	}
	return out
}
