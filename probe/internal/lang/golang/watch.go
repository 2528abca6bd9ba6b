package golang

import (
	"context"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Run runs tests with the hooks in, and the switch set as the request says.
func (a *audit) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	dir := req.Tests[0].Group
	tools, err := a.toolchain(ctx, c, dir, nil)
	if err != nil {
		return model.Events{}, err
	}
	built, err := a.hookedBinary(ctx, c, tools, dir, edition{switched: !req.Plain, observing: req.Observe})
	if err == nil && built.complaint != "" && req.Observe {
		req.Observe = false // Nothing is seen then, and so nothing is held against a test.
		return a.Run(ctx, c, req)
	}
	if err != nil || built.complaint != "" {
		return model.Events{Unbuilt: built.complaint}, err
	}
	env, err := a.switchEnv(c, tools, req)
	if err != nil {
		return model.Events{}, err
	}
	events, log, err := a.execute(ctx, c, tools, built, req, env...)
	if err != nil {
		return events, err
	}
	for i, test := range req.Tests {
		if r := log.closest(test.Name, a.twinOrder(tools, test)); r != nil && r.name == test.Name {
			events.Failures = append(events.Failures, a.failures(built, log, r, events.Cases[i])...)
		}
	}
	return events, a.readSites(c, req, log, &events.Trace)
}

func (a *audit) switchEnv(c *lang.Copy, tools *toolchain, req lang.Request) ([]string, error) {
	if len(req.Tests) > 1 {
		req.Work *= 10 // Other subtests than were counted take part.
	}
	env := hooks.Env(req.Watch, "")
	if req.Record || req.Observe {
		env = hooks.Env(req.Watch, sitesFile(c))
		if err := c.WriteFile(sitesFile(c), make([]byte, a.sitesSize())); err != nil {
			return nil, err
		}
	}
	if req.Plain || !a.spawns(req.Tests[0].Group) {
		return env, nil
	}
	overlay, err := a.overlay(c, tools, edition{switched: true}) // A program that the test builds gets the switch too.
	goflags := a.goflags(c, tools) + " " + quoted("-overlay="+overlay)
	return slices.Concat(env, tools.hookedEnv(c), []string{goflags}), err
}

// failures returns what the hooks saw go wrong during one test.
func (a *audit) failures(built testBinary, log *transcript, r *record, own model.Case) (failures []model.Failure) {
	events := slices.DeleteFunc(slices.Clone(log.events), func(e event) bool { return !e.during.within(r) })
	died := own.State == model.Crashed || own.State == model.Running
	for i, e := range events {
		frames := slices.DeleteFunc(a.places(built, e.Detail), func(at model.Place) bool { return !a.onTestSide[at.File] })
		failure := model.Failure{Test: own.Test, Kind: model.CheckPoint, Frames: frames, Booked: true}
		switch {
		case e.Kind == hooks.Failed:
		case e.Kind == hooks.Recovered && len(frames) > 0 && !r.panics: // The test's own code judged a panic.
		case e.Kind == hooks.Raises && len(frames) > 0:
			raisesLater := slices.ContainsFunc(events[i+1:], func(later event) bool { return later.Kind == hooks.Raises })
			failure.Kind, failure.Booked = model.RaisePoint, died && !raisesLater
		case e.Kind == hooks.Logs && len(frames) > 0:
			failure.Kind, failure.Booked = model.LogPoint, false
		default:
			continue
		}
		failure.Masked = e.masked && failure.Booked
		failures = append(failures, failure)
	}
	if strings.HasPrefix(own.Test, "Example") && own.State == model.Failed {
		failures = append(failures, model.Failure{Test: own.Test, Kind: model.CheckPoint, Booked: true})
	}
	return failures
}
