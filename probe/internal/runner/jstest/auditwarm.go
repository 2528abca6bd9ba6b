package jstest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/runner/jstest/watch"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// A warm is the one warm runner of a copy.
type warm struct {
	server *watch.Server
	serves string      // The setup and the contents that it was started for.
	folder os.FileInfo // Its working folder, which a reset of the copy may replace.
}

// A habit is what runs have shown about one test file.
type habit struct {
	cold  atomic.Bool // No warm runner can run it.
	leaky atomic.Bool // It needs a new worker for each run.
}

// runWarm makes a run in the copy's warm runner. It returns no results for a run that needs a process of its own,
// as any on changed files does: a warm runner keeps what it has transformed.
func (a *audit) runWarm(ctx context.Context, stage *runner.Stage, req runner.Request, p *post) ([]runner.Result, error) {
	file := req.Tests[0].File
	s, _ := a.setupOf(file)
	h, _ := a.habits.Get(file, func() (*habit, error) { return &habit{}, nil })
	t, err := a.tool(ctx, stage, s)
	canBeWarm := s.kind == kindVitest && t.atLeast(3, 0) || s.kind == kindJest && t.atLeast(28, 0)
	if err != nil || !canBeWarm || h.cold.Load() || req.Probe.Plain || !req.Probe.Confine || len(stage.Laid) > 0 || stage.State == "" {
		return nil, err
	}
	results, reused, err := a.ask(ctx, stage, req, p, h.leaky.Load())
	if results == nil {
		h.cold.Store(true)
	}
	if err != nil || req.Probe.Mutant != nil || len(results) != 1 || results[0].Result == report.ResultPass || results[0].Why == report.Skipped {
		return results, err
	}
	// Clean code is not green. Unless that is a baseline, the result stands, since the runs before it are as doubtful.
	if !req.Probe.Record {
		h.leaky.Store(h.leaky.Load() || reused)
		return results, nil
	}
	if reused && s.kind == kindVitest {
		if results, _, err = a.ask(ctx, stage, req, p, true); err != nil || results != nil && results[0].Result == report.ResultPass {
			h.leaky.Store(true)
			return results, err
		}
	}
	results, err = a.runCold(ctx, stage, req, p)
	if err == nil && results[0].Result == report.ResultPass {
		h.cold.Store(true)
	}
	return results, err
}

// ask makes one run, and reports whether its process had run the file before. It has no results if it is refused.
func (a *audit) ask(ctx context.Context, stage *runner.Stage, req runner.Request, p *post, fresh bool) ([]runner.Result, bool, error) {
	s, _ := a.setupOf(req.Tests[0].File)
	t, err := a.tool(ctx, stage, s)
	if err != nil || fresh && s.kind == kindJest {
		return nil, false, err
	}
	pattern, err := a.selection(ctx, stage, req, s, t)
	if err == nil {
		err = a.warmUp(ctx, stage, req, p, s, t)
	}
	if err == nil {
		_, err = p.kit.TakeLog()
	}
	if err != nil || !p.server.Alive() {
		return nil, false, err
	}
	file := filepath.Join(p.root, req.Tests[0].File)
	reply, err := p.server.Ask(ctx, watch.Request{
		File: file, Pattern: pattern, Timeout: req.Timeout.Milliseconds(), Settings: a.settings(req, p), Fresh: fresh, Careful: req.Probe.Careful,
	})
	if err != nil || reply.Refused != "" {
		return nil, false, err
	}
	if req.Probe.Record && reply.InTests > 0 {
		// The baseline's time decides which tests share a run. Loading the file takes as long for one as for many.
		reply.Exit.Elapsed = time.Duration(reply.InTests * float64(time.Millisecond))
	}
	results, err := a.results(ctx, stage, req, readJestReport(reply.Report, file), reply.Exit)
	return results, reply.Reused, err
}

// warmUp starts the copy's warm runner, unless the one that is there will do.
func (a *audit) warmUp(ctx context.Context, stage *runner.Stage, req runner.Request, p *post, s setup, t tool) error {
	folder, err := os.Stat(filepath.Join(stage.Root, s.dir))
	if err != nil {
		return err
	}
	serves := fmt.Sprint(s, stage.State, req.Env)
	if p.server != nil && p.server.Alive() && p.serves == serves && os.SameFile(p.folder, folder) {
		return nil
	}
	if p.server != nil {
		p.server.Stop()
	}
	p.serves, p.folder = serves, folder
	p.server, err = watch.Start(ctx, stage.Copy, a.serverCommand(stage, req, p, s, t))
	return err
}

func (a *audit) serverCommand(stage *runner.Stage, req runner.Request, p *post, s setup, t tool) scratch.Command {
	req.Probe = &runner.Probe{}
	more := a.hooked(stage, req, s, p)
	if s.kind == kindVitest {
		args := []string{t.pkg, p.kit.Path("temp")}
		if t.entry = p.kit.Path("vitest-server.mjs"); t.atLeast(4, 1) {
			args = append(args, "--update=none")
		}
		return a.command(stage, req, s, t, more, args)
	}
	args := []string{"--runTestsByPath"}
	for _, profile := range a.profiles {
		file := filepath.Join(p.root, profile.File)
		if own, _ := a.setupOf(profile.File); own.kind == s.kind && own.dir == s.dir && !slices.Contains(args, file) {
			args = append(args, file)
		}
	}
	more.env = append(more.env, "GUARDPROBE_JEST="+t.pkg)
	return a.command(stage, req, s, t, more, append(args,
		"--runner="+p.kit.Path("jest-runner.cjs"), "--cacheDirectory="+filepath.Join(stage.Store, "jest-cache"), "--testLocationInResults", "--ci",
		"--updateSnapshot=false", "--runInBand", "--coverage=false", "--watchman=false", "--silent", "--reporters=default"))
}
