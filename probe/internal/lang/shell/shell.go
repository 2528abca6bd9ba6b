// Package shell runs any shell command as a guard, which is green when it exits 0.
package shell

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// replayed matches the lines with which build tools say that they did not run a check but remembered its result.
var replayed = regexp.MustCompile(`(?m)^ok\s+\S+\s+\(cached\)|cache hit, replaying|\(cached\) PASSED`)

// Runner runs commands.
type Runner struct{}

// Run runs a guard's command in the copy's root.
func (Runner) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	line := req.Tests[0].Command
	if req.Confine {
		req.Writable = slices.Concat(req.Writable, buildCaches(ctx, c))
	}
	exit, err := c.Run(ctx, req.Command(c, ".", "sh", "-c", line))
	if err != nil {
		return model.Events{}, fmt.Errorf("running %q: %w", line, err)
	}
	events := req.Each(state(exit), exit.Output)
	events.Exit = exit
	if state(exit) == model.Passed && replayed.MatchString(exit.Output) {
		events.Fresh = report.Broken
	}
	return events, nil
}

// buildCaches returns the folders without which the go command does not work, if there is one.
func buildCaches(ctx context.Context, c *lang.Copy) []string {
	out, err := c.Output(ctx, scratch.Command{Args: []string{"go", "env", "GOCACHE", "GOMODCACHE"}, Env: c.Env})
	builds, modules, found := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if err != nil || !found {
		return nil
	}
	return []string{builds, filepath.Join(modules, "cache")}
}

func state(exit scratch.Exit) model.State {
	const cannotExecute, notFound, signalled, lastSignal = 126, 127, 128, 128 + 64
	switch {
	case exit.TimedOut, exit.OutOfMemory, exit.Code > signalled && exit.Code <= lastSignal:
		return model.Running
	case exit.Code == 0:
		return model.Passed
	case exit.Code == cannotExecute, exit.Code == notFound:
		return model.Absent
	}
	return model.Failed
}
