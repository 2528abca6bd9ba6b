package js

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
	"github.com/guardprobe/guardprobe/testdata/jstools"
)

const specimen = `
test("passes", () => {});
test("expects", () => expect("\x1b[1ma").toBe("b"));
test("asserts", () => require("node:assert").equal(1, 2));
test("rejects", () => expect(Promise.resolve(1)).rejects.toThrow());
test("matches", () => expect(1).toMatchInlineSnapshot("2"));
test("crashes", () => null.x);
test("throws", () => { throw new Error("AssertionError is only a word here") });
test("waits", () => new Promise((resolve) => setTimeout(resolve, 2000)), LIMIT);
test.skip("skips", () => {});
`

// nodePrelude gives node the little of expect that the specimen uses.
const nodePrelude = `const { test: declare } = require("node:test"), assert = require("node:assert");
const LIMIT = { timeout: 50 };
const test = Object.assign((name, fn, options) => declare(name, options, fn), { skip: declare.skip });
const expect = (a) => ({ toBe: (b) => assert.equal(a, b), toMatchInlineSnapshot: (b) => assert.equal(a, b),
  rejects: { toThrow: () => assert.rejects(a) } });`

func TestEachRunnersReportTellsAssertionsFromCrashes(t *testing.T) {
	t.Parallel()
	modules := jstools.Runners(t)
	want := map[string]model.State{
		"passes": model.Passed, "expects": model.Failed, "asserts": model.Failed,
		"rejects": model.Failed,
		"matches": model.Failed, "crashes": model.Crashed, "throws": model.Crashed,
		"waits": model.Late,
		"skips": model.Skipped,
	}
	for k, start := range map[kind][]string{
		kindBun: {filepath.Join(modules, ".bin", "bun")}, kindJest: {filepath.Join(modules, ".bin", "jest")},
		kindVitest: {filepath.Join(modules, ".bin", "vitest"), "--globals"}, kindNode: {"node"},
	} {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			script := runSpecimen(t, k, start)
			got := map[string]model.State{}
			for _, r := range script.records {
				got[r.titles[0]] = r.state
			}
			if diff := cmp.Diff(want, got); diff != "" || !script.finished {
				t.Errorf("finished is %t\n%s", script.finished, diff)
			}
		})
	}
}

func runSpecimen(t *testing.T, k kind, start []string) transcript {
	dir, prelude := lang.RealPath(t.TempDir()), "const LIMIT = 50;"
	if k == kindNode {
		prelude = nodePrelude
	}
	file, out := filepath.Join(dir, "a.test.js"), filepath.Join(dir, "report")
	for name, text := range map[string]string{
		file: prelude + specimen, reporterFor(out): string(nodeReporter), filepath.Join(dir, "package.json"): "{}",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	args := tool{setup: setup{kind: k}}.arguments(file, out, "", 0)
	cmd := exec.Command(start[0], append(args, start[1:]...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), asInCI...)
	output, _ := cmd.CombinedOutput()
	data, err := os.ReadFile(out)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return readReport(k, data, file, dir, scratch.Exit{Output: string(output)})
}

func FuzzEveryRecordOfAReportHasAResult(f *testing.F) {
	f.Add([]byte(`{"testResults":[{"name":"a.js",` +
		`"assertionResults":[{"title":"t","status":"failed","failureMessages":["expect(1)"]}]}]}`))
	f.Add([]byte(`<testsuites><testsuite><testsuite name="s"><testcase name="t" line="1">` +
		`<failure type="x"/></testcase></testsuite></testsuite></testsuites>`))
	f.Add([]byte(`{"titles":["a","b"],"failure":"x"}` + "\n" + `{"titles":["a"],"failure":"subtestsFailed"}` + "\n" +
		`{"end":true}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, read := range []transcript{readJestReport(data, "a.js"), readBunReport(data, "", ""), readNodeReport(data)} {
			for _, r := range read.records {
				if r.state == "" {
					t.Errorf("%q has the result %q", r.titles, r.state)
				}
			}
		}
	})
}
