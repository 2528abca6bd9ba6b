package golang

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/marker"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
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
		more, all, err := markFile(before[i], after[i], dir)
		if err != nil {
			return inject.Defect{}, false, err
		}
		files = append(files, more...)
		complete = complete && all
	}
	marked, err = plan.Rewrite(d.Kind, tree, files)
	return marked, complete, err
}

// LoadMark returns the base name of the file that shows that the Go file at a path was linked into a process.
func LoadMark(path string) string { return "loaded-" + id(path) }

func id(file string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(file))) }

// markFile returns the files that stand for one changed file once it is marked, and whether all of its change is marked.
func markFile(before, after inject.File, dir string) (files []inject.File, complete bool, err error) {
	old, changed := parse(before), parse(after)
	if name := path.Base(after.Path); strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") {
		return []inject.File{after}, false, nil // The go command does not see such a file.
	}
	if changed == nil {
		if old != nil && after.Absent {
			return []inject.File{after, companion(old, dir)}, false, nil
		}
		return []inject.File{after}, false, nil
	}
	if old == nil {
		if old, err = source.Parse(after.Path, []byte(changed.Header())); err != nil {
			return nil, false, err
		}
	}
	edits, complete := marker.Place(old, changed, "guardprobeReached"+id(after.Path)+"()")
	after.Data, err = changed.Edited(edits)
	return []inject.File{after, companion(changed, dir)}, complete, err
}

func parse(f inject.File) *source.File {
	if !source.IsGo(f) {
		return nil
	}
	parsed, _ := source.Parse(f.Path, f.Data) // A file that does not parse is left for the compiler to report.
	return parsed
}

// companionCode uses no predeclared name, since the package may give any of them another meaning.
const companionCode = `
import (
	guardprobeOS "os"
	guardprobeSync "sync"
)

var guardprobeOnce%[1]s guardprobeSync.Once

var _ = func() struct{} {
	f, _ := guardprobeOS.Create(%[2]q)
	f.Close()
	return struct{}{}
}()

func guardprobeReached%[1]s() {
	guardprobeOnce%[1]s.Do(func() {
		f, _ := guardprobeOS.Create(%[3]q)
		f.Close()
	})
}
`

// companion returns the file that holds the markers' code. It is built exactly when f is: it has f's constraint
// and ends in f's name. It sorts first, so that the package's own variables are initialised in their usual order.
func companion(f *source.File, dir string) inject.File {
	code := fmt.Sprintf(companionCode, id(f.Path), filepath.Join(dir, LoadMark(f.Path)), filepath.Join(dir, "reached"))
	name := "0guardprobe" + id(f.Path) + path.Base(f.Path)
	return inject.File{Path: path.Join(path.Dir(f.Path), name), Data: []byte(f.Header() + code), Mode: 0o644}
}
