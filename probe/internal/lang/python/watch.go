package python

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// A run that has to import the project gets more time, since its baseline may not have: a multiple of what a host took
// to start, and some room.
const (
	startUpFactor = 5
	importRoom    = 5 * time.Second
)

const startUpNote = "Some tests pay for Python's start-up in each run, since %s."

// The fork points say how far the runner has come in the process that a run is forked from.
const (
	stocked    = "stocked"    // A test file's libraries are loaded out of their turn, and none of the project is.
	configured = "configured" // The project's settings, plugins and conftest files are loaded.
	collected  = "collected"  // So are a test file and all that it imports.
	prepared   = "prepared"   // The session's fixtures and test databases are set up too.
)

// A host is what starting a process at a fork point has shown.
type host struct {
	declined  bool
	libraries []string
	cleaner   string        // As in its record.
	prepared  bool          // It set up fixtures, or tried to.
	cost      time.Duration // A run from an earlier point has to pay for that work itself.
}

// Run runs tests in a fork of a process that has done all the work before them. Where that would not be the same as
// importing the defective text, the fork is of an earlier point, or the project is imported anew.
func (a *audit) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	r := a.request(req)
	r.Audit, r.Watch = true, req.Watch
	if req.Switch.Mutant != nil {
		r.Switch = &switched{*req.Switch.Handle.(*python.Mutant), req.Switch.File}
		r.Switch.Text = req.Switch.Edits().Edits[0].Text
	}
	rec, done, err := a.runPrimed(ctx, c, req, r)
	if !done && err == nil {
		rec, err = a.runFromLatest(ctx, c, req, r)
	}
	a.noteEnding(req, rec)
	events := rec.events(req.Tests)
	if req.Record {
		a.addReach(&events.Trace, rec)
		events.Cut = !rec.Done
	}
	return events, err
}

func (a *audit) runFromLatest(ctx context.Context, c *lang.Copy, req lang.Request, r request) (record, error) {
	_, by, err := a.runnerOf(ctx, c, r.Dir)
	if err != nil {
		return record{}, err
	}
	points := forkPoints[by]
	if _, stalled := a.stalled.Load(r.Dir); stalled { // A host would wait as the listing did, and has no limit.
		points = nil
	}
	limit := req.Timeout
	var later host
	var libraries []string
	var doubted *request // The host in whose fork clean code was red.
	for i, point := range points {
		isAsLate := i > 0 && point == collected && !later.prepared
		if isAsLate || point == configured && r.Record {
			continue
		}
		start := request{Op: "host", Host: point, Dir: r.Dir, Path: r.Path, File: r.File, Files: r.Files, Audit: true}
		if by == byDjango { // Its host has the whole suite.
			start.Path, start.Files = "", nil
		}
		run := a.runFrom
		if point == stocked {
			run, start.Libraries = a.runStocked, libraries
		}
		rec, done, err := run(ctx, c, req, r, start)
		if point == stocked && !done && err == nil {
			continue
		}
		later = a.hostAt(start)
		if later.libraries != nil {
			libraries = later.libraries
		}
		if done && later.prepared && req.Switch.Mutant == nil && rec.exit.Code != 0 {
			done, doubted = false, &start // What a fixture made may have aged, as a token does.
		} else if done && doubted != nil && rec.exit.Code == 0 {
			a.decline(*doubted, "a test fails if its session fixtures were set up earlier, in another process")
		}
		if done && later.cleaner != "" && req.Record && req.Switch.Mutant == nil {
			rec, err = a.checkCleaner(ctx, c, req, r, later, rec)
		}
		if done || err != nil {
			a.notePriming(req, start, rec)
			return rec, err
		}
		req.Timeout = max(req.Timeout, limit+importRoom+startUpFactor*later.cost)
		if later.prepared && r.Work > 0 {
			r.Work += startUpFactor * later.cost.Microseconds()
		}
	}
	r.Points = a.watched
	return a.execute(ctx, c, req, r)
}

func (a *audit) keyOf(start request) string {
	return fmt.Sprintf("%x %s %t %q %q", a.digest, start.Host, start.Primed, start.Dir, start.Path)
}

// hostAt returns what is known of a fork point.
func (a *audit) hostAt(start request) host {
	known, _ := a.hosts.Load(a.keyOf(start))
	h, _ := known.(host)
	return h
}

