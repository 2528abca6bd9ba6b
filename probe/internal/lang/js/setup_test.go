package js

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

type memoryTree = memtree.Tree

func TestTheRunnerAndItsFolderAreFoundFromTheProject(t *testing.T) {
	script := func(command string) string { return fmt.Sprintf(`{"scripts": {"test": %q}}`, command) }
	const crossEnv = "cross-env TZ=UTC node --experimental-vm-modules node_modules/jest/bin/jest.js -u -c 'a b.js'"
	const indirect = `{"scripts": {"test": "TZ=UTC npm run cover -- --exit", "cover": "nyc mocha --use_strict",
		"test:jest": "jest"}}`
	for _, c := range []struct{ test, manifest, other, setting, want string }{
		{test: `import "vitest"`, other: "vitest.config.ts", want: "{vitest . [] [] []}"},
		{manifest: script("vitest"), other: "p/package.json", want: "{jest p [] [] []}"},
		{other: "bun.lock", want: "{bun . [] [] []}"},
		{test: `import "vitest"`, manifest: script("bun test --preload x -u"), want: "{bun . [] [] [--preload x]}"},
		{manifest: script(crossEnv), want: "{jest . [TZ=UTC] [--experimental-vm-modules] [-c a b.js]}"},
		{test: `require("node:test")`, manifest: script("lint && c8 tsx --test"), want: "{node . [] [--import tsx] []}"},
		{manifest: script("vitest --project unit --ui"), want: "{vitest . [] [] [--project unit]}"},
		{manifest: `{"scripts": {"test": "npx jest", "test:bun": "bun test"}}`, want: "{jest . [] [] []}"},
		{manifest: script("jest --selectProjects a b --verbose src"), want: "{jest . [] [] [--selectProjects a b]}"},
		{manifest: script("vitest --retry=2 src --dom lib"), want: "{vitest . [] [] [--retry=2 --dom]}"},
		{manifest: script("jest"), setting: "vitest", want: "{vitest . [] [] []}"},
		{manifest: script("eslint --env jest . && c8 _mocha -b -R dot -r x t"), want: "{mocha . [] [] [-r x t]}"},
		{manifest: script("mocha p/**.js 'p/**' q/**"), want: "{mocha . [] [] [p/*.js p/** q/**]}"},
		{manifest: indirect, want: "{mocha . [TZ=UTC] [] [--use_strict --exit]}"},
		{manifest: `{"scripts": {"test": "run-s a", "a": "npm test; mocha"}}`, want: "{mocha . [] [] []}"},
		{manifest: script("jasmine"), other: "bun.lock", want: "{  [] [] []}"},
		{test: "import 'node:test'\nimport 'vitest'", manifest: script("vitest"), want: "{vitest . [] [] []}"},
		{test: "import 'node:test'\nimport 'vitest'", manifest: script("node --test"), want: "{node . [] [] []}"},
		{test: `import "ava"`, manifest: script("jest"), want: "{  [] [] []}"},
	} {
		tree := memoryTree{"p/a.test.js": c.test, "package.json": c.manifest, cmp.Or(c.other, "x"): `{"jest": {}}`}
		settings := &guardfile.File{JS: guardfile.JSSettings{Runner: c.setting}}
		l := New(lang.Project{Tree: tree, Settings: settings}).(*language)
		if s := l.setupOf("p/a.test.js"); fmt.Sprint(s) != c.want {
			t.Errorf("%v: got %v, want %s", tree, s, c.want)
		}
	}
}

func TestScriptsAmongTestDataMakeNoJavaScriptProject(t *testing.T) {
	if l := New(lang.Project{Tree: memoryTree{"main.go": "", "testdata/a.test.js": ""}}); l != nil {
		t.Errorf("got %v", l)
	}
}

func TestAFailureAboutANewNameIsToldFromOthers(t *testing.T) {
	for output, want := range map[string]bool{
		"TypeError: (0 , __vi_import_0__.round) is not a function":         true,
		"TypeError: till.count is not a function":                          true,
		"TypeError: new Till().count is not a function. (In 'new Till()')": true,
		"ReferenceError: round is not defined":                             true,
		"Error: Cannot find module './round' from 'a.test.js'":             true,
		"TypeError: till.open is not a function":                           false,
		"AssertionError: expected round to be 2":                           false,
	} {
		names := lang.Names(missing, output)
		if (slices.Contains(names, "round") || slices.Contains(names, "count")) != want {
			t.Errorf("%s: want %t", output, want)
		}
	}
}
