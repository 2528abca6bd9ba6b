package golang_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

// files is a tree in memory.
type files memtree.Tree

func (f files) ReadFile(path string) ([]byte, error) { return memtree.Tree(f).ReadFile(path) }
func (f files) Mode(path string) (fs.FileMode, bool) { return memtree.Tree(f).Mode(path) }

// module adds a go.mod from before generics, unless there is one.
func module(f files) files {
	all := files{"go.mod": "module shop\n\ngo 1.16\n"}
	maps.Copy(all, f)
	return all
}

func environment() []string { return append(os.Environ(), "GOFLAGS=-buildvcs=false", "GOPROXY=off") }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f files) with(t *testing.T, d inject.Defect) files {
	t.Helper()
	changed, err := d.Apply(f)
	must(t, err)
	out := maps.Clone(f)
	for _, file := range changed {
		out[file.Path] = string(file.Data)
		if file.Absent {
			delete(out, file.Path)
		}
	}
	return out
}

func (f files) write(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for path, text := range f {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, path)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o644))
	}
	return root
}

// goCommand returns the go command's output in a folder of the tree, and whether it succeeded.
func (f files) goCommand(t *testing.T, dir string, args ...string) (string, bool) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = filepath.Join(f.write(t), dir), environment()
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

var resultLine = regexp.MustCompile(`(?m)^--- (PASS|FAIL): (\w+)`)

// results runs a folder's tests, which must build, and returns their results as in "FAIL:TestA PASS:TestB".
func (f files) results(t *testing.T, dir string) string {
	t.Helper()
	out, ok := f.goCommand(t, dir, "test", "-v", ".")
	var found []string
	for _, m := range resultLine.FindAllStringSubmatch(out, -1) {
		found = append(found, m[1]+":"+m[2])
	}
	if !ok && found == nil {
		t.Fatalf("the tests did not run:\n%s\n%v", out, f)
	}
	return strings.Join(found, " ")
}

// change counts as source every differing path but test files.
func change(base, subject files) golang.Change {
	c := golang.Change{Base: base, Subject: subject, Package: "."}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(base)), slices.Collect(maps.Keys(subject))) {
		if base[path] != subject[path] && !strings.HasSuffix(path, "_test.go") {
			c.Source = append(c.Source, path)
		}
	}
	return c
}

func workspace(t *testing.T, subject files) golang.Workspace {
	t.Helper()
	return golang.Workspace{Root: subject.write(t), Env: environment()}
}

// tests returns a test file with a test for each "Name: condition that must hold", after the other lines.
func tests(lines ...string) string {
	head, body := "package shop\n\nimport \"testing\"\n", ""
	for _, line := range lines {
		if name, condition, ok := strings.Cut(line, ": "); ok && strings.HasPrefix(name, "Test") {
			body += "\nfunc " + name + "(t *testing.T) {\n\tif !(" + condition + ") {\n\t\tt.Fail()\n\t}\n}\n"
		} else {
			head += "\n" + line + "\n"
		}
	}
	return head + body
}

func shop(lines ...string) string { return "package shop\n\n" + strings.Join(lines, "\n\n") + "\n" }
