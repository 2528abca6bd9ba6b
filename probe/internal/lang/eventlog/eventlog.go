// Package eventlog reads what instrumented code logs in a watched run: one line of JSON for each event, from any
// number of processes.
package eventlog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// loggedEvery is how many steps a run may take without a line in its log.
const loggedEvery = 4096

// A Log is what the processes of one run saw. Most of it is there only if the settings ask for it.
type Log struct {
	Failures []Failure
	Steps    int64
	Sites    map[int]Site           // By the number of a site of the guarded code.
	Checked  map[int]model.Visit    // By the id of a point.
	Seen     map[int]model.Sighting // The same.
	Late     []int                  // As in model.Trace.

	// Notes has the texts of all other lines, by their kind:
	//   start    a test started, or a watched file was loaded
	//   runaway  a test ran out of steps
	//   loaded   a file that ran with the switch
	//   bare     a file that ran without it
	//   opened   a file that something other than a loader read, or a folder that it listed
	//   emptied  a file whose import gave an empty string
	//   spawned  a file that a child process was given, or "" for the child itself
	Notes map[string][]string
}

// A Failure is an error that a check raised. The test may have caught it.
type Failure struct {
	Points  []int  // Those that it passed, innermost first.
	Message string // Its start.
	Round   string // Equal for the failures of one run of one test.
	Spared  bool   // The test was let go on.
	Masked  bool   // It came after one that was.

	error int
}

// A Site sums up the times that a site ran.
type Site struct {
	model.Visit
	Called bool   // It also ran when no file of the guarded code was being loaded.
	Types  uint16 // The kinds of value that it had, as bits that its language defines.
}

// A line is one event.
type line struct {
	Kind, Text, Round, Shown string
	N, Error                 int
	Step                     uint32
	Types                    uint16
	Sort                     model.Sort
	Spared, Masked, Late     bool
	Empty                    bool
}

// Read sums up a log. A run that saw nothing has an empty one.
func Read(data []byte) *Log {
	log := &Log{
		Sites:   map[int]Site{},
		Checked: map[int]model.Visit{},
		Seen:    map[int]model.Sighting{},
		Notes:   map[string][]string{},
	}
	for _, event := range lang.JSONLines[line](data) {
		log.add(event)
	}
	return log
}

func (l *Log) add(e line) {
	l.Steps = max(l.Steps, int64(e.Step)+loggedEvery)
	switch e.Kind {
	case "failed":
		i := slices.IndexFunc(l.Failures, func(f Failure) bool { return f.Round == e.Round && f.error == e.Error })
		if i < 0 {
			i = len(l.Failures)
			l.Failures = append(l.Failures, Failure{Message: e.Text, Round: e.Round, Masked: e.Masked, error: e.Error})
		}
		l.Failures[i].Points = append(l.Failures[i].Points, e.N)
		l.Failures[i].Spared = e.Spared
	case "passed": // A check that is tried until it holds has not failed.
		l.Failures = slices.DeleteFunc(l.Failures, func(f Failure) bool {
			return f.Round == e.Round && f.Points[0] == e.N && !f.Spared
		})
	case "visit", "loading", "type":
		site := l.Sites[e.N]
		if e.Kind == "visit" && !site.Called {
			site = Site{Called: true, Types: site.Types}
		}
		l.Sites[e.N] = Site{extended(site.Visit, e.Step), site.Called, site.Types | e.Types}
	case "check":
		if e.Late && l.Checked[e.N].First == 0 {
			l.Late = append(l.Late, e.N)
		}
		l.Checked[e.N] = extended(l.Checked[e.N], e.Step)
	case "seen":
		earlier, isLater := l.Seen[e.N]
		seen := earlier.Noting(e.Sort, e.Shown)
		seen.Empty = e.Empty && (!isLater || earlier.Empty)
		seen.Digest = fmt.Sprintf("%.12x", sha256.Sum256([]byte(seen.Digest+e.Text)))
		l.Seen[e.N] = seen
	default:
		if !slices.Contains(l.Notes[e.Kind], e.Text) {
			l.Notes[e.Kind] = append(l.Notes[e.Kind], e.Text)
		}
	}
}

func extended(visit model.Visit, step uint32) model.Visit {
	return model.Visit{First: cmp.Or(visit.First, step), Last: max(visit.Last, step)}
}

// ShownIn reports whether a runner's output has the failure's message.
func (f Failure) ShownIn(output string) bool {
	message := strings.TrimSpace(f.Message)
	return message != "" && strings.Contains(output, message)
}

// FailuresOf returns the logged failures as a test's. Each is booked if what the runner reported of the test shows it.
func (l *Log) FailuresOf(test, reported string, points []*model.Point) (failures []model.Failure) {
	for i, f := range l.Failures {
		failure := model.Failure{Test: test, Kind: points[f.Points[0]-1].Kind, Masked: f.Masked}
		for _, id := range f.Points {
			failure.Frames = append(failure.Frames, points[id-1].Node.Place())
		}
		// Of two errors with one message, the test must have caught the first.
		caught := slices.ContainsFunc(l.Failures[i+1:], func(later Failure) bool {
			return later.Round == f.Round && later.Message == f.Message
		})
		failure.Booked = f.Spared || !caught && f.ShownIn(reported)
		failures = append(failures, failure)
	}
	return failures
}

// Amend corrects the runner's records by what only the log shows: that a test ran out of steps, that it was let go on
// after a failure, or that nothing watched it.
func (l *Log) Amend(events *model.Events, req lang.Request) {
	spared := slices.IndexFunc(l.Failures, func(f Failure) bool { return f.Spared })
	for i, c := range events.Cases {
		switch {
		case c.Test == "" || c.State == model.Skipped:
			continue
		case l.Notes["runaway"] != nil && (req.Alone() || strings.Contains(c.Output, "guardprobe stopped the code")):
			c.State = model.Runaway
		case spared >= 0 && req.Alone():
			c.State, c.Output = model.Failed, l.Failures[spared].Message+"\n"+c.Output
		case req.Record && c.State == model.Passed && l.Notes["start"] == nil:
			// A run that nothing watched would pass for one that reaches nothing.
			c.State, c.Output = model.Crashed, "The runner loads the file in a way that guardprobe cannot watch."
		default:
			continue
		}
		events.Cases[i] = c
		events.Finished = false // The exit code knows nothing of this.
	}
}
