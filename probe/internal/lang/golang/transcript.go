package golang

import (
	"bytes"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/scratch"
)

const (
	frame      = 0x16   // Starts each line that the testing package itself prints under -test.v=test2json.
	mostEvents = 20_000 // Bounds the memory for a test that fails without end.
)

// A transcript reads a test binary's output as it comes, and keeps a bounded part of each test's.
type transcript struct {
	root     record // Its children are the top-level tests. Several may have one name.
	events   []event
	finished bool // The binary printed its closing line.
	ranAway  bool // The hooks ended it, because it took too many steps.
	late     bool // It ended because its time was up, or because it would have waited for ever.
	round    int  // How many closing lines there were. TestMain may run the tests again.

	specs []*specRecord // The tests that a framework ran within one of those.
	spec  *specRecord   // The one that is running.

	lines      lang.Splitter
	recoveries recoveries
	running    []*record
	current    *record   // The test that output belongs to.
	justLost   []*record // The tests whose FAIL lines were the last thing framed.
}

// A record is what a test binary said about one test.
type record struct {
	name     string
	round    int
	parent   *record
	children []*record
	output   lang.Excerpt
	end      string // PASS, FAIL or SKIP. Empty while it runs.
	paused   bool
	panics   bool // A panic followed its FAIL line.
	retold   bool // A library has made a failure or an error of a panic.
	overlaps bool // It started while a test of the same name was running.
	blamed   bool // A check failed while it ran, through its own t or that of a test around it.
	spared   bool // It went on after a fatal failure.
}

// An event is a report of the hooks, with the test during which it came.
type event struct {
	hooks.Event
	during *record
	masked bool
}

func (t *transcript) Write(p []byte) (int, error) {
	t.lines.Add(p, frame, t.take)
	return len(p), nil
}

func (t *transcript) take(line []byte) {
	t.late = t.late || bytes.HasPrefix(line, []byte("panic: test timed out after ")) ||
		bytes.HasPrefix(line, []byte("fatal error: all goroutines are asleep"))
	if t.spec != nil && line[0] != frame {
		t.spec.output.Add(line)
	}
	switch {
	case line[0] == frame:
		t.framed(strings.TrimSpace(string(line[1:])))
	case bytes.HasPrefix(line, []byte("panic: ")) && len(t.justLost) > 0 && !t.finished:
		for _, r := range t.justLost {
			r.panics = true
		}
		t.current = t.justLost[0]
		t.current.output.Add(line)
	case t.current != nil:
		t.current.retold = t.recoveries.tellsOfCrash(line) || t.current.retold
		t.current.output.Add(line)
	}
}

// conclude takes the last line. If the binary has exited with 0, a test that TestMain ran again counts as it last ended.
func (t *transcript) conclude(exit scratch.Exit) {
	t.lines.Flush(t.take)
	last := map[string]int{}
	for _, r := range t.root.children {
		last[r.name] = r.round
	}
	t.root.children = lang.Where(t.root.children, func(r *record) bool { return exit.Code != 0 || r.round == last[r.name] })
}

func (t *transcript) framed(line string) {
	words := append(strings.Fields(line), "", "", "")
	if line == "PASS" || line == "FAIL" {
		t.finished, t.current = true, nil
		t.round++
	}
	switch verb, name := words[1], words[2]; verb {
	case "HOOK":
		t.hooked(hooks.Parse(line))
	case "RUN":
		t.finished = false
		t.start(name)
	case "NAME":
		if r := t.find(name); r != nil || len(t.justLost) == 0 {
			t.current = r
		}
	case "PAUSE", "CONT":
		t.current, t.justLost = t.find(name), nil
		if t.current != nil {
			t.current.paused = verb == "PAUSE"
		}
	case "PASS:", "FAIL:", "SKIP:":
		t.finish(t.find(name), strings.TrimSuffix(verb, ":"))
	}
}

// start adds a test under the running one with the longest name that its own continues. A paused test starts nothing.
func (t *transcript) start(name string) {
	r := &record{name: name, round: t.round, parent: &t.root, overlaps: t.find(name) != nil}
	for _, outer := range t.running {
		if !outer.paused && strings.HasPrefix(name, outer.name+"/") && len(outer.name) >= len(r.parent.name) {
			r.parent = outer
		}
	}
	r.parent.children = append(r.parent.children, r)
	t.running, t.current, t.justLost = append(t.running, r), r, nil
}

func (t *transcript) find(name string) *record {
	for _, r := range slices.Backward(t.running) {
		if r.name == name {
			return r
		}
	}
	return nil
}

func (t *transcript) finish(r *record, end string) {
	if r == nil {
		return
	}
	r.end, t.current = end, r
	t.running = slices.DeleteFunc(t.running, func(other *record) bool { return other == r })
	if end != "FAIL" || len(t.justLost) > 0 && t.justLost[len(t.justLost)-1].parent != r {
		t.justLost = nil
	}
	if end == "FAIL" {
		t.justLost = append(t.justLost, r)
	}
}

// hooked gives an event to the test that it names, or to the subtest or the spec of that which alone is running.
func (t *transcript) hooked(reported hooks.Event) {
	if t.followSpec(reported) {
		return
	}
	named := t.find(reported.Test)
	if t.spec != nil && (reported.Test == "" || named == t.spec.parent) {
		named = &t.spec.record
	}
	if named == nil && (reported.Kind == hooks.Failed || reported.Kind == hooks.Spared) {
		return // The T is one that a test has made, to see a helper fail.
	}
	if named == nil {
		named = &t.root
	}
	e := event{Event: reported, during: named}
	for inner := t.active(named); len(inner) == 1; inner = t.active(e.during) {
		e.during = inner[0]
	}
	for r := e.during; r != nil; r = r.parent {
		e.masked = e.masked || r.spared
		r.blamed = r.blamed || e.Kind == hooks.Failed
	}
	named.spared = named.spared || e.Kind == hooks.Spared
	t.ranAway = t.ranAway || e.Kind == hooks.RanAway
	if len(t.events) < mostEvents {
		t.events = append(t.events, e)
	}
}

func (t *transcript) active(parent *record) []*record {
	return slices.DeleteFunc(slices.Clone(t.running), func(r *record) bool { return r.parent != parent || r.paused })
}
