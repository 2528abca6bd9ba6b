package js

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// Mark adds markers to a defect. Loading a changed file creates a file named loaded-* in dir, and running a changed
// line creates one named reached. complete is false if some change has no line to mark.
func (p Parser) Mark(
	ctx context.Context, tree inject.Tree, d inject.Defect, dir string,
) (marked inject.Defect, complete bool, err error) {
	files, err := d.Apply(tree)
	if err != nil {
		return d, false, err
	}
	code := slices.DeleteFunc(slices.Clone(files), func(f inject.File) bool { return !isCodeFile(f) })
	outlines, err := p.outlines(ctx, code...)
	if err != nil {
		return d, false, err
	}
	complete = true
	for i, f := range code {
		if outlines[i].Error != "" {
			return d, false, fmt.Errorf("cannot read %s: %s", f.Path, outlines[i].Error)
		}
		changes, err := changedSpans(tree, f)
		if err != nil {
			return d, false, err
		}
		slots, all := outlines[i].slotsFor(changes)
		complete = complete && all
		at := slices.IndexFunc(files, func(other inject.File) bool { return other.Path == f.Path })
		loaded, reached := marker(f.Path, dir, fmt.Sprint("loaded-", i)), marker(f.Path, dir, "reached")
		files[at].Data = outlines[i].marked(slots, loaded, reached)
	}
	marked, err = plan.Rewrite(d.Kind, tree, files)
	return marked, complete, err
}

// changedSpans returns the parts of a file's new text that differ from the tree's, without the space around them.
func changedSpans(tree inject.Tree, f inject.File) ([]text.Span, error) {
	before, err := inject.Read(tree, f.Path)
	if err != nil {
		return nil, err
	}
	edits, err := inject.Rewrite(tree, f)
	var spans []text.Span
	shift := 0
	for _, edit := range edits {
		old, now, start := string(before.Data[edit.Start:edit.End]), edit.Text, edit.Start+shift
		shift += len(now) - len(old)
		for old != "" && now != "" && old[0] == now[0] {
			old, now, start = old[1:], now[1:], start+1
		}
		for old != "" && now != "" && old[len(old)-1] == now[len(now)-1] {
			old, now = old[:len(old)-1], now[:len(now)-1]
		}
		if trimmed := strings.TrimSpace(now); trimmed != "" {
			start, now = start+strings.Index(now, trimmed), trimmed
		}
		spans = append(spans, text.Span{Start: start, End: start + len(now)})
	}
	return spans, err
}

// slotsFor returns, for each change, the innermost slot around its start and every slot that starts in it.
// A removal lies between statements, so it takes the block around it.
func (o outline) slotsFor(changes []text.Span) (slots []slot, complete bool) {
	complete = true
	for _, change := range changes {
		var around, within []slot
		for _, s := range o.Slots {
			switch {
			case change.Start <= s.Start && s.Start < change.End:
				within = append(within, s)
			case s.Start < change.Start && change.Start < s.End:
				around = []slot{s}
			}
		}
		if len(within) > 0 && within[0].Start == change.Start && within[0].End >= change.End {
			around = nil
		}
		complete = complete && len(around)+len(within) > 0
		slots = slices.Concat(slots, around, within)
	}
	return slots, complete
}

// marked returns the text with its markers. It adds no line, so that positions in stack traces hold.
func (o outline) marked(slots []slot, loaded, reached string) []byte {
	if o.Inside == len(o.Data) {
		loaded = "\n" + loaded // The file may end in a comment.
	}
	var nest text.Nest
	nest.Insert(o.Inside, loaded+";")
	for _, s := range o.Slots {
		switch {
		case !slices.Contains(slots, s):
		case s.Form == "expression":
			nest.Wrap(s.At, "("+reached+", ", ")")
		case s.Form == "branch":
			nest.Wrap(s.At, "{"+reached+";", "}")
		default:
			nest.Insert(s.At.Start, ";"+reached+";")
		}
	}
	return nest.Apply(o.Data)
}

// marker returns an expression that creates a file once. It gets the file system from the process itself,
// where no mock of a module reaches.
func marker(file, dir, name string) string {
	global, target := "globalThis", strconv.Quote(filepath.Join(dir, name))
	if isTypeScript(file) {
		global = "(globalThis as any)"
	}
	done := fmt.Sprintf("%s[Symbol.for(%s)]", global, target)
	write := fmt.Sprintf(`%s.process.getBuiltinModule("node:fs").writeFileSync(%s, "")`, global, target)
	return fmt.Sprintf("void (%s || (%s = [%s]))", done, done, write)
}
