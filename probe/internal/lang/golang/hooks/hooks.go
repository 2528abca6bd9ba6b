// Package hooks adds the audit's switch to package testing, and reads what it reports. The hooks also keep from a test
// that its output is being read, so every run has them.
//
// Every assertion library ends in testing's Fail, so one hook there sees them all, known or not. The toolchain's
// files are not changed: the additions come from a build overlay.
package hooks

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	//go:embed runtime.go.txt
	runtime []byte
	//go:embed observe.go.txt
	observe []byte
	//go:embed frameworks.go.txt
	frameworks []byte
	//go:embed inputs.go.txt
	inputs []byte
)

// calls go into testing.go, each at the end of its anchor's line.
var calls = map[string]string{
	"\nfunc (c *common) Fail() {":          "guardprobeFails(c);",
	"\nfunc (c *common) FailNow() {":       `if guardprobeSpares() { c.Fail(); guardprobeSay("SPARED", c.name); return };`,
	"\nfunc Verbose() bool {":              "if guardprobeHushes() { return false };",
	"\nfunc (m *M) Run() (code int) {":     "defer guardprobeStarts()();",
	"deadline := time.Now().Add(*timeout)": "; if guardprobeSkipsAlarm(m) { return deadline };",
}

// Overlay returns the files of package testing to replace or add, by their paths under goroot.
func Overlay(goroot string) (map[string][]byte, error) {
	dir := filepath.Join(goroot, "src", "testing")
	file := filepath.Join(dir, "testing.go")
	data, err := os.ReadFile(file)
	if err != nil {
		const cure = "an audit needs a Go installation with its source"
		return nil, fmt.Errorf("cannot read the toolchain's testing package (%w); %s", err, cure)
	}
	for anchor, call := range calls {
		if bytes.Count(data, []byte(anchor)) != 1 {
			const cure = "upgrade guardprobe, or use an earlier Go"
			return nil, fmt.Errorf("%s is not laid out as this guardprobe expects; %s", file, cure)
		}
		data = bytes.Replace(data, []byte(anchor), []byte(anchor+call), 1)
	}
	// A test can see this change, and plain go test does not make it.
	data = bytes.Replace(data, []byte("\tos.Stderr = os.Stdout\n"), []byte("\n"), 1)
	return map[string][]byte{
		file:                                   data,
		filepath.Join(dir, "zz_guardprobe.go"): runtime,
		filepath.Join(dir, "zz_guardprobe_observe.go"):    observe,
		filepath.Join(dir, "zz_guardprobe_frameworks.go"): frameworks,

		filepath.Join(goroot, "src", "internal", "cfg", "zz_guardprobe.go"): inputs,
	}, nil
}

// A Handle is what switches a defect on. Variant 0 is none.
type Handle struct{ Site, Variant int }

// Env returns the variables that set the switch. sites is the file in which each site keeps its record, if any.
func Env(watch lang.Watch, sites string) []string {
	var on Handle
	if watch.Switch.Mutant != nil {
		on, _ = watch.Switch.Handle.(Handle)
	}
	return []string{
		fmt.Sprintf("GUARDPROBE_SWITCH=%d,%d,%d,%t", on.Site, on.Variant, watch.Work, watch.Lenient),
		"GUARDPROBE_PAYLOAD=" + strconv.Quote(watch.Switch.Payload.Value),
		"GUARDPROBE_REACH=" + sites,
		"GUARDPROBE_ROOT=",
	}
}

// Only returns the variable that leaves out all specs but those with one of some keys. With none, all run.
func Only(keys []string) string { return "GUARDPROBE_ONLY=" + strings.Join(keys, "\n") }

// Inputs returns the variable that has a process log all that it asks of package os to a file.
func Inputs(file string) string { return "GUARDPROBE_INPUTS=" + file }

// The kinds of event. Only the first three name a test.
const (
	Failed    = "FAILED"    // A check failed.
	Recovered = "RECOVERED" // A deferred function failed a test during a panic.
	Spared    = "SPARED"    // The failure before this was fatal, and the test goes on.
	Raises    = "RAISES"    // Test-side code is about to panic or exit on purpose.
	Logs      = "LOGS"      // Test-side code is about to log a mismatch.
	RanAway   = "RAN-AWAY"  // The limit on steps was passed.
	Spawned   = "SPAWNED"   // The tests started a program.
	Prepared  = "PREPARED"  // What ran before them did.
	Saw       = "SAW"       // A site has its first value. The detail is the site, the sort and the quoted value.
)

// The kinds of event that a framework reports. Those of a script name its test.
const (
	Begins  = "BEGINS"  // A spec starts. The detail is its keys, each quoted.
	Body    = "BODY"    // Its own code starts or ends. The detail is true or false.
	Ends    = "ENDS"    // It is over. The detail is a model.State, or FailedAfterwards.
	Objects = "OBJECTS" // One of its checks failed. For a script, the detail is the line.
	Line    = "LINE"    // A script comes to a command. The detail is the line and the step.
)

// FailedAfterwards says that a spec's own code passed, and that a check failed in a hook or a clean-up behind it.
const FailedAfterwards = "failed-afterwards"

// An Event is one report of the hooks.
type Event struct {
	Kind, Test string
	Detail     string // Mostly a stack: places as file:line, each after a tab, innermost first.
}

// Parse reads a line that starts with "=== HOOK".
func Parse(line string) Event {
	head, detail, _ := strings.Cut(strings.TrimPrefix(line, "=== HOOK "), "\t")
	kind, test, _ := strings.Cut(head, " ")
	return Event{Kind: kind, Test: test, Detail: "\t" + detail}
}
