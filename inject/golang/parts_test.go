package golang_test

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject/golang"
)

const beforeParts = `package shop

import "strings"

func F(s string) string {
	s = strings.ToUpper(s)
	s += "-"
	// Old words.
	s += "-"
	s += tail()
	s += "-"
	return s
}

func tail() string { return "t" }
`

const afterParts = `package shop

import "strconv"

func F(s string) string {
	n := 1
	s += "-"
	// New words.
	s += "-"
	s += strconv.Itoa(n)
	s += "-"
	return s
}

func New() int { return 1 }
`

func TestEachPartIsUndoneAloneAndNamedByItsFirstEdit(t *testing.T) {
	t.Parallel()
	subject := module(
		files{"a.go": afterParts, "a_test.go": tests(`TestOld: F("a") == "a--t-"`, "TestNew: New() == 1")},
	)
	parts, err := golang.Parts(change(module(files{"a.go": beforeParts}), subject))
	must(t, err)
	var lines []int
	for _, part := range parts {
		lines = append(lines, 1+strings.Count(afterParts[:part.Edits[0].Start], "\n"))
	}
	if len(lines) != 3 || lines[0] != 6 || lines[1] != 10 || lines[2] != 15 {
		t.Fatalf("the parts are at lines %v", lines)
	}
	if got := subject.with(t, parts[0])["a.go"]; !strings.Contains(got, `import "strings"`) {
		t.Errorf("the old import is missing from\n%s", got)
	}
	for i, want := range map[int]string{1: "PASS:TestOld PASS:TestNew", 2: "FAIL:TestOld FAIL:TestNew"} {
		if got := subject.with(t, parts[i]).results(t, "."); got != want {
			t.Errorf("part %d: got %s", i, got)
		}
	}
}

func TestHunksThatOpenAndCloseABlockAreOnePart(t *testing.T) {
	base := files{"a.go": shop("func F(n int) {\n\tprintln(n)\n}")}
	subject := files{"a.go": shop("func F(n int) {\n\tif n > 0 {\n\t\tprintln(n)\n\t}\n}")}
	parts, err := golang.Parts(change(base, subject))
	must(t, err)
	if len(parts) != 1 || strings.Contains(subject.with(t, parts[0])["a.go"], "if") {
		t.Errorf("got %v", parts)
	}
}
