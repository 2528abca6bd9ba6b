package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// A Part is a piece of a change that can be undone alone.
type Part struct {
	Pair   *Pair         // The declaration that it lies in.
	Hunks  []inject.Edit // The lines that are undone, unless the whole declaration is.
	Undone []*Pair       // That whole declaration, and the removed ones that the old text needs.
}

// Parts returns one defect for each part of the change, which undoes that part alone. The place of a defect's
// first edit names its part. A new function is gutted, in a defect of the given kind. Changes to comments, layout
// and imports are no parts, and nor is a name that is only added or removed.
func (c *Change) Parts(gutKind string) ([]inject.Defect, error) {
	var all []inject.Defect
	for _, f := range c.Files {
		defects, err := c.undoEach(f)
		if err != nil {
			return nil, err
		}
		for _, d := range c.guttable(f.Now, func(p *Pair) bool { return p.Old == nil }) {
			edits, err := c.gut([]*Decl{d})
			if err != nil {
				return nil, err
			}
			defects = append(defects, inject.Defect{Kind: gutKind, Edits: edits})
		}
		defects = slices.DeleteFunc(defects, func(d inject.Defect) bool { return len(d.Edits) == 0 })
		slices.SortStableFunc(defects, func(a, b inject.Defect) int { return a.Edits[0].Start - b.Edits[0].Start })
		all = append(all, defects...)
	}
	return all, nil
}

// undoEach returns a defect for each part of a file other than its new functions.
func (c *Change) undoEach(f Versions) ([]inject.Defect, error) {
	parts, err := c.changedParts(f.Now)
	if err != nil {
		return nil, err
	}
	for _, p := range c.Pairs {
		d := p.Decl()
		statement := d.Acts && len(d.Names) == 0 && d.Owner == "" && f.Now.Blank != ""
		switch {
		case !statement || f.Before.Absent || f.After.Absent:
		case p.Old == nil && d.File == f.Now:
			parts = append(parts, Part{Pair: p, Hunks: []inject.Edit{f.Now.Replace(d.Whole, f.Now.Blank)}})
		case p.Now == nil && d.File == f.Old:
			parts = append(parts, Part{Pair: p})
		}
	}
	var defects []inject.Defect
	for _, part := range parts {
		d, err := c.undo(f.Now, part)
		if err != nil {
			return nil, err
		}
		defects = append(defects, d)
	}
	return defects, nil
}

// changedParts splits the changed declarations of one of the subject's files into runs of lines.
func (c *Change) changedParts(f *File) ([]Part, error) {
	var parts, runs []Part
	for _, p := range c.Pairs {
		switch {
		case !p.Changed() || p.Now.File != f:
		case p.Old.Kind != p.Now.Kind:
			parts = append(parts, Part{Pair: p})
		default:
			for _, hunk := range hunks(p) {
				runs = append(runs, Part{Pair: p, Hunks: []inject.Edit{hunk}})
			}
		}
	}
	if len(runs) == 0 {
		return parts, nil
	}
	digests, err := c.digests(f, append(runs, Part{})...)
	if err != nil {
		return nil, err
	}
	present := digests[len(runs)]
	var open []inject.Edit // A hunk that opens a block goes together with the one that closes it.
	whole := false
	for i, run := range runs {
		switch {
		case digests[i] == present:
		case run.Pair.Old.Atomic || run.Pair.Now.Atomic:
			whole = true
		case digests[i] != "":
			parts = append(parts, run)
		case open == nil:
			open = run.Hunks
		default:
			open = slices.Concat(open, run.Hunks)
			closed, err := c.digests(f, Part{Hunks: open})
			if err != nil {
				return nil, err
			}
			if closed[0] != "" && closed[0] != present {
				parts = append(parts, Part{Pair: run.Pair, Hunks: open})
			}
			if closed[0] != "" {
				open = nil
			}
		}
		if last := i+1 == len(runs) || runs[i+1].Pair != run.Pair; last && (whole || open != nil) {
			parts = append(parts, Part{Pair: run.Pair})
			whole, open = false, nil
		}
	}
	return parts, nil
}

