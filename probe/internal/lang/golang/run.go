package golang

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// Run compiles the tests' package and runs the binary itself, so that no result cache and no vet check takes part.
func (l *language) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	dir := path.Dir(req.Tests[0].File)
	tools, err := l.toolchain(ctx, c, dir, req.Env)
	if err != nil {
		return model.Events{}, err
	}
	if why := l.constrained(tools, req.Tests[0].File); why != "" {
		return req.Each(model.Absent, why), nil
	}
	built, err := l.build(ctx, c, tools, dir, req.Env)
	if err != nil || built.complaint != "" {
		return model.Events{Unbuilt: built.complaint}, err
	}
	events, log, err := l.execute(ctx, c, tools, built, req)
	if err == nil && log.diedEarly(events.Exit) {
		return model.Events{Exit: events.Exit, Unbuilt: cmp.Or(events.Exit.Output, "The test binary did not start.")}, nil
	}
	return events, err
}

// execute runs a test binary, with some more variables, and reads each test's own record.
func (l *language) execute(
	ctx context.Context, c *lang.Copy, tools *toolchain, built testBinary, req lang.Request, env ...string,
) (model.Events, *transcript, error) {
	args := []string{built.path, "-test.v=test2json", "-test.paniconexit0"}
	if req.Company < model.Group {
		args = append(args, "-test.run="+selector(req))
	}
	if req.Trace {
		args = append(args, "-test.testlogfile="+testLog(c))
	}
	log := &transcript{}
	command := req.Command(c, path.Dir(req.Tests[0].File), append(args, tools.flags.binary...)...)
	command.Env = slices.Concat(command.Env, []string{l.goflags(c, tools), tools.onPath(c, req.Env...)}, env)
	command.Writable = append(command.Writable, built.root, tools.GOCACHE, filepath.Join(tools.GOMODCACHE, "cache"))
	command.Tee = log
	exit, err := c.Run(ctx, command)
	if err != nil {
		const problem = "running the tests of %s (they are built for %s/%s): %w"
		return model.Events{}, nil, fmt.Errorf(problem, command.Dir, tools.GOOS, tools.GOARCH, err)
	}
	log.close()
	events := model.Events{Exit: exit, Finished: log.finished, Fresh: report.Held}
	for _, test := range req.Tests {
		own := log.caseOf(test.Name, l.twinOrder(tools, test), exit)
		own.Missing = missingNames(c, own.Output)
		_, trace, _ := strings.Cut(own.Output, "\ngoroutine ")
		if places := l.places(built, trace); own.State == model.Crashed && len(places) > 0 {
			own.At = places[0]
		}
		events.Cases = append(events.Cases, own)
	}
	for _, other := range log.root.children {
		if other.end == "FAIL" {
			events.Cases = append(events.Cases, model.Case{Row: other.name, State: model.Failed})
		}
	}
	if req.Trace {
		events.Opened = openedFiles(c, command.Dir)
	}
	return events, log, nil
}

// twinOrder is 1 for a test of package p_test whose name package p has too, and else 0. The binary runs p's first.
func (l *language) twinOrder(tools *toolchain, test model.Test) int {
	isExternal := func(file string) bool { return strings.HasSuffix(l.index.File(file).AST.Name.Name, "_test") }
	isTwin := func(other syntax.Test) bool { return other.Name == cmp.Or(test.Holder, test.Name) }
	if isExternal(test.File) && slices.ContainsFunc(l.index.Files(path.Dir(test.File), true), func(file string) bool {
		return !isExternal(file) && slices.ContainsFunc(l.testsIn(file), isTwin) && tools.includes(l.Tree, file)
	}) {
		return 1
	}
	return 0
}

// selector returns the -run pattern for one test, or for the whole of several tests' top-level functions.
// Those share one regular expression, because the testing package remembers only the last that it compiled.
func selector(req lang.Request) string {
	if len(req.Tests) == 1 && req.Company == model.Nobody {
		return "^" + strings.ReplaceAll(regexp.QuoteMeta(req.Tests[0].Name), "/", "$/^") + "$"
	}
	var tops []string
	for _, test := range req.Tests {
		tops = append(tops, cmp.Or(test.Holder, test.Name))
	}
	slices.Sort(tops)
	return "^(" + strings.Join(slices.Compact(tops), "|") + ")$"
}

var stackFrame = regexp.MustCompile(`\t([^\t\n]+\.go):(\d+)`)

// places returns those frames of a stack that are in the repository. Each starts with the root of the copy in which
// the binary was built, or under -trimpath with an import path.
func (l *language) places(built testBinary, stack string) []model.Place {
	return lang.Places(stackFrame, stack, func(file string) (string, bool) {
		if rel, inCopy := strings.CutPrefix(file, built.root+"/"); inCopy {
			return rel, true
		}
		dir := l.index.Folder(path.Dir(file))
		return path.Join(dir, path.Base(file)), dir != ""
	})
}

func testLog(c *lang.Copy) string { return filepath.Join(c.Store, "testlog.txt") }

// openedFiles reads, and removes, the log in which the testing package notes what the process opened.
func openedFiles(c *lang.Copy, dir string) (opened []string) {
	data, _ := c.ReadFile(testLog(c))
	_ = os.Remove(testLog(c))
	cwd := filepath.Join(c.Root, dir)
	for line := range strings.Lines(string(data)) {
		verb, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch rel, inCopy := lang.Inside(c.Root, absolute(cwd, name)); {
		case verb == "chdir":
			cwd = absolute(cwd, name)
		case verb == "open" && inCopy:
			opened = append(opened, rel)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(opened)))
}
