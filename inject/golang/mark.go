package golang

import (
	"fmt"
	"path/filepath"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/marker"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// Mark returns d with markers that create files in dir, an absolute folder that must exist when the code runs.
// A process that links a changed Go file creates that file's [LoadMark], and one that runs a changed
// statement creates "reached". Markers change neither behaviour nor line numbers.
//
// If complete is false, some change has no marker (a package-level declaration, a deleted file, a file that
// is not Go), and a missing "reached" shows nothing.
func Mark(tree inject.Tree, d inject.Defect, dir string) (marked inject.Defect, complete bool, err error) {
	if !filepath.IsAbs(dir) {
		return inject.Defect{}, false, fmt.Errorf("the folder for markers must be absolute, and %q is not", dir)
	}
	before, after, err := plan.Applied(tree, d)
	if err != nil {
		return inject.Defect{}, false, err
	}
	complete = true
	var files []inject.File
	for i := range after {
		more, all, err := marker.File(before[i], after[i], dir)
		if err != nil {
			return inject.Defect{}, false, err
		}
		files, complete = append(files, more...), complete && all
	}
	marked, err = plan.Rewrite(d.Kind, tree, files)
	return marked, complete, err
}

// LoadMark returns the base name of the file that shows that the Go file at a path was linked into a process.
func LoadMark(path string) string { return marker.LoadMark(path) }
