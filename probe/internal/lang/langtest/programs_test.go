package langtest

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// started are projects whose one test starts a program, which needs the constant Rate.
var started = map[string]files{
	"go": {
		"shop.go":     "package shop\n\nconst Rate = 7\n",
		"cli/main.go": "package main\n\nimport \"example.com/shop\"\n\nfunc main() { println(1 / []int{shop.Rate}[0]) }\n",
		"shop_test.go": "package shop\n\nimport (\n\t\"os/exec\"\n\t\"testing\"\n)\n\nfunc Test_it(t *testing.T) {\n" +
			"\tif exec.Command(\"go\", \"run\", \"./cli\").Run() != nil {\n\t\tt.Fail()\n\t}\n}\n",
	},
	"python": {
		"shop.py": "Rate = 7\n",
		"cli.py":  "from shop import Rate\n\nprint(1 / Rate)\n",
		"test_shop.py": "import subprocess\nimport sys\n\n\ndef test_it():\n" +
			"    assert subprocess.run([sys.executable, 'cli.py']).returncode == 0\n",
	},
	"js": {
		"shop.js": "export const Rate = 7;\n",
		"cli.js":  "import { Rate } from './shop.js';\n\nconsole.log(1n / BigInt(Rate));\n",
		"shop.test.js": "import { spawnSync } from 'node:child_process';\nimport { expect, test } from 'bun:test';\n\n" +
			"test('test_it', () => {\n  expect(spawnSync('node', ['cli.js']).status).toBe(0);\n});\n",
	},
}

// programDefects are edits to the constant, and whether the test that then goes red is proven by that.
var programDefects = []struct {
	find, replace string
	want          report.Verdict
}{
	{"= 7", "= 7 +", report.Inconclusive},
	{"Rate", "Price", report.Inconclusive},
	{"= 7", "= 0", report.Proven},
}

func TestAProgramThatCannotLoadProvesNothing(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		name := spelling{"go": "Test_it", "python": "test_it", "js": "test_it"}.in(t, d)
		content := maps.Clone(started[d.name])
		content["guardprobe.yaml"] = "guards:\n"
		for i, edit := range programDefects {
			const guard = "  - {name: g%d, test: %s, defects: [{edit: {file: %s, find: %q, replace: %q}}]}\n"
			content["guardprobe.yaml"] += fmt.Sprintf(guard, i, name, d.source, edit.find, edit.replace)
		}
		options := briefly(d.repo(t, content))
		ran, err := probe.Run(t.Context(), probe.RunOptions{Options: options})
		if err != nil {
			t.Fatal(err)
		}
		for i, edit := range programDefects {
			if got := ran.Guards[i]; got.Verdict != edit.want {
				t.Errorf("run: %q for %q is %s/%s, want %s", edit.replace, edit.find, got.Verdict, got.Reason, edit.want)
			}
		}
		lost := programDefects[1]
		tried, err := probe.Try(t.Context(), probe.TryOptions{
			Options: options, File: d.source, Find: lost.find, Replace: lost.replace, Tests: []string{name},
		})
		if err != nil {
			t.Fatal(err)
		}
		if tried.Exit != report.ExitNotVerified {
			t.Errorf("try exits %d, want 3: %s", tried.Exit, outcome(tried, "it"))
		}
	})
}

