package js

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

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
		slots, all, err := plan.ChangedSlots(tree, f, outlines[i].Slots)
		if err != nil {
			return d, false, err
		}
		complete = complete && all
		at := slices.IndexFunc(files, func(other inject.File) bool { return other.Path == f.Path })
		loaded, reached := marker(f.Path, dir, fmt.Sprint("loaded-", i)), marker(f.Path, dir, "reached")
		files[at].Data = outlines[i].marked(slots, loaded, reached)
	}
	marked, err = plan.Rewrite(d.Kind, tree, files)
	return marked, complete, err
}

// marked returns the text with its markers. It adds no line, so that positions in stack traces hold.
func (o outline) marked(slots []plan.Slot, loaded, reached string) []byte {
	if o.Inside == len(o.Data) {
		loaded = "\n" + loaded // The file may end in a comment.
	}
	var nest text.Nest
	nest.Insert(o.Inside, loaded+";")
	for _, s := range slots {
		switch s.Form {
		case "expression":
			nest.Wrap(s.At, "("+reached+", ", ")")
		case "branch":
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
