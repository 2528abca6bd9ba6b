package python

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

func sideByName(file string) model.Side {
	if strings.HasPrefix(file, "test_") {
		return model.TestSide
	}
	return model.SourceSide
}

// statesOf returns the states of the cases that a log gives to test_a.py::t.
func statesOf(log string) (states []model.State) {
	rec := record{events: parseEvents([]byte(log))}
	for _, c := range (reader{sideOf: sideByName}).read(rec, []model.Test{{File: "test_a.py", Name: "t"}}).Cases {
		if c.Test == "t" {
			states = append(states, c.State)
		}
	}
	return states
}

const started = `{"kind":"selected","rows":[{"file":"test_a.py","name":"t[1]","bare":"t"}]}
{"kind":"start","row":0}
`

func TestOnlyATestsOwnAssertionIsAFailure(t *testing.T) {
	failed := func(fields string) string { return `{"kind":"end","failures":[{` + fields + `}]}` }
	asserted := func(inner string) string {
		return failed(`"assertion":true,"frames":[` + inner + `{"file":"test_a.py"}]`)
	}
	for _, c := range []struct {
		end  string
		want model.State
	}{
		{`{"kind":"end","passed":true}`, model.Passed},
		{`{"kind":"end","pass`, model.Running},
		{`{"kind":"end"}`, model.Skipped},
		{`{"kind":"end","runaway":true,"failures":[{}]}`, model.Late},
		{failed(`"phase":"setup"`), model.Unprepared},
		{failed(`"frames":[{"file":"a.py"},{"file":"test_a.py","function":"setUp"}]`), model.Unprepared},
		{failed(`"importing":true`), model.Unloadable},
		{asserted(``), model.Failed},
		{asserted(`{"file":"a.py","function":"total"},`), model.Crashed},
		{asserted(`{"file":"a.py","function":"assert_sane"},{"file":"a.py","function":"total"},`), model.Crashed},
		{asserted(`{"file":"a.py","function":"assert_frames_equal"},`), model.Failed},
	} {
		if got := statesOf(started + c.end); !slices.Equal(got, []model.State{c.want}) {
			t.Errorf("%s: got %s, want %s", c.end, got, c.want)
		}
	}
}

func TestANamesakeInAnotherFileIsNotTheTest(t *testing.T) {
	log := strings.Replace(started, "test_a.py", "test_b.py", 1) + `{"kind":"end","passed":true}`
	if got := statesOf(log); !slices.Equal(got, []model.State{model.Absent}) {
		t.Errorf("got %s", got)
	}
}

func TestErrorsGiveTheNamesThatAreMissing(t *testing.T) {
	for text, want := range map[string][]string{
		"AttributeError: module 'a' has no attribute 'size'":                {"size"},
		"AttributeError: <module 'a'> does not have the attribute 'size'":   {"size"},
		"ImportError: cannot import name 'size' from 'a'":                   {"size"},
		"ModuleNotFoundError: No module named 'shop.rounding'":              {"rounding"},
		"TypeError: f() got an unexpected keyword argument 'size'":          {"f", "size"},
		"TypeError: A.g() takes 1 positional argument but 2 were given":     {"g"},
		"NameError: name 'size' is not defined":                             {"size"},
		"AssertionError: assert \"has no attribute 'size'\" in str(result)": nil,
	} {
		if diff := cmp.Diff(want, lang.Names(missingName, "a.py:1: in f\n    f()\nE   "+text+"\n")); diff != "" {
			t.Error(text, diff)
		}
	}
}

func FuzzOnlyAnEndRecordPasses(f *testing.F) {
	f.Add(started)
	f.Add(started + `{"kind":"end"}`)
	f.Add(started + `{"kind":"end","passed":true}`)
	f.Add(started + `{"kind":"start","row":7}`)
	f.Fuzz(func(t *testing.T, log string) {
		if slices.Contains(statesOf(log), model.Passed) && !strings.Contains(log, "true") {
			t.Error("it passes, and no record says so")
		}
	})
}
