package source

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/testdata/jstools"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

type project = memtree.Tree

func parser(t *testing.T) GetParser {
	p := jstools.Parser(t)
	return func() (js.Parser, error) { return p, nil }
}

func read(t *testing.T, text string) *File {
	t.Helper()
	x := NewIndex(project{"a.test.tsx": text})
	if err := x.Read(t.Context(), parser(t), "a.test.tsx"); err != nil {
		t.Fatal(err)
	}
	return x.File("a.test.tsx")
}

func TestEveryWayToDeclareATestIsListed(t *testing.T) {
	t.Parallel()
	file := read(t, `import { test as check } from "vitest";
const withDB = check.extend({ db: 1 });
describe.each([1])("size %i", (n) => {
  it.concurrent.each<number>([2])("row $a.b 100%%", () => {});
  for (const name of names) it(`+"`case ${name}`"+`, async () => { await it("inner", () => {}) });
});
withDB("fixture " + "two", () => <b />);
check.skipIf(slow)("gated", helper(1));
test.todo("later");
describe("shared", () => { sharedSuite(make) });
/x/.test("no test"); it.next(1, 2);`)
	var got []string
	for _, test := range file.Tests {
		got = append(got, test.Name)
	}
	want := []string{"size %i > row $a.b 100%%", "size %i > case ${name}", "fixture two", "gated", "later", "shared > *"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestARecordGoesToTheTestThatDeclaredIt(t *testing.T) {
	t.Parallel()
	file := read(t, `test("adds 1", () => {});
test.each([2])("adds %i", () => {});
for (const a of as) test(a, () => {});
for (const b of bs) test(b, () => {});
function shared() { it("works", () => {}) }`)
	for _, c := range []struct {
		name string
		line int
		want string
	}{
		{"adds 1", 0, "adds 1"}, {"adds 1", 2, "adds %i"}, {"adds 2", 0, "adds %i"},
		{"other", 4, "${b}"}, {"other", 0, ""}, {"one > two > works", 0, "works"},
	} {
		var got string
		if owner := file.Owner(c.name, c.line); owner != nil {
			got = owner.Name
		}
		if got != c.want {
			t.Errorf("%+v went to %q", c, got)
		}
	}
}

var suite = project{
	"a.test.js": `import { make, other } from "./test/helpers";
import { f } from "./a";
const ROWS = [1];
const wrap = (n) => make(n);
test.each(ROWS)("table %i", (n) => f(n));
test("helper", () => wrap(1));
test("other helper", () => other());
test("fixture", () => read("test/fixtures/in.json"));
test("second fixture", () => read("test/fixtures", "two.json"));
test("folder", () => readdir("test/fixtures"));
describe("group", () => {
  beforeEach(() => reset(1));
  it("hooked", () => expect(f()).toMatchSnapshot());
});`,
	"a.js":                         "export const f = () => 1",
	"test/helpers.js":              "const base = 1;\nexport const make = (n) => n + base;\nexport const other = () => 0;",
	"test/fixtures/in.json":        "1",
	"test/fixtures/two.json":       "2",
	"__snapshots__/a.test.js.snap": "exports[`group hooked: hint 1`] = `1`;",
}

func TestATestIsTouchedThroughAllThatItUsesAndNothingElse(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, find, replace, want string }{
		{"a.test.js", "[1]", "[1, 2]", "table %i"},
		{"a.test.js", "make(n)", "make(n, n)", "helper"},
		{"a.test.js", "reset(1)", "reset(2)", "group > hooked"},
		{"a.test.js", `"./a";`, "'./a' // The subject.", ""},
		{"a.test.js", "{ f }", "{ f, unused }", ""},
		{"test/helpers.js", "base = 1", "base = 2", "helper"},
		{"test/fixtures/in.json", "1", "3", "fixture, folder"},
		{"__snapshots__/a.test.js.snap", "`1`", "`2`", "group > hooked"},
	} {
		after := maps.Clone(suite)
		after[c.file] = strings.Replace(after[c.file], c.find, c.replace, 1)
		x := NewIndex(after)
		touched, err := x.Touched(t.Context(), parser(t), []string{"a.test.js"}, Diff{NewIndex(suite), []string{c.file}, x.TestSide})
		var got []string
		for _, test := range touched {
			got = append(got, test.Name)
		}
		if strings.Join(got, ", ") != c.want || err != nil {
			t.Errorf("%+v touched %q, with the error %v", c, got, err)
		}
	}
}

func TestImportsAreFollowedThroughPathsAliasesAndPackages(t *testing.T) {
	t.Parallel()
	x := NewIndex(project{
		"app/package.json":   `{"dependencies": {"left-pad": "1"}}`,
		"app/a.test.ts":      "import {\n  a,\n} from './src/a.js'\nimport pad from 'left-pad'\n// import './unused'",
		"app/cli.test.ts":    "import { spawn } from 'node:child_process'",
		"app/src/a.ts":       "export * from '@/b'; const lib = require('@shop/lib/deep')",
		"app/src/b/index.ts": "", "app/unused.ts": "", "lib/package.json": `{"name": "@shop/lib"}`, "lib/deep.js": "",
	})
	files, open := x.Closure("app/a.test.ts")
	if diff := cmp.Diff([]string{"app/a.test.ts", "app/src/a.ts", "app/src/b/index.ts", "lib/deep.js"}, files); diff != "" || open {
		t.Errorf("open is %t\n%s", open, diff)
	}
	if _, open := x.Closure("app/cli.test.ts"); !open {
		t.Error("a test that starts a process may use any file")
	}
}

func TestAFrameworksNameInAStringPutsNoFileOnTheTestSide(t *testing.T) {
	t.Parallel()
	x := NewIndex(project{
		"template.ts": "export const text = \"import { test } from 'vitest'\"", "support.ts": "import { vi } from 'vitest'", "latest.ts": "",
	})
	for file, want := range map[string]bool{"template.ts": false, "latest.ts": false, "support.ts": true, "vitest.config.mts": true, "__mocks__/fs.js": true} {
		if x.TestSide(file) != want {
			t.Errorf("%s: test side is %t", file, !want)
		}
	}
}

func TestForwardedExportsAreSupplied(t *testing.T) {
	t.Parallel()
	p := project{"index.ts": "export * from './a'", "a.ts": "export const a = 1; export * from './index'", "c.cjs": "make(exports)"}
	x := NewIndex(p)
	if err := x.Read(t.Context(), parser(t), p.Paths()...); err != nil {
		t.Fatal(err)
	}
	got := []bool{x.Supplies("index.ts", "a"), x.Supplies("index.ts", "b"), x.Supplies("c.cjs", "b")}
	if !slices.Equal(got, []bool{true, false, true}) {
		t.Errorf("got %v", got)
	}
}
