package golang_test

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject/golang"
)

// Each subject also gets a function New, which TestIt calls. After the revert, the condition must hold.
var reverts = map[string]struct {
	base, subject files
	holds         string
	partial       bool
}{
	"a body, its imports and a removed helper": {
		base: files{
			"a.go":    shop(`import "strconv"`, `func F() string { return up("a") + strconv.Itoa(1) }`),
			"gone.go": shop(`import "strings"`, "func up(s string) string { return strings.ToUpper(s) }"),
		},
		subject: files{"a.go": shop(`import "fmt"`, `func F() string { return fmt.Sprint(1) }`)},
		holds:   `F() == "A1"`,
	},
	"a moved function and a variable that became a constant": {
		base:    files{"a.go": shop("var (\n\tV = 1\n\tW = 2\n)", "func F() int { return V }")},
		subject: files{"a.go": shop("const V = 5", "var W = 2"), "b.go": shop("func F() int { return V + 1 }")},
		holds:   "F() == 1"},
	"the same name for another path": {
		base: files{
			"a.go":         shop(`import "shop/one/lib"`, "var V = lib.N"),
			"one/lib/l.go": "package lib\n\nconst N = 1\n",
		},
		subject: files{
			"a.go":         shop(`import "shop/two/lib"`, "var V = lib.N", "var W = lib.N"),
			"one/lib/l.go": "package lib\n\nconst N = 1\n",
			"two/lib/l.go": "package lib\n\nconst N = 2\n",
		},
		holds: "V == 1 && W == 2",
	},
	"only the signature that the test needs stays": {
		base: files{
			"a.go": shop(
				"func F() int { return 1 }", "func G() int { return F() }", "func H() int { return 1 }",
				"func K() int { return H() }",
			),
		},
		subject: files{
			"a.go": shop(
				"func F(n int) int { return n }", "func G() int { return F(2) }", "func H(n int) int { return n }",
				"func K() int { return H(2) }",
			),
		},
		holds:   "F(7) == 7 && G() == 2 && K() == 1",
		partial: true,
	},
	"a field that a new method needs": {
		base: files{"a.go": shop("type T struct{ a int }", "func (T) Old() int { return 1 }")},
		subject: files{
			"a.go": shop(
				"type T struct{ a, b int }", "func (T) Old() int { return 2 }", "func (t T) B() int { return t.b }",
			),
		},
		holds:   "T{}.Old() == 1",
		partial: true,
	},
	"a constant added within an iota group": {
		base:    files{"a.go": shop("const (\n\tA = iota\n\tB\n\tC\n)")},
		subject: files{"a.go": shop("const (\n\tA = iota\n\tX\n\tB\n\tC\n)")},
		holds:   "A == 0 && B == 1 && C == 2 && X > C", partial: true},
	"several inits": {
		base: files{
			"a.go": shop("var s string", `func init() { s += "a" }`, `func init() { s += "b" }`),
			"b.go": shop(`func init() { s += "c" }`),
		},
		subject: files{"a.go": shop("var s string", `func init() { s += "a" }`, `func init() { s += "x" }`)},
		holds:   `s == "abc"`,
	},
	"twins for other systems": {
		base: files{
			"a.go":       "//go:build !plan9\n\n" + shop("func F() int { return 1 }"),
			"a_plan9.go": shop("func F() int { return 8 }"),
		},
		subject: files{
			"b.go":       "//go:build !plan9\n\n" + shop("func F() int { return 2 }"),
			"a_plan9.go": shop("func F() int { return 9 }"),
		},
		holds: "F() == 1",
	},
	"embedded files": {
		base: files{"old.txt": "old", "a.go": shop(`import _ "embed"`, "//go:embed old.txt\nvar S string")},
		subject: files{
			"new.txt": "new",
			"n.txt":   "n",
			"a.go":    shop(`import _ "embed"`, "//go:embed new.txt\nvar S string", "//go:embed n.txt\nvar N string"),
		},
		holds: `S == "old" && N == "n"`,
	},
	"a dot import and a blank one": {
		base: files{
			"a.go": shop(`import . "strings"`, `import _ "image/gif"`, `func F() string { return ToUpper("a") }`),
		},
		subject: files{"a.go": shop(`import . "strconv"`, `func F() string { return Itoa(1) }`)},
		holds:   `F() == "A"`,
	},
	"an old body whose import a new declaration's name takes": {
		base:    files{"a.go": shop(`import "path"`, `func F() string { return path.Base("a/b") }`)},
		subject: files{"a.go": shop(`const path = "c"`, `func F() string { return path }`)},
		holds:   `F() == "b"`},
	"a removed type with its methods": {
		base:    files{"a.go": shop("type t int", "func (t) n() int { return 1 }", "func F() int { return t(0).n() }")},
		subject: files{"a.go": shop("func F() int { return 2 }")},
		holds:   "F() == 1"},
	"a removed package": {
		base: files{
			"a.go":     shop(`import "shop/lib"`, "var V = other.N"),
			"lib/l.go": "package other\n\nconst N = 1\n",
		},
		subject: files{"a.go": shop("var V = 2")},
		holds:   "V == 1",
	},
	"an old file that does not parse": {
		base:    files{"a.go": shop("var V = 1"), "b.go": shop("var W = <<")},
		subject: files{"a.go": shop("var V = 2"), "b.go": shop("var W = 2")},
		holds:   "V == 1 && W == 2", partial: true},
	"another package": {
		base: files{
			"a.go":     shop(`import "shop/lib"`, "var V = lib.F()"),
			"lib/l.go": "package lib\n\nfunc F() int { return 1 }\n",
		},
		subject: files{
			"a.go":     shop(`import "shop/lib"`, "var V = lib.F(2)"),
			"lib/l.go": "package lib\n\nfunc F(n int) int { return n }\n",
		},
		holds: "V == 1",
	},
}

