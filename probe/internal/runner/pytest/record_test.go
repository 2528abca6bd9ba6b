package pytest

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/report"
)

func sideByName(file string) runner.Side {
	if strings.HasPrefix(file, "test_") {
		return runner.TestSide
	}
	return runner.SourceSide
}

func TestOnlyATestsOwnAssertionIsAFailure(t *testing.T) {
	const (
		start = `{"kind":"selected","rows":[{"name":"t[1]","bare":"t"},{"name":"t[2]","bare":"t"}]}
{"kind":"end","name":"t[1]","passed":true}
{"kind":"start","name":"t[2]"}
`
		failed = `{"kind":"end","name":"t[2]","failures":[{"phase":"call","assertion":true,"frames":[{"file":"test_a.py"}`
	)
	for rest, want := range map[string]report.Result{
		`{"kind":"end","name":"t[2]","passed":true}`:                   report.ResultPass,
		`{"kind":"end","name":"t[2]","pass`:                            report.ResultCrash,
		`{"kind":"end","name":"t[2]","runaway":true}`:                  report.ResultTimeout,
		`{"kind":"end","name":"t[2]","failures":[{"phase":"setup"}]}`:  report.ResultNotRun,
		`{"kind":"end","name":"t[2]","failures":[{"importing":true}]}`: report.ResultBuildError,
		failed + `]}]}`: report.ResultFail,
		failed + `,{"file":"a.py","function":"total"}]}]}`:               report.ResultCrash,
		failed + `,{"file":"a.py","function":"assert_frames_equal"}]}]}`: report.ResultFail,
	} {
		if got, _ := (judge{sideOf: sideByName}).result(record{events: parseEvents([]byte(start + rest))}, "t"); got.Result != want {
			t.Errorf("%s: got %s, want %s", rest, got.Result, want)
		}
	}
}

func TestOnlyATestsUseOfANewNameCountsAsNotCompiling(t *testing.T) {
	const test, source = "test_a.py:2: in t\n    a.f()\n", "a.py:5: in f\n    self.size\n"
	for output, want := range map[string]bool{
		test + "E   AttributeError: module 'a' has no attribute 'size'\n":                        true,
		test + "E   AttributeError: module 'a' has no attribute 'other'\n":                       false,
		test + source + "E   AttributeError: 'A' object has no attribute 'size'\n":               false,
		test + source + "E   TypeError: f() got an unexpected keyword argument 'size'\n":         true,
		test + "E   TypeError: A.g() takes 1 positional argument but 2 were given\n":             true,
		test + "E   NameError: name 'size' is not defined\n" + test + "E   AssertionError: no\n": false,
	} {
		if got := lacks(output, []string{"size", "g()"}, sideByName); got != want {
			t.Errorf("got %t for:\n%s", got, output)
		}
	}
}

func FuzzOnlyAnEndRecordPasses(f *testing.F) {
	const selected = `{"kind":"selected","rows":[{"name":"t","bare":"t"}]}` + "\n"
	f.Add(selected + `{"kind":"start","name":"t"}`)
	f.Add(selected + `{"kind":"end","name":"t"}`)
	f.Add(selected + `{"kind":"end","name":"t","passed":true}`)
	f.Add(selected + `{"kind":"end","name":"t","failures":[{"phase":"call","assertion":true,"frames":[{"file":"test_a.py"}]}]}`)
	f.Fuzz(func(t *testing.T, log string) {
		r := record{events: parseEvents([]byte(log))}
		if run, _ := (judge{sideOf: sideByName}).result(r, "t"); run.Result == report.ResultPass && !strings.Contains(log, "true") {
			t.Error("it passes, and no record says so")
		}
	})
}
