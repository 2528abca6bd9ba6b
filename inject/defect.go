// Package inject holds a defect as a value: byte edits to the files of a tree.
// It reads trees and never writes to them.
package inject

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
)

// A Tree is a read-only set of files, named by slash-separated paths from the repository's root.
type Tree interface {
	// ReadFile returns a file's content, or a link's target. Its error wraps fs.ErrNotExist for a missing file.
	ReadFile(path string) ([]byte, error)
	// Mode returns a file's permissions and its fs.ModeSymlink bit, and whether the file exists.
	Mode(path string) (fs.FileMode, bool)
}

// A Defect is a change to the guarded code.
type Defect struct {
	Kind  string // How it was made: "edit", "revert", "gut", or an operator's name.
	Edits []Edit
}

// An Edit replaces the bytes from Start up to End of one file with Text.
// A missing file counts as empty, so an edit to one creates it.
type Edit struct {
	File       string
	Start, End int
	Text       string
	Mode       fs.FileMode // The file's new mode. Zero keeps it.
	Delete     bool        // Removes the file instead.
}

// A File is the state of one path once a defect is applied.
type File struct {
	Path   string
	Data   []byte
	Mode   fs.FileMode
	Absent bool
}

// Apply returns the files that the defect changes, sorted by path. A file that would stay as it is, is left out.
func (d Defect) Apply(tree Tree) ([]File, error) {
	edits := slices.Clone(d.Edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	var files []File
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].File == edits[0].File {
			n++
		}
		before, err := Read(tree, edits[0].File)
		if err != nil {
			return nil, err
		}
		after, err := before.edited(edits[:n])
		if err != nil {
			return nil, err
		}
		if after.Absent != before.Absent || after.Mode != before.Mode || !bytes.Equal(after.Data, before.Data) {
			files = append(files, after)
		}
		edits = edits[n:]
	}
	return files, nil
}

// Read returns the state of one path in a tree. A missing file is Absent, not an error.
func Read(tree Tree, path string) (File, error) {
	mode, ok := tree.Mode(path)
	if !ok {
		return File{Path: path, Absent: true}, nil
	}
	data, err := tree.ReadFile(path)
	return File{Path: path, Data: data, Mode: mode}, err
}

func (f File) edited(edits []Edit) (File, error) {
	out := File{Path: f.Path, Mode: cmp.Or(f.Mode, 0o644)}
	at := 0
	for _, e := range edits {
		if e.Delete {
			return File{Path: f.Path, Absent: true}, nil
		}
		if e.Start < at || e.End < e.Start || e.End > len(f.Data) {
			return File{}, fmt.Errorf(
				"%s: the edit of bytes %d to %d overlaps another or leaves the file", f.Path, e.Start, e.End,
			)
		}
		out.Data = append(append(out.Data, f.Data[at:e.Start]...), e.Text...)
		out.Mode = cmp.Or(e.Mode, out.Mode)
		at = e.End
	}
	out.Data = append(out.Data, f.Data[at:]...)
	return out, nil
}
