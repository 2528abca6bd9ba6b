package review

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// A wider is a command that may show more of the change than the affected tests do.
type wider struct {
	lang.WiderRun
	isOwn   bool // The project names it.
	watches bool // It would never end.
}

// runsTests reports a command that a test which is amiss would turn red.
func (w wider) runsTests() bool { return w.isOwn || w.Stands != lang.Beside }

// widerCommands returns the project's own commands that do more than start a runner, and those that a language asks for.
func (r *review) widerCommands(ctx context.Context) (commands []wider, err error) {
	add := func(w wider) {
		isIdle := w.Dir != "" && len(w.Packages) == 0
		if !isIdle && !slices.ContainsFunc(commands, func(other wider) bool { return other.Name == w.Name }) {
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

// ownWider returns a command of the project. One that is a single go test takes only the affected packages, if it has
// no tag that may bring in more tests.
func (r *review) ownWider(own gate.Command, file, why string) wider {
	if run := own.GoRun(r.subject); run != "" && r.hasTagsOf(own, run) {
		line := lang.InDir(own.Dir, run)
		why = "`" + own.String() + "` runs them in this way"
		narrowed := lang.WiderRun{Name: line, Line: line, File: file, Why: why}
		narrowed.Dir, narrowed.Packages = own.Dir, r.affectedPackages(own.Dir)
		return wider{WiderRun: narrowed, isOwn: true}
	}
	line := r.activation(own.Dir) + own.String()
	run := lang.WiderRun{Name: own.String(), Line: line, File: file, Why: why}
	return wider{WiderRun: run, isOwn: true, watches: own.Watches(r.subject)}
}

func (r *review) hasTagsOf(own gate.Command, run string) bool {
	tags := own.Tags(r.subject)
	return !strings.Contains(run, "-tags") || len(tags) > 0 && slices.Equal(tags, r.Settings.Go.Tags)
}

// affectedPackages returns the folders of the affected Go tests of either tree, in the module at a folder.
func (r *review) affectedPackages(dir string) (folders []string) {
	module, _ := lang.Nearest(r.subject, dir, "go.mod")
	for _, file := range outline.Files(slices.Concat(r.old, r.affected)) {
		home, _ := lang.Nearest(r.subject, path.Dir(file), "go.mod")
		if home == module && slices.Contains(lang.Upward(path.Dir(file)), dir) {
			folders = append(folders, path.Dir(file))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}
