package plan

import (
	"bytes"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
)

// Importing is how a language's files take names from each other.
type Importing struct {
	Module func(path string) string    // The word by which other files import one. Empty if they cannot.
	Lacks  func(Import, Binding) bool  // Whether the base cannot serve one name of an import.
	Spell  func(Import) (string, bool) // As for [File.Narrow].
}

// OldSource returns the defect that puts the changed files back whole, and prunes those of some test-side files that
// mention what the change added. leftOut has for each of them the names that [Change.Prune] gives.
func (c *Change) OldSource(testSide []string, how Importing) (d inject.Defect, leftOut map[string][]string, err error) {
	tests, err := ReadAll(c.Subject, testSide)
	if err != nil {
		return d, nil, err
	}
	added := c.NewExports(how.Module)
	outlines, err := c.Read(nil, slices.DeleteFunc(tests, func(f inject.File) bool {
		return !slices.ContainsFunc(added, func(name string) bool { return bytes.Contains(f.Data, []byte(name)) })
	}))
	if err != nil {
		return d, nil, err
	}
	var old []inject.File
	for _, f := range c.Files {
		old = append(old, f.Before)
	}
	d, err = Rewrite("revert", c.Subject, old)
	leftOut = map[string][]string{}
	for _, f := range outlines {
		if edits, users := c.Prune(f, how.Lacks, how.Spell); edits != nil {
			d.Edits, leftOut[f.Path] = append(d.Edits, edits...), users
		}
	}
	return d, leftOut, err
}
