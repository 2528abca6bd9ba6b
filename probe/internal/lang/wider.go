package lang

import (
	"context"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Widener is a language whose plain runner may see more of a change than runs of the affected groups do.
type Widener interface {
	// WiderRuns returns the commands that would. The change's Source has its test side too.
	WiderRuns(ctx context.Context, c *Copy, change Change, affected []model.Test) ([]WiderRun, error)
}

// A WiderRun is a shell command for the repository's root.
type WiderRun struct {
	Name, Line string // As people would type it, and as it is run. Both are empty if only the project's own will do.
	File       string // One that it runs or builds.
	Why        string // What it adds, as a clause.
	Yields     bool   // The project's own command for that file takes its place.
}

// InDir returns a shell command that runs another in a folder.
func InDir(dir, line string) string {
	if dir == "." {
		return line
	}
	return "cd " + shellquote.Join(dir) + " && " + line
}
