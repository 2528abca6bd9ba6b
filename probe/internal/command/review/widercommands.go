package review

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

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

	dir      string   // For a go test that is narrowed: where it runs,
	packages []string // and the folders that it takes, from the repository's root.
}

// lineFor returns the command as it is run in a tree, which may lack some of its packages.
func (w wider) lineFor(tree lang.Tree) string {
	if w.dir == "" {
		return w.Line
	}
	var paths []string
	for _, folder := range w.packages {
		isItsTest := func(file string) bool { return path.Dir(file) == folder && strings.HasSuffix(file, "_test.go") }
		if below, err := filepath.Rel(w.dir, folder); err == nil && slices.ContainsFunc(tree.Paths(), isItsTest) {
			paths = append(paths, "./"+below)
		}
	}
	if len(paths) == 0 {
		return "true"
	}
	return w.Line + " " + shellquote.Join(paths...)
}

// widerCommands returns the project's own commands that do more than start a runner, and those that a language asks for.
func (r *review) widerCommands(ctx context.Context) (commands []wider, err error) {
	add := func(w wider) {
		isIdle := w.dir != "" && len(w.packages) == 0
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
			if own, has := gate.Own(r.base, r.Settings, run.File); has && run.Yields {
				add(r.ownWider(own, run.File, run.Why))
			} else if run.Line != "" {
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
		return wider{WiderRun: narrowed, isOwn: true, dir: own.Dir, packages: r.affectedPackages(own.Dir)}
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
