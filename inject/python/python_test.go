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
	_, err = python.Gut(t.Context(), run, on, "a.py", "g")
	if err == nil || !strings.Contains(err.Error(), "the nearest are: A.f") {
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
	want := tree{
		"a.py": "import os\nN = 1\ndef gone():\n    pass\ndef f(a, b=0):\n    return gone()\ndef new():\n    pass\n",
	}
	if diff := cmp.Diff(want, changed(t, d, c.Subject.(tree))); diff != "" {
		t.Error(diff)
	}
}

func TestMarkersTellALoadedFileFromAReachedLine(t *testing.T) {
	run := interpreter(t)
	on := tree{
		"a.py": "from __future__ import annotations\ndef f(n):\n    if n == 0:\n        return 0\n    elif n == 1:\n" +
			"        return 1\n",
	}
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

func TestAMarkerStandsWhereAStatementWasRemoved(t *testing.T) {
	run := interpreter(t)
	const arm, function = "    else:\n        n += 1\n", "def g():\n    pass\n"
	on := tree{"a.py": "def f(n):\n    if n == 0:\n        n -= 1\n" + arm + "    return n\n" + function}
	for _, c := range []struct {
		removed, call     string
		reached, complete bool
	}{{arm, "f(0)", false, true}, {arm, "f(1)", true, true}, {function, "", true, false}} {
		d, err := inject.Replace(on, "a.py", c.removed, "")
		must(t, err)
		dir := t.TempDir()
		marked, complete, err := python.Mark(t.Context(), run, on, d, dir)
		must(t, err)
		_, err = run(t.Context(), []string{"-"}, []byte(changed(t, marked, on)["a.py"]+c.call))
		must(t, err)
		_, absent := os.Stat(filepath.Join(dir, "reached"))
		if (absent == nil) != c.reached || complete != c.complete {
			t.Errorf("%+v: complete is %t, and the marker gives %v", c, complete, absent)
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
			kinds[m.Kind], all = true, append(
				all,
				inject.File{Path: fmt.Sprintf("%d-%d-%s.py", i, j, m.Kind), Data: files[0].Data},
			)
		}
	}
	if complaint, err := python.Rejects(t.Context(), run, all); err != nil || complaint != "" {
		t.Errorf("a mutant does not compile: %s %v", complaint, err)
	}
	for _, kind := range []string{
		"return-changed", "error-forced", "error-swallowed", "condition-negated", "boundary-moved",
		"arithmetic-swapped",
		"statement-dropped", "body-gutted", "constant-changed", "call-skipped", "argument-overwritten",
		"order-reversed",
	} {
		if !kinds[kind] {
			t.Errorf("there is no %s mutant", kind)
		}
	}
}

func TestMembersReturnToTheirClassAndAClassGetsItsOldBases(t *testing.T) {
	run := interpreter(t)
	old := "class A(dict):\n    'Doc.'\n    x = 1\n    def f(self):\n        return 1\n" +
		"    def g(self):\n        return 2\nsetup(1)\n"
	subject := tree{"a.py": "class A(list):\r\n    'Doc.'\r\n    def f(self):\r\n        return 3"}
	c := python.Change{Base: tree{"a.py": old}, Subject: subject, Source: []string{"a.py"}}
	d, err := python.OldBodies(t.Context(), run, c)
	must(t, err)
	got := changed(t, d, subject)["a.py"]
	if same, err := python.SameCode(t.Context(), run, []byte(old), []byte(got)); err != nil || !same {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPartsAreChangedLinesStatementsAndNewFunctions(t *testing.T) {
	run := interpreter(t)
	subject := tree{"a.py": "import re\nN = 1\nstart()\ndef f(a):\n    # New.\n    a += 1\n    if a:\n        g()\n" +
		"    b = 0\n    return 2\ndef g():\n    return 3\n"}
	base := tree{"a.py": "import os\ndef f(a):\n    import io\n    a += 1\n    g()\n    b = 0\n    return os.sep\n"}
	parts, err := python.Parts(t.Context(), run, python.Change{Base: base, Subject: subject, Source: []string{"a.py"}})
	must(t, err)
	var lines []int
	for _, part := range parts {
		lines = append(lines, 1+strings.Count(subject["a.py"][:part.Edits[0].Start], "\n"))
	}
	if !slices.Equal(lines, []int{3, 7, 10, 12}) {
		t.Fatalf("the parts are at lines %v", lines)
	}
	if got := changed(t, parts[2], subject)["a.py"]; !strings.HasPrefix(got, "import os\n") {
		t.Errorf("the old import is missing from\n%s", got)
	}
}

func TestOldSourceLeavesOutWhatNeedsANewName(t *testing.T) {
	run := interpreter(t)
	test := "import lib.fresh\nfrom lib.a import f, LIMIT as TOP\nROWS = [TOP]\n@rows(ROWS)\ndef test_rows(): pass\n" +
		"def helper(): return lib.a.LIMIT\nclass TestA:\n    def test_new(self): helper()\n    def test_old(self): " +
		"f()\n"
	subject := tree{"lib/a.py": "LIMIT = 1\ndef f(n=0): pass\n", "lib/fresh.py": "", "test_a.py": test}
	c := python.Change{Base: tree{"lib/a.py": "def f(): pass\n"}, Subject: subject}
	c.Source = []string{"lib/a.py", "lib/fresh.py"}
	d, leftOut, err := python.OldSource(t.Context(), run, c, []string{"test_a.py"})
	must(t, err)
	_, rest, _ := strings.Cut(test, "def test_rows(): pass\n")
	want := "pass\nfrom lib.a import f\npass\npass\n" + rest
	if diff := cmp.Diff(want, changed(t, d, subject)["test_a.py"]); diff != "" {
		t.Error(diff)
	}
	if got := strings.Join(leftOut["test_a.py"], " "); got != "ROWS TOP fresh helper test_new test_rows" {
		t.Errorf("left out %s", got)
	}
	names, err := python.NewNames(t.Context(), run, c)
	if got := strings.Join(names, " "); err != nil || got != "LIMIT f() fresh n" {
		t.Errorf("the new names are %s, %v", got, err)
	}
}

func TestAClassAndAnAssignmentReplaceEachOtherWhole(t *testing.T) {
	run := interpreter(t)
	class, value := tree{"a.py": "class A(B):\n    def f(self): pass\n"}, tree{"a.py": "A = make()\n"}
	for _, forms := range [][2]tree{{class, value}, {value, class}} {
		c := python.Change{Base: forms[0], Subject: forms[1], Source: []string{"a.py"}}
		d, err := python.OldBodies(t.Context(), run, c)
		must(t, err)
		if diff := cmp.Diff(forms[0], changed(t, d, forms[1])); diff != "" {
			t.Error(diff)
		}
	}
}
