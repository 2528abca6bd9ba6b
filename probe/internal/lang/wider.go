package lang

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Widener is a language whose plain runner may see more of a change than runs of the affected groups do.
type Widener interface {
	// WiderRuns returns the commands that would. The change's Source has its test side too.
	WiderRuns(ctx context.Context, c *Copy, change Change, affected []model.Test) ([]WiderRun, error)
}

// An Inliner is a language whose tests may stand within the guarded code, or within a document.
type Inliner interface {
	// WithOldTests returns a file's present text, with such tests as its old text has them.
	WithOldTests(file Edited) string
}

// A WiderRun is a shell command for the repository's root.
type WiderRun struct {
	Name, Line string // As people would type it, and as it is run. Both are empty if only the project's own will do.
	File       string // One that it runs or builds.
	Why        string // What it adds, as a clause.
	Stands     Standing

	Dir      string   // For a go test: where it runs,
	Packages []string // the folders that it takes, from the repository's root, which Line leaves out,
	Tail     string   // and what follows them.

	Origins map[string][]string // For one of the Packages: the folders in which the base has its code.
}

// A Standing says how a run is related to the project's own command for its file.
type Standing int

// The standings.
const (
	Beside   Standing = iota // It adds to that command.
	InPlace                  // That command is run instead.
	AsPartOf                 // It is a part of a plain run, which any other command may leave out.
)

// LineFor returns the command as it is run in a tree, which may lack some of its packages.
func (w WiderRun) LineFor(tree Tree) string {
	if w.Dir == "" {
		return w.Line
	}
	var paths []string
	folders := slices.Clone(w.Packages)
	for _, folder := range w.Packages {
		folders = append(folders, w.Origins[folder]...)
	}
	for _, folder := range slices.Compact(folders) {
		isItsCode := func(file string) bool { return path.Dir(file) == folder && path.Ext(file) == ".go" }
		if below, err := filepath.Rel(w.Dir, folder); err == nil && slices.ContainsFunc(tree.Paths(), isItsCode) {
			paths = append(paths, "./"+below)
		}
	}
	if len(paths) == 0 {
		return "true"
	}
	return w.Line + " " + shellquote.Join(paths...) + w.Tail
}

// InDir returns a shell command that runs another in a folder.
func InDir(dir, line string) string {
	if dir == "." {
		return line
	}
	return "cd " + shellquote.Join(dir) + " && " + line
}
