package python

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// An event is one line of what the plugin writes. Its kind says which fields it has.
type event struct {
	Kind string
	Rows []row // listed, selected, deselected

	File    string // uncollected
	Skipped bool
	Text    string

	Row             int       // start: an index into the selected rows.
	Passed, Runaway bool      // end
	Failures        []failure // end, noted

	Lines            map[string]map[int][2]uint32 // reach: the first step and the last.
	Early            map[string][]int
	Opened, Unhooked []string
	Lost, Outward    bool
	Steps, Work      int64

	Seen map[int]model.Sighting // seen
}

// A row is one item of pytest's: a test, or one case of a parametrized test.
type row struct {
	File, Name, Bare string
	Source           string // The file that defines it.
	Line             int
}

func (r row) belongsTo(test model.Test) bool {
	return r.File == test.File && (r.Bare == test.Name || r.Name == spelled(test.Name) || r.Name == test.Name)
}

// A failure is an exception that turned a row red, or one that was noted at a point.
type failure struct {
	Phase     string
	Point     model.PointKind
	Assertion bool
	Masked    bool
	Importing bool // A module could not be loaded.
	Misuse    bool // It is of a kind that a missing name or a wrong type causes.
	Frames    []frame
	Text      string
}

// A frame is a line of the copy that an exception passed. The innermost comes first.
type frame struct {
	model.Place
	Function string
}

// A record is all that one process told.
type record struct {
	scratch.Exit
	events []event
}

func parseEvents(data []byte) (events []event) {
	for line := range bytes.Lines(data) {
		var e event
		if json.Unmarshal(line, &e) == nil { // A process that was killed may leave half a line.
			events = append(events, e)
		}
	}
	return events
}

func (r record) has(kind string) bool {
	return slices.ContainsFunc(r.events, func(e event) bool { return e.Kind == kind })
}

// rows returns the rows in the events of one kind.
func (r record) rows(kind string) (rows []row) {
	for _, e := range r.events {
		if e.Kind == kind {
			rows = append(rows, e.Rows...)
		}
	}
	return rows
}

// uncollected returns the event that says why pytest could not collect a file, or nil.
func (r record) uncollected(file string) *event {
	for _, e := range r.events {
		if e.Kind == "uncollected" && (e.File == "" || e.File == file || within(e.File, file)) {
			return &e
		}
	}
	return nil
}