func TestOldBodiesIsTheFullestRevertThatBuilds(t *testing.T) {
	t.Parallel()
	for name, c := range reverts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			subject := module(c.subject)
			subject["new.go"] = shop("func New() bool { return true }")
			subject["a_test.go"] = tests("TestIt: New() && " + c.holds)
			d, partial, err := golang.OldBodies(
				t.Context(), workspace(t, subject), change(module(c.base), subject), []string{"TestIt"},
			)
			must(t, err)
			if got := subject.with(t, d).results(t, "."); got != "PASS:TestIt" || partial != c.partial {
				t.Errorf("got %s, and partial is %v, with %v", got, partial, subject.with(t, d))
			}
		})
	}
}

func TestAnotherTestDoesNotHoldTheRevertBack(t *testing.T) {
	t.Parallel()
	base := files{
		"sub/go.mod": "module shop\n",
		"sub/a.go":   shop("func F() int { return 1 }", "func G() int { return F() }"),
	}
	subject := files{
		"sub/go.mod": "module shop\n",
		"sub/a.go": strings.ReplaceAll(
			shop("const  Two=2", "func F(n int) int { return n }", "func G() int {\n\treturn F(2)\n}"), "\n", "\r\n",
		),
		"sub/a_test.go": tests("TestF: F(1) == 1", "TestG: G() == Two"),
	}
	c := change(base, subject)
	c.Package = "sub"
	d, partial, err := golang.OldBodies(t.Context(), workspace(t, subject), c, []string{"TestG"})
	must(t, err)
	if got := subject.with(t, d).results(t, "sub"); got != "FAIL:TestG" || partial {
		t.Errorf("got %s, and partial is %v", got, partial)
	}
	want := "package shop\r\n\r\nconst  Two=2\r\n\r\nfunc F() int { return 1 }\r\n\r\nfunc G() int { return F() }\r\n"
	if got := subject.with(t, d)["sub/a.go"]; got != want {
		t.Errorf("got %q", got)
	}
}

func TestRenamesMovesCommentsAndNewPackagesLeaveNothingToRevert(t *testing.T) {
	t.Parallel()
	base := module(files{"a.go": shop("func Price() int { return 1 }", "func G() int { return 2 }")})
	subject := module(files{
		"a.go": shop(
			"func Cost() int { return 1 }",
		),
		"b.go":        shop("// G is two.\nfunc G() int {\n\treturn 2 // Two.\n}"),
		"a_test.go":   tests("TestIt: Cost() == 1"),
		"cmd/main.go": "package main\n\nfunc main() {}\n",
	})
	d, partial, err := golang.OldBodies(t.Context(), workspace(t, subject), change(base, subject), []string{"TestIt"})
	if err != nil || partial || len(d.Edits) > 0 {
		t.Errorf("got %v, partial %v, error %v", d, partial, err)
	}
}

func TestARevertReachesAnotherModuleOfAWorkspace(t *testing.T) {
	t.Parallel()
	tree := func(lib string) files {
		return files{
			"go.work":       "go 1.21\n\nuse ./app\n\nuse ./lib\n",
			"app/go.mod":    "module shop\n",
			"lib/go.mod":    "module lib\n",
			"lib/l.go":      "package lib\n\n" + lib,
			"app/a_test.go": tests(`import "lib"`, "TestIt: lib.F() == lib.Two"),
		}
	}
	subject := tree("const Two = 2\n\nfunc F() int { return Two }\n")
	c := change(tree("func F() int { return 1 }\n"), subject)
	c.Package = "app"
	d, partial, err := golang.OldBodies(t.Context(), workspace(t, subject), c, []string{"TestIt"})
	must(t, err)
	if got := subject.with(t, d).results(t, "app"); got != "FAIL:TestIt" || partial {
		t.Errorf("got %s, and partial is %v", got, partial)
	}
}
