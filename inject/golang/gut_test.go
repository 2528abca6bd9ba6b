package golang_test

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject/golang"
)

func TestAGuttedFunctionBuildsAndReturnsZeroValues(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ code, gut, zero string }{
		"a parameter shadows its result's package": {
			shop(`import "net/url"`, `func F(url2, url string) (*url.URL, error) { panic(url) }`), "F",
			`func() bool { u, err := F("", ""); return u == nil && err == nil }()`},
		"a generic method": {
			shop(`type Box[T any] struct{ v T }`, `func (b *Box[T]) Get() T { return b.v }`), "(*Box[T]).Get",
			`(&Box[int]{3}).Get() == 0`},
		"named results and an import left unused": {
			shop(`import s "strings"`, `func F() (n int) { return s.Count("aa", "a") }`), "F", `F() == 0`},
		"a package named unlike its path": {
			shop(`import "shop/lib"`, `func F() int { return other.N }`), "F", `F() == 0`},
		"a dot import": {
			shop(`import . "strings"`, `func F() string { return ToUpper("a") }`), "F", `F() == ""`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tree := files{
				"go.mod": "module shop\n\ngo 1.21\n", "lib/l.go": "package other\n\nconst N = 1\n",
				"a.go": c.code, "a_test.go": tests("TestZero: " + c.zero),
			}
			d, err := golang.Gut(tree, "a.go", c.gut)
			must(t, err)
			if got := tree.with(t, d).results(t, "."); got != "PASS:TestZero" {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestGutKeepsEveryOtherByte(t *testing.T) {
	tree := files{
		"a.go": "package shop\r\nvar  x=1 // odd\r\nfunc F( ) string {\r\n\treturn `a\r\nb`\r\n}\r\nvar  y=2\r\n",
	}
	d, err := golang.Gut(tree, "a.go", "F")
	must(t, err)
	want := "package shop\r\nvar  x=1 // odd\r\nfunc F( ) (_ string) { return }\r\nvar  y=2\r\n"
	if got := tree.with(t, d)["a.go"]; got != want {
		t.Errorf("got %q", got)
	}
}

func TestGutOfAnUnknownNameListsTheNearest(t *testing.T) {
	tree := files{"a.go": shop("func Apple() {}", "func (c *Cart) Total() {}")}
	_, err := golang.Gut(tree, "a.go", "Total")
	if err == nil || !strings.Contains(err.Error(), "nearest are: Cart.Total, Apple") {
		t.Errorf("got %v", err)
	}
}

func TestGutNewTakesAddedFunctionsOrElseChangedSignatures(t *testing.T) {
	base := files{
		"a.go": shop(
			"func Moved() int { return 1 }", "func Sig() int { return 2 }", "func Named(a int) int { return a }",
		),
	}
	same := shop("func Sig(int) int { return 2 }", "func Named(b int) int { return b }")
	for added, want := range map[string][2]string{
		"func New() int { return 3 }": {"b.go", "func New() (_ int) { return }"},
		"func init() { Moved() }":     {"a.go", "func Sig(int) (_ int) { return }"},
	} {
		subject := files{"a.go": same, "b.go": shop("func Moved() int { return 1 }", added)}
		d, err := golang.GutNew(change(base, subject))
		must(t, err)
		if got := subject.with(t, d); !strings.Contains(got[want[0]], want[1]) || len(d.Edits) != 2 {
			t.Errorf("with %s: got %v", added, got)
		}
	}
}
