package golang

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func testLog(c *lang.Copy) string { return filepath.Join(c.Store, "testlog.txt") }

// readTestLog reads, and removes, the log of what a process in a folder asked of package os. That of the testing
// package has only what the tests did. That of the hooks has all, and says when the tests started and ended.
func readTestLog(c *lang.Copy, dir string, hooked bool, trace *model.Trace) {
	data, _ := c.ReadFile(testLog(c))
	_ = os.Remove(testLog(c))
	cwd, inTests, ended, unknown := filepath.Join(c.Root, dir), !hooked, false, false
	for line := range strings.Lines(string(data)) {
		verb, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if verb == "open" && name == "" { // That is no name of the folder.
			continue
		}
		file := lang.Absolute(cwd, name)
		if rel, inCopy := lang.Inside(c.Root, file); inCopy && inTests && verb == "open" {
			trace.Opened = append(trace.Opened, rel)
		}
		switch verb {
		case "start", "end":
			inTests, ended = verb == "start", verb == "end"
		case "unknown":
			unknown = true
		case "getenv":
			trace.Inputs = append(trace.Inputs, variableInput(name)...)
		case "open":
			trace.Inputs = append(trace.Inputs, fileInput(c, model.Content, file)...)
		case "stat":
			trace.Inputs = append(trace.Inputs, fileInput(c, model.Metadata, file)...)
		case "chdir":
			cwd = file
			trace.Inputs = append(trace.Inputs, fileInput(c, model.Metadata, file)...)
		}
	}
	trace.Opened = slices.Compact(slices.Sorted(slices.Values(trace.Opened)))
	trace.AllInputs = ended && !unknown
}

// variableInput leaves out the variables that guardprobe sets anew for each run.
func variableInput(name string) []model.Input {
	if strings.HasPrefix(name, "GUARDPROBE_") || lang.Among("PWD TMPDIR GOTMPDIR", name) {
		return nil
	}
	return []model.Input{{Kind: model.Variable, Name: name}}
}

// fileInput leaves out the run's own folders, and what the hooks read.
func fileInput(c *lang.Copy, kind model.InputKind, file string) []model.Input {
	if rel, inCopy := lang.Inside(c.Root, file); inCopy {
		return []model.Input{{Kind: kind, Name: rel}}
	}
	for _, own := range []string{c.Temp, c.Store, "/proc/self/task"} {
		if _, inside := lang.Inside(own, file); inside {
			return nil
		}
	}
	return []model.Input{{Kind: kind, Name: file}}
}
