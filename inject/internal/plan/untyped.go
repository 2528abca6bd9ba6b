package plan

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// OldBodies returns the fullest revert in a language that has no types to judge one. It has no edits
// if that would bring back no old behaviour. New files stay, and so do those with one of the given base names.
// Deleted files, and those that can't be outlined, are put back whole.
func (c *Change) OldBodies(kind string, spared ...string) (d inject.Defect, partial bool, err error) {
	var files []inject.File
	behaves := false
	for _, f := range c.Files {
		if (f.After.Absent || !f.Readable) && !f.Before.Absent && !slices.Contains(spared, path.Base(f.Before.Path)) {
			files = append(files, f.Before)
			behaves = behaves || !f.After.Absent && !strings.HasPrefix(path.Ext(f.After.Path), ".md")
		}
	}
	revert, err := Search{Change: c, Everything: true, Try: c.tryByNames}.Run()
	if err != nil {
		return d, false, err
	}
	undone := slices.DeleteFunc(revert.Undone, func(p *Pair) bool { return c.versions(p.Old.File).After.Absent })
	if !behaves && !slices.ContainsFunc(undone, func(p *Pair) bool { return p.Now != nil || p.Old.Acts }) {
		return inject.Defect{Kind: kind}, revert.Partial, nil
	}
	spliced, err := c.splice(Part{Undone: undone})
	if err == nil {
		d, err = Rewrite(kind, c.Subject, append(files, spliced...))
	}
	return d, revert.Partial, err
}

// tryByNames judges a revert without types. A test may call any function the new way, so one whose old callers
// would not fit has to stay, and so has whatever may have called it the old way.
func (c *Change) tryByNames(undone []*Pair) ([]Problem, error) {
	broken := func(p *Pair) bool { return p.Reshaped() && !p.Extended() }
	var names []string
	for _, p := range c.Pairs {
		if broken(p) {
			names = append(names, p.Now.Names...)
		}
	}
	var problems []Problem
	for _, p := range undone {
		if p.Now != nil && (broken(p) || len(names) > 0 && (Words{}).Add(p.Old.Words...).Any(names)) {
			problems = append(problems, Problem{Suspects: func() []*Pair { return []*Pair{p} }})
		}
	}
	return problems, nil
}

func (c *Change) versions(f *File) Versions {
	return c.Files[slices.IndexFunc(c.Files, func(v Versions) bool { return v.Old == f || v.Now == f })]
}

// splice undoes a part in a language whose declarations stay within their files.
func (c *Change) splice(part Part) ([]inject.File, error) {
	var files []inject.File
	for _, f := range c.Files {
		edits := c.returning(f, part.Undone)
		words := Words{}
		var whole []inject.Edit // Each takes the place of any edit to the members in it.
		for _, hunk := range part.Hunks {
			if hunk.File == f.After.Path {
				edits = append(edits, hunk)
				words.Add(text.Words(hunk.Text)...)
			}
		}
		for _, p := range part.Undone {
			if p.Old.File != f.Old {
				continue
			}
			words.Add(p.Old.Words...)
			switch {
			case p.Now == nil:
			case p.Extended():
				edits = append(edits, f.Now.Replace(p.Now.Body, f.Old.Text(p.Old.Body)))
			case p.Old.Kind != p.Now.Kind:
				whole = append(whole, f.Now.Replace(p.Now.Whole, f.Old.Text(p.Old.Whole)))
			default:
				edits = append(edits, f.Now.Replace(p.Now.Span, f.Old.Text(p.Old.Span)))
			}
		}
		for _, outer := range whole {
			within := func(e inject.Edit) bool { return outer.Start < e.Start && e.Start < outer.End }
			edits = append(slices.DeleteFunc(edits, within), outer)
		}
		if len(edits) == 0 {
			continue
		}
		if f.After.Absent {
			files = append(files, f.Before)
			continue
		}
		if c.OldImports != nil {
			edits = slices.Insert(edits, 0, f.Now.Insert(f.Now.Inside, c.OldImports(f, words)))
		}
		var err error
		if f.After.Data, err = f.Now.Edited(edits); err != nil {
			return nil, err
		}
		files = append(files, f.After)
	}
	return files, nil
}

// returning returns the edits that put back a file's removed declarations, each after the one that it followed.
func (c *Change) returning(f Versions, undone []*Pair) []inject.Edit {
	pairs := map[*Decl]*Pair{}
	for _, p := range c.Pairs {
		pairs[p.Old] = p
	}
	places := map[string]Holder{"": {f.Now.afterImports(), f.Now.Lead}} // For each owner, where its next member goes.
	var edits []inject.Edit
	for _, old := range f.Old.Decls {
		p := pairs[old]
		place, placed := places[old.Owner]
		switch {
		case p == nil || !placed:
		case p.Now != nil:
			if p.Now.Inside > 0 {
				places[old.Key] = p.Now.Holder
			}
			if p.Now.After > 0 {
				places[old.Owner] = Holder{p.Now.After, place.Lead}
			}
		case slices.Contains(undone, p):
			if place.Inside == len(f.Now.Data) && !bytes.HasSuffix(f.Now.Data, []byte("\n")) {
				place.Lead = "\n" + place.Lead
			}
			edits = append(edits, f.Now.Insert(place.Inside, place.Lead+f.Old.Text(old.Whole)+old.Trail))
		}
	}
	return edits
}

// afterImports returns where a first declaration can be put: after the imports, unless one comes before their end.
func (f *File) afterImports() int {
	if n := len(f.Imports); n > 0 && (len(f.Decls) == 0 || f.Imports[n-1].End <= f.Decls[0].Whole.Start) {
		return f.Imports[n-1].End
	}
	return f.Inside
}
