package golang

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/hooks"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// A specRecord is what a framework said about one of the tests that it runs within one of package testing.
type specRecord struct {
	record
	keys   []string    // Those of the groups around it, and its own.
	state  model.State // Empty while it runs.
	inBody bool        // Its own code is running, and no hook.
}

// An outcome is how a requested test ended once.
type outcome struct {
	model.Case
	record *record // Nil if it has none of its own, or if nothing that failed there is its doing.
}

const undeclared = "The suite ran without it. Either nothing declares it, " +
	"or guardprobe cannot follow this version of the framework.\n" +
	"In that case run and fix can still be given the test that runs the suite."

var mockLibrary = regexp.MustCompile(`/gomock/controller\.go$|/testify[^/]*/mock/mock\.go$`)

// followSpec takes in an event that says which spec is running, and reports whether it is one.
func (t *transcript) followSpec(e hooks.Event) bool {
	detail := strings.TrimPrefix(e.Detail, "\t")
	switch {
	case e.Kind == hooks.Begins:
		t.spec = &specRecord{record: record{parent: &t.root}}
		for _, r := range t.running {
			if !r.paused {
				t.spec.parent = r
			}
		}
		for quoted := range strings.SplitSeq(detail, "\t") {
			key, _ := strconv.Unquote(quoted)
			t.spec.keys = append(t.spec.keys, key)
		}
		t.specs = append(t.specs, t.spec)
	case e.Kind == hooks.Body && t.spec != nil:
		t.spec.inBody = detail == "true"
	case e.Kind == hooks.Ends && t.spec != nil:
		t.spec.state = model.State(detail)
		t.spec = nil
	default:
		return false
	}
	return true
}

// specState says how a spec ended. A process that died in one of its hooks does not count against it.
func (t *transcript) specState(s *specRecord, exit scratch.Exit) model.State {
	switch {
	case s.state == model.Passed && s.blamed: // It failed through the t of its runner.
		return model.Failed
	case s.state == hooks.FailedAfterwards:
		return model.Failed
	case s.state != "":
		return s.state
	case s.inBody:
		return t.stateOf(&s.record)
	}
	return t.unprepared(exit)
}

// unprepared returns the state of a test whose hook or runner went wrong. Lack of time shows nothing about those.
func (t *transcript) unprepared(exit scratch.Exit) model.State {
	if exit.TimedOut || t.late {
		return model.CutOff
	}
	return model.Unprepared
}

// telling returns the events during a test, but for those of the specs in it that ended by another cause than a check.
func (t *transcript) telling(r *record) []event {
	var crashed []*record
	for _, s := range t.specs {
		if s.state != "" && s.state != model.Passed && s.state != model.Failed && s.state != hooks.FailedAfterwards {
			crashed = append(crashed, &s.record)
		}
	}
	return lang.Where(t.events, func(e event) bool { return e.during.within(r) && !slices.Contains(crashed, e.during) })
}

// withoutListedSpecs drops the events of the specs that a suite shows, if it ran others too.
// Its runner stands for those.
func (t *transcript) withoutListedSpecs(events []event, suite syntax.Suite) []event {
	var listed []*record
	for _, s := range t.specs {
		if suite.Owner(s.keys) != nil {
			listed = append(listed, &s.record)
		}
	}
	if len(listed) == len(t.specs) {
		return events
	}
	return lang.Where(events, func(e event) bool { return !slices.Contains(listed, e.during) })
}

// specOutcomes returns one outcome for each time that a spec ran, and at least one.
func (t *transcript) specOutcomes(wanted target, exit scratch.Exit) (outcomes []outcome) {
	runner := t.caseOf(wanted.runner.Name, 0, exit)
	for _, s := range t.specs {
		if wanted.suite.Owner(s.keys) != wanted.spec {
			continue
		}
		o := outcome{Case: model.Case{Test: wanted.name, Row: rowName(s.keys), State: t.specState(s, exit)}}
		o.Output = s.output.String()
		if s.state == "" || o.State == model.Unprepared && strings.TrimSpace(o.Output) == "" {
			o.Output = runner.Output
		}
		o.Output = model.Uncoloured(o.Output)
		if s.state == hooks.FailedAfterwards && !t.failsOwnCheck(s, wanted.spec) {
			o.State = model.Unprepared
		} else if s.state != "" || s.inBody {
			o.record = &s.record
		}
		outcomes = append(outcomes, o)
	}
	if len(outcomes) == 1 && !wanted.spec.Table {
		outcomes[0].Row = ""
	}
	if len(outcomes) > 0 {
		return outcomes
	}
	missed := model.Case{Test: wanted.name, State: runner.State, Output: model.Uncoloured(runner.Output)}
	ranOthers := runner.State == model.Failed && slices.ContainsFunc(t.specs, func(s *specRecord) bool {
		return wanted.suite.Owner(s.keys) != nil
	})
	switch {
	case (runner.State == model.Passed || ranOthers) && wanted.spec.Conditional:
		missed.State, missed.Output = model.Skipped, "The branch or the loop around it does not declare it."
	case runner.State == model.Passed, ranOthers:
		missed.State, missed.Output = model.Absent, undeclared
	case t.spec != nil:
		missed.State = model.CutOff
	case wentWrong(runner.State):
		missed.State = t.unprepared(exit)
	}
	return []outcome{{Case: missed}}
}

