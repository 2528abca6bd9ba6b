package source

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
	"github.com/guardprobe/guardprobe/testdata/jstools"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

type project = memtree.Tree

func read(t *testing.T, text string) *titled.File {
	t.Helper()
	x := NewIndex(project{"a.test.tsx": text})
	if err := x.Read(t.Context(), jstools.Parser(t), "a.test.tsx"); err != nil {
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

func TestASnapshotBelongsToItsOwnTest(t *testing.T) {
	t.Parallel()
	const own = "exports[`group hooked: hint 1`] = `1`"
	stored := project{"__snapshots__/a.test.js.snap": own + ";\nexports[`group hooked twice 1`] = `2`;"}
	test := read(t, `describe("group", () => it("hooked", () => {}))`).Tests[0]
	if got := Snapshots(stored, "a.test.js", test); got != own {
		t.Errorf("got %q", got)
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
	want := []string{"app/a.test.ts", "app/src/a.ts", "app/src/b/index.ts", "lib/deep.js"}
	if diff := cmp.Diff(want, files); diff != "" || open {
		t.Errorf("open is %t\n%s", open, diff)
	}
	if _, open := x.Closure("app/cli.test.ts"); !open {
		t.Error("a test that starts a process may use any file")
	}
}

func TestTheFolderOfAPackageStandsForItsMainFile(t *testing.T) {
	t.Parallel()
	x := NewIndex(project{"package.json": `{"main": "lib/kit"}`, "lib/kit.js": "", "index.js": ""})
	if got := x.Resolve("test/a.js", ".."); got != "lib/kit.js" {
		t.Errorf("it is %q", got)
	}
}

func TestAFrameworksNameInAStringPutsNoFileOnTheTestSide(t *testing.T) {
	t.Parallel()
	x := NewIndex(project{
		"template.ts": "export const text = \"import { test } from 'vitest'\"",
		"support.ts":  "import { vi } from 'vitest'", "latest.ts": "",
	})
	for file, want := range map[string]bool{
		"template.ts": false, "latest.ts": false, "support.ts": true,
		"vitest.config.mts": true, "__mocks__/fs.js": true,
	} {
		if x.TestSide(file) != want {
			t.Errorf("%s: test side is %t", file, !want)
		}
	}
}

func TestAFileSnapshotIsOnTheTestSide(t *testing.T) {
	t.Parallel()
	x := NewIndex(project{
		"src/a.test.ts": "expect(a).toMatchFileSnapshot('./page.html');\nexpect(b).toMatchFileSnapshot(`./output/${kg}.txt`);\n" +
			"expect(c).toMatchFileSnapshot(`./${kg}.txt`);\nimport './fee';\n" +
			"// .toMatchFileSnapshot('./fee.ts') .toMatchFileSnapshot('./rates.json')",
		"src/fee.ts": "readFileSync('src/rates.json');",
	})
	for file, want := range map[string]bool{
		"src/page.html": true, "src/output/1.txt": true, "src/output/2.js": true,
		"src/style.css": false, "src/fee.ts": false, "src/rates.json": false,
	} {
		if x.TestSide(file) != want {
			t.Errorf("%s: test side is %t", file, !want)
		}
	}
}
