package plan

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// A Slot is a place for a marker, which runs whenever any code of the span does.
type Slot struct {
	text.Span
	Form string // How the language puts a marker there.
	At   text.Span
}

// ChangedSlots returns those of a file's slots whose markers show that its changes to the tree's form ran. They come
// in order, outer ones first. complete is false if some change has none.
func ChangedSlots(tree inject.Tree, f inject.File, all []Slot) (slots []Slot, complete bool, err error) {
	changes, err := changedSpans(tree, f)
	found, complete := slotsFor(all, changes)
	return slices.DeleteFunc(slices.Clone(all), func(s Slot) bool { return !slices.Contains(found, s) }), complete, err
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
func slotsFor(all []Slot, changes []text.Span) (slots []Slot, complete bool) {
	complete = true
	for _, change := range changes {
		var around, within []Slot
		for _, s := range all {
			switch {
			case change.Start <= s.Start && s.Start < change.End:
				within = append(within, s)
			case s.Start < change.Start && change.Start < s.End:
				around = []Slot{s}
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