// failsOwnCheck reports whether a check failed that the spec itself left behind, or that a mock makes of what the spec
// did. Any other belongs to a hook, which checks the same for all specs around.
func (t *transcript) failsOwnCheck(s *specRecord, spec *syntax.Spec) bool {
	isOwn := func(at model.Place) bool {
		inSpec := path.Base(at.File) == path.Base(spec.File) && spec.Line <= at.Line && at.Line <= spec.EndLine
		return inSpec || mockLibrary.MatchString(at.File)
	}
	return slices.ContainsFunc(t.events, func(e event) bool {
		frames := lang.Places(stackFrame, e.Detail, func(file string) (string, bool) { return file, true })
		return e.during == &s.record && e.Kind == hooks.Objects && slices.ContainsFunc(frames, isOwn)
	})
}

func wentWrong(state model.State) bool {
	return slices.Contains([]model.State{model.Failed, model.Crashed, model.Running, model.Late, model.Runaway}, state)
}

func rowName(keys []string) string {
	var titles []string
	for _, key := range keys {
		_, title, _ := strings.Cut(key, "\t")
		titles = append(titles, title)
	}
	return strings.Join(titles, " > ")
}

// scriptCase corrects the case of a script that never came to a command: its runner or its set-up went wrong.
func (t *transcript) scriptCase(wanted target, own model.Case, r *record, exit scratch.Exit) model.Case {
	failsSetup := func(e event) bool { return e.during == r && e.Kind == hooks.Objects && scriptLine(e) == 0 }
	runner := t.caseOf(wanted.runner.Name, 0, exit)
	switch {
	case r == nil && wentWrong(runner.State) && len(t.closest(runner.Test, 0).children) == 0:
		own.State, own.Output = t.unprepared(exit), runner.Output
	case slices.ContainsFunc(t.events, failsSetup):
		own.State = model.Unprepared
	}
	return own
}

// scriptLine returns the line that an event of a script is about.
func scriptLine(e event) int {
	text, _, _ := strings.Cut(strings.TrimSpace(e.Detail), " ")
	line, _ := strconv.Atoi(text)
	return line
}

// others returns a case for each test that went wrong, requested or not. For the runner of a requested spec those are
// the listed specs, so that any other failure in it is not taken for one of theirs.
func (t *transcript) others(targets []target, exit scratch.Exit) (cases []model.Case) {
	for _, r := range t.root.children {
		failed := []*record{r}
		if slices.ContainsFunc(targets, func(wanted target) bool { return wanted.runner.Name == r.name }) {
			failed = r.children
		}
		for _, other := range failed {
			if other.end == "FAIL" {
				cases = append(cases, model.Case{Row: other.name, State: model.Failed})
			}
		}
	}
	for _, s := range t.specs {
		isKnown := func(wanted target) bool { return wanted.suite.Open || wanted.suite.Owner(s.keys) != nil }
		state := t.specState(s, exit)
		if state != model.Passed && state != model.Skipped && slices.ContainsFunc(targets, isKnown) {
			cases = append(cases, model.Case{Row: rowName(s.keys), State: state})
		}
	}
	return cases
}

// quitAfterSpecs reports a runner that ended the process once its specs were over, as Ginkgo does if one is focused.
func (t *transcript) quitAfterSpecs(exit scratch.Exit) bool {
	areOver := len(t.specs) > 0 && t.spec == nil
	return areOver && t.specs[len(t.specs)-1].parent.end == "" && exit.Code > 0 && !exit.TimedOut
}
