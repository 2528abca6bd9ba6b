package golang

import (
	"context"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/guardprobe/guardprobe/inject/golang/internal/load"
)

// A Workspace is where the go command finds the subject.
type Workspace struct {
	Root  string   // The absolute folder that holds the subject. It is only read.
	Env   []string // The complete environment of the go command, unless Go is set.
	Flags []string // Build flags, such as -tags.

	// The rest is optional, and puts the go command in a sandbox.

	// Go runs the go command in an absolute folder under Root or Temp.
	// It returns standard output, also with an error.
	Go       func(ctx context.Context, dir string, args []string) ([]byte, error)
	Temp     string                            // A folder for temporary files that Go can read.
	ReadFile func(name string) ([]byte, error) // Reads a file that Go names.
}

// List returns the packages that the patterns name, their tests and all that these import, dependencies first.
// The go command runs in dir, a slash-separated folder under the root. A package has no syntax or types, and its Errors
// take in those of its imports. With "-export" among the flags, packages are compiled, and Errors hold the compiler's.
func List(ctx context.Context, w Workspace, dir string, patterns ...string) ([]*packages.Package, error) {
	loader, err := load.New(load.Workspace(w), dir)
	if err != nil {
		return nil, err
	}
	return loader.List(ctx, nil, patterns...)
}

// Load returns the repository's own packages among those of [List], with syntax and types, without compiling them.
// It leaves out a test variant that only repeats files. A file that two packages hold has the same syntax in both,
// and its positions name it by its slash-separated path from the root. Imports lead to packages as List gives them.
// Errors holds the files that don't parse, and TypeErrors the rest.
func Load(ctx context.Context, w Workspace, dir string, patterns ...string) ([]*packages.Package, error) {
	loader, err := load.New(load.Workspace(w), dir)
	if err != nil {
		return nil, err
	}
	checked, err := loader.Types(ctx, nil, patterns...)
	return slices.DeleteFunc(checked, func(p *packages.Package) bool { return !loader.Owns(p) }), err
}