// decline gives a fork point up. A reason, if there is one, goes into a note.
func (a *audit) decline(start request, why string) {
	h := a.hostAt(start)
	h.declined = true
	a.hosts.Store(a.keyOf(start), h)
	if why != "" {
		a.Note(startUpNote, why)
	}
}

// runFrom runs in a fork of the host that start asks for. It reports false if the request needs an earlier fork point.
func (a *audit) runFrom(
	ctx context.Context, c *lang.Copy, req lang.Request, r, start request,
) (rec record, done bool, err error) {
	key := a.keyOf(start)
	_, notThis := a.cold.Load([...]any{key, req.Switch.Mutant})
	if !a.mayHost(start) || notThis || req.Plain {
		return rec, false, nil
	}
	s, err := a.server(ctx, c, req, r.Dir, fmt.Sprint(start.Host, start.Primed, r.Observe))
	if err != nil {
		return rec, false, err
	}
	start.Points, start.Observe = a.watched, r.Observe
	if !s.Hosts(key) {
		log, exit, err := startHost(ctx, c, s, key, start)
		told := readRecord(log, exit)
		shown := host{cleaner: told.Cleaner, prepared: told.Prepared, libraries: told.Libraries, cost: exit.Elapsed}
		a.hosts.Store(key, shown)
		if !s.Hosts(key) {
			if start.Host == stocked || start.Primed { // It only saves some time.
				told.Declined = ""
			}
			a.decline(start, told.Declined)
			return rec, false, err
		}
		if told.Cleaner != "" { // So the first run finds what a session has left, as all later ones will.
			if _, _, err := s.Meet(ctx, request{Op: "run", Dir: r.Dir, Audit: true}, 0); err != nil {
				return rec, false, err
			}
		}
		if !a.mayHost(start) || !s.Hosts(key) {
			return rec, false, nil
		}
	}
	log, exit, err := s.Meet(ctx, r, req.Timeout)
	rec = readRecord(log, exit)
	if rec.NeedsImport {
		a.cold.Store([...]any{key, req.Switch.Mutant}, nil)
	}
	return rec, !rec.NeedsImport, err
}

// startHost has a host find none of the files of earlier runs, and leave none to later ones. Its forks get them from it.
func startHost(
	ctx context.Context, c *lang.Copy, s *warm.Forker, key string, start request,
) ([]byte, scratch.Exit, error) {
	if err := c.Tidy(ctx); err != nil {
		return nil, scratch.Exit{}, err
	}
	log, exit, err := s.Host(ctx, key, start)
	if err != nil || !readRecord(log, exit).Wrote && s.Hosts(key) {
		return log, exit, err
	}
	return log, exit, c.Tidy(ctx)
}

// addReach adds the points and the mutants that a recorded run came to.
func (a *audit) addReach(into *model.Trace, t record) {
	lines := t.Lines()
	sorts := sortsMet(t.Met)
	into.Checked = lines.Checked(a.points)
	for _, folder := range t.Twins {
		into.Unwatched = append(into.Unwatched, lang.Below(a.code(model.SourceSide), folder)...)
	}
	for _, file := range lines.Files() {
		mutants, changeable := a.mutants[file]
		if !changeable && lines.Ran(file) && a.SideOf(file) == model.SourceSide {
			into.Unwatched = append(into.Unwatched, file)
		}
		written := slices.Contains(t.Unhooked, file)
		calls := lastCalls(lines, mutants)
		for _, mutant := range mutants {
			edit := mutant.Handle.(*python.Mutant)
			visit, early := lines.Span(file, edit.From, edit.To)
			ran := visit.First > 0 || t.Lost && edit.Unit[0] > 0
			if (ran || early) && sorts.suit(file, edit, early || t.Lost) {
				reach := model.Reach{Mutant: mutant, Visit: visit, Loading: !ran, Written: written}
				reach.Reloads, reach.Costly = early || edit.Unit[0] == 0, early && t.Database
				reach.Apt = sorts.fitResult(file, edit)
				if !ran && edit.Unit[0] == 0 {
					reach.Used = max(lastUse(t.Used, mutant), calls[mutant.Scope])
				}
				into.Reached = append(into.Reached, reach)
			}
		}
	}
}
