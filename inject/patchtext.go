package inject

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrMalformed marks text that can't be read as a patch.
var ErrMalformed = errors.New("not a valid patch")

// maxPatchSize limits a patch, and the binary content that it unpacks to.
const maxPatchSize = 32 << 20

const gitHeader = "diff --git "

var (
	firstHeader = regexp.MustCompile(`(?m)^(diff --git |--- |@@ -).*`)
	hunkHeader  = regexp.MustCompile(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)
	// What may follow a hunk though it starts like one of its lines: the next file, or a mail's separators.
	afterHunk = regexp.MustCompile(`^(--- |--+ ?\n)`)
)

// A section is the part of a patch that changes one file.
type section struct {
	*gitdiff.File
	labels []string // The old and new name in a plain header, where only the tree tells a prefix from a folder.
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s; make it with git diff --binary or diff -u", ErrMalformed, fmt.Sprintf(format, args...))
}

// parsePatch returns the sections of a patch, or of a series of them, in order.
func parsePatch(patch []byte) ([]section, error) {
	lines, err := patchLines(patch)
	if err != nil {
		return nil, err
	}
	starts, err := sectionStarts(lines)
	if err != nil {
		return nil, err
	}
	if len(starts) == 0 {
		return nil, malformed("it has no file header followed by a change")
	}
	starts = append(starts, len(lines))
	sections := make([]section, len(starts)-1)
	for i := range sections {
		if sections[i], err = parseSection(lines[starts[i]:starts[i+1]]); err != nil {
			return nil, malformed("in the part that starts on line %d: %v", starts[i]+1, err)
		}
	}
	return sections, nil
}

// patchLines decodes a patch. If its own headers end in CRLF, it was converted as a whole, and that is undone.
func patchLines(patch []byte) ([]string, error) {
	if len(patch) > maxPatchSize {
		return nil, fmt.Errorf(
			"%w: it is larger than %d MiB; keep only the hunks that make the defect", ErrMalformed, maxPatchSize>>20,
		)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), patch)
	if err != nil {
		return nil, malformed("%v", err)
	}
	text := string(decoded)
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if strings.HasSuffix(firstHeader.FindString(text), "\r") {
		text = withLineEnd(text, "\n")
	}
	return splitLines(text), nil
}

// sectionStarts returns the indexes of the lines that start a file's section.
func sectionStarts(lines []string) ([]int, error) {
	var starts []int
	inGitHeader := false
	has := func(i int, prefix string) bool { return i < len(lines) && strings.HasPrefix(lines[i], prefix) }
	for i := 0; i < len(lines); i++ {
		switch {
		case has(i, gitHeader):
			starts, inGitHeader = append(starts, i), true
		case !inGitHeader && has(i, "--- ") && has(i+1, "+++ ") && has(i+2, "@@ -"):
			starts = append(starts, i)
		case !inGitHeader && has(i, "Binary files ") && strings.HasSuffix(lines[i], " differ\n"):
			return nil, malformed("line %d names a binary file but lacks its content", i+1)
		case has(i, "diff --cc "):
			return nil, malformed("line %d starts the combined diff of a merge", i+1)
		case len(starts) > 0 && has(i, "@@ -"):
			end := hunkEnd(lines, i)
			// The parser, like git, would drop the surplus lines and apply half of the change.
			if (has(end, "+") || has(end, "-")) && !afterHunk.MatchString(lines[end]) {
				return nil, malformed("the hunk on line %d has more lines than its header counts", i+1)
			}
			i, inGitHeader = end-1, false
		}
	}
	return starts, nil
}

// hunkEnd returns the index of the first line past those that the header at index i counts.
func hunkEnd(lines []string, i int) int {
	m := hunkHeader.FindStringSubmatch(lines[i])
	if m == nil {
		return len(lines) // The parser says what is wrong with it.
	}
	before, _ := strconv.Atoi(cmp.Or(m[1], "1"))
	after, _ := strconv.Atoi(cmp.Or(m[2], "1"))
	for i++; i < len(lines) && (before > 0 || after > 0 || lines[i][0] == '\\'); i++ {
		switch lines[i][0] {
		case '-':
			before--
		case '+':
			after--
		case '\\':
		default:
			before, after = before-1, after-1
		}
	}
	return i
}

func parseSection(lines []string) (section, error) {
	var s section
	if strings.HasPrefix(lines[0], gitHeader) {
		addPrefixes(lines)
	} else {
		s.labels = []string{label(lines[0]), label(lines[1])}
	}
	files, _, err := gitdiff.Parse(strings.NewReader(strings.Join(lines, "")))
	if err != nil {
		return s, errors.New(strings.TrimPrefix(err.Error(), "gitdiff: "))
	}
	if len(files) != 1 {
		return s, errors.New("its file header is incomplete")
	}
	s.File = files[0]
	if len(s.TextFragments) == 0 && !s.IsBinary && !s.IsNew && !s.IsDelete && !s.IsRename && !s.IsCopy &&
		s.NewMode == 0 {
		return s, errors.New("no change follows its file header")
	}
	return s, nil
}

// label returns the name on a --- or +++ line.
func label(line string) string {
	name, _, _ := strings.Cut(strings.TrimSuffix(line[len("--- "):], "\n"), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}

// addPrefixes puts a/ and b/ into a header made by git diff --no-prefix, whose first folder the parser would drop.
func addPrefixes(lines []string) {
	names := strings.TrimSuffix(lines[0][len(gitHeader):], "\n")
	first := names[:len(names)/2]
	second, header := first, lines
	for i, line := range lines {
		if strings.HasPrefix(line, "@@ -") {
			header = lines[:i]
			break
		}
		if verb, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); verb == "rename" || verb == "copy" {
			if name, ok := strings.CutPrefix(rest, "from "); ok {
				first = name
			}
			second = strings.TrimPrefix(rest, "to ")
		}
	}
	if names != first+" "+second {
		return
	}
	header[0] = gitHeader + prefixed("a/", first) + " " + prefixed("b/", second) + "\n"
	for i, line := range header {
		prefix, ok := map[string]string{"--- ": "a/", "+++ ": "b/"}[line[:min(len(line), 4)]]
		if ok && label(line) != devNull {
			header[i] = line[:4] + prefixed(prefix, line[4:])
		}
	}
}

func prefixed(prefix, name string) string {
	if rest, ok := strings.CutPrefix(name, `"`); ok {
		return `"` + prefix + rest
	}
	return prefix + name
}
