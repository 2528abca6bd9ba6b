package trial

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// Reach finds out in one run whether any of some tests of one group uses the code that a defect changes.
func (w *Worker) Reach(ctx context.Context, tests []model.Test, d model.Defect) (controls.Trace, string, error) {
	var records []*model.Record
	for _, test := range tests {
		records = append(records, &model.Record{Guard: model.Guard{Test: test}})
	}
	trace, hint, err := w.trace(ctx, records, d)
	return trace, hint, errors.Join(err, w.restore(ctx))
}

// trace finds out, in an extra run with markers, whether a guard that stayed green used the injected code at all.
// Nothing can be known about a command, or about a data file that is not seen opened.
func (w *Worker) trace(ctx context.Context, records []*model.Record, d model.Defect) (controls.Trace, string, error) {
	record := records[0]
	language := w.project.Owner(record.Guard.File)
	tracer, ok := language.(lang.Tracer)
	if !ok {
		return controls.Trace{}, "", nil
	}
	files, err := filesOf(d, w.project.Tree)
	if err == nil && len(w.Copy.Defect) == 0 {
		err = w.write(ctx, files)
	}
	if err != nil {
		return controls.Trace{}, "", err
	}
	twin, hint := tracer.Foreign(ctx, &w.Copy, record.Guard.Test)
	if twin {
		return controls.Trace{Foreign: true}, hint, nil
	}
	dir := filepath.Join(w.Copy.Store, "marks")
	run, complete, err := w.runMarked(ctx, records, tracer, d, dir)
	if err != nil || run.Result == report.ResultBuildError || run.Result == report.ResultNotRun {
		return controls.Trace{}, "", err
	}
	loaded, _ := filepath.Glob(filepath.Join(dir, "loaded-*"))
	_, unreached := os.Stat(filepath.Join(dir, "reached"))
	opened := slices.ContainsFunc(files, func(f inject.File) bool { return slices.Contains(run.Opened, f.Path) })
	hasCode := slices.ContainsFunc(files, func(f inject.File) bool { return language.Owns(f.Path) })
	hasData := slices.ContainsFunc(files, func(f inject.File) bool {
		return !language.Owns(f.Path) && (!hasCode || w.project.SideOf(f.Path) != model.Prose)
	})
	switch {
	case unreached == nil:
		return controls.Trace{Loaded: report.Held, Ran: report.Held}, "", nil
	case opened, len(loaded) > 0 && (!complete || hasData):
		return controls.Trace{Loaded: report.Held}, "", nil
	case len(loaded) > 0:
		return controls.Trace{Loaded: report.Held, Ran: report.Broken}, "", nil
	case hasData:
		return controls.Trace{}, "", nil
	}
	if w.InHiddenFolder() {
		hint = cmp.Or(hint, "the test neither loads nor reads it") + ". If it looks for files and passes over " +
			"hidden folders, set GUARDPROBE_CACHE to a path that has none"
	}
	return controls.Trace{Loaded: report.Broken}, hint, nil
}

// InHiddenFolder reports whether the copy lies under a hidden folder, though the checkout does not. A test that looks
// for files may pass over all of them there.
func (w *Worker) InHiddenFolder() bool {
	isHidden := func(path string) bool { return strings.Contains(filepath.ToSlash(path), "/.") }
	return isHidden(w.Copy.Root) && !isHidden(w.project.Checkout)
}

// runMarked runs the guard under the defect plus markers. A defect that cannot be marked counts as not run.
func (w *Worker) runMarked(
	ctx context.Context, records []*model.Record, tracer lang.Tracer, d model.Defect, dir string,
) (run model.Run, complete bool, err error) {
	run.Result = report.ResultNotRun
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700), w.restore(ctx)); err != nil {
		return run, false, err
	}
	marked, complete, unmarkable := tracer.Mark(ctx, &w.Copy, d.Defect, dir)
	files, unusable := marked.Apply(w.project.Tree)
	if unmarkable != nil || unusable != nil {
		return run, false, ctx.Err()
	}
	if err := w.write(ctx, files); err != nil {
		return run, false, err
	}
	runs, err := w.run(ctx, job{records: records, defect: d, trace: true, timeout: w.project.pool.timeLimit(records[0])})
	if err != nil {
		return run, false, err
	}
	return runs[0], complete, nil
}
