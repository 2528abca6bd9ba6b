package golang

import (
	"context"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/load"
	"github.com/guardprobe/guardprobe/inject/golang/internal/revert"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// A Change is the difference between two trees, and the tests that judge it.
type Change struct {
	Subject, Base inject.Tree
	Source        []string // The changed source-side paths, Go or not.
	Package       string   // The folder of the tests, slash-separated, from the root.
}

// OldFiles returns the whole old source, without checking that the tests build against it.
// Dependencies get their old versions back, but the go directive stays, and so do the requirements that only
// the subject has, since its tests may need them.
func OldFiles(c Change) (inject.Defect, error) {
	files, err := revert.Change(c).OldFiles()
	if err != nil {
		return inject.Defect{}, err
	}
	return plan.Rewrite("revert", c.Subject, files)
}

// OldSource is [OldFiles] without the test declarations that can't compile against the old source.
// leftOut names the tests, examples and fuzz targets among them. It names every test if the package is new,
// if the old source itself does not build, or if a removal could change how the remaining tests behave.
func OldSource(ctx context.Context, w Workspace, c Change) (d inject.Defect, leftOut map[string]bool, err error) {
	files, leftOut, err := revert.Change(c).OldSource(ctx, load.Workspace(w))
	if err != nil {
		return inject.Defect{}, nil, err
	}
	d, err = plan.Rewrite("revert", c.Subject, files)
	return d, leftOut, err
}

// OldBodies returns the fullest revert under which the named top-level tests build. New declarations stay,
// changed ones get their old form back, and removed ones return where they are needed. A function that only gained
// a variadic parameter gets its old body under its new signature. Other tests that no longer build are removed.
// A test that is no function, such as a spec of Ginkgo, is named FILE:LINE.
// A defect without edits means that there is no such revert.
//
// If partial is true, something had to keep the subject's form, so the result may be a program that never existed.
func OldBodies(ctx context.Context, w Workspace, c Change, tests []string) (d inject.Defect, partial bool, err error) {
	files, partial, err := revert.Change(c).OldBodies(ctx, load.Workspace(w), tests)
	if err != nil {
		return inject.Defect{}, false, err
	}
	d, err = plan.Rewrite("revert-declarations", c.Subject, files)
	return d, partial, err
}

// GutNew guts every function and method that the change added, apart from init and main.
// If it added none, it guts those whose signature changed. The defect has no edits if there are none of either.
func GutNew(c Change) (inject.Defect, error) {
	compared, err := revert.Change(c).Compare()
	if err != nil {
		return inject.Defect{}, err
	}
	return compared.GutNew()
}

// Parts returns one defect for each part of the change to Go files, which undoes that part alone.
// A new function is gutted. Changes to comments, layout and imports are no parts. A part that depends on
// another may not build. The place of a defect's first edit names its part.
func Parts(c Change) ([]inject.Defect, error) {
	compared, err := revert.Change(c).Compare()
	if err != nil {
		return nil, err
	}
	return compared.Parts("revert-hunk")
}
