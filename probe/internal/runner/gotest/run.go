package gotest

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// Run compiles the tests' package and runs the binary itself, so that no result cache and no vet check takes part.
func (l *Language) Run(ctx context.Context, stage *runner.Stage, req runner.Request) ([]runner.Result, error) {
	first := req.Tests[0]
	dir := path.Dir(first.File)
	tools, err := l.toolchain(ctx, stage, dir, req.Env)
	if err != nil {
		return nil, err
	}
	if !tools.includes(l.Tree, first.File) {
		why := fmt.Sprintf("Build constraints leave %s out. Set `go: {tags: [...]}` in the guard file, or the guard's `env`.", first.File)
		return req.Each(controls.Run{Result: report.ResultNotRun, Why: report.NotFound, Output: why}), nil
	}
	built, err := l.build(ctx, stage, tools, dir, req.Env)
	if err != nil || built.complaint != "" {
		return req.Each(controls.Run{Result: report.ResultBuildError, Output: built.complaint}), err
	}
	command := l.testCommand(stage, tools, built.path, req)
	command.Env = tools.withGoOnPath(stage, command.Env)
	return l.execute(ctx, stage, tools, command, req)
}

func (l *Language) testCommand(stage *runner.Stage, tools *toolchain, binary string, req runner.Request) scratch.Command {
	args := []string{binary, "-test.v=test2json", "-test.paniconexit0"}
	if !req.Suite {
		args = append(args, "-test.run="+selector(req.Tests, req.Family))
	}
	if req.Trace {
		args = append(args, "-test.testlogfile="+testLog(stage))
	}
	command := req.Command(stage, path.Dir(req.Tests[0].File), append(args, tools.flags.binary...)...)
	command.Env = l.env(stage, tools, req.Env)
	command.Writable = append(command.Writable, tools.GOCACHE, filepath.Join(tools.GOMODCACHE, "cache"))
	return command
}

// execute runs a test binary and reads each requested test's own record.
func (l *Language) execute(ctx context.Context, stage *runner.Stage, tools *toolchain, command scratch.Command, req runner.Request) ([]runner.Result, error) {
	var log transcript
	if command.Tee == nil {
		command.Tee = &log
	} else {
		command.Tee = io.MultiWriter(&log, command.Tee)
	}
	exit, err := stage.Run(ctx, command)
	if err != nil {
		return nil, fmt.Errorf("running the tests of %s (they are built for %s/%s): %w", command.Dir, tools.GOOS, tools.GOARCH, err)
	}
	log.close()
	var opened []string
	if req.Trace {
		opened = openedFiles(stage, command.Dir)
	}
	results := make([]runner.Result, len(req.Tests))
	for i, test := range req.Tests {
		results[i] = runner.Result{Run: log.result(test.Name, l.twinOrder(tools, test), exit), Opened: opened}
	}
	return results, nil
}

// twinOrder is 1 for a test of package p_test whose name package p has too, and else 0. The binary runs p's first.
func (l *Language) twinOrder(tools *toolchain, test runner.Test) int {
	top, _, _ := strings.Cut(test.Name, "/")
	if twin, ok := l.index.Package(path.Dir(test.File)).InternalTwin(test.File, top); ok && tools.includes(l.Tree, twin) {
		return 1
	}
	return 0
}

// selector returns the -run pattern for one test, or for the whole of several tests' top-level functions.
// Those share one regular expression, because the testing package remembers only the last that it compiled.
func selector(tests []runner.Test, family bool) string {
	if len(tests) == 1 && !family {
		parts := strings.Split(tests[0].Name, "/")
		for i, part := range parts {
			parts[i] = "^" + regexp.QuoteMeta(part) + "$"
		}
		return strings.Join(parts, "/")
	}
	tops := make([]string, len(tests))
	for i, test := range tests {
		tops[i], _, _ = strings.Cut(test.Name, "/")
	}
	slices.Sort(tops)
	return "^(" + strings.Join(slices.Compact(tops), "|") + ")$"
}

func testLog(stage *runner.Stage) string { return filepath.Join(stage.Store, "testlog.txt") }

// openedFiles reads, and removes, the log in which the testing package notes what the process opened.
func openedFiles(stage *runner.Stage, dir string) []string {
	data, _ := os.ReadFile(testLog(stage))
	_ = os.Remove(testLog(stage))
	cwd := filepath.Join(stage.Root, dir)
	var opened []string
	for line := range strings.Lines(string(data)) {
		verb, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if !filepath.IsAbs(name) {
			name = filepath.Join(cwd, name)
		}
		if verb == "chdir" {
			cwd = name
		}
		if rel, err := filepath.Rel(stage.Root, name); verb == "open" && err == nil && filepath.IsLocal(rel) {
			opened = append(opened, filepath.ToSlash(rel))
		}
	}
	slices.Sort(opened)
	return slices.Compact(opened)
}
