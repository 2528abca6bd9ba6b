package jstest

import (
	"fmt"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

type memoryTree = memtree.Tree

func TestTheRunnerAndItsFolderAreFoundFromTheProject(t *testing.T) {
	script := func(command string) string { return fmt.Sprintf(`{"scripts": {"test": %q}}`, command) }
	for _, c := range []struct {
		tree          memoryTree
		setting, want string
	}{
		{memoryTree{"p/a.test.js": `import "vitest"`, "p/package.json": "{}", "vitest.config.ts": ""}, "", "{vitest . [] [] []}"},
		{memoryTree{"p/package.json": `{"jest": {}}`, "package.json": script("vitest")}, "", "{jest p [] [] []}"},
		{memoryTree{"bun.lock": ""}, "", "{bun . [] [] []}"},
		{memoryTree{"p/a.test.js": `import "vitest"`, "package.json": script("bun test --preload ./x.ts -u")}, "", "{bun . [] [] [--preload ./x.ts]}"},
		{memoryTree{"package.json": script("cross-env TZ=UTC node --experimental-vm-modules node_modules/jest/bin/jest.js -u -c 'a b.js'")}, "",
			"{jest . [TZ=UTC] [--experimental-vm-modules] [-c a b.js]}"},
		{memoryTree{"p/a.test.js": `require("node:test")`, "package.json": script("lint && c8 tsx --test")}, "", "{node . [] [--import tsx] []}"},
		{memoryTree{"package.json": script("jest")}, "vitest", "{vitest . [] [] []}"},
		{memoryTree{"package.json": script("mocha"), "bun.lock": ""}, "", "{  [] [] []}"},
		{memoryTree{"p/a.test.js": `import "ava"`, "package.json": script("jest")}, "", "{  [] [] []}"},
	} {
		c.tree["p/a.test.js"] += ""
		l := New(runner.Project{Tree: c.tree, Settings: &guardfile.File{JS: guardfile.JSSettings{Runner: c.setting}}}).(*Language)
		if s, _ := l.setupOf("p/a.test.js"); fmt.Sprint(s) != c.want {
			t.Errorf("%v: got %v, want %s", c.tree, s, c.want)
		}
	}
}

func TestScriptsAmongTestDataMakeNoJavaScriptProject(t *testing.T) {
	if l := New(runner.Project{Tree: memoryTree{"main.go": "", "testdata/a.test.js": ""}}); l != nil {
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
		if missesName(output, []string{"round", "Till.count"}) != want {
			t.Errorf("%s: want %t", output, want)
		}
	}
}
