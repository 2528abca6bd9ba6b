// Package revert undoes a change to Go source as far as its tests allow. It lists declarations for the
// shared plan, mends what the plan puts together, and has the types judge the result.
package revert

import (
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/manifest"
)

// A Change is the source-side difference between two trees, and the folder of the tests that judge it.
type Change struct {
	Subject, Base inject.Tree
	Source        []string
	Package       string
}

// OldFiles returns the state of each source file in the whole revert.
func (c Change) OldFiles() ([]inject.File, error) { return c.oldFiles(false) }

func (c Change) oldFiles(dropNewModules bool) ([]inject.File, error) {
	manifests := manifest.Reverter{Subject: c.Subject, Base: c.Base, Source: c.Source, DropNew: dropNewModules}
	var files []inject.File
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.Source))) {
		file, err := inject.Read(c.Base, name)
		if manifest.Is(name) {
			file, err = manifests.Old(name)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// onlyAddsTo reports whether every changed Go file in a folder is new.
func (c Change) onlyAddsTo(dir string) bool {
	return !slices.ContainsFunc(c.Source, func(name string) bool {
		_, existed := c.Base.Mode(name)
		return existed && path.Ext(name) == ".go" && path.Dir(name) == dir
	})
}
