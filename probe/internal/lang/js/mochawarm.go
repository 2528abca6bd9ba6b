package js

import (
	"context"
	"os"
	"strconv"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// askMocha makes one run in a warm mocha. That writes the report which a process of its own would, so a server that
// dies has told as much as one of those.
func (r watchedRun) askMocha(ctx context.Context, fresh bool) (model.Events, error) {
	if fresh {
		return model.Events{}, warm.ErrRefused
	}
	pattern, err := r.selection(ctx, r.copy, r.req, r.tool)
	if err != nil {
		return model.Events{}, err
	}
	orders := r.mochaOrders(r.copy, r.req, pattern, r.kit.Path("report"))
	if err := r.openMocha(ctx, orders); err != nil {
		return model.Events{}, err
	}
	limit := r.req.Timeout + shortGrace
	if r.server(0).Ready != orders.File {
		limit += longGrace
	}
	r.server(0).Ready = orders.File
	request := map[string]any{
		"orders":   orders,
		"timeout":  r.req.Timeout.Milliseconds(),
		"settings": r.settings(),
		"hasty":    r.req.Hasty,
	}
	var answer reply
	events, err := r.logged(func() (transcript, error) {
		exit, err := r.server(0).Ask(ctx, request, limit, &answer)
		if answer.Refused != "" || answer.Ended {
			r.server(0).Stop()
		}
		if answer.Refused != "" {
			return transcript{}, warm.ErrRefused
		}
		if answer.Code != nil {
			exit = scratch.Exit{Code: *answer.Code, Output: answer.Errors, TimedOut: answer.TimedOut, Elapsed: exit.Elapsed}
		}
		data, _ := r.copy.ReadFile(orders.Report) // With no report, no test has a result.
		t := readMochaReport(data, orders.File, exit)
		t.exit = exit
		return t, err
	})
	if err == nil && warm.IsGreen(events) && answer.Shared && r.req.Careful && r.req.Switch.Mutant != nil {
		return r.runCold(ctx) // A package may have kept a result of clean code.
	}
	return events, err
}

// openMocha makes sure that the server runs, and that there is no report of an earlier run.
func (r watchedRun) openMocha(ctx context.Context, orders mochaOrders) error {
	r.req.Watch, r.req.Tests = lang.Watch{}, nil
	t := r.hooked(r.settings(), "--require", strconv.Quote(r.kit.Path("mocha-server.cjs")))
	t, err := t.withMochaScript(r.copy, "")
	if err != nil {
		return err
	}
	t.lastEnv = append(t.lastEnv, "GUARDPROBE_MOCHA_SCRIPT="+mochaScriptIn(r.copy))
	if err := os.RemoveAll(orders.Report); err != nil {
		return err
	}
	return r.server(0).OpenInPlace(ctx, r.copy.Copy, t.command(r.copy, r.req), r.copy.State)
}
