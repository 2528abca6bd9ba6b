package python_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

type tree = memtree.Tree

func interpreter(t *testing.T) python.Interpreter {
	t.Helper()
	t.Parallel()
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("there is no python3")
	}
	return func(ctx context.Context, args []string, stdin []byte) ([]byte, error) {
		var complaint bytes.Buffer
		cmd := exec.CommandContext(ctx, "python3", args...)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), &complaint
		out, err := cmd.Output()
		if err != nil {
			err = fmt.Errorf("%w: %s", err, &complaint)
		}
		return out, err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func changed(t *testing.T, d inject.Defect, on tree) tree {
	t.Helper()
	files, err := d.Apply(on)
	must(t, err)
	out := tree{}
	for _, f := range files {
		out[f.Path] = string(f.Data)
	}
	return out
}

func TestGutReturnsTheZeroValueAndKeepsEveryOtherByte(t *testing.T) {
	run := interpreter(t)
	on := tree{"a.py": "\ufeffé = 'é'\r\nclass A:\r\n    def f(self) -> list[int]:\r\n        'é'; return [1]\r\n"}
	d, err := python.Gut(t.Context(), run, on, "a.py", "f")
	must(t, err)
	if diff := cmp.Diff(strings.Replace(on["a.py"], "[1]", "[]", 1), changed(t, d, on)["a.py"]); diff != "" {
		t.Error(diff)
	}
	if _, err := python.Gut(t.Context(), run, on, "a.py", "g"); err == nil || !strings.Contains(err.Error(), "the nearest are: A.f") {
		t.Errorf("an unknown function gave %v", err)
	}
}

func TestOldBodiesKeepsWhatIsNewAndRestoresTheRest(t *testing.T) {
	run := interpreter(t)
	c := python.Change{
		Base:    tree{"a.py": "import os\nN = 1\ndef gone():\n    pass\ndef f(a):\n    return gone()\n"},
		Subject: tree{"a.py": "N = 2\ndef f(a, b=0):\n    return b\ndef new():\n    pass\n", "b.py": "B = 1\n"},
		Source:  []string{"a.py", "b.py"},
	}
	d, err := python.OldBodies(t.Context(), run, c)
	must(t, err)
	want := tree{"a.py": "import os\nN = 1\ndef gone():\n    pass\ndef f(a, b=0):\n    return gone()\ndef new():\n    pass\n"}
	if diff := cmp.Diff(want, changed(t, d, c.Subject.(tree))); diff != "" {
		t.Error(diff)
	}
}

func TestMarkersTellALoadedFileFromAReachedLine(t *testing.T) {
	run := interpreter(t)
	on := tree{"a.py": "from __future__ import annotations\ndef f(n):\n    if n == 0:\n        return 0\n    elif n == 1:\n        return 1\n"}
	d, err := inject.Replace(on, "a.py", "n == 1", "n == 2")
	must(t, err)
	for call, want := range map[string][]string{"f(0)": {"loaded-0"}, "f(1)": {"loaded-0", "reached"}} {
		dir := t.TempDir()
		marked, complete, err := python.Mark(t.Context(), run, on, d, dir)
		must(t, err)
		_, err = run(t.Context(), []string{"-"}, []byte(changed(t, marked, on)["a.py"]+call))
		must(t, err)
		made, err := fs.Glob(os.DirFS(filepath.Clean(dir)), "*")
		if err != nil || !complete || !slices.Equal(made, want) {
			t.Errorf("%s made %v, complete %t, %v; want %v", call, made, complete, err, want)
		}
	}
}

const specimen = `
import functools
LIMIT: int = 3

@functools.cache
def f(a, *rest, b=-1.5, **more) -> str:
    global LIMIT
    for x in a, b:
        if not x and (a  # a + comment
                      + b) < LIMIT: LIMIT += 1
        elif x is not None:
            continue
    try:
        g = lambda y=2: [y for _ in rest if y]
    except KeyError: return
    return f"{a!r:>{b}}" "é", sum(x for x in rest), max(a, b)

class A(dict):
	async def one(self, n): return await n if n else {}
	def many(self):
		yield 1
		raise ValueError(b"x")
`

func TestEveryMutantCompilesAndChangesTheFile(t *testing.T) {
	run := interpreter(t)
	on := tree{"a.py": specimen}
	mutants, err := python.Mutants(t.Context(), run, on, []string{"a.py"})
	must(t, err)
	var all []inject.File
	kinds := map[string]bool{}
	for i, m := range mutants["a.py"] {
		for j, payload := range []string{"", "a\n\"b", python.PayloadRaise + "KeyError"} {
			files, err := inject.Defect{Edits: []inject.Edit{m.Edit("a.py", payload)}}.Apply(on)
			if err != nil || len(files) != 1 {
				t.Fatalf("%+v changes nothing: %v", m, err)
			}
			kinds[m.Kind], all = true, append(all, inject.File{Path: fmt.Sprintf("%d-%d-%s.py", i, j, m.Kind), Data: files[0].Data})
		}
	}
	if complaint, err := python.Rejects(t.Context(), run, all); err != nil || complaint != "" {
		t.Errorf("a mutant does not compile: %s %v", complaint, err)
	}
	for _, kind := range []string{
		"return-changed", "error-forced", "error-swallowed", "condition-negated", "boundary-moved", "arithmetic-swapped",
		"statement-dropped", "body-gutted", "constant-changed", "call-skipped", "argument-overwritten", "order-reversed",
	} {
		if !kinds[kind] {
			t.Errorf("there is no %s mutant", kind)
		}
	}
}
