package js

import (
	"context"
	"os"
	"strconv"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// askMocha makes one run in a warm mocha. A server that dies has told as much as a process of its own would.
func (r watchedRun) askMocha(ctx context.Context, pattern string, shares bool) (transcript, reply, error) {
	orders := r.mochaOrders(r.copy, r.req, pattern, r.kit.Path("report"))
	if err := r.openMocha(ctx, orders); err != nil {
		return transcript{}, reply{}, err
	}
	request := map[string]any{"orders": orders, "shares": shares}
	exit, answer, err := r.askReloader(ctx, orders.File, request)
	data, _ := r.copy.ReadFile(orders.Report) // With no report, no test has a result.
	t := readMochaReport(data, orders.File, exit)
	t.exit = exit
	return t, answer, err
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
