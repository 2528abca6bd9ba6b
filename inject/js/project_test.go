package js_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/testdata/jstools"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

// A project is a tree in memory.
type project memtree.Tree

func (p project) ReadFile(path string) ([]byte, error) { return memtree.Tree(p).ReadFile(path) }
func (p project) Mode(path string) (fs.FileMode, bool) { return memtree.Tree(p).Mode(path) }

// with returns the project under a defect.
func (p project) with(t *testing.T, d inject.Defect) project {
	t.Helper()
	files, err := d.Apply(p)
	must(t, err)
	changed := maps.Clone(p)
	for _, f := range files {
		changed[f.Path] = string(f.Data)
		if f.Absent {
			delete(changed, f.Path)
		}
	}
	return changed
}

// eval returns what an expression gives in node, where m is the module of the file.
func (p project) eval(t *testing.T, file, expression string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range p {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	script := `import(process.argv[1]).then((m) => console.log(String(` + expression + `)))`
	out, err := jstools.Node(t.Context(), []string{"-e", script, filepath.Join(dir, file)}, nil)
	if err != nil {
		t.Fatalf("%v\nin %v", err, p)
	}
	return strings.TrimSpace(string(out))
}

func compare(t *testing.T, before, after project) *js.Change {
	t.Helper()
	both := maps.Clone(before)
	maps.Copy(both, after)
	change, err := jstools.Parser(t).Compare(t.Context(), before, after, slices.Sorted(maps.Keys(both)))
	must(t, err)
	return change
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
