package golang

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// framing matches what the testing package prints only for test2json.
var framing = regexp.MustCompile("\x16===.*\n?|[\x16\x0e\x0f]")

// closest returns the record of a test, or else of the innermost test that would hold it, or nil. try picks among
// top-level tests of one name.
func (t *transcript) closest(name string, try int) *record {
	top, _, _ := strings.Cut(name, "/")
	twins := slices.DeleteFunc(slices.Clone(t.root.children), func(r *record) bool { return r.name != top })
	if try >= len(twins) {
		return nil
	}
	return twins[try].closest(name)
}

func (r *record) closest(name string) *record {
	best := r
	for _, child := range r.children {
		if !strings.HasPrefix(name+"/", child.name+"/") {
			continue
		}
		if found := child.closest(name); len(found.name) > len(best.name) {
			best = found
		}
	}
	return best
}

func (r *record) within(outer *record) bool {
	return r != nil && (r == outer || r.parent.within(outer))
}

// diedEarly reports whether the process failed before any test had started.
func (t *transcript) diedEarly(exit scratch.Exit) bool {
	return len(t.root.children) == 0 && !t.finished && exit.Code != 0
}

// caseOf reads one test's outcome. A process that died counts against a test only if it was the one running.
func (t *transcript) caseOf(name string, try int, exit scratch.Exit) model.Case {
	c := model.Case{Test: name, Output: exit.Output}
	switch r := t.closest(name, try); {
	case t.twinsDisagree(name):
		c.State, c.Output = model.Unclear, "Packages p and p_test both have a parallel test of this name. Rename one."
	case t.diedEarly(exit):
		c.State = model.Unprepared
	case r != nil && r.name == name:
		c.State, c.Output = t.stateOf(r), r.text()
		if c.State == model.CutOff || c.State == model.Running && c.Output == "" {
			c.Output = exit.Output
		}
		for outer := r.parent; outer != nil && r.blamed && r.end != "FAIL"; outer = outer.parent {
			c.Output += outer.output.String() // It failed through the t of one of those.
		}
	case r != nil && r.end == "SKIP":
		c.State = model.Skipped
	case !t.finished && len(t.root.children) > 0, r != nil && r.blamed:
		c.State = model.CutOff
	default:
		c.State = model.Absent
	}
	c.Output = framing.ReplaceAllString(c.Output, "")
	return c
}

// rowsOf returns the cases of a test's subtests, but for the parts that are judged by themselves.
func (t *transcript) rowsOf(r *record, name string, parts []lang.Part) (rows []model.Case) {
	if r == nil || r.name != name {
		return nil
	}
	for _, child := range r.children {
		if !slices.ContainsFunc(parts, func(part lang.Part) bool { return part.Name == child.name && !part.Row }) {
			rows = append(rows, model.Case{Row: child.name, State: t.stateOf(child)})
		}
	}
	return rows
}

// skipsWithin reports whether a subtest of a test was skipped, at any depth.
func (t *transcript) skipsWithin(r *record) bool {
	return slices.ContainsFunc(r.children, func(child *record) bool {
		return t.stateOf(child) == model.Skipped || t.skipsWithin(child)
	})
}

// twinsDisagree reports two top-level tests of one name that ran side by side and ended differently. Their lines
// cannot be told apart.
func (t *transcript) twinsDisagree(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	second := t.closest(top, 1)
	return second != nil && second.overlaps && second.end != t.closest(top, 0).end
}

func (t *transcript) stateOf(r *record) model.State {
	endedThere := func(e event) bool { return e.Kind == hooks.Spared && e.during.within(r) }
	isBystander := func(other *record) bool { return !other.paused && !other.within(r) && !r.within(other) }
	switch {
	case slices.ContainsFunc(t.events, endedThere):
		return model.Failed
	case r.panics, r.retold && r.end == "FAIL":
		return model.Crashed
	case r.end == "FAIL", r.end != "" && r.blamed:
		return model.Failed
	case r.end == "PASS":
		return model.Passed
	case r.end == "SKIP":
		return model.Skipped
	case r.paused || slices.ContainsFunc(t.running, isBystander):
		return model.CutOff
	case t.late:
		return model.Late
	case t.ranAway:
		return model.Runaway
	}
	return model.Running
}

// text returns what a test printed, and what those of its subtests printed that did not end well.
func (r *record) text() string {
	var all lang.Excerpt
	all.Add([]byte(r.output.String()))
	for _, child := range r.children {
		if child.end == "FAIL" || child.end == "" && !child.paused {
			all.Add([]byte("--- " + cmp.Or(child.end, "RUN") + ": " + child.name + "\n" + child.text()))
		}
	}
	return all.String()
}
