package inject

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Patch returns the defect that applies a git or plain unified diff of up to 32 MiB, backwards if reverse is set.
// Files for which keep is false are dropped; a nil keep drops none. A hunk whose lines have moved applies
// where they match once, with less context if need be, and whatever the line ends of the patch and the file are.
//
// Each hunk is placed by the first of these rules that finds anything, and does not land if that finds two places:
//
//  1. At its stated line, if it matches there and the file is not known to have changed, as an index line can tell.
//  2. Wherever it matches with all of its context.
//  3. Each run of changed lines alone, with one line less of context at a time. Blank lines and brackets alone do not
//     count, nor does a match when the hunk's context surrounds other lines elsewhere.
//
// The error wraps ErrMalformed for text that is no patch, and ErrOutside for a path that leaves the tree.
func Patch(tree Tree, patch []byte, reverse bool, keep func(path string) bool) (Defect, error) {
	sections, err := parsePatch(patch)
	if err != nil {
		return Defect{}, err
	}
	kind := "patch"
	if reverse {
		kind = "reverse"
		slices.Reverse(sections)
	}
	if keep == nil {
		keep = func(string) bool { return true }
	}
	work := newOverlay(tree)
	var failure error
	for _, s := range sections {
		s.name(work)
		if reverse {
			s.reverse()
		}
		// A path that leaves the tree is reported even if an earlier section did not land.
		err := work.applySection(s.File, keep)
		if errors.Is(err, ErrOutside) {
			return Defect{}, err
		}
		failure = cmp.Or(failure, err)
	}
	if failure != nil {
		return Defect{}, failure
	}
	if len(work.files) == 0 {
		return Defect{}, errors.New(
			"the patch changes only files that are left out, such as tests; make it change the guarded code",
		)
	}
	return work.defect(kind)
}

// defect returns the overlay's files as a change to its base.
func (o overlay) defect(kind string) (Defect, error) {
	files := o.sorted()
	for _, f := range files {
		if err := checkFolders(o, f.Path); err != nil && !f.Absent {
			return Defect{}, err
		}
	}
	edits, err := Rewrite(o.base, files...)
	if err != nil {
		return Defect{}, err
	}
	if len(edits) == 0 {
		return Defect{}, fmt.Errorf(
			"the %s changes nothing; choose a change that the guarded code does not have yet",
			kind,
		)
	}
	return Defect{Kind: kind, Edits: edits}, nil
}

func (o overlay) applySection(s *gitdiff.File, keep func(string) bool) error {
	from, to, err := o.ends(s)
	if err != nil {
		return err
	}
	removes := (s.IsDelete || s.IsRename) && keep(from.Path)
	writes := !s.IsDelete && keep(to.Path)
	switch {
	case !removes && !writes:
		return nil
	case s.OldMode == gitSubmodule || s.NewMode == gitSubmodule:
		return fmt.Errorf("%s: the patch moves a submodule; patch the files in it instead", to.Path)
	case from.Absent && !s.IsNew:
		return fmt.Errorf(
			"%s: there is no such file; make the patch again, with paths from the repository's root",
			from.Path,
		)
	case writes && !to.Absent && (s.IsNew || to.Path != from.Path):
		return fmt.Errorf(
			"%s: the patch creates this file, but it exists; make the patch again from the present code",
			to.Path,
		)
	}
	data, err := patched(from, s)
	if err == nil && s.IsDelete && len(data) > 0 && !s.IsCopy {
		err = errors.New("the file holds more than the patch deletes")
	}
	if err != nil {
		return fmt.Errorf("%s: %w; make the patch again from the present code", from.Path, err)
	}
	if removes {
		o.put(File{Path: from.Path, Absent: true})
	}
	if writes {
		o.put(File{Path: to.Path, Data: data, Mode: fileMode(s.NewMode, from.Mode)})
	}
	return nil
}

// ends returns the present state of the files that a section reads and writes.
func (o overlay) ends(s *gitdiff.File) (from, to File, err error) {
	inPlace := s.OldName == s.NewName && !s.IsNew && !s.IsDelete
	follow := inPlace && s.OldMode != gitLink
	if from, err = open(o, cmp.Or(s.OldName, s.NewName), follow); err != nil {
		return from, to, err
	}
	to, err = open(o, cmp.Or(s.NewName, s.OldName), follow)
	return from, to, err
}

// fileMode returns the mode for one that git wrote, or otherwise if it wrote none.
func fileMode(git, otherwise fs.FileMode) fs.FileMode {
	switch {
	case git == 0:
		return cmp.Or(otherwise, 0o644)
	case git == gitLink:
		return fs.ModeSymlink | 0o777
	case git&0o100 != 0:
		return 0o755
	}
	return 0o644
}

// patched returns the content of a file once a section is applied to it.
func patched(f File, s *gitdiff.File) ([]byte, error) {
	d := f.driftFrom(s.OldOIDPrefix)
	switch {
	case !s.IsBinary:
		return applyFragments(f.Data, s.TextFragments, d)
	case d == driftSome:
		return nil, errors.New("this binary file is not the one that the patch was made from")
	case s.IsDelete:
		return nil, nil
	case s.BinaryFragment == nil:
		return nil, errors.New("the patch lacks this binary file's content, which git diff --binary includes")
	}
	var out bytes.Buffer
	err := gitdiff.Apply(&out, bytes.NewReader(f.Data), s, gitdiff.WithMaxBinaryFragmentBytes(maxPatchSize))
	return out.Bytes(), err
}

// driftFrom compares a file with the blob that a patch's index line names. A checkout's line ends are no drift.
func (f File) driftFrom(id string) drift {
	if id == "" {
		return driftUnknown
	}
	versions := []File{f}
	if !isBinary(f.Data) && bytes.Contains(f.Data, []byte("\r\n")) {
		versions = append(versions, File{Data: []byte(withLineEnd(string(f.Data), "\n"))})
	}
	for _, v := range versions {
		if strings.HasPrefix(v.blobID(sha1.New()), id) || strings.HasPrefix(v.blobID(sha256.New()), id) {
			return driftNone
		}
	}
	return driftSome
}
