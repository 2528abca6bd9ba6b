package js

import (
	"context"

	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// runReloading makes one run in a warm mocha or node, which loads the modules anew. It writes the report that a process
// of its own would.
func (r watchedRun) runReloading(ctx context.Context) (model.Events, error) {
	pattern, err := r.selection(ctx, r.copy, r.req, r.tool)
	if err != nil {
		return model.Events{}, err
	}
	shares, err := r.mayShare(ctx, pattern)
	if err != nil {
		return model.Events{}, err
	}
	events, answer, err := r.reload(ctx, pattern, shares)
	events.Shared = shares
	mayHaveKept := warm.IsGreen(events) && answer.Shared && r.req.Careful && r.req.Switch.Mutant != nil
	if err == nil && (answer.Unclear || mayHaveKept) { // A package that can't be loaded anew may hold a clean result.
		return r.runCold(ctx)
	}
	return events, err
}

func (r watchedRun) reload(ctx context.Context, pattern string, shares bool) (model.Events, reply, error) {
	ask := r.askMocha
	if r.tool.kind == kindNode {
		ask = r.askNode
	}
	var answer reply
	events, err := r.logged(func() (t transcript, err error) {
		t, answer, err = ask(ctx, pattern, shares)
		return t, err
	})
	return events, answer, err
}

// mayShare reports whether a run may take the packages that earlier runs have loaded. Only a quick screening may, which
// no proof and no finding rests on, and only if its tests are green that way on clean code.
func (r watchedRun) mayShare(ctx context.Context, pattern string) (bool, error) {
	req := r.req
	if req.Switch.Mutant == nil || !req.Hasty || req.Careful || req.Accuses || req.Record || req.Observe {
		return false, nil
	}
	return r.sharers.Get(r.choice(pattern), func() (bool, error) {
		r.req.Switch = model.Candidate{}
		for range 2 { // The first may find no package loaded.
			if events, _, err := r.reload(ctx, pattern, true); err != nil || !warm.IsGreen(events) {
				return false, ctx.Err()
			}
		}
		return true, nil
	})
}

// askReloader completes a request and sends it. The exit is the one that a process of its own would have had.
func (r watchedRun) askReloader(ctx context.Context, file string, request map[string]any) (scratch.Exit, reply, error) {
	server, limit := r.server(0), r.req.Timeout+shortGrace
	if server.Ready != file {
		limit += longGrace
	}
	server.Ready = file
	request["timeout"], request["settings"] = r.req.Timeout.Milliseconds(), r.settings()
	request["hasty"], request["usual"] = r.req.Hasty, r.req.Usual.Milliseconds()
	var answer reply
	exit, err := server.Ask(ctx, request, limit, &answer)
	if answer.Refused != "" || answer.Ended {
		server.Stop()
	}
	if answer.Refused != "" {
		return exit, answer, warm.ErrRefused
	}
	if answer.Code != nil {
		exit = scratch.Exit{Code: *answer.Code, Output: answer.Errors, TimedOut: answer.TimedOut, Elapsed: exit.Elapsed}
	}
	return exit, answer, err
}
