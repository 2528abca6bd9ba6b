package golang

import (
	"encoding/json"
	"testing"
)

func TestAFileKeepsItsSitesWhateverElseIsAudited(t *testing.T) {
	earlier := parseRanges(nil)
	earlier.first("a.go", 10)
	want := earlier.first("b.go", 5)
	data, err := json.Marshal(earlier.byFile)
	if err != nil {
		t.Fatal(err)
	}
	later := parseRanges(data)
	if grown := later.first("a.go", 11); grown < want+5 {
		t.Errorf("a file that has grown starts at %d, and so runs into the next", grown)
	}
	if got := later.first("b.go", 5); got != want {
		t.Errorf("an unchanged file starts at %d, and started at %d", got, want)
	}
}

func TestNoStoredRangesMakeTwoFilesShareASite(t *testing.T) {
	for _, stored := range []string{
		`{"a.go": {"First": 0, "Count": 10}, "b.go": {"First": 9, "Count": 10}}`,
		`{"a.go": {"First": -5, "Count": 10}}`,
		`{"a.go": {"First": 9223372036854775800, "Count": 10}}`,
		`{"a.go": {"First": 0, "Count": 10}, "b.go": {"First": 10, "Count": -10}}`,
		`{"a.go": `,
	} {
		r := parseRanges([]byte(stored))
		a, b := r.first("a.go", 10), r.first("b.go", 10)
		if min(a, b) < 0 || max(a, b) > mostRemembered || max(a, b)-min(a, b) < 10 {
			t.Errorf("after %s, files of ten sites start at %d and %d", stored, a, b)
		}
	}
}
