package python

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// hooks are the methods of unittest that pytest runs as part of the test itself.
const hooks = "setUp asyncSetUp tearDown asyncTearDown"

// missingName matches the errors that say that a name, or a function with such parameters, does not exist.
var missingName = regexp.MustCompile(`(?m)^E   (?:(?:Attribute|Name|Type|Import|ModuleNotFound)Error: .*?` +
	`(?:(?:attribute|name|named|keyword argument) '(?:[\w.]*\.)?(\w+)'|` +
	`(\w+)\(\) (?:takes|missing|got) (?:.*keyword argument '(\w+)')?)|AttributeError: (\w+)$)`)

// A reader turns records into events.
type reader struct {
	sideOf func(string) model.Side
	points map[model.Place]*model.Point // In an audit: the lines that may fail a test with any exception.
}

func (r reader) read(rec record, tests []model.Test) model.Events {
	events := model.Events{Exit: rec.Exit, Finished: rec.has("done"), Fresh: report.Held}
	rows := rec.rows("selected")
	told := make([][]event, len(rows)) // For each row, its events from its start on.
	current := -1
	for _, e := range rec.events {
		if e.Kind == "start" {
			current = e.Row
		}
		if current >= 0 && current < len(rows) {
			told[current] = append(told[current], e)
		}
		if e.Kind == "uncollected" && !e.Skipped {
			events.Cases = append(events.Cases, model.Case{Row: e.File, State: model.Unloadable, Output: e.Text})
		}
		events.Opened = append(events.Opened, e.Opened...)
	}
	for i, row := range rows {
		owners := slices.DeleteFunc(slices.Clone(tests), func(t model.Test) bool { return !row.belongsTo(t) })
		if len(owners) == 0 {
			owners = []model.Test{{}}
		}
		for _, test := range owners {
			r.addRow(&events, test.Name, row.Name, told[i])
		}
	}
	for _, test := range tests {
		if !slices.ContainsFunc(rows, func(row row) bool { return row.belongsTo(test) }) {
			addAbsent(&events, rec, test)
		}
	}
	return events
}

// addRow adds a row's cases: one for each error that the runner counted against it, or else one.
func (r reader) addRow(events *model.Events, test, row string, told []event) {
	c := model.Case{Test: test, State: model.Running}
	if row != test {
		c.Row = row
	}
	var failed []model.Case
	for _, e := range told {
		for _, f := range e.Failures {
			if kind := r.kindOf(f); kind != "" {
				events.Failures = append(events.Failures, model.Failure{
					Test: test, Kind: kind, Frames: r.ownPlaces(f), Booked: e.Kind == "end", Masked: f.Masked,
				})
			}
			if e.Kind == "end" && !e.Runaway {
				failed = append(failed, r.caseOf(c, f, e.Text))
			}
		}
		switch {
		case e.Runaway:
			c.State, c.Output = model.Late, "It was stopped: it took far more processor time than on clean code.\n"
		case e.Passed:
			c.State = model.Passed
		case e.Kind == "end":
			c.State, c.Output = model.Skipped, e.Text
		}
	}
	if len(told) == 0 {
		c.State = model.CutOff
	}
	if len(failed) == 0 {
		failed = []model.Case{c}
	}
	events.Cases = append(events.Cases, failed...)
}

func (r reader) caseOf(c model.Case, f failure, printed string) model.Case {
	c.State, c.Output, c.Missing = model.Crashed, f.Text+printed, lang.Names(missingName, f.Text)
	inHook := f.Phase == "setup" || f.Phase == "teardown"
	if len(f.Frames) > 0 {
		c.At = f.Frames[0].Place
		inHook = inHook || lang.Among(hooks, f.Frames[len(f.Frames)-1].Function)
	}
	raisedByTest := len(f.Frames) == 1 && r.sideOf(c.At.File) == model.TestSide && raiseLine.MatchString(f.Text)
	switch {
	case f.Importing:
		c.State = model.Unloadable
	case r.asserts(f), raisedByTest && !inHook:
		c.State = model.Failed
	case inHook:
		c.State = model.Unprepared
	}
	return c
}

// raiseLine matches the text of an error that a raise statement of its first frame made.
var raiseLine = regexp.MustCompile(`^.*\n    raise [A-Z]`)

// asserts tells a check of the test's from a crash. An assert statement in the guarded code is a crash, unless it is in
// one of the assertion functions that a library offers to tests, its own among them.
func (r reader) asserts(f failure) bool {
	if len(f.Frames) == 0 || r.sideOf(f.Frames[0].File) == model.TestSide {
		return f.Assertion
	}
	called := slices.IndexFunc(f.Frames, func(at frame) bool { return r.sideOf(at.File) == model.TestSide }) - 1
	return f.Assertion && called >= 0 && strings.HasPrefix(strings.TrimLeft(f.Frames[called].Function, "_"), "assert")
}

// kindOf returns the kind of point that a failure is one of, or "" for a crash.
func (r reader) kindOf(f failure) model.PointKind {
	var point *model.Point
	if len(f.Frames) > 0 {
		point = r.points[f.Frames[0].Place]
	}
	switch {
	case f.Importing:
		return ""
	case point != nil && (!f.Misuse || f.Point != "" || strings.Contains(f.Text, "E   "+raised(point)+":")):
		return point.Kind
	case r.asserts(f):
		return cmp.Or(f.Point, model.CheckPoint)
	}
	return ""
}

// raised returns the class of error that a point raises, if it does.
func raised(point *model.Point) string {
	if point.Kind != model.RaisePoint {
		return ""
	}
	return cmp.Or(point.Node.Kids[0].Called(), point.Node.Kids[0].Text)
}

func (r reader) ownPlaces(f failure) (places []model.Place) {
	for _, at := range f.Frames {
		if r.sideOf(at.File) == model.TestSide {
			places = append(places, at.Place)
		}
	}
	return places
}

// addAbsent explains why a test has no row.
func addAbsent(events *model.Events, rec record, test model.Test) {
	c := model.Case{Test: test.Name, State: model.Skipped}
	switch uncollected := rec.uncollected(test.File); {
	case test.Excluded != "":
		c.Output = test.Excluded
	case uncollected != nil && uncollected.Skipped:
		c.Output = uncollected.Text
	case uncollected != nil:
		c.State, events.Unbuilt = model.Absent, uncollected.Text
	case slices.ContainsFunc(rec.rows("deselected"), func(r row) bool { return r.belongsTo(test) }):
		c.Output = "pytest's settings deselect it"
	case rec.has("selected"):
		c.State, c.Output = model.Absent, "pytest collected no such test"
	case rec.TimedOut || rec.OutOfMemory:
		c.State, c.Output = model.CutOff, "pytest was stopped before any test started\n"+rec.Output
	default:
		c.State, events.Unbuilt = model.Absent, cmp.Or(rec.Output, "pytest ended before any test started")
	}
	events.Cases = append(events.Cases, c)
	events.Missing = lang.Names(missingName, events.Unbuilt)
}