// digests returns the digest of a file under the hunks of each part.
func (c *Change) digests(f *File, parts ...Part) ([]string, error) {
	var forms []inject.File
	for _, part := range parts {
		data, err := f.Edited(part.Hunks)
		if err != nil {
			return nil, err
		}
		forms = append(forms, inject.File{Path: f.Path, Data: data})
	}
	return c.Digests(forms)
}

// hunks returns the edits that turn a declaration's lines into its old ones.
func hunks(p *Pair) []inject.Edit {
	f := p.Now.File
	now, old := strings.SplitAfter(f.Text(p.Now.Span), "\n"), strings.SplitAfter(p.Old.File.Text(p.Old.Span), "\n")
	offset := func(line int) int { return p.Now.Start + len(strings.Join(now[:line], "")) }
	var edits []inject.Edit
	for _, d := range lcs.DiffLines(f.bare(now), f.bare(old)) {
		span := text.Span{Start: offset(d.Start), End: offset(d.End)}
		lines := strings.Join(old[d.ReplStart:d.ReplEnd], "")
		switch {
		case d.Start == len(now): // The last line has no line end of its own.
			lines = "\n" + lines
		case d.End < len(now) && d.ReplEnd == len(old) && lines != "":
			lines += "\n"
		}
		edits = append(edits, f.Replace(span, lines))
	}
	return edits
}

// bare returns lines without their ends, and without indentation that has no meaning. Between backquotes it has.
func (f *File) bare(lines []string) []string {
	var out []string
	quoted := false
	for _, line := range lines {
		line = strings.TrimRight(line, "\r\n")
		if !quoted && !f.Offside {
			line = strings.TrimLeft(line, " \t")
		}
		out = append(out, line)
		quoted = quoted != (strings.Count(line, "`")%2 == 1)
	}
	return out
}

// undo returns the defect of a part of one of the subject's files, with what the old text needs.
func (c *Change) undo(f *File, part Part) (inject.Defect, error) {
	words := Words{}
	at := 0
	switch p := part.Pair; {
	case part.Hunks != nil:
		at = part.Hunks[0].Start
		for _, hunk := range part.Hunks {
			words.Add(text.Words(hunk.Text)...)
		}
	case p.Now != nil:
		at = p.Now.Start
		fallthrough
	default:
		part.Undone = []*Pair{p}
		words.Add(p.Old.Words...)
	}
	needless := func(p *Pair) bool {
		return p == part.Pair || p.Old.Import && (p.Old.File.Path != f.Path || subset(p.Old.Names, f.Exports))
	}
	part.Undone = append(part.Undone, c.needed(words, func(*Pair) bool { return false }, needless)...)
	undo := c.Undo
	if undo == nil {
		undo = c.splice
	}
	files, err := undo(part)
	if err != nil {
		return inject.Defect{}, err
	}
	d, err := Rewrite("revert-hunk", c.Subject, files)
	if len(d.Edits) > 0 {
		i := slices.Index(d.Edits, slices.MinFunc(d.Edits, func(a, b inject.Edit) int {
			return cmp.Compare(f.distance(a, at), f.distance(b, at))
		}))
		d.Edits = slices.Concat(d.Edits[i:i+1], d.Edits[:i], d.Edits[i+1:])
	}
	return d, err
}

// distance returns how far an edit lies from an offset. One before the offset's line is farther than any after.
func (f *File) distance(e inject.Edit, at int) int {
	line := f.Line(at).Start
	switch {
	case e.File != f.Path:
		return 3 * len(f.Data)
	case e.Start < line && e.End <= line:
		return len(f.Data) + at - e.End
	}
	return max(0, e.Start-at)
}
