package inject

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"fmt"
	"hash"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// contextLines is the number of equal lines shown on each side of a change.
const contextLines = 3

// Diff returns the defect as a unified diff that git apply accepts. It has git's headers only if some file needs them.
// The result is valid UTF-8, so that it survives JSON: a change that can't be shown so is a binary patch.
func (d Defect) Diff(tree Tree) (string, error) {
	files, err := d.Apply(tree)
	if err != nil {
		return "", err
	}
	var parts []*gitdiff.File
	for _, after := range files {
		before, err := Read(tree, after.Path)
		if err != nil {
			return "", err
		}
		parts = append(parts, fileDiffs(before, after)...)
	}
	// Git reads a plain header that follows one of its own as a part of it, so the two styles are never mixed.
	gitStyle := slices.ContainsFunc(parts, needsGitHeader)
	var out strings.Builder
	for _, part := range parts {
		if gitStyle {
			out.WriteString(part.String())
		} else {
			writePlain(&out, part)
		}
	}
	return out.String(), nil
}

func needsGitHeader(f *gitdiff.File) bool {
	special := func(r rune) bool { return unicode.IsControl(r) || r == '"' || r == '\\' || r == utf8.RuneError }
	return f.IsNew || f.IsDelete || f.IsBinary || f.NewMode != 0 || f.OldMode == gitLink ||
		strings.ContainsFunc(f.NewName, special)
}

func writePlain(out *strings.Builder, f *gitdiff.File) {
	name := f.NewName
	if strings.Contains(name, " ") {
		name += "\t" // The tab tells the name from a time stamp.
	}
	fmt.Fprintf(out, "--- a/%s\n+++ b/%s\n", name, name)
	for _, fragment := range f.TextFragments {
		out.WriteString(fragment.String())
	}
}

// fileDiffs describes the change of one path. A file that turns into a link, or back, is deleted and created.
func fileDiffs(before, after File) []*gitdiff.File {
	f := &gitdiff.File{IsNew: before.Absent, IsDelete: after.Absent}
	switch {
	case before.same(after):
		return nil
	case !f.IsNew && !f.IsDelete && before.isLink() != after.isLink():
		gone := File{Path: before.Path, Absent: true}
		return append(fileDiffs(before, gone), fileDiffs(gone, after)...)
	}
	if !f.IsNew {
		f.OldName, f.OldMode = before.Path, before.gitMode()
	}
	if !f.IsDelete {
		f.NewName = after.Path
		if after.gitMode() != f.OldMode {
			f.NewMode = after.gitMode()
		}
	}
	if bytes.Equal(before.Data, after.Data) {
		return []*gitdiff.File{f}
	}
	f.IsBinary = isBinary(before.Data) || isBinary(after.Data)
	if !f.IsBinary {
		f.TextFragments = fragments(before.Data, after.Data, contextLines)
		f.IsBinary = slices.ContainsFunc(
			f.TextFragments,
			func(t *gitdiff.TextFragment) bool { return !utf8.ValidString(t.String()) },
		)
	}
	if f.IsBinary {
		f.TextFragments, f.BinaryFragment, f.ReverseBinaryFragment = nil, literal(after.Data), literal(before.Data)
	}
	if f.IsBinary || before.isLink() {
		f.OldOIDPrefix, f.NewOIDPrefix = before.blobID(sha1.New()), after.blobID(sha1.New())
	}
	return []*gitdiff.File{f}
}

// fragments returns the hunks between two texts, each with up to margin lines of context.
func fragments(before, after []byte, margin int) []*gitdiff.TextFragment {
	c := compare(before, after, margin)
	skipped := bytes.Count(before[:c.offset], []byte("\n"))
	var out []*gitdiff.TextFragment
	for runs := c.runs; len(runs) > 0; {
		n := 1
		for n < len(runs) && runs[n].Start-runs[n-1].End <= 2*margin {
			n++
		}
		out = append(out, c.fragment(runs[:n], margin, skipped))
		runs = runs[n:]
	}
	return out
}

func (c comparison) fragment(runs []lcs.Diff, margin, skipped int) *gitdiff.TextFragment {
	f := &gitdiff.TextFragment{}
	add := func(op gitdiff.LineOp, lines []string) int64 {
		for _, line := range lines {
			f.Lines = append(f.Lines, gitdiff.Line{Op: op, Line: line})
		}
		return int64(len(lines))
	}
	lead := min(margin, runs[0].Start)
	at, equal := runs[0].Start-lead, int64(0)
	for _, run := range runs {
		equal += add(gitdiff.OpContext, c.old[at:run.Start])
		f.LinesDeleted += add(gitdiff.OpDelete, c.old[run.Start:run.End])
		f.LinesAdded += add(gitdiff.OpAdd, c.new[run.ReplStart:run.ReplEnd])
		at = run.End
	}
	equal += add(gitdiff.OpContext, c.old[at:min(at+margin, len(c.old))])
	f.OldLines, f.NewLines = equal+f.LinesDeleted, equal+f.LinesAdded
	// Lines count from one, but an empty range is named by the line before it.
	f.OldPosition = int64(skipped+runs[0].Start-lead) + min(f.OldLines, 1)
	f.NewPosition = int64(skipped+runs[0].ReplStart-lead) + min(f.NewLines, 1)
	return f
}

func literal(data []byte) *gitdiff.BinaryFragment {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(data) // Writing to memory does not fail.
	_ = w.Close()
	return &gitdiff.BinaryFragment{Method: gitdiff.BinaryPatchLiteral, Size: int64(len(data)), RawData: packed.Bytes()}
}

// blobID returns git's name for the file's content, which is all zeros for an absent file.
func (f File) blobID(h hash.Hash) string {
	if f.Absent {
		return strings.Repeat("0", 2*h.Size())
	}
	fmt.Fprintf(h, "blob %d\x00", len(f.Data))
	h.Write(f.Data)
	return fmt.Sprintf("%x", h.Sum(nil))
}
