package review

import (
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// A wider is a command that may show more of the change than the affected tests do.
type wider struct {
	lang.WiderRun
	isOwn   bool // The project names it.
	watches bool // It would never end.

	narrowed *lang.WiderRun // The same for the affected packages alone, if it is one go test.
}

// runsTests reports a command that a test which is amiss would turn red.
func (w wider) runsTests() bool { return w.isOwn || w.Stands != lang.Beside }

// widerCommands returns the project's own commands that do more than start a runner, and those that a language asks for.
func (r *review) widerCommands(ctx context.Context) (commands []wider, err error) {
	add := func(w wider) {
		if !slices.ContainsFunc(commands, func(other wider) bool { return other.Name == w.Name }) {
			commands = append(commands, w)
		}
	}
	changed := slices.Concat(r.change.Code, r.change.TestSide)
	isCode := func(file string) bool { return r.change.Now.Owner(file) != nil }
	for _, file := range slices.Concat(lang.Where(changed, isCode), outline.Files(r.affected)) {
		if own, has := gate.Own(r.base, r.Settings, file); has && !own.IsPlain(r.subject) {
			add(r.ownWider(own, file, "it does more than start a runner"))
		}
	}
	for _, test := range r.affected { // It may be guardprobe that starts such a test in the wrong way.
		if own, has := gate.Own(r.base, r.Settings, test.File); has && r.neverStarts(test) {
			add(r.ownWider(own, test.File, "a test in "+test.File+" does not start by itself"))
		}
	}
	for _, language := range r.change.Now.Languages() {
		widener, ok := language.(lang.Widener)
		if !ok {
			continue
		}
		runs, err := trial.Ask(ctx, r.change.Now, func(ctx context.Context, c *lang.Copy) ([]lang.WiderRun, error) {
			return widener.WiderRuns(ctx, c, lang.Change{Base: r.base, Source: changed}, r.affected)
		})
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			switch own, has := gate.Own(r.base, r.Settings, run.File); {
			case has && run.Stands == lang.InPlace:
				add(r.ownWider(own, run.File, run.Why))
			case has && run.Stands == lang.AsPartOf && !own.IsPlain(r.subject):
			case run.Line != "":
				add(wider{WiderRun: run})
			}
		}
	}
	return commands, nil
}

// neverStarts reports a test that starts neither on the subject nor at the base.
func (r *review) neverStarts(test model.Test) bool {
	return r.now.Run(test.ID()).Unbuilt() && r.before.Run(test.ID()).Unbuilt()
}

// ownWider returns a command of the project.
func (r *review) ownWider(own gate.Command, file, why string) wider {
	run := lang.WiderRun{Name: own.String(), Line: r.activation(own.Dir) + own.String(), File: file, Why: why}
	w := wider{WiderRun: run, isOwn: true, watches: own.Watches(r.subject)}
	head, tail, isGoRun := own.GoRun(r.subject)
	if packages := r.affectedPackages(own.Dir); isGoRun && len(packages) > 0 {
		run.Line, run.Dir, run.Packages, run.Tail = lang.InDir(own.Dir, head), own.Dir, packages, tail
		run.Name = run.Line + tail
		w.narrowed = &run
	}
	return w
}

// affectedPackages returns the folders below one that ./... takes, and that hold a changed Go file or an affected test.
func (r *review) affectedPackages(dir string) (folders []string) {
	module, _ := lang.Nearest(r.subject, dir, "go.mod")
	isWorkspace := lang.Has(r.subject, dir, "go.work")
	for _, file := range slices.Concat(outline.Files(slices.Concat(r.old, r.affected)), r.change.Code, r.change.TestSide) {
		home, _ := lang.Nearest(r.subject, path.Dir(file), "go.mod")
		isBelow := slices.Contains(lang.Upward(path.Dir(file)), dir) && (home == module || isWorkspace)
		if isBelow && path.Ext(file) == ".go" && !lang.InFolder(file, "testdata", "vendor") {
			folders = append(folders, path.Dir(file))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}
