package plan

import (
	"bytes"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// A Fault is a compiler's reason why some code does not build.
type Fault struct {
	File    string // From the root. Empty if the fault has no place.
	Offset  int
	Message string
}

// Settle removes the declarations in which faults lie, until that cures no more of them, and returns those that are
// left. check returns the faults of the suite without what is gone, and at the declaration around one.
func (s Suite[D]) Settle(check func() ([]Fault, error), at func(Fault) D) ([]Fault, error) {
	for {
		size := len(s.Gone)
		faults, err := check()
		var stuck []Fault
		for _, fault := range faults {
			if !s.Remove(at(fault)) && !slices.Contains(stuck, fault) {
				stuck = append(stuck, fault)
			}
		}
		if err != nil || len(s.Gone) == size {
			return stuck, err
		}
	}
}

// Blanked returns the files that some edits change, with spaces in place of what they replace. A fault's offset in
// one of those is that in the tree.
func Blanked(tree inject.Tree, cuts []inject.Edit) (files []inject.File) {
	content := map[string][]byte{}
	for _, cut := range cuts {
		if content[cut.File] == nil {
			data, _ := tree.ReadFile(cut.File) // It was read to make the edit.
			content[cut.File] = bytes.Clone(data)
			files = append(files, inject.File{Path: cut.File, Data: content[cut.File]})
		}
		copy(content[cut.File][cut.Start:], bytes.Repeat([]byte(" "), cut.End-cut.Start))
	}
	return files
}

// Overlay returns files with later states in place of earlier ones.
func Overlay(files, later []inject.File) []inject.File {
	files = slices.DeleteFunc(slices.Clone(files), func(f inject.File) bool {
		return slices.ContainsFunc(later, func(l inject.File) bool { return l.Path == f.Path })
	})
	return append(files, later...)
}

// Suspects returns the undone declarations that may have caused a fault within a span of a file: the one that is there,
// or else those that the fault's line and message name, or else those that the span names. Names count only for a
// declaration whose undoing shows outside it.
func (f Fault) Suspects(undone []*Pair, in text.File, around text.Span, isThere, shows func(*Pair) bool) []*Pair {
	near := Words{}.Add(text.Words(in.Text(in.Line(f.Offset)) + " " + f.Message)...)
	far := Words{}.Add(text.Words(in.Text(around))...)
	for _, suspect := range []func(*Pair) bool{
		isThere,
		func(p *Pair) bool { return shows(p) && near.Any(p.Old.Names) },
		func(p *Pair) bool { return shows(p) && far.Any(p.Old.Names) },
	} {
		found := slices.DeleteFunc(slices.Clone(undone), func(p *Pair) bool { return !suspect(p) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}
