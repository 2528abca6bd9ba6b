package source_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardprobe/guardprobe/probe/internal/runner/gotest/source"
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
			var got []string
			for _, test := range source.NewIndex(subject).Touched(source.NewIndex(base), []string{c.file}) {
				got = append(got, test.Name)
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %v, want %q", got, c.want)
			}
		})
	}
}

func TestMovedTestsAreNotTouched(t *testing.T) {
	base, subject := project(t), project(t)
	subject["moved_test.go"] = subject["fee_test.go"]
	delete(subject, "fee_test.go")
	if got := source.NewIndex(subject).Touched(source.NewIndex(base), []string{"fee_test.go", "moved_test.go"}); len(got) > 0 {
		t.Errorf("%d tests count as touched", len(got))
	}
}
