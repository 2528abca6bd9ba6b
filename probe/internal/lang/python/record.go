package python

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// missingName matches the errors that say that a name, or a function with such parameters, does not exist.
var missingName = regexp.MustCompile(`(?m)^E   (?:(?:Attribute|Name|Type|Import|ModuleNotFound)Error: .*?` +
	`(?:(?:attribute|name|named|keyword argument) '(?:[\w.]*\.)?(\w+)'|` +
	`(\w+)>?\(\) (?:takes|missing|got) (?:.*keyword arguments?:? '(\w+)')?)|AttributeError: (\w+)$)`)

// ofNothing matches the error that says that the owner of a member is not there.
var ofNothing = regexp.MustCompile(`(?m)^E   AttributeError: 'NoneType' object has no attribute '(\w+)'`)

// A record is all that one process and its children told. Each line of their log sets some of its fields.
type record struct {
	Listed      []model.Test // The tests that the runner collected.
	Deselected  []model.Test
	Apparent    []lang.Declared          // The functions that look like tests.
	Uncollected lang.Growing[model.Case] // The Row of each is a file or a folder.
	Cases       map[int][]model.Case     // By the number of a selected row, as they stood last.
	Failures    lang.Growing[model.Failure]
	NeedsImport bool     // The defect could not be switched on in modules that are loaded already.
	Wrote       bool     // The host has written files.
	Prepared    bool     // A host has set up fixtures.
	Libraries   []string // The installed modules that a host has imported.
	Modules     []string // The project's own that collecting has imported.
	Declined    string   // Why a process could not be a host, with the cure.
	Cleaner     string   // The same, should it turn out that the end of one fork's session spoils the next.
	Done        bool     // The runner has run all that it was going to, so the exit code is its own.

	model.Trace
	lang.LineTrace
	Unhooked lang.Growing[string] // Files that ran without being imported, so that no switch reaches them.
	Opened   lang.Growing[string]
	Met      lang.Growing[meeting]
	Used     lang.Growing[use]
	Database bool     // The tests had a database built for them.
	Twins    []string // The folders of packages that were imported from somewhere else.

	LateLibraries, LateOwn []string // The modules that the tests imported as they ran.

	exit      scratch.Exit
	outOfTurn bool // It was forked from a stocked or a primed host.
}

func readRecord(log []byte, exit scratch.Exit) record {
	r := record{exit: exit}
	lang.Patch(&r, log)
	return r
}

// uncollected returns the case that says why the runner could not collect a file. It is zero if it could.
func (r record) uncollected(file string) model.Case {
	for _, c := range r.Uncollected {
		if c.Row == "" || c.Row == file || within(c.Row, file) {
			return c
		}
	}
	return model.Case{}
}

func (r record) events(tests []model.Test) model.Events {
	events := model.Events{
		Exit:     r.exit,
		Finished: r.Done && !r.exit.TimedOut && !r.exit.OutOfMemory,
		Fresh:    report.Held,
		Failures: r.Failures,
		Trace:    r.Trace,
	}
	events.Opened, events.Shared = r.Opened, r.outOfTurn
	events.Cases = lang.Where(r.Uncollected, func(c model.Case) bool { return c.State == model.Unloadable })
	for _, row := range slices.Sorted(maps.Keys(r.Cases)) {
		for _, c := range r.Cases[row] {
			text, _, _ := strings.Cut(c.Output, "\n--- ") // What the test printed follows.
			c.Missing = lang.Names(missingName, ofNothing.ReplaceAllString(text, ""))
			for _, member := range lang.Names(ofNothing, text) {
				c.Missing = append(c.Missing, model.OwnerOf+member)
			}
			events.Cases = append(events.Cases, c)
		}
	}
	for _, test := range tests {
		if !slices.ContainsFunc(events.Cases, func(c model.Case) bool { return c.Test == test.Name }) {
			r.addAbsent(&events, test)
		}
	}
	return events
}

// addAbsent explains why a test has no row.
func (r record) addAbsent(events *model.Events, test model.Test) {
	c := model.Case{Test: test.Name, State: model.Skipped}
	switch uncollected := r.uncollected(test.File); {
	case test.Excluded == leftOut:
		c.Output = leftOut
	case uncollected.State == model.Skipped:
		c.Output = uncollected.Output
	case uncollected.State != "":
		c.State, events.Unbuilt = model.Absent, uncollected.Output
	case r.Cases != nil && test.Excluded != "":
		c.Output = test.Excluded
	case r.Cases != nil:
		c.State, c.Output = model.Absent, "the runner collected no such test"
	case r.exit.TimedOut || r.exit.OutOfMemory:
		c.State, c.Output = model.CutOff, "the runner was stopped before any test started\n"+r.exit.Output
	default:
		c.State, events.Unbuilt = model.Absent, cmp.Or(r.exit.Output, "the runner ended before any test started")
	}
	events.Cases = append(events.Cases, c)
	events.Missing = lang.Names(missingName, events.Unbuilt)
}
