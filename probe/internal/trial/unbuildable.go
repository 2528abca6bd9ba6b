package trial

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/report"
)

// unlessUnbuildable turns a red run into a build error if the defect keeps a program from building or loading. Neither
// a command nor a test that starts that program can tell the two apart by itself.
func (l *loop) unlessUnbuildable(ctx context.Context, run model.Run) (model.Run, error) {
	guard := l.record.Guard
	if !run.Result.Red() || guard.Expect != nil || run.Inward || l.attempt.Generated() {
		return run, nil
	}
	for _, language := range l.project.Languages() {
		complaint, err := l.complaint(ctx, language, run.Output)
		if err != nil || complaint != "" {
			return model.Run{Run: controls.Run{Result: report.ResultBuildError, Output: complaint}}, err
		}
	}
	return run, nil
}

// Rejects returns a compiler's complaint about the programs under a defect, or "". It has none if they do not build on
// clean code either.
func (w *Worker) Rejects(ctx context.Context, d model.Defect) (string, error) {
	files, err := filesOf(d, w.project.Tree)
	if err != nil {
		return "", nil //nolint:nilerr // A trial says why the defect cannot be made.
	}
	complaint, err := w.complaintAbout(ctx, files)
	if err != nil || complaint == "" {
		return "", errors.Join(err, w.restore(ctx))
	}
	var clean []inject.File
	for _, f := range files {
		old, err := inject.Read(w.project.Tree, f.Path)
		if err != nil {
			return "", err
		}
		clean = append(clean, old)
	}
	usual, err := w.complaintAbout(ctx, clean)
	if usual != "" {
		complaint = ""
	}
	return w.fromRoot(complaint), errors.Join(err, w.restore(ctx))
}

// complaintAbout puts some files into the copy, and returns the first complaint that a language has of them.
func (w *Worker) complaintAbout(ctx context.Context, files []inject.File) (string, error) {
	if err := w.write(ctx, files); err != nil {
		return "", err
	}
	for _, language := range w.project.Languages() {
		if checker, ok := language.(lang.Checker); ok {
			if complaint, err := checker.Rejects(ctx, &w.Copy, lang.Programs); err != nil || complaint != "" {
				return complaint, err
			}
		}
	}
	return "", nil
}

// complaint says why a language's code does not build or load under the defect, or is empty.
func (l *loop) complaint(ctx context.Context, language lang.Language, output string) (string, error) {
	checker, ok := language.(lang.Checker)
	if !ok {
		return "", nil
	}
	scope := lang.Programs
	if l.record.Guard.File == "" {
		scope = lang.ProgramsAndTests
	}
	complaint, err := checker.Rejects(ctx, &l.Copy, scope)
	// A guard with no title is tried against a change undone on its own tree, where a name goes with its users.
	undoesChange := l.record.Guard.Title == ""
	if err != nil || complaint != "" || undoesChange {
		return complaint, err
	}
	if importer, ok := language.(lang.Importer); ok && l.breaksImport(importer, output) {
		return output, nil
	}
	return l.lostName(ctx, language)
}

// breaksImport reports whether a run's output tells of an import that fails only under the defect, and by its doing.
func (l *loop) breaksImport(importer lang.Importer, output string) bool {
	usual := importer.Unimported(l.record.Baseline().Output)
	return slices.ContainsFunc(importer.Unimported(output), func(word string) bool {
		return !slices.Contains(usual, word) && l.respells(word)
	})
}

// respells reports whether the defect adds or removes a use of a word, or removes a file that has it in its name.
func (l *loop) respells(word string) bool {
	return slices.ContainsFunc(l.files, func(f inject.File) bool {
		before := lang.CountWord(lang.Content(l.project.Tree, f.Path), word)
		return before != lang.CountWord(string(f.Data), word) || f.Absent && lang.CountWord(f.Path, word) > 0
	})
}

// lostName complains of a name that the guarded code imports, and that is not there under the defect.
func (l *loop) lostName(ctx context.Context, language lang.Language) (string, error) {
	var files []string
	for _, f := range l.files {
		if language.Owns(f.Path) {
			files = append(files, f.Path)
		}
	}
	outliner, ok := language.(lang.Outliner)
	if !ok || len(files) == 0 {
		return "", nil
	}
	broken := lang.Over(l.project.Tree, l.files)
	clean := outline.NewIndex(l.project.Tree, outliner, l.project.SideOf)
	defective := outline.NewIndex(broken, outliner, l.project.SideOf)
	if errors.Join(clean.Load(ctx, &l.Copy, files...), defective.Load(ctx, &l.Copy, files...)) != nil {
		return "", ctx.Err() // A command needs no parser, and without one nothing is known.
	}
	for _, file := range files {
		if name := unknownImport(language, broken, clean.File(file), defective.File(file)); name != "" {
			return "The defect has " + file + " import " + name + " from a file that has no such name.", nil
		}
	}
	lost := outline.NewLack(clean, defective, files).Names
	users := lang.Where(broken.Paths(), func(file string) bool {
		return len(lost) > 0 && language.Owns(file) && l.project.SideOf(file) == model.SourceSide &&
			spellsAny(lang.Content(broken, file), lost)
	})
	if err := defective.Load(ctx, &l.Copy, users...); err != nil {
		return "", err
	}
	usesLost := func(n *model.Node) bool {
		name, home := imported(n)
		isHome := func(file string) bool { return home == file || home == path.Dir(file) }
		return lost[name] && slices.ContainsFunc(files, isHome)
	}
	for _, file := range users {
		if defective.File(file).Root.Holds(usesLost) {
			return file + " imports a name that the defect takes away.", nil
		}
	}
	return "", nil
}

// unknownImport returns a name that only the defective form of a file imports, from a file that does not offer it.
func unknownImport(language lang.Language, tree lang.Tree, clean, defective *model.File) (name string) {
	importer, ok := language.(lang.Importer)
	if !ok {
		return ""
	}
	defective.Root.Walk(func(n *model.Node) bool {
		isSame := func(old *model.Node) bool { return old.Kind == n.Kind && old.Member == n.Member && old.Home == n.Home }
		isNew := n.Kind == model.Import && slices.Contains(defective.Needs, n.Home) && !clean.Root.Holds(isSame)
		if isNew && n.Member != "" && !importer.MayOffer(lang.Content(tree, n.Home), n.Member) {
			name = n.Member
		}
		return n.Kind != model.Function
	})
	return name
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
