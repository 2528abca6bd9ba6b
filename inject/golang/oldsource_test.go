package golang_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/inject/golang"
)

func TestOldSourceLeavesOutOnlyWhatCannotBuild(t *testing.T) {
	t.Parallel()
	const old = "TestOld: F() == 2"
	for name, c := range map[string]struct {
		both, subject    files
		leftOut, results string
	}{
		"through a helper, with its import": {
			subject: files{"a_test.go": tests(`import "strconv"`, `func text() string { return strconv.Itoa(New()) }`,
				`TestNew: text() == "3"`, old)},
			leftOut: "TestNew", results: "FAIL:TestOld"},
		"an external test and a helper package": {
			both: files{"kit/kit.go": "package kit\n\nimport \"shop\"\n\nfunc N() int { return shop.New() }\n\n" +
				"func F() int { return shop.F() }\n"},
			subject: files{"a_test.go": strings.Replace(tests(`import "shop/kit"`, "TestNew: kit.N() == 3",
				"TestOld: kit.F() == 2"), "package shop", "package shop_test", 1)},
			leftOut: "TestNew", results: "FAIL:TestOld"},
		"a package that the base lacks": {
			subject: files{"lib/l.go": "package lib\n\nconst N = 1\n",
				"a_test.go": tests(`import "shop/lib"`, "TestNew: lib.N == 1", old)},
			leftOut: "TestNew", results: "FAIL:TestOld"},
		"a method takes its type's users": {
			subject: files{"a_test.go": tests(`import "fmt"`, "type fake struct{}",
				`func (fake) String() string { return fmt.Sprint(New()) }`, `TestNew: fmt.Sprint(fake{}) == "3"`, old)},
			leftOut: "TestNew", results: "FAIL:TestOld"},
		"a name that the old source declares too": {
			subject: files{"a_test.go": tests("func was() int { return 7 }", "TestNew: was() == 7", old)},
			leftOut: "TestNew", results: "FAIL:TestOld"},
		"an embedded file that the base lacks": {
			subject: files{"new.txt": "x",
				"a_test.go": tests(`import _ "embed"`, "//go:embed new.txt\nvar text string", `TestNew: text == "x"`,
					old)},
			leftOut: "TestNew", results: "FAIL:TestOld"},
		"an init": {
			subject: files{"a_test.go": tests("func init() { New() }", old)}, leftOut: "TestOld"},
		"a variable with side effects": {
			subject: files{"a_test.go": tests("var _ = New()", old)}, leftOut: "TestOld"},
		"TestMain": {
			subject: files{"a_test.go": tests("func TestMain(m *testing.M) { New(); m.Run() }", old)},
			leftOut: "TestOld"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			base, subject := module(c.both), module(c.both)
			base["a.go"] = shop("func F() int { return 1 }", "func was() int { return 0 }")
			subject["a.go"], subject["b.go"] = shop("func F() int { return 2 }"), shop("func New() int { return 3 }")
			maps.Copy(subject, c.subject)
			d, leftOut, err := golang.OldSource(t.Context(), workspace(t, subject), change(base, subject))
			must(t, err)
			if got := strings.Join(slices.Sorted(maps.Keys(leftOut)), " "); got != c.leftOut {
				t.Errorf("left out %q, want %q", got, c.leftOut)
			}
			if got := subject.with(t, d).results(t, "."); got != c.results {
				t.Errorf("got %q, want %q", got, c.results)
			}
		})
	}
}

func TestEveryTestOfANewPackageIsLeftOut(t *testing.T) {
	t.Parallel()
	subject := module(files{"a.go": shop("func F() {}"), "a_test.go": tests("TestAny: true")})
	_, leftOut, err := golang.OldSource(t.Context(), workspace(t, subject), change(module(nil), subject))
	if err != nil || !leftOut["TestAny"] {
		t.Errorf("left out %v, error %v", leftOut, err)
	}
}

func TestOldVersionsComeBackAndNewDependenciesStayVendored(t *testing.T) {
	t.Parallel()
	code := shop(`import "example.com/dep"`, "func F() int { return dep.N }")
	base := files{
		"go.mod":                      "module shop\n\ngo 1.16\n\nrequire example.com/dep v1.0.0\n",
		"vendor/modules.txt":          "# example.com/dep v1.0.0\n## explicit; go 1.16\nexample.com/dep\n",
		"vendor/example.com/dep/d.go": "package dep\n\nconst N = 1\n",
		"a.go":                        code,
	}
	subject := files{
		"go.mod": "module shop\n\ngo 1.21\n\nrequire (\n" +
			"\texample.com/dep v1.1.0\n\texample.com/kit v1.0.0\n)\n",
		"vendor/modules.txt": "# example.com/dep v1.1.0\n## explicit; go 1.16\nexample.com/dep\n" +
			"# example.com/kit v1.0.0\n## explicit; go 1.16\nexample.com/kit\n",
		"vendor/example.com/dep/d.go": "package dep\n\nconst N = 2\n",
		"vendor/example.com/dep/e.go": "package dep\n\nconst M = N\n",
		"vendor/example.com/kit/k.go": "package kit\n\nconst Two = 2\n",
		"a.go":                        code,
		"a_test.go":                   tests(`import "example.com/kit"`, "TestDep: F() == max(kit.Two, 0)"),
	}
	d, _, err := golang.OldSource(t.Context(), workspace(t, subject), change(base, subject))
	must(t, err)
	if got := subject.with(t, d).results(t, "."); got != "FAIL:TestDep" {
		t.Errorf("got %q", got)
	}
}

func TestOldFilesKeepsTheSumsOfBothSides(t *testing.T) {
	subject := files{"go.sum": "a v2 h1:y\r\nb v1 h1:z\r\n"}
	d, err := golang.OldFiles(change(files{"go.sum": "a v1 h1:x\n"}, subject))
	must(t, err)
	if got := subject.with(t, d)["go.sum"]; got != "a v1 h1:x\r\na v2 h1:y\r\nb v1 h1:z\r\n" {
		t.Errorf("got %q", got)
	}
}
