package golang

import (
	"context"
	"encoding/binary"
	"fmt"
	"path"
	"path/filepath"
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
	if err == nil && built.Complaint != "" && req.Observe {
		req.Observe = false // Nothing is seen then, and so nothing is held against a test.
		return a.Run(ctx, c, req)
	}
	if err != nil || built.Complaint != "" {
		return model.Events{Unbuilt: built.Complaint}, err
	}
	env, err := a.switchEnv(c, tools, req)
	if err != nil {
		return model.Events{}, err
	}
	events, log, err := a.execute(ctx, c, tools, built, req, env...)
	if err != nil {
		return events, err
	}
	events.Cold = true
	for _, wanted := range a.targets(c, tools, req.Tests) {
		for _, own := range a.outcomes(tools, log, wanted, events.Exit) {
			if own.record != nil {
				events.Failures = append(events.Failures, a.failures(built, log, wanted, own)...)
			}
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
	o, err := a.overlay(c, tools, edition{switched: true}) // A program that the test builds gets the switch too.
	return slices.Concat(env, o.env, []string{a.goflags(c, tools, o.flags...)}), err
}

// failures returns what the hooks saw go wrong during one test.
func (a *audit) failures(built lang.Binary, log *transcript, wanted target, own outcome) (failures []model.Failure) {
	r := own.record
	events := log.withoutListedSpecs(log.telling(r), wanted.inner)
	// A framework reports each failed check itself. What it then tells package testing, it also does after a panic.
	relays := wanted.spec == nil && slices.ContainsFunc(log.specs, func(s *specRecord) bool { return s.within(r) }) ||
		wanted.isScript() && slices.ContainsFunc(events, func(e event) bool { return e.Kind == hooks.Objects })
	died := own.State == model.Crashed || own.State == model.Running
	for i, e := range events {
		frames := slices.DeleteFunc(a.places(built, e.Detail), func(at model.Place) bool { return !a.onTestSide[at.File] })
		failure := model.Failure{Test: own.Test, Kind: model.CheckPoint, Frames: frames, Booked: true}
		switch {
		case e.Kind == hooks.Objects && e.Test != "":
			if !wanted.isScript() {
				continue
			}
			failure.Frames = []model.Place{{File: wanted.spec.File, Line: scriptLine(e)}}
		case e.Kind == hooks.Failed && e.during != nil && e.during.retold:
			continue
		case e.Kind == hooks.Objects, e.Kind == hooks.Failed && (!relays || e.during != r):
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
	if strings.HasPrefix(own.Test, "Example") && wanted.spec == nil && own.State == model.Failed {
		failures = append(failures, model.Failure{Test: own.Test, Kind: model.CheckPoint, Booked: true})
	}
	return failures
}

// siteBytes is the size of a site's record: its first step and its last, or the digest of its values.
const siteBytes = 8

func sitesFile(c *lang.Copy) string { return filepath.Join(c.Store, "reach") }

func (a *audit) sitesSize() int { return (1 + a.sites + len(a.points)) * siteBytes }

// siteRecords are the content of the file in which a run keeps them.
type siteRecords []byte

func (s siteRecords) visit(site int) model.Visit {
	record := s[site*siteBytes:]
	return model.Visit{First: binary.NativeEndian.Uint32(record), Last: binary.NativeEndian.Uint32(record[4:])}
}

// readSites fills in what a run came to, and what it saw.
func (a *audit) readSites(c *lang.Copy, req lang.Request, log *transcript, trace *model.Trace) error {
	if !req.Record && !req.Observe {
		return nil
	}
	records, err := c.ReadFile(sitesFile(c))
	if err != nil || len(records) < a.sitesSize() {
		return err
	}
	if req.Observe {
		trace.Seen = map[int]model.Sighting{}
	}
	for _, e := range log.events {
		trace.Outward = trace.Outward || e.Kind == hooks.Spawned
		var site int
		var sort model.Sort
		var shown string
		_, err := fmt.Sscanf(e.Detail, "%d %s %q", &site, &sort, &shown)
		if err == nil && e.Kind == hooks.Saw && req.Observe && site > a.sites && site*siteBytes < len(records) {
			seen := trace.Seen[site-a.sites].Noting(sort, shown)
			seen.Digest = string(records[site*siteBytes:][:siteBytes])
			trace.Seen[site-a.sites] = seen
		}
	}
	if req.Record {
		a.readChecks(records, trace)
		a.readLines(log, req.Tests[0], trace)
		a.readReach(records, req, trace)
	}
	return nil
}

// readChecks notes when each check was made. One that no call could be put before counts as made at the start.
func (a *audit) readChecks(records siteRecords, trace *model.Trace) {
	trace.Steps = int64(records.visit(0).Last)
	trace.Work, trace.Checked = trace.Steps, map[int]model.Visit{}
	for _, point := range a.points {
		switch visit := records.visit(a.sites + point.ID); {
		case point.Kind != model.GatePoint && point.Kind != model.CheckPoint:
		case visit.First > 0:
			trace.Checked[point.ID] = visit
		case a.unmarked[point]:
			trace.Checked[point.ID] = model.Visit{First: 1, Last: 1}
		}
	}
}

// readLines notes when a script came to each of its checks, if testscript said so.
func (a *audit) readLines(log *transcript, script model.Test, trace *model.Trace) {
	steps := map[int]uint32{}
	for _, e := range log.events {
		var line int
		var step uint32
		if _, err := fmt.Sscan(e.Detail, &line, &step); err == nil && e.Kind == hooks.Line && e.Test == script.Name {
			steps[line] = step
		}
	}
	for _, point := range a.points {
		if len(steps) > 0 && point.Node.File.Path == script.File && !isGo(script.File) {
			trace.Checked[point.ID] = model.Visit{First: steps[point.Node.Line], Last: steps[point.Node.Line]}
		}
	}
}

// readReach lists the defects that ran or were built in. Without a switch nothing is known of a file, so all its
// defects count if the test's binary links it.
func (a *audit) readReach(records siteRecords, req lang.Request, trace *model.Trace) {
	a.mu.Lock()
	defer a.mu.Unlock()
	dir, start := req.Tests[0].Group, records.visit(0).First
	for _, s := range a.sources {
		linked := a.links[dir][path.Dir(s.Path)]
		if linked && s.plain && s.Sites > 0 {
			trace.Unwatched = append(trace.Unwatched, s.Path)
		}
		for i, mutant := range s.mutants {
			reach, site := model.Reach{Mutant: mutant}, s.Mutants[i].Site
			switch {
			case site == 0 || s.plain || req.Plain:
				reach.Written, reach.Loading = linked, site == 0
			default:
				reach.Visit = records.visit(s.first + site)
				reach.Loading = reach.Last < start
			}
			if reach.Written || reach.First > 0 {
				trace.Reached = append(trace.Reached, reach)
			}
		}
	}
}
