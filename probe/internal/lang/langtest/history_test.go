package langtest

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// A pastHazard is a fix to a base in which fee(2) is 4, what became of the project after it, and what undoing it shows.
type pastHazard struct {
	name       string
	fix, later func(d dialect, tests string) files
	want       report.PastStatus // Empty if the commit is passed over.
}

func onlyCommented(d dialect, _ string) files {
	return files{d.source: fee(d, "fee", "weight * 2") + d.comment + "In cents.\n"}
}

var pastHazards = []pastHazard{
	{name: "a test notices", fix: priced("weight * 3", "fee(2) == 6"), want: report.PastGuarded},
	{name: "no test notices", fix: priced("weight + 2", "fee(2) == 4"), want: report.PastUnguarded},
	{name: "the tests only miss a name", fix: twoFunctions, want: report.PastOutdated},
	{name: "only a comment changed", fix: onlyCommented},
	{
		name: "the code has moved on", want: report.PastOutdated,
		fix: priced("weight + 2", "fee(2) == 4"), later: priced("weight * weight", "fee(2) == 4"),
	},
	{name: "the test that runs it is red", fix: priced("weight + 2", "fee(2) == 5"), want: report.PastInconclusive},
}

func TestPastHazards(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		for _, h := range pastHazards {
			tests := d.testFile("shop")
			repo := d.repo(t, sound(d, tests))
			repo.CommitAs(t, "Fix the fee", h.fix(d, tests))
			if h.later != nil {
				repo.Commit(t, h.later(d, tests))
			}
			r, err := probe.History(t.Context(), probe.HistoryOptions{Options: probe.Options{Dir: string(repo), Repeat: 2}})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, fix := range r.History {
				got = append(got, string(fix.Status))
			}
			if strings.Join(got, " ") != string(h.want) {
				t.Errorf("%s: the fix is %q, want %q; findings: %v", h.name, got, h.want, r.Findings)
			}
		}
	})
}

// started are projects whose one test starts a program, which needs the constant Rate.
var started = map[string]files{
	"go": {
		"shop.go":     "package shop\n\nconst Rate = 7\n",
		"cli/main.go": "package main\n\nimport \"example.com/shop\"\n\nfunc main() { println(shop.Rate) }\n",
		"shop_test.go": "package shop\n\nimport (\n\t\"os/exec\"\n\t\"testing\"\n)\n\nfunc Test_it(t *testing.T) {\n" +
			"\tif exec.Command(\"go\", \"run\", \"./cli\").Run() != nil {\n\t\tt.Fail()\n\t}\n}\n",
	},
	"python": {
		"shop.py": "Rate = 7\n",
		"cli.py":  "from shop import Rate\n\nprint(Rate)\n",
		"test_shop.py": "import subprocess\nimport sys\n\n\ndef test_it():\n" +
			"    assert subprocess.run([sys.executable, 'cli.py']).returncode == 0\n",
	},
	"js": {
		"shop.js": "export const Rate = 7;\n",
		"cli.js":  "import { Rate } from './shop.js';\n\nconsole.log(Rate);\n",
		"shop.test.js": "import { spawnSync } from 'node:child_process';\nimport { expect, test } from 'vitest';\n\n" +
			"test('test_it', () => {\n  expect(spawnSync(process.execPath, ['cli.js']).status).toBe(0);\n});\n",
	},
}

func TestAProgramThatCannotLoadProvesNothing(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		options := probe.Options{Dir: string(d.repo(t, started[d.name])), Repeat: 2}
		name := spelling{"go": "Test_it", "python": "test_it", "js": "test_it"}.in(t, d)
		for _, edit := range [][2]string{{"= 7", "= 7 +"}, {"Rate", "Price"}} {
			r, err := probe.Try(t.Context(), probe.TryOptions{
				Options: options, File: d.source, Find: edit[0], Replace: edit[1], Tests: []string{name},
			})
			if err != nil {
				t.Fatal(err)
			}
			if r.Exit != report.ExitNotVerified {
				t.Errorf("%q for %q exits %d, want 3: %s", edit[1], edit[0], r.Exit, outcome(r, "it"))
			}
		}
	})
}
