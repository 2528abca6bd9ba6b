package python

import "testing"

func TestADefectThatStopsUsingAnOuterVariableNeedsNoNewImport(t *testing.T) {
	const source = "def adding(n):\n    def add(m):\n        return m + n\n    return add\nadd = adding(1)\n"
	const swapping = `
from guardprobe_run import loader, swap
loader.install()
import a
start = open("a.py").read().index("m + n")
defect = {"File": "a.py", "Unit": [1, 4], "Scope": "adding", "Line": 3, "From": 3, "To": 3}
defect |= {"Start": start, "End": start + len("m + n"), "Text": "m"}
functions = swap.Functions({}, {})
functions.prepare(defect)
print(a.add(2), functions.switch_on(), a.add(2))
`
	if got := besideShim(t, map[string]string{"a.py": source}, swapping); got != "3 True 2\n" {
		t.Errorf("got %q, want the defect switched on in place, and not before", got)
	}
}

func TestAHostCompilesThePatternsOfItsForksButForThoseThatWarn(t *testing.T) {
	const program = `
import re, warnings
from guardprobe_run import patterns
patterns.install()
with warnings.catch_warnings(record=True):
    re.compile("a+b"), re.compile("[[a]")
patterns.leave_notes()
patterns.read_notes()
shared = re.compile("a+b"), re.purge(), re.compile("a+b"), re.purge(), re.compile("a+b")
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    re.compile("[[a]")
print(shared[2] is shared[4], len(caught), bool(re.match("a+b", "AB", re.I)))
`
	if got := besideShim(t, map[string]string{"a.py": ""}, program); got != "True 1 True\n" {
		t.Errorf("got %q, want one pattern shared, one that warns again, and flags that still count", got)
	}
}

// Python 3.12 and later have another way to see these lines. Put one first on PATH to try it.
func TestTheLinesThatRunBeforeAnyTestAreKnown(t *testing.T) {
	const source = "def key(n):\n    return -n\ndef later():\n    return 1\nimport heapq\nheapq.nlargest(1, [1], key)\n"
	const program = `
from guardprobe_run import loader, watch
loader.install()
seen = watch.Watch()
seen.trace_loading()
import a, runpy
runpy.run_path("b.py")
seen.begin_tests()
a.later()
print({file: sorted(lines) for file, lines in seen.early.items()}, seen.unhooked)
`
	got := besideShim(t, map[string]string{"a.py": source, "b.py": "x = 1\n"}, program)
	if want := "{'a.py': [1, 2, 3, 5, 6], 'b.py': [1]} {'b.py'}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALibraryWithoutBytecodeIsCompiledOnceForEachText(t *testing.T) {
	const program = `
import sys
from guardprobe_run import loader
loader.install()
sys.path.insert(0, sys.path[1] + "/site-packages")
compiled = []
sys.addaudithook(lambda event, args: event == "compile" and compiled.append(args))
for text in ("x = 1", "x = 1", "x = 2"):
    with open("../site-packages/lib.py", "w") as file:
        file.write(text)
    print(__import__("lib").x, len(compiled))
    del sys.modules["lib"]
`
	files := map[string]string{"a.py": "", "../site-packages/lib.py": "", "../bytecode/keep": ""}
	if got, want := besideShim(t, files, program), "1 1\n1 1\n2 2\n"; got != want {
		t.Errorf("got the values and counts %q, want %q", got, want)
	}
}

func TestAHostsFilesAreNotPutBackThroughALink(t *testing.T) {
	const program = `
import os, pathlib, shutil, tempfile
from guardprobe_run import keepsakes
own, outside = pathlib.Path("out/result"), pathlib.Path(tempfile.mkdtemp(dir=".."), "result")
outside.write_text("precious")
kept = keepsakes.Keepsakes([str(own)])
own.unlink(), own.symlink_to(outside.resolve())
print(kept.restore(), own.read_text())
shutil.rmtree("out"), os.symlink(outside.parent.resolve(), "out")
print(kept.restore(), outside.read_text())
`
	if got := besideShim(t, map[string]string{"out/result": "kept"}, program); got != "True kept\nFalse precious\n" {
		t.Errorf("got %q, want the file outside left alone both times", got)
	}
}

func TestWatchedCodeIsCompiledAgainForAnotherVersionOfTheWatch(t *testing.T) {
	const program = `
import os, pathlib
from guardprobe_run import checks, loader
checks.points = {"a.py": [{"ID": 1, "Kind": "check", "Start": 0, "End": 8, "From": 0}]}
checks.__file__, built = "../watch.py", []
for version in ("one", "one", "two"):
    pathlib.Path(checks.__file__).write_text(version)
    build = lambda tree: built.append(1) or compile(tree, "a", "exec")
    loader.cached(os.path.abspath("a.py"), b"assert 1\n", "", build)
    print(len(built))
`
	if got := besideShim(t, map[string]string{"a.py": "", "../bytecode/keep": ""}, program); got != "1\n1\n2\n" {
		t.Errorf("got the counts %q, want one build for each version", got)
	}
}
