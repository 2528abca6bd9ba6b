package golang

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

type tree = memtree.Tree

func project(t *testing.T) tree {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/project.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := tree{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

func TestTestSideIsWhatOnlyTestsUse(t *testing.T) {
	index := source.NewIndex(project(t))
	for file, want := range map[string]bool{
		"fee.go":                  false,
		"fee_test.go":             true,
		"rates.csv":               false, // The source embeds it.
		"golden.txt":              true,  // Only a test does.
		"internal/check/check.go": true,
		"internal/units/units.go": false, // Only tests import it, but it uses no test framework.
		"feetest/feetest.go":      false, // A published testing library, with tests of its own.
	} {
		if got := index.TestSide(file); got != want {
			t.Errorf("TestSide(%s) = %t", file, got)
		}
	}
}

func TestAPackageThatMakesUpDataIsGuardedIfItIsTheModuleOrHasTests(t *testing.T) {
	const fakes = "package p\n\nimport _ \"github.com/jaswdr/faker\"\n"
	index := source.NewIndex(tree{
		"go.mod": "module m\n", "p.go": fakes, "samples/p.go": fakes,
		"internal/seed/p.go": fakes, "internal/seed/p_test.go": "package p\n",
		"tests/p_test.go": "package p\n\nimport (\n\t_ \"m\"\n\t_ \"m/internal/seed\"\n\t_ \"m/samples\"\n)\n",
	})
	for file, want := range map[string]bool{"p.go": false, "internal/seed/p.go": false, "samples/p.go": true} {
		if got := index.TestSide(file); got != want {
			t.Errorf("TestSide(%s) = %t", file, got)
		}
	}
}

func TestTouchedFollowsHelpersTablesAndFixtures(t *testing.T) {
	for name, c := range map[string]struct{ file, old, new, want string }{
		"body":           {"fee_test.go", "Fee(1)", "Fee(2)", "TestPlain"},
		"new test":       {"fee_test.go", "func TestPlain", "func TestNew(t *testing.T) {}\nfunc TestPlain", "TestNew"},
		"comment":        {"fee_test.go", "{ Fee(1) }", "{\n// Light.\nFee(1)\n}", ""},
		"table":          {"fee_test.go", "{10, 20}", "{10, 20, 30}", "TestTable"},
		"method":         {"fee_test.go", "return 5", "return 6", "TestMethod"},
		"helper package": {"internal/check/check.go", "t.Fail()", "t.FailNow()", "TestHelped"},
		"embedded file":  {"golden.txt", "400", "500", "TestGolden"},
		"fixture":        {"testdata/zones.json", "[]", "[1]", "TestFixture"},
		"example output": {"fee_test.go", "Output: 400", "Output: 500", "ExampleFee"},
		"set-up":         {"feetest/feetest_test.go", "m.Run()", "println(); m.Run()", "TestOwn"},
	} {
		t.Run(name, func(t *testing.T) {
			base, subject := project(t), project(t)
			if subject[c.file] = strings.Replace(base[c.file], c.old, c.new, 1); subject[c.file] == base[c.file] {
				t.Fatal("the edit changes nothing")
			}
			if got := touched(t, base, subject, c.file); got != c.want {
				t.Errorf("got %v, want %q", got, c.want)
			}
		})
	}
}

func TestDataOfAPackageTouchesItsUsersUnlessATestNamesIt(t *testing.T) {
	base := tree{
		"go.mod":                         "module example.com/shop\n",
		"internal/zone.go":               "package internal\n\nvar Zone int\n",
		"internal/suite/suite.go":        "package suite\n\nfunc Run(...string) {}\n",
		"internal/suite/tests/ok/a.json": "1",
		"internal/suite/tests/ok/b.json": "1",
		"internal/suite/tests/ok/c.json": "1",
		"shop_test.go": `package shop

import (
	"testing"

	"example.com/shop/internal"
	"example.com/shop/internal/suite"
)

func TestZone(t *testing.T) { _ = internal.Zone }
func TestAllBut(t *testing.T) { suite.Run("ok", "ok/c.json") }
func TestOne(t *testing.T) { suite.Run("ok/b.json") }
`,
	}
	for name, want := range map[string]string{"a.json": "TestAllBut TestOne", "b.json": "TestOne"} {
		file := "internal/suite/tests/ok/" + name
		subject := maps.Clone(base)
		subject[file] = "2"
		if got := touched(t, base, subject, file); got != want {
			t.Errorf("%s touches %q, want %q", name, got, want)
		}
	}
}

func TestMovedTestsAreNotTouched(t *testing.T) {
	base, subject := project(t), project(t)
	subject["moved_test.go"] = subject["fee_test.go"]
	delete(subject, "fee_test.go")
	if got := touched(t, base, subject, "fee_test.go", "moved_test.go"); got != "" {
		t.Errorf("%s count as touched", got)
	}
}

// read returns Go for a tree, and an index with some files loaded.
func read(t *testing.T, files tree, paths ...string) (*language, *outline.Index) {
	t.Helper()
	l := New(lang.Project{Tree: files}).(*language)
	sides := &outline.Sides{Tree: files, Languages: []lang.Language{l}}
	index := outline.NewIndex(files, l, sides.Side)
	if err := index.Load(t.Context(), nil, paths...); err != nil {
		t.Fatal(err)
	}
	return l, index
}

func touched(t *testing.T, base, subject tree, changed ...string) string {
	t.Helper()
	diff := outline.Diff{Data: changed}
	if strings.HasSuffix(changed[0], ".go") {
		diff = outline.Diff{Code: changed}
	}
	testFiles := slices.DeleteFunc(subject.Paths(), func(file string) bool { return !source.IsTest(file) })
	l, now := read(t, subject, append(testFiles, diff.Code...)...)
	_, diff.Base = read(t, base, diff.Code...)
	diff.Now = now
	var tests []model.Test
	for _, file := range testFiles {
		for _, test := range l.testsIn(file) {
			tests = append(tests, test.Test)
		}
	}
	var names []string
	for _, test := range outline.Chosen(diff.Touched(tests)) {
		names = append(names, test.Name)
	}
	return strings.Join(names, " ")
}

func TestOnlyLayoutAndCommentsLeaveCodeTheSame(t *testing.T) {
	for _, c := range []struct {
		before, after string
		same          bool
	}{
		{"func f() { g(1, 2) }", "// f calls g.\nfunc f() {\n\tg(\n1,\n2,\n)\n}", true},
		{"func f() {}", "//go:noinline\nfunc f() {}", false},
		{"func f() { x := 1 }", "func f() { x = 1 }", false},
		{"var x = 1", `var x = "1"`, false},
		{"var x = 1", "const x = 1", false},
		{"var x = a[1:]", "var x = a[:1]", false},
		{"var x = a[1]", "var x = a[1:]", false},
		{"var x = f(a)", "var x = f(a...)", false},
		{"var x = (a + b) * c", "var x = a + b*c", false},
		{"var x chan int", "var x <-chan int", false},
		{"type t u", "type t = u", false},
		{"type t struct{ a int `x` }", "type t struct{ a int `y` }", false},
		{"func f(int)", "func f() int", false},
		{"func f() { go g() }", "func f() { defer g() }", false},
		{"func f() { for { break a } }", "func f() { for { break b } }", false},
	} {
		_, before := read(t, tree{"a.go": "package a\n" + c.before}, "a.go")
		_, after := read(t, tree{"a.go": "package a\n" + c.after}, "a.go")
		if before.File("a.go").Root == nil || outline.SameCode(before, after, "a.go") != c.same {
			t.Errorf("%q and %q: want same to be %t", c.before, c.after, c.same)
		}
	}
}

func TestIgnoreDirectivesLeaveFoldersOut(t *testing.T) {
	index := source.NewIndex(tree{"go.mod": "module a\n\nignore (\n./top\nanywhere\n)\n"})
	for dir, want := range map[string]bool{
		".": false, "top": true, "top/in": true, "topic": false, "in/top": false, "in/anywhere": true,
	} {
		if got := index.Ignored(dir); got != want {
			t.Errorf("Ignored(%s) = %t", dir, got)
		}
	}
}

func TestAGeneratedMockIsOfTheTestSideWhereverItLies(t *testing.T) {
	for generator, want := range map[string]bool{
		"MockGen.": true, "mockery v2.53.0.": true, "counterfeiter.": true, "moq;": true,
		"http://github.com/gojuno/minimock (v3).": true, "stringer -type Mock;": false,
		"example.com/mockery/cmd/routes.": false,
	} {
		code := "// Code generated by " + generator + " DO NOT EDIT.\n\npackage p\n"
		if got := source.NewIndex(tree{"go.mod": "module m\n", "p.go": code}).TestSide("p.go"); got != want {
			t.Errorf("for %q it is %t", generator, got)
		}
	}
}
