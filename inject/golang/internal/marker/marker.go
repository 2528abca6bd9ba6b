// Package marker adds to a defect the code that shows whether it was loaded and whether it ran.
package marker

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
)

// LoadMark returns the name of the file that shows that the Go file at a path was loaded.
func LoadMark(file string) string { return "loaded-" + id(file) }

func id(file string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(file))) }

// File returns the files that stand for one changed file once it is marked, and whether all of its change is marked.
func File(before, after inject.File, dir string) (files []inject.File, complete bool, err error) {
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
	p := placer{old: old, file: changed, call: "guardprobeReached" + id(after.Path) + "()", complete: true}
	p.compareFiles()
	after.Data, err = changed.Edited(p.edits)
	return []inject.File{after, companion(changed, dir)}, p.complete, err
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
