package trial

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// nesting is a language in which any test can hold subtests.
type nesting struct{ lang.Language }

func owner(string) lang.Language { return nesting{} }

func (nesting) Within(parent model.Test, rest string) (model.Test, bool) {
	parent.Name += strings.ReplaceAll(rest, " ", "_")
	return parent, rest[0] == '/'
}

func listed() (tests []model.Test) {
	for _, id := range []string{
		"fee_test.go::TestFee", "zone/fee_test.go::TestFee", "fee_test.go::TestRows", "fee_test.go::TestRows/by_air",
		"fee_test.go::TestTestRows", "os_plan9_test.go::TestPaths", "os_test.go::TestPaths",
	} {
		file, name, _ := strings.Cut(id, "::")
		test := model.Test{File: file, Name: name}
		if strings.Contains(file, "plan9") {
			test.Excluded = "it is for another system"
		}
		tests = append(tests, test)
	}
	return tests
}

func TestResolveTakesAnExactIDOrAUniqueEnd(t *testing.T) {
	for id, want := range map[string]string{
		"fee_test.go::TestFee":        "fee_test.go::TestFee",
		"./zone/fee_test.go::TestFee": "zone/fee_test.go::TestFee",
		"TestRows":                    "fee_test.go::TestRows",
		"by_air":                      "fee_test.go::TestRows/by_air",
		"TestRows/by air":             "fee_test.go::TestRows/by_air",
		"TestRows/made at run time":   "fee_test.go::TestRows/made_at_run_time",
		"Paths":                       "os_test.go::TestPaths",
		"os_plan9_test.go::TestPaths": "os_plan9_test.go::TestPaths",
	} {
		if got, err := resolve(listed(), id, owner); err != nil || got.ID() != want {
			t.Errorf("Resolve(%q) = %q, %v; want %q", id, got.ID(), err, want)
		}
	}
}

func TestResolveNeverGuesses(t *testing.T) {
	for _, c := range []struct {
		id, hint  string
		ambiguous bool
	}{
		{"TestFee", "zone/fee_test.go::TestFee", true},
		{"TestFee/row", "zone/fee_test.go::TestFee/row", true},
		{"TestRws", "fee_test.go::TestRows", false},
		{"other_test.go::TestRows", "fee_test.go::TestRows", false},
		{"", "fee_test.go::TestFee", false},
	} {
		_, err := resolve(listed(), c.id, owner)
		var missing *NoSuchTest
		if !errors.As(err, &missing) || missing.Ambiguous != c.ambiguous || !slices.Contains(missing.Hints, c.hint) {
			t.Errorf("Resolve(%q): %v; want the hint %s", c.id, err, c.hint)
		}
	}
}
