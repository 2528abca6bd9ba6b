package js

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// A server keeps each run's time limit itself, unless the run blocks it. It then gets this much longer: if it may
// have to transform files or start a worker, and otherwise.
const longGrace, shortGrace = 2 * time.Minute, 5 * time.Second

// A reply is a server's answer to a request.
type reply struct {
	Report   json.RawMessage // In the form of jest's --json. Empty if the run did not get that far.
	Errors   string          // Those that no test handled.
	Refused  string          // Why the server can't run the file.
	TimedOut bool
	Code     *int    // The exit code of a mocha or a node, whose report is in a file.
	Shared   bool    // The worker held packages from earlier runs, which it can't load again.
	Ended    bool    // The server is spoiled for other runs.
	Stuck    bool    // The tear-down of a failed test did not end.
	Unclear  bool    // Only a process of its own can tell how the run would end.
	Projects int     // How many of vitest's run the file.
	Elapsed  float64 // In milliseconds.
	InTests  float64 // The part of that which the tests took, where the server allows for the rest itself.
	Pace     *pace
}

// A pace says how long the parts of a run under jest took, in milliseconds. That of clean code tells a server how long
// to wait under a defect.
type pace struct {
	Longest  float64 `json:"longest"` // Of any test or hook.
	TearDown float64 `json:"tearDown"`
}

// ask makes one run, if fresh is set in a worker that has run nothing.
func (r watchedRun) ask(ctx context.Context, fresh bool) (model.Events, error) {
	if fresh && r.tool.kind != kindVitest {
		return model.Events{}, warm.ErrRefused
	}
	if r.tool.kind == kindMocha || r.tool.kind == kindNode {
		return r.runReloading(ctx)
	}
	pattern, err := r.selection(ctx, r.copy, r.req, r.tool)
	if err != nil {
		return model.Events{}, err
	}
	shared := false
	events, err := r.logged(func() (all transcript, _ error) {
		for n, projects := 0, 1; n < projects; n++ {
			t, answer, err := r.askServer(ctx, n, pattern, fresh)
			all = all.followedBy(t)
			if err != nil || !t.finished {
				return all, err
			}
			projects, shared = answer.Projects, shared || answer.Shared
		}
		return all, nil
	})
	if err == nil && warm.IsGreen(events) && shared && r.req.Careful && r.req.Switch.Mutant != nil {
		return r.ask(ctx, true) // A package may have kept a result of clean code.
	}
	return events, err
}

// askServer has a file run as its nth project does.
func (r watchedRun) askServer(ctx context.Context, n int, pattern string, fresh bool) (transcript, *reply, error) {
	server := r.server(n)
	if err := server.OpenInPlace(ctx, r.copy.Copy, r.serverCommand(n), r.copy.State); err != nil {
		return transcript{}, nil, err
	}
	file, limit := filepath.Join(r.root, r.req.Tests[0].File), r.req.Timeout+shortGrace
	if server.Ready != file || r.tool.kind == kindVitest {
		limit += longGrace
	}
	server.Ready = file
	clean := r.cleanPace(pattern)
	_, isStuck := r.stuck.Load(r.req.Tests[0].File)
	request := map[string]any{
		"file":     file,
		"pattern":  pattern,
		"timeout":  r.req.Timeout.Milliseconds(),
		"settings": r.settings(),
		"hasty":    r.req.Hasty,
		"usual":    r.req.Usual.Milliseconds(),
		"pace":     clean.Load(),
		"stuck":    isStuck,
		"fresh":    fresh,
		"careful":  r.req.Careful, // The same, if the worker's packages were first used under a defect.
	}
	var answer *reply // It stays nil if the server is lost.
	switch exit, err := server.Ask(ctx, request, limit, &answer); {
	case err != nil, answer == nil:
		return transcript{exit: exit}, nil, err
	case answer.Refused != "":
		return transcript{}, nil, warm.ErrRefused
	case answer.Ended:
		server.Stop()
	}
	if r.req.Switch.Mutant == nil && !answer.TimedOut {
		clean.Store(answer.Pace)
	}
	if answer.Stuck {
		r.stuck.Store(r.req.Tests[0].File, nil)
	}
	return answer.transcript(file, r.req.Record), answer, nil
}

// cleanPace returns the place of the pace that the request's tests last had on clean code, in any copy.
func (r watchedRun) cleanPace(pattern string) *atomic.Pointer[pace] {
	return r.paces.Value(r.choice(pattern), func() *atomic.Pointer[pace] { return &atomic.Pointer[pace]{} })
}

// choice names the tests that a pattern takes from the request's file, with their company.
func (r watchedRun) choice(pattern string) string {
	return fmt.Sprint(r.req.Company, r.req.Tests[0].File, "\n", pattern)
}

// followedBy joins the transcripts of one file in two projects.
func (t transcript) followedBy(next transcript) transcript {
	next.records = slices.Concat(t.records, next.records)
	next.loadError = cmp.Or(t.loadError, next.loadError)
	next.failed = t.failed || next.failed
	next.exit.Code = cmp.Or(t.exit.Code, next.exit.Code)
	next.exit.Output = t.exit.Output + next.exit.Output
	next.exit.Elapsed += t.exit.Elapsed
	return next
}

// transcript makes up the exit that a process of its own would have had. A baseline's time leaves out the loading of
// the file, which takes as long for one test as for many.
func (answer reply) transcript(file string, isBaseline bool) transcript {
	t := readJestReport(answer.Report, file)
	if isBaseline && answer.InTests > 0 {
		answer.Elapsed = answer.InTests
	}
	elapsed := time.Duration(answer.Elapsed * float64(time.Millisecond))
	t.exit = scratch.Exit{Output: answer.Errors, TimedOut: answer.TimedOut, Elapsed: elapsed}
	if t.failed || !t.finished || answer.Errors != "" {
		t.exit.Code = 1
	}
	return t
}

func (r watchedRun) serverCommand(n int) scratch.Command {
	r.req.Watch, r.req.Tests = lang.Watch{}, nil
	t := r.hooked(r.settings())
	if t.kind == kindVitest {
		t.entry = r.kit.Path("vitest-server.mjs")
		args := []string{t.pkg, r.kit.Path(fmt.Sprint("temp-", n)), strconv.Itoa(n)}
		if t.atLeast("4.1") {
			args = append(args, "--update=none")
		}
		return t.command(r.copy, r.req, args...)
	}
	args := []string{"--runTestsByPath"}
	for _, test := range r.tests {
		if r.setupOf(test.File).key() == t.key() {
			args = append(args, filepath.Join(r.root, test.File))
		}
	}
	t.lastEnv = append(t.lastEnv, "GUARDPROBE_JEST="+t.pkg)
	own := []string{
		"--runner=" + r.kit.Path("jest-runner.cjs"),
		"--reporters=" + r.kit.Path("jest-reporter.cjs"),
		"--cacheDirectory=" + filepath.Join(r.copy.Store, "jest"),
	}
	return t.command(r.copy, r.req, slices.Concat(slices.Compact(args), jestFlags, own, []string{"--silent"})...)
}
