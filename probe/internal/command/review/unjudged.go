package review

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// tryUnjudged runs a command with the old form of the changed tests that only it may run: those within the source, and
// for a command of the project those behind a tag or a variable.
func (r *review) tryUnjudged(ctx context.Context, run lang.WiderRun, isOwn bool) error {
	overlay, err := r.oldInlineTests(ctx)
	if err != nil {
		return err
	}
	if isOwn {
		unjudged, err := r.unjudgedFiles(ctx)
		if err != nil {
			return err
		}
		whole, err := r.ofBase(unjudged)
		if err != nil {
			return err
		}
		overlay = slices.DeleteFunc(overlay, func(file inject.File) bool { return slices.Contains(unjudged, file.Path) })
		overlay = append(overlay, whole...)
	}
	if len(overlay) == 0 {
		return nil
	}
	mixed := r.Project(r.subject, overlay...)
	broke, err := r.turnsRed(ctx, run, r.change.Now, mixed)
	if !broke {
		return err
	}
	record, err := r.commandRecord(ctx, mixed, run.Name, run.LineFor(mixed.Tree))
	if err != nil {
		return err
	}
	var files []string
	for _, file := range overlay {
		files = append(files, file.Path)
	}
	r.Report.OldFormsFail(judge.Gate{Name: run.Name, File: files[0], Edit: r.editOf(files)}, files, record.Baseline())
	return nil
}

// oldInlineTests returns the source files and documents in which the change edits a test, each with its old tests.
func (r *review) oldInlineTests(ctx context.Context) (files []inject.File, _ error) {
	for _, name := range r.files.Files {
		file := lang.Edited{Path: name, Old: lang.Content(r.base, name), Now: lang.Content(r.subject, name)}
		if file.Old == "" || file.Now == "" || r.withOldTests(file) == file.Now {
			continue
		}
		if err := r.change.Read(ctx, []model.Test{{File: name}}, nil); err != nil {
			return nil, err
		}
		if reading := r.change.Reading(name); reading != nil {
			file.Lost = reading.Gone.Names
		}
		if text := r.withOldTests(file); text != file.Now {
			mode, _ := r.subject.Mode(name)
			files = append(files, inject.File{Path: name, Data: []byte(text), Mode: mode})
		}
	}
	return files, nil
}

func (r *review) withOldTests(file lang.Edited) string {
	for _, language := range r.change.Before.Languages() {
		if inliner, ok := language.(lang.Inliner); ok {
			file.Now = inliner.WithOldTests(file)
		}
	}
	return file.Now
}

// unjudgedFiles returns the changed files of the base with tests that did not run here: all of them, or an edited one.
func (r *review) unjudgedFiles(ctx context.Context) (files []string, err error) {
	for _, file := range r.change.TestSide {
		if !lang.Has(r.base, ".", file) || r.change.Before.Owner(file) == nil || lang.InFolder(file, "testdata") {
			continue
		}
		own := lang.Where(r.old, func(test model.Test) bool { return test.File == file })
		isUnjudged := func(test model.Test) bool {
			isChanged := r.touched[test.TopID()] || r.now[test.ID()] == nil
			return isChanged && r.before.Run(test.ID()).Why == report.Skipped
		}
		if len(own) > 0 {
			if slices.ContainsFunc(own, isUnjudged) && !slices.ContainsFunc(own, r.oldFormIsAmiss) {
				files = append(files, file)
			}
			continue
		}
		if err := r.change.Read(ctx, []model.Test{{File: file}}, nil); err != nil {
			return nil, err
		}
		isTest := func(n *model.Node) bool { return n.Is(model.IsTest) }
		if reading := r.change.Reading(file); reading != nil && reading.Base.File(file).Root.Holds(isTest) {
			files = append(files, file)
		}
	}
	return files, nil
}

// oldFormIsAmiss reports a test whose old form, as it was written, would turn any command red by itself.
func (r *review) oldFormIsAmiss(test model.Test) bool {
	return r.forms[test.ID()].ported || judge.IsAmiss(r.forms[test.ID()].Run)
}
