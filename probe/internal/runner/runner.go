// Package runner is the contract between the trial loop and the languages: list, run and read results.
package runner

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// A Test is one thing that a runner can select and report on.
type Test struct {
	File     string // From the repository's root. Empty for a command.
	Name     string
	Line     int
	Excluded bool   // The runner's settings leave it out, as a build tag does.
	Waiver   string // The reason in a guardprobe:waive comment above it.
	Waived   bool   // Whether there is such a comment, even one with no reason.
	Runner   Runner
}

// ID returns FILE::NAME, or the name of a command.
func (t Test) ID() string {
	if t.File == "" {
		return t.Name
	}
	return t.File + "::" + t.Name
}

// Top returns the test that holds a Go subtest or a pytest row, and any other test as it is.
func (t Test) Top() Test {
	switch path.Ext(t.File) {
	case ".go":
		t.Name, _, _ = strings.Cut(t.Name, "/")
	case ".py":
		t.Name, _, _ = strings.Cut(t.Name, "[")
	}
	return t
}

// A Runner runs tests.
type Runner interface {
	// Run runs the tests in a fresh process and returns one result for each, in order. A test's result comes
	// from its own record and never from the exit code. The error is for trouble that is not the subject's.
	Run(ctx context.Context, stage *Stage, req Request) ([]Result, error)
}

// A Stage is a scratch copy in a known state.
type Stage struct {
	*scratch.Copy
	Tree  Tree          // What the copy holds, apart from adaptations and what runs have written.
	Laid  []inject.File // The files of the defect that is in place.
	State string        // Equal for equal contents. Empty if a build command may have changed anything.
	Env   []string      // What every child needs so that it runs the copy's code.
}

// A Request says what to run, and within which limits.
type Request struct {
	Tests   []Test // All of one package or file.
	Suite   bool   // Also run the tests around them.
	Family  bool   // Also run the other subtests of their top-level test.
	Probe   *Probe // Set in an audit.
	Trace   bool   // Report the files that the process opens, where the runner can.
	Env     []string
	Timeout time.Duration // For the tests, not for compiling them.
	Memory  int64

	Confine  bool // Let the tests write only to the copy, their temporary folder, build caches and Writable.
	Writable []string
}

// A Result is one test's outcome in one run.
type Result struct {
	controls.Run
	Opened []string // With Trace: files of the copy that the process read, from its root.
	Reach  *Reach   // With Probe.Record.
}

// Command returns a child process within the request's limits, with the stage's environment.
func (r Request) Command(stage *Stage, dir string, args ...string) scratch.Command {
	env := append(append([]string(nil), stage.Env...), r.Env...)
	command := scratch.Command{Args: args, Dir: dir, Env: env, Timeout: r.Timeout, Memory: r.Memory}
	command.Confine = r.Confine
	command.Writable = slices.Clone(r.Writable)
	return command
}

// Each gives every test of the request the same result.
func (r Request) Each(run controls.Run) []Result {
	results := make([]Result, len(r.Tests))
	for i := range results {
		results[i].Run = run
	}
	return results
}

// Death names the way in which a process ended without finishing its work.
func Death(exit scratch.Exit) report.Result {
	switch {
	case exit.TimedOut:
		return report.ResultTimeout
	case exit.OutOfMemory:
		return report.ResultOutOfMemory
	}
	return report.ResultCrash
}
