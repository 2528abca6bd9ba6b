package js

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/js/mutate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/eventlog"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// runnersCheck matches the failures of the checks that a runner makes when a test has ended.
var runnersCheck = regexp.MustCompile(`^(\w*Error: )?(expected (any )?number of assertion|plan expected|` +
	`expect\.(hasA|a)ssertions|Expect test to fail|Failing test passed)`)

// deniedProperty is how fast-check says that a property gave false.
const deniedProperty = "Property failed by returning false"

// ofProperty matches how fast-check words any error within a property.
var ofProperty = regexp.MustCompile(`^(Error: )?Property failed after `)

// addLog adds to a run's events what its processes logged.
func (a *audit) addLog(events *model.Events, req lang.Request, log *eventlog.Log, root string) {
	log.Amend(events, req)
	for _, test := range req.Tests {
		events.Failures = append(events.Failures, a.failuresOf(test, *events, log, root)...)
	}
	if req.Observe {
		events.Seen = log.Seen
	}
	if req.Record {
		a.addTrace(&events.Trace, req.Tests[0], log)
	}
}

// failuresOf returns the logged failures, booked if the runner's report on a test has them, and those that only the
// report shows: a soft assertion throws nothing, and a promise may carry a failure past its check.
func (a *audit) failuresOf(
	test model.Test, events model.Events, log *eventlog.Log, root string,
) (failures []model.Failure) {
	reported := ""
	for _, c := range events.Cases {
		if c.Test != test.Name {
			continue
		}
		reported += c.Output
		isProperty := ofProperty.MatchString(c.Output)
		if isProperty {
			reported += strings.Join(log.Notes["cause"], "\n") // No runner has to show the cause of an error.
		}
		if c.State == model.Passed && events.Exit.Code != 0 && len(log.Failures) > 0 {
			reported += events.Exit.Output // An error that came too late for the test may still fail the run.
		}
		logged := slices.ContainsFunc(log.Failures, func(f eventlog.Failure) bool { return f.ShownIn(c.Output) })
		frames := framesIn(c.Output, root)
		if c.State != model.Failed && c.State != model.Crashed || logged {
			continue
		}
		switch {
		case runnersCheck.MatchString(c.Output), isProperty && strings.Contains(c.Output, deniedProperty):
			frames = nil
		case isProperty:
			continue // The watch has seen that no check is behind it.
		case c.State == model.Crashed || len(frames) == 0 || !a.isTestSide(frames[0].File):
			continue // An assertion of the guarded code itself is none of the test's.
		}
		failures = append(failures, model.Failure{Test: test.Name, Kind: model.CheckPoint, Frames: frames, Booked: true})
	}
	return append(failures, log.FailuresOf(test.Name, reported, a.points)...)
}

// addTrace adds what a recorded run reached and read.
func (a *audit) addTrace(trace *model.Trace, test model.Test, log *eventlog.Log) {
	trace.Steps, trace.Work, trace.Checked = log.Steps, log.Steps, log.Checked
	trace.Late = log.Late
	trace.Outward = log.Notes["spawned"] != nil
	for _, number := range slices.Sorted(maps.Keys(log.Sites)) {
		site := log.Sites[number]
		for _, m := range a.suiting(number, mutate.Types(site.Types)) {
			trace.Reached = append(trace.Reached, model.Reach{Mutant: m, Visit: site.Visit, Loading: !site.Called})
		}
	}
	trace.Opened = log.Notes["opened"]
	mayBeLoaded := func(data string) bool { // Only node's own loaders show each data file that they load.
		k := a.setupOf(test.File).kind
		return k != kindNode && k != kindMocha || slices.Contains(log.Notes["bare"], data)
	}
	for _, file := range slices.Concat(a.index.Helpers(a.isTestSide, test.File), log.Notes["loaded"]) {
		trace.Opened = append(trace.Opened, lang.Where(a.index.Data(file), mayBeLoaded)...)
	}
	slices.Sort(trace.Opened)
	trace.Opened = slices.DeleteFunc(slices.Compact(trace.Opened), func(file string) bool {
		return slices.Contains(log.Notes["emptied"], file) && lang.Content(a.Tree, file) != "" // The runner made it up.
	})
	trace.Unwatched = a.unwatched(test, log)
}

// unwatched returns the guarded files that may have run without the switch. With a build command, what was built
// stands for all that it may be built from.
func (a *audit) unwatched(test model.Test, log *eventlog.Log) []string {
	started, _ := a.index.Closure(lang.Where(log.Notes["spawned"], func(file string) bool {
		return a.isLogic(file) && !slices.Contains(log.Notes["loaded"], file)
	})...)
	files := slices.Concat(log.Notes["bare"], started)
	_, open := a.index.Closure(test.File)
	if a.Settings.Build != "" && (slices.ContainsFunc(files, a.isLogic) || open && len(log.Sites) == 0) {
		files = slices.DeleteFunc(slices.Clone(a.Tree.Paths()), source.Built)
	}
	return slices.DeleteFunc(files, func(file string) bool {
		isSetting := strings.Contains(file, ".config.") || strings.Contains("/"+file, "/.")
		return !a.isLogic(file) || isSetting
	})
}
