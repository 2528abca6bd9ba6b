package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// A maker turns one guard's declared defects into edits.
type maker struct {
	session *session.Session
	project *trial.Project
	patches map[string][]byte
	guard   model.Guard

	testSide bool // The defect may change the test side.
}

// Make turns a defect that belongs to no guard into edits. For a patch, text is its content.
func Make(
	ctx context.Context, s *session.Session, project *trial.Project, declared guardfile.Defect, text []byte,
) (model.Defect, error) {
	return maker{session: s, project: project, patches: map[string][]byte{declared.File: text}}.defect(ctx, declared)
}

// defect returns an error for a declaration that is wrong in itself. One that no longer fits the code comes back
// with a Problem, and its trial is inconclusive.
func (m maker) defect(ctx context.Context, declared guardfile.Defect) (d model.Defect, err error) {
	tree, file := m.project.Tree, declared.File
	if file != "" {
		file, err = m.follow(file, declared.Kind == "delete")
		if err != nil {
			return d, err
		}
		if file == m.guard.File {
			return d, fmt.Errorf("the defect changes %s, the guard's own test file; break the guarded code instead", file)
		}
	}
	switch declared.Kind {
	case "edit":
		d.Defect, d.Problem = inject.Replace(tree, file, declared.Find, declared.Replace)
	case "append":
		d.Defect, d.Problem = inject.Append(tree, file, declared.Text)
	case "create":
		d.Defect, d.Problem = inject.Create(tree, file, declared.Text)
	case "delete":
		d.Defect, d.Problem = inject.Delete(tree, file)
	case "gut":
		d, err = m.gut(ctx, file, declared.Func)
	case "patch", "reverse":
		d, err = m.patch(file, declared.Kind == "reverse")
	case "revert":
		d, err = m.revert(ctx, declared.Rev)
	}
	d.Kind = declared.Kind
	return d, err
}

func (m maker) gut(ctx context.Context, file, name string) (d model.Defect, err error) {
	language := m.project.Owner(file)
	if language == nil {
		return d, fmt.Errorf("gut does not know the language of %s; use edit or patch", file)
	}
	reverter, ok := language.(lang.Reverter)
	if !ok {
		d.Problem = errors.New("guardprobe does not read the code of a language under `runners:`; use edit or patch")
		return d, nil
	}
	err = m.project.With(ctx, func(w *trial.Worker) error {
		d.Defect, d.Problem = reverter.Gut(ctx, &w.Copy, file, name)
		return ctx.Err()
	})
	return d, err
}

func (m maker) patch(file string, reverse bool) (d model.Defect, err error) {
	text, err := m.project.Tree.ReadFile(file)
	if trusted, ok := m.patches[file]; ok {
		text, err = trusted, nil
	}
	if err != nil {
		return d, fmt.Errorf("cannot read the patch %s (%w); its path starts at the repository's root", file, err)
	}
	d.Defect, d.Problem = inject.Patch(m.project.Tree, text, reverse, m.guarded)
	if errors.Is(d.Problem, inject.ErrOutside) || errors.Is(d.Problem, inject.ErrMalformed) {
		return d, fmt.Errorf("%s: %w", file, d.Problem)
	}
	return d, nil
}

func (m maker) revert(ctx context.Context, rev string) (d model.Defect, err error) {
	after, err := m.session.Repo.Revision(ctx, rev)
	if err != nil {
		return d, err
	}
	before, err := m.session.Repo.Parent(ctx, after)
	if err != nil {
		return d, err
	}
	paths := slices.DeleteFunc(scratch.Changed(before, after), func(file string) bool {
		return !m.guarded(file) || m.project.SideOf(file) == model.Prose && m.guard.File != ""
	})
	return m.session.Revert(ctx, m.project, before, after, paths)
}

// guarded keeps a patch or a revert off the tests and off the guard file.
func (m maker) guarded(file string) bool {
	return (m.testSide || m.project.SideOf(file) != model.TestSide) && file != m.guard.File &&
		!m.session.Declares(m.project.Settings, file)
}

// follow resolves the links on a path, and refuses one that leaves the repository.
func (m maker) follow(file string, keepLast bool) (string, error) {
	const mostLinks = 40
	parts, done := strings.Split(file, "/"), "."
	for links := 0; len(parts) > 0; {
		next := path.Join(done, parts[0])
		parts = parts[1:]
		if !filepath.IsLocal(next) || links > mostLinks {
			return "", fmt.Errorf("%s leads out of the repository through a link; name a file inside it", file)
		}
		if mode, _ := m.project.Tree.Mode(next); mode&fs.ModeSymlink == 0 || keepLast && len(parts) == 0 {
			done = next
			continue
		}
		data, err := m.project.Tree.ReadFile(next)
		if err != nil {
			return "", err
		}
		target := string(data)
		links++
		if filepath.IsAbs(target) {
			target, err = filepath.Rel(m.project.Checkout, target)
			if err != nil {
				return "", err
			}
			done = "."
		}
		parts = append(strings.Split(filepath.ToSlash(target), "/"), parts...)
	}
	return done, nil
}
