package try

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// breaksLoading reports whether a defect leaves a file that does not parse, or takes away a name that the guarded code
// takes from there. A program that a test starts then fails for that alone.
func (h *hunt) breaksLoading(ctx context.Context, w *trial.Worker, language lang.Language) (bool, error) {
	outliner, ok := language.(lang.Outliner)
	if !ok {
		return false, nil
	}
	changed, err := h.Defect.Apply(h.project.Tree)
	if err != nil {
		return false, err
	}
	broken, files := lang.Over(h.project.Tree, changed), lang.Where(h.files(), language.Owns)
	clean := outline.NewIndex(h.project.Tree, outliner, h.project.SideOf)
	defective := outline.NewIndex(broken, outliner, h.project.SideOf)
	if err := errors.Join(clean.Load(ctx, &w.Copy, files...), defective.Load(ctx, &w.Copy, files...)); err != nil {
		return false, err
	}
	for _, file := range files {
		if after := defective.File(file); clean.File(file).Root != nil && len(after.Data) > 0 && after.Root == nil {
			return true, nil
		}
	}
	lost := outline.NewLack(clean, defective, files).Names
	users := lang.Where(broken.Paths(), func(file string) bool {
		return len(lost) > 0 && language.Owns(file) && h.project.SideOf(file) == model.SourceSide &&
			spellsAny(lang.Content(broken, file), lost)
	})
	if err := clean.Load(ctx, &w.Copy, users...); err != nil {
		return false, err
	}
	usesLost := func(n *model.Node) bool {
		name, home := imported(n)
		isHome := func(file string) bool { return home == file || home == path.Dir(file) }
		return lost[name] && slices.ContainsFunc(files, isHome)
	}
	return slices.ContainsFunc(users, func(file string) bool {
		if slices.Contains(files, file) {
			return defective.File(file).Root.Holds(usesLost)
		}
		return clean.File(file).Root.Holds(usesLost)
	}), nil
}

// imported returns the name that an import, or a member of an imported module, takes, and where that is declared.
func imported(n *model.Node) (name, home string) {
	if n.Kind == model.Import {
		return n.Member, n.Home
	}
	if n.Kind != model.Member || n.Kids[0].Kind != model.Name {
		return "", ""
	}
	n.File.Root.Walk(func(module *model.Node) bool {
		if module.Kind == model.Import && module.Text == n.Kids[0].Text {
			name, home = n.Text, module.Home
		}
		return module.Kind != model.Function
	})
	return name, home
}

func spellsAny(text string, names map[string]bool) bool {
	for name := range names {
		if strings.Contains(text, name) {
			return true
		}
	}
	return false
}
