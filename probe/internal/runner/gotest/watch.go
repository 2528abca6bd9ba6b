package gotest

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/controls"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/runner/gotest/hooks"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// Run runs tests with the hooks in, and the switch set as the probe says.
func (a *audit) Run(ctx context.Context, stage *runner.Stage, req runner.Request) ([]runner.Result, error) {
	first, probe := a.guards[req.Tests[0].ID()], req.Probe
	dir := path.Dir(first.File)
	tools, err := a.toolchain(ctx, stage, dir, nil)
	if err != nil {
		return nil, err
	}
	built, err := a.hookedBinary(ctx, stage, tools, first.module, dir, probe.Plain)
	if err != nil || built.complaint != "" {
		return req.Each(controls.Run{Result: report.ResultBuildError, Output: built.complaint}), err
	}
	var log hooks.Log
	command, err := a.hookedCommand(stage, tools, built, req)
	if err != nil {
		return nil, err
	}
	command.Tee = &log
	results, err := a.execute(ctx, stage, tools, command, req)
	for i := range results {
		a.guards[req.Tests[i].ID()].read(&results[i].Run, log.Events, len(results) == 1 && !req.Suite)
	}
	if err == nil && probe.Record {
		results[0].Reach, err = first.reach(stage, log.Events, probe.Plain)
	}
	return results, err
}

func (a *audit) hookedBinary(ctx context.Context, stage *runner.Stage, tools *toolchain, m *module, dir string, plain bool) (switchedBinary, error) {
	if !plain {
		return a.buildSwitched(ctx, stage, tools, m, dir)
	}
	overlay, err := m.overlay(stage, tools, false)
	if err != nil {
		return switchedBinary{}, err
	}
	built, err := a.build(ctx, stage, tools, dir, tools.hookedEnv(stage), append(tools.quickFlags(), "-overlay="+overlay)...)
	return switchedBinary{built, stage.Root}, err
}

func (a *audit) hookedCommand(stage *runner.Stage, tools *toolchain, built switchedBinary, req runner.Request) (scratch.Command, error) {
	probe, m := req.Probe, a.guards[req.Tests[0].ID()].module
	command := a.testCommand(stage, tools, built.path, req)
	site, variant, reach := -1, 0, ""
	if probe.Mutant != nil {
		site, variant = probe.Mutant.Switch[0], probe.Mutant.Switch[1]
	}
	if probe.Record {
		reach = reachFile(stage)
		if err := os.WriteFile(reach, make([]byte, (m.sites+1)*siteBytes), 0o600); err != nil {
			return command, err
		}
	}
	steps := probe.Steps
	if req.Suite || req.Family || probe.Plain {
		steps *= 10 // Other code than was counted takes part.
	}
	command.Env = append(command.Env, hooks.Env(site, variant, probe.Payload, steps, len(req.Tests) > 1, reach)...)
	if !probe.Plain && slices.ContainsFunc(req.Tests, func(t runner.Test) bool { return a.guards[t.ID()].Spawns }) {
		// A program that the test builds gets the switch too.
		overlay, err := m.overlay(stage, tools, true)
		if err != nil {
			return command, err
		}
		command.Env = slices.Concat(command.Env, tools.hookedEnv(stage), []string{a.goflags(stage, tools) + " " + quoted([]string{"-overlay=" + overlay})})
	}
	command.Env = tools.withGoOnPath(stage, command.Env)
	command.Writable = append(command.Writable, built.root)
	return command, nil
}

// read sharpens a result with what the hooks saw: only an assertion is a failure, and which ones fired.
func (g *guard) read(run *controls.Run, events []hooks.Event, alone bool) {
	asserted, stopped := false, false
	for i, e := range events {
		own := e.Test == g.Name || strings.HasPrefix(e.Test, g.Name+"/")
		site := -1
		if own || e.Kind == hooks.Abort || strings.HasPrefix(g.Name, e.Test+"/") {
			site = g.SiteOf(e.Stack, g.module.dir)
		}
		fired := false
		switch e.Kind {
		case hooks.Runaway:
			stopped = stopped || own || e.Test == "" && (run.Result == report.ResultCrash || run.Result == report.ResultNotRun && alone)
		case hooks.Fail:
			fired = own || site >= 0 // A subtest may report to its parent's t.
		case hooks.Recovered:
			fired = site >= 0 || own && strings.Contains(e.Stack, "_test.go:")
		case hooks.Abort:
			_, staged := g.staged.Load(e.Stack)
			fired = !staged && run.Result.Red() && (site >= 0 || alone && i == len(events)-1)
		}
		if asserted = asserted || fired; fired && site >= 0 && !slices.Contains(run.Fired, site) {
			run.Fired = append(run.Fired, site)
		}
	}
	switch {
	case stopped:
		run.Result, run.Fired = report.ResultTimeout, nil
	case asserted && run.Result != report.ResultTimeout && run.Result != report.ResultOutOfMemory:
		run.Result = report.ResultFail
	case run.Result == report.ResultFail && g.Example && strings.Contains(run.Output, "got:\n"):
		run.Fired = []int{0}
	case run.Result == report.ResultFail:
		run.Result = report.ResultCrash
	}
}