func TestACommandThatCannotLoadProvesNothing(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		content := maps.Clone(started[d.name])
		content[d.testFile("shop")] = ""
		command := spelling{"go": "go run ./cli", "python": "python3 cli.py", "js": "node cli.js"}.in(t, d)
		program := spelling{"go": "cli/main.go", "python": "cli.py", "js": "cli.js"}.in(t, d)
		use := spelling{"go": "shop.Rate", "python": "import Rate", "js": "{ Rate"}.in(t, d)
		module := spelling{"go": "com/shop", "python": "from shop", "js": "./shop.js"}.in(t, d)
		absent := spelling{"go": "com/absent/shop", "python": "from absent", "js": "./absent/shop.js"}.in(t, d)
		content[d.source] += spelling{
			"go": "\n", "python": "from os.path import *\n", "js": "export * from 'node:path';\n",
		}.in(t, d)
		edits := [][3]string{
			{d.source, "= 7", "= 0"},
			{d.source, "Rate", "Price"},
			{program, use, strings.TrimSuffix(use, "e")},
			{program, module, absent},
		}
		content["guardprobe.yaml"] = "guards:\n"
		for i, edit := range edits {
			const guard = "  - {name: g%d, run: %s, defects: [{edit: {file: %s, find: %q, replace: %q}}]}\n"
			content["guardprobe.yaml"] += fmt.Sprintf(guard, i, command, edit[0], edit[1], edit[2])
		}
		r, err := probe.Run(t.Context(), probe.RunOptions{Options: briefly(d.repo(t, content))})
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Guards[0]; got.Verdict != report.Proven {
			t.Errorf("%q is %s/%s, want it proven", edits[0], got.Verdict, got.Reason)
		}
		for i := 1; i < len(edits); i++ {
			if got := r.Guards[i]; got.Reason != report.BuildError {
				t.Errorf("%q is %s/%s, want a build error", edits[i], got.Verdict, got.Reason)
			}
		}
	})
}

// Python and JavaScript never tell that no program was started, so only Go can be wrong about it.
func TestAProgramThatIsStartedBeforeTheTestsProvesNothingEither(t *testing.T) {
	t.Parallel()
	content := maps.Clone(started["go"])
	content["shop_test.go"] = `package shop

import (
	"os/exec"
	"testing"
)

var trouble = exec.Command("go", "run", "./cli").Run()

func Test_it(t *testing.T) {
	if trouble != nil {
		t.Fail()
	}
}
`
	content["guardprobe.yaml"] = "guards:\n" +
		"  - {name: g, test: Test_it, defects: [{edit: {file: shop.go, find: Rate, replace: Price}}]}\n"
	options := briefly(dialects[0].repo(t, content))
	r, err := probe.Run(t.Context(), probe.RunOptions{Options: options})
	if err != nil {
		t.Fatal(err)
	}
	if got := r.Guards[0]; got.Reason != report.BuildError {
		t.Errorf("it is %s/%s", got.Verdict, got.Reason)
	}
}

func TestAFixWhoseUndoingKeepsAProgramFromLoadingIsNotGuarded(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		source := started[d.name][d.source]
		repo := d.repo(t, files{d.source: strings.Replace(source, "Rate", "Price", 1)})
		repo.CommitAs(t, "Fix the name", files{d.source: source})
		repo.Commit(t, started[d.name])
		r, err := probe.History(t.Context(), probe.HistoryOptions{Options: briefly(repo)})
		if err != nil {
			t.Fatal(err)
		}
		if len(r.History) != 1 || r.History[0].Status != report.PastOutdated {
			t.Errorf("the fixes are %+v", r.History)
		}
	})
}

func TestAProgramThatBuildsOnlyWithTheTestsTagProvesNothingWhenItCannot(t *testing.T) {
	t.Parallel()
	content := maps.Clone(started["go"])
	content["cli/main.go"] = "package main\n\nimport \"example.com/shop\"\n\nfunc main() { show(shop.Rate) }\n"
	content["cli/show.go"] = "//go:build full\n\npackage main\n\nfunc show(int) {}\n"
	content["shop_test.go"] = strings.Replace(content["shop_test.go"], `"run", `, `"run", "-tags=full", `, 1)
	tried, err := probe.Try(t.Context(), probe.TryOptions{
		Options: briefly(dialects[0].repo(t, content)), // Only Go has tags.
		File:    "shop.go", Find: "= 7", Replace: `= "7"`, Tests: []string{"Test_it"},
	})
	if err != nil {
		t.Fatal(err)
	}
	if tried.Exit != report.ExitNotVerified {
		t.Errorf("try exits %d, want 3: %s", tried.Exit, outcome(tried, "it"))
	}
}
