package lang_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/report"
)

func TestAWalkEndsOnACycleAndGivesTheNearestFirst(t *testing.T) {
	edges := map[string]string{"a": "b c", "b": "d a", "x": "a"}
	got := lang.Reachable([]string{"a", "a"}, func(node string) []string { return strings.Fields(edges[node]) })
	if fmt.Sprint(got) != "[a b c d]" {
		t.Errorf("got %v", got)
	}
}

func TestAMissingToolIsAnErrorOnlyIfAllAre(t *testing.T) {
	find := func(place string) ([]report.Tool, error) {
		if place == "bare" {
			return []report.Tool{{Name: "absent"}}, errors.New("install it")
		}
		return []report.Tool{{Name: "runner"}}, nil
	}
	if tools, err := lang.Tools([]string{"a", "bare", "b"}, find); err != nil || len(tools) != 1 {
		t.Errorf("got %v and %v", tools, err)
	}
	if tools, err := lang.Tools([]string{"bare", "bare"}, find); tools != nil || fmt.Sprint(err) != "install it" {
		t.Errorf("got %v and %v", tools, err)
	}
}

func TestAJUnitCaseKnowsItsSuitesEvenInAReportThatIsCutShort(t *testing.T) {
	cases, err := lang.ReadJUnit([]byte(`<testsuites><testsuite name="file"><testsuite name="group">
<testcase name="in&#27;ner"/></testsuite><testcase name="outer"/><testcase name="cut`))
	var got []string
	for _, c := range cases {
		got = append(got, fmt.Sprint(c.Suites, c.Name))
	}
	if err == nil || strings.Join(got, " ") != "[file group]inner [file]outer" {
		t.Errorf("got %q and %v", got, err)
	}
}
