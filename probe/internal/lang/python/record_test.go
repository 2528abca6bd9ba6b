package python

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// statesOf returns the states of the cases that a log gives to test_a.py::t.
func statesOf(log string) (states []model.State) {
	rec := readRecord([]byte(log), scratch.Exit{})
	for _, c := range rec.events([]model.Test{{File: "test_a.py", Name: "t"}}).Cases {
		if c.Test == "t" {
			states = append(states, c.State)
		}
	}
	return states
}

const started = `{"cases":{"0":[{"test":"t","state":"running"}]}}` + "\n"

func TestTheLastWholeLineAboutARowCounts(t *testing.T) {
	for end, want := range map[string]model.State{
		`{"cases":{"0":[{"test":"t","state":"passed"}]}}`: model.Passed,
		`{"cases":{"0":[{"test":"t","state":"passed"}]`:   model.Running,
		`{"cases":{"1":[{"test":"","state":"passed"}]}}`:  model.Running,
	} {
		if got := statesOf(started + end); !slices.Equal(got, []model.State{want}) {
			t.Errorf("%s: got %s, want %s", end, got, want)
		}
	}
}

const guarded = `
def total(): assert False
def assert_sane(): assert False
def checked_total(): assert_sane()
def refuse(): raise KeyError
`

const failing = `
import a
def own(): assert False
def raised():
    raise KeyError
def internal(): a.total()
def internal_assert_function(): a.checked_total()
def offered(): a.assert_sane()
def refused(): a.refuse()
def setUp(): a.refuse()
def missing(): import b
def slow(): __import__("pytest_timeout").stop()
`

const describing = `
import sys, test_a
from guardprobe_run.failure import describe
for phase, name in (word.split(":") for word in sys.argv[1:]):
    try:
        getattr(test_a, name)()
    except Exception as error:
        print(describe(error, phase, {})["state"])
`

// besideShim returns what a program prints in a folder that has the shim and some files, with test_a.py for its tests.
func besideShim(t *testing.T, files map[string]string, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("there is no python3")
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	const facts = `{"checkout": "", "root": %q, "temp": "", "packages": {}, "tests": ["test_a.py"]}`
	files["../copy.json"] = fmt.Sprintf(facts, filepath.Join(root, "copy"))
	for name, text := range files {
		name = filepath.Join(root, "copy", name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600))
	}
	if err = errors.Join(err, os.CopyFS(root, shim), os.CopyFS(root, python.Programs)); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "python3", append([]string{"-BS", "-c", program}, args...)...)
	command.Dir = filepath.Join(root, "copy")
	command.Env = append(os.Environ(), "PYTHONPATH="+root)
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestOnlyTheFoldersThatTheCopyListsItselfAreOpened(t *testing.T) {
	const watching = `
import os, sys
from guardprobe_run.watch import Watch
seen = Watch()
sys.addaudithook(seen.on_event)
os.listdir("runner")
import test_a
print(*sorted(filter(os.path.isdir, seen.opened)))
`
	files := map[string]string{"runner/a": "", "data/a": "", "data/deep/a": "", "imported/a.py": ""}
	files["test_a.py"] = "import os, imported.a\nos.listdir()\nos.listdir('..')\nlist(os.walk('data'))"
	if got := besideShim(t, files, watching); got != ". data data/deep\n" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyATestsOwnAssertionIsAFailure(t *testing.T) {
	want := map[string]model.State{
		"call:own":                      model.Failed,
		"call:raised":                   model.Failed,
		"call:offered":                  model.Failed,
		"call:internal":                 model.Crashed,
		"call:internal_assert_function": model.Crashed,
		"call:refused":                  model.Crashed,
		"setup:refused":                 model.Unprepared,
		"setup:raised":                  model.Unprepared,
		"call:setUp":                    model.Unprepared,
		"call:slow":                     model.Late,
		"call:missing":                  model.Unloadable,
	}
	files := map[string]string{"a.py": guarded, "test_a.py": failing, "pytest_timeout.py": "def stop(): assert False"}
	calls := slices.Sorted(maps.Keys(want))
	out := besideShim(t, files, describing, calls...)
	got := map[string]model.State{}
	for i, state := range strings.Fields(out) {
		got[calls[i]] = model.State(state)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestErrorsGiveTheNamesThatAreMissing(t *testing.T) {
	for text, want := range map[string][]string{
		"AttributeError: module 'a' has no attribute 'size'":                {"size"},
		"AttributeError: <module 'a'> does not have the attribute 'size'":   {"size"},
		"ImportError: cannot import name 'size' from 'a'":                   {"size"},
		"ModuleNotFoundError: No module named 'shop.rounding'":              {"rounding"},
		"TypeError: f() got an unexpected keyword argument 'size'":          {"f", "size"},
		"TypeError: A.g() takes 1 positional argument but 2 were given":     {"g"},
		"NameError: name 'size' is not defined":                             {"size"},
		"AssertionError: assert \"has no attribute 'size'\" in str(result)": nil,
	} {
		if diff := cmp.Diff(want, lang.Names(missingName, "a.py:1: in f\n    f()\nE   "+text+"\n")); diff != "" {
			t.Error(text, diff)
		}
	}
}

func FuzzOnlyAnEndRecordPasses(f *testing.F) {
	f.Add(started)
	f.Add(started + `{"cases":{"0":[{"test":"t","state":"passed"}]}}`)
	f.Add(started + `{"cases":{"7":null},"uncollected":[{}]}`)
	f.Fuzz(func(t *testing.T, log string) {
		saysSo := strings.Contains(log, "passed") || strings.Contains(log, `\u`)
		if slices.Contains(statesOf(log), model.Passed) && !saysSo {
			t.Error("it passes, and no record says so")
		}
	})
}
