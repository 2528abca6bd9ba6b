package js

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

// A transcript is what a runner reported about one file.
type transcript struct {
	records   []record
	unchosen  [][]string // The titles of the file's other tests, from a runner that makes no records of them.
	loadError string     // Why the file's tests could not start.
	finished  bool       // The runner got as far as to close its report.
	failed    bool       // Its report has a failure of any kind.
	exit      scratch.Exit

	failedElsewhere bool // Another file ran too, and failed.
}

// A record is the end of one test or row.
type record struct {
	titles []string
	line   int
	state  model.State
	output string
}

var (
	assertion = regexp.MustCompile(`^(\w*Assertion(Error)?|AssertError|JestExtendError|TestingLibraryElementError)\b|` +
		`^(Error: )?(expect[.(]|assert[.(]|Snapshot |expected |promise (resolved|rejected) |Property failed |` +
		`Expect test to fail|Failing test passed)|\bat (\S+\.)?__VITEST_(EXTEND_ASSERTION|RESOLVES|REJECTS)__`)
	// vitest reports a time-out with the stack of the test's declaration, under the name STACK_TRACE_ERROR.
	lateness = regexp.MustCompile(`^TimeoutError: (test|this test|a \S+ hook) timed out|` +
		`^(Error: )?((Test|Hook) timed out in|STACK_TRACE_ERROR|thrown: "Exceeded timeout of|Timeout of \d+ms exceeded)`)
)

// failure tells an assertion from a time-out and from any other error, by the error's text.
func failure(message string) model.State {
	message = strings.TrimSpace(model.Uncoloured(message))
	switch {
	case lateness.MatchString(message):
		return model.Late
	case assertion.MatchString(message) && !isInvariant(message):
		return model.Failed
	}
	return model.Crashed
}

// isInvariant reports an assertion by which a package checks itself, or what the code has handed to it. A package that
// checks for a test does so in the very file that the test has called.
func isInvariant(message string) bool {
	if !strings.HasPrefix(message, "AssertionError [ERR_ASSERTION]") {
		return false
	}
	files := map[string]bool{}
	for _, frame := range stackFrame.FindAllStringSubmatch(message, -1) {
		if strings.HasPrefix(frame[1], "node:") {
			continue
		}
		if !strings.Contains(frame[1], "/node_modules/") {
			break
		}
		files[frame[1]] = true
	}
	return len(files) > 1
}

func readReport(k kind, data []byte, file, dir string, exit scratch.Exit) transcript {
	switch k {
	case kindBun:
		return readBunReport(data, dir, model.Uncoloured(exit.Output))
	case kindMocha:
		return readMochaReport(data, file, exit)
	case kindNode:
		return readNodeReport(data)
	}
	return readJestReport(data, file)
}

// readJestReport reads the JSON of jest or vitest. vitest also runs other files whose paths contain the wanted one.
func readJestReport(data []byte, file string) (t transcript) {
	var parsed struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []jestResult
		}
	}
	t.finished = json.Unmarshal(data, &parsed) == nil
	for _, suite := range parsed.TestResults {
		t.failed = t.failed || suite.Status == "failed"
		if suite.Name != file && lang.RealPath(suite.Name) != lang.RealPath(file) {
			t.failedElsewhere = t.failedElsewhere || suite.Status == "failed"
			continue
		}
		for _, result := range suite.AssertionResults {
			t.records = append(t.records, result.record())
		}
		ran := slices.ContainsFunc(t.records, func(r record) bool { return r.state != model.Skipped })
		if suite.Status == "failed" && !ran {
			t.loadError = cmp.Or(model.Uncoloured(suite.Message), "A hook failed before any test started.")
		}
	}
	return t
}

type jestResult struct {
	AncestorTitles  []string
	Title, Status   string
	Location        struct{ Line int }
	FailureMessages []string
	FailureDetails  []json.RawMessage
}

func (j jestResult) record() record {
	r := record{titles: append(j.AncestorTitles, j.Title), line: j.Location.Line, state: model.Skipped}
	r.output = model.Uncoloured(strings.Join(j.FailureMessages, "\n"))
	switch {
	case j.Status == "passed":
		r.state = model.Passed
	case j.Status != "failed":
	case len(j.FailureDetails) > 0 && bytes.Contains(j.FailureDetails[0], []byte(`"matcherResult"`)):
		r.state = model.Failed
	default:
		r.state = failure(r.output)
	}
	return r
}

// readNodeReport reads the lines of reporter.mjs. A test that fails through its subtests has them for its rows.
func readNodeReport(data []byte) (t transcript) {
	type line struct {
		Titles              []string
		Line                int
		Group, Skipped, End bool
		Failure, Message    string
	}
	for _, event := range lang.JSONLines[line](data) {
		t.finished = event.End
		t.failed = t.failed || event.Failure != "" && !event.Skipped
		r := record{titles: event.Titles, line: event.Line, state: failure(event.Message), output: event.Message}
		switch {
		case event.Group && event.Failure != "" && event.Failure != "subtestsFailed":
			t.loadError = event.Message
			continue
		case event.End, event.Group,
			event.Failure == "cancelledByParent" && !strings.Contains(event.Message, "still pending"):
			continue
		case event.Skipped:
			r.state = model.Skipped
		case event.Failure == "":
			r.state = model.Passed
		case event.Failure == "testTimeoutFailure":
			r.state = model.Late
		case event.Failure == "hookFailed" && r.state == model.Crashed:
			r.state = model.Unprepared
		case event.Failure == "subtestsFailed":
			if red := t.redBelow(r); red != nil {
				t.records = append(t.records, red...)
				continue
			}
		}
		t.records = append(t.records, r)
	}
	return t
}

// redBelow returns the failures of a test's subtests as its own.
func (t *transcript) redBelow(test record) (own []record) {
	titles := test.titles
	for _, r := range t.records {
		isBelow := len(r.titles) == len(titles)+1 && slices.Equal(r.titles[:len(titles)], titles)
		if isBelow && r.state != model.Passed && r.state != model.Skipped {
			output := r.output + "\nin the subtest " + r.titles[len(titles)]
			own = append(own, record{titles: titles, line: test.line, state: r.state, output: output})
		}
	}
	return own
}
