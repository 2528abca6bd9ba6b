package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Restore goes the other way than Port: it returns the subject's test-side files with the inputs and expected values
// that some tests had at the base, and the tests that get any back, or name changed data.
// It leaves a test alone whose edit is more than new values and what the guarded code's new names and signatures call
// for, since the old values need not fit it.
func (d Diff) Restore(pairings []Pairing, gone, added Lack) (files []inject.File, restored []model.Test) {
	editors := map[string]*editor{}
	var edits []inject.Edit
	for _, pairing := range pairings {
		found, fits := d.aligner(gone, added).test(pairing)
		if !fits || len(found.values)+len(d.dataNamed(pairing.Now, d.Now.closure(pairing.Now))) == 0 {
			continue
		}
		restored = append(restored, pairing.Now)
		for _, pair := range found.values {
			old, now := pair[0], pair[1]
			if editors[now.File.Path] == nil {
				editors[now.File.Path] = &editor{File: now.File}
			}
			editors[now.File.Path].replace(now.Start, now.End, textOf(old))
		}
	}
	for _, path := range d.Code {
		if e := editors[path]; e != nil {
			edits = append(edits, e.edits...)
		}
	}
	files, err := inject.Defect{Edits: edits}.Apply(d.Now.tree)
	if err != nil {
		return nil, nil
	}
	return files, restored
}

// Unwraps reports a test that now takes a member of a result whose function has a new signature, and whose edit is
// otherwise one that Restore knows. A port keeps the old use of that result, so it fails for that alone.
func (d Diff) Unwraps(pairing Pairing, gone, added Lack) bool {
	found, fits := d.aligner(gone, added).test(pairing)
	return fits && found.unwraps
}

// AsksAnew reports whether the edit of a test may be meant to guard the change. It is not if it only follows new names
// and signatures, or lies in hooks and helpers that have gained no case.
func (d Diff) AsksAnew(pairing Pairing, gone, added Lack) bool {
	old, now := d.Base.closure(pairing.Old), d.Now.closure(pairing.Now)
	hasNewData := len(d.dataNamed(pairing.Now, now))+len(d.holders(pairing.Now, now, d.Data)) > 0
	if len(now.bodies) == 0 || hasNewData || d.snapshotChanged(pairing.Now) || d.mayComputeName(pairing.Now) {
		return true
	}
	isEdited := func(piece *model.Node) bool {
		isSame := func(other *model.Node) bool { return digest(other) == digest(piece) }
		isCode := piece.Kind == model.Import || piece.Is(model.Hook) || piece.Kind == model.Function
		isData := !isCode && piece.Holds(isSpelled)
		return (isData || slices.Contains(now.bodies, piece)) && !slices.ContainsFunc(old.all(), isSame)
	}
	found, fits := d.aligner(gone, added).test(pairing)
	onlyFollows := fits && len(found.values) == 0
	return found.grows || !onlyFollows && slices.ContainsFunc(now.all(), isEdited)
}

func (d Diff) aligner(gone, added Lack) aligner {
	return aligner{Diff: d, gone: gone, added: added, before: gone.signatures(), after: added.signatures()}
}

// AlikeButForValues reports whether two tests are written alike, apart from the values that they spell.
func (d Diff) AlikeButForValues(old, now model.Test) bool {
	before, after := d.Base.declarations(old.Bodies), d.Now.declarations(now.Bodies)
	return len(before) > 0 && slices.EqualFunc(before, after, alike)
}

func alike(a, b *model.Node) bool {
	isValue := a.Kind == model.Literal
	return a.Kind == b.Kind && (isValue || a.Text == b.Text) && slices.EqualFunc(a.Kids, b.Kids, alike)
}
