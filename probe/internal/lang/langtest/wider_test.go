package langtest

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// A widerHazard is a change that no run of one file's tests shows, and the error that a review must give it.
type widerHazard struct {
	name         string
	base, change func(d dialect, tests string) files
	want         report.Kind
	only         string // The languages that can have it, if not all.
}

var widerHazards = []widerHazard{
	{name: "the command sets what a test waits for", base: onRequest("weight * 2", "4"), change: onRequest("weight * 3", "4"), want: report.KindFailing},
	{name: "such a test follows the code", base: onRequest("weight * 2", "4"), change: onRequest("weight * 3", "6"), want: report.KindInconclusive},
	{name: "such a test is edited and agrees", base: onRequest("weight * 2", "4"), change: onRequest("weight * weight", "2 + 2")},
	{
		name: "such a test stands beside one that follows a new name", only: "python",
		base: besideSkipped("fee"), change: besideSkipped("price"),
	},
	{
		name: "the command would wait for changes", only: "go", base: commanded("sh -c 'grep -q \"\\* 2\" shop.go' --watch", sound),
		change: priced("weight + 2", "fee(2) == 4"),
	},
	{
		name: "the command's tag keeps every test from starting", only: "go", want: report.KindFailing,
		base: with(commanded("go test -tags slow ./...", sound), needsDatabase), change: broken,
	},
	{
		name: "a flag of the tests follows the packages", only: "go", want: report.KindFailing,
		base: flagged("weight * 2"), change: flagged("weight * 3"),
	},
	{
		name: "a new program does not build", only: "go", want: report.KindFailing, base: commanded("go test -cover ./...", sound),
		change: with(sound, map[string]files{"go": {"cli/main.go": "package main\n\nfunc main() { missing() }\n"}}),
	},
	{
		name: "the command passes over a test that was red before", only: "go", want: report.KindFailing,
		base: with(onRequest("weight * 2", "4"), redWithoutCommand), change: onRequest("weight * 3", "4"),
	},
	{
		name: "a new package fails under the command as the old ones do", only: "go", base: onRequest("weight * 3", "4"),
		change: inPackage("if os.Getenv(\"SLOW\") != \"\" || fee(2) != 4 {\n\tt.Fail()\n}", ""),
	},
	{
		name: "the command's flag shuts a new package out", only: "go", base: commanded("CGO_ENABLED=0 go test ./...", sound),
		change: inPackage("if fee(2) != 4 {\n\tt.Fail()\n}", "//go:build cgo\n\n"),
	},
	{
		name: "the command's tag shuts a test out", only: "go", want: report.KindFailing,
		base: constrained("!slow", sound), change: constrained("!slow", broken),
	},
	{name: "the command was red before", base: onRequest("weight * 3", "4"), change: onRequest("weight * 4", "4")},
	{
		name: "a new test spoils an old one", base: readsEnvironment, want: report.KindFailing,
		only: "python js", // Go gives each package a process, and runs a package as one group.
		change: func(d dialect, _ string) files {
			sets := spelling{"python": "os.environ['SALE'] = '1'", "js": "process.env.SALE = '1';"}
			first := inBody(sound, sets)(d, d.testFile("a"))
			maps.Copy(first, inBody(sound, sets)(d, d.testFile("z"))) // A runner may take the files in any order.
			return first
		},
	},
	{
		name: "a program without tests stops building", want: report.KindFailing, only: "go",
		base: with(sound, map[string]files{"go": {
			"rate.go":     "package shop\n\nconst Rate = 7\n",
			"cli/main.go": started["go"]["cli/main.go"],
		}}),
		change: func(dialect, string) files { return files{"rate.go": "package shop\n\nconst Price = 7\n"} },
	},
	{name: "vet stops the tests", base: sound, change: misprinted("log.go"), want: report.KindFailing, only: "go"},
	{name: "vet stops a new package", base: sound, change: misprinted("log/log.go"), want: report.KindFailing, only: "go"},
	{
		name: "vet stops a caller that the change leaves alone", only: "go", want: report.KindFailing,
		base: printed("1"), change: printed(`"one"`),
	},
	{
		name: "vet stopped a caller before", only: "go", base: printed(`"one"`), change: printed(`"two"`),
	},
	{
		name: "a package that vet stops is moved", only: "go", base: misprinted("log/log.go"),
		change: with(misprinted("notes/log.go"), map[string]files{"go": {"log/log.go": ""}}),
	},
	{
		name: "such a package gives way to another", only: "go", base: misprinted("log/log.go"), want: report.KindFailing,
		change: with(sound, map[string]files{"go": {
			"log/log.go":   "",
			"notes/log.go": "package shop\n\nimport \"fmt\"\n\nvar Note = fmt.Sprintf(\"%s\", 1)\n",
		}}),
	},
	{
		name: "a later Go has vet stop the tests", want: report.KindFailing, only: "go",
		base: with(sound, map[string]files{"go": {
			"log.go": "package shop\n\nimport \"fmt\"\n\nfunc Log(text string) { fmt.Printf(text) }\n",
		}}),
		change: func(dialect, string) files { return files{"go.mod": "module example.com/shop\n\ngo 1.24\n"} },
	},
	{name: "the command does without vet", base: commanded("go test -vet=off ./...", sound), change: misprinted("log.go"), only: "go"},
	{
		name: "a test within the source breaks", only: "python js", want: report.KindFailing,
		base: inSource("weight + 1", "2"), change: inSource("weight + 2", "2"),
	},
	{
		name: "such a test follows its code", only: "python js", want: report.KindInconclusive,
		base: inSource("weight + 1", "2"), change: inSource("weight + 2", "3"),
	},
	{
		name: "such a test follows its code, behind another of its name", only: "python js", want: report.KindInconclusive,
		base: behindNamesake(inSource("weight + 1", "2")), change: behindNamesake(inSource("weight + 2", "3")),
	},
	{
		name: "such a test goes, and its code changes", only: "python js", want: report.KindInconclusive,
		base: inSource("weight + 1", "2"), change: withoutInSource("tip", "weight + 2"),
	},
	{
		name: "such a test goes with a comment that has one of its words", only: "python js", want: report.KindInconclusive,
		change: withoutInSource("tip", "weight + 2"),
		base: func(d dialect, tests string) files {
			all, file := inSource("weight + 1", "2")(d, tests), "tip"+path.Ext(d.source)
			all[file] = d.comment + "Always a Number, or int.\n" + all[file]
			all[file] = strings.Replace(all[file], "tip(1)", spelling{"python": "int", "js": "Number"}[d.name]+"(tip(1))", 1)
			return all
		},
	},
	{
		name: "such a test goes with its code", only: "python js",
		base: inSource("weight + 1", "2"), change: withoutInSource("bonus", "weight + 2"),
	},
	{
		name: "such a test goes with a constant", only: "python js", change: withoutInSource("tip", "weight + 1"),
		base: func(d dialect, tests string) files {
			all, file := inSource("weight + 1", "2")(d, tests), "tip"+path.Ext(d.source)
			constant := spelling{"python": "ONE = 1\n", "js": "const ONE = 1;\n"}
			all[file] = constant[d.name] + strings.Replace(all[file], "tip(1)", "tip(ONE)", 1)
			return all
		},
	},
	{
		name: "such a test is reworded", only: "python", base: inSource("weight + 1", "2"),
		change: inSource("1 + weight", "2\n    >>> tip(2)\n    3"),
	},
	{name: "a test behind the command's tag follows the code", base: constrained("slow", sound), change: constrained("slow", tripled), want: report.KindInconclusive, only: "go"},
	{name: "a document that the code reads breaks", base: templated("1234"), change: templated("12345"), want: report.KindFailing},
	{
		name: "a case goes that the code now fails", base: listsCases("weight * 2"), want: report.KindExpectationChanged,
		change: func(d dialect, _ string) files {
			return files{d.source: fee(d, "fee", "weight*2 - 1"), "cases/4": "", "cases/3": "", "cases/2": ""}
		},
	},
	{
		name: "a test is made async and never awaited", only: "python", want: report.KindVacuous,
		base: inClass("def"), change: inClass("async def"),
	},
	{name: "a patch follows its import", only: "python", base: patched("rates", "4"), change: patched("shop", "4")},
	{
		name: "a patch follows its import, and a value the code", only: "python", want: report.KindExpectationChanged,
		base: patched("rates", "4"), change: patched("shop", "6"),
	},
	{
		name: "a patch moves to a namesake", only: "python", want: report.KindExpectationChanged, base: patched("rates", "4"),
		change: with(patched("shop", "4"), map[string]files{"python": {
			"shop.py": "def rate():\n    return 1\n\n\ndef fee(weight):\n    return rate() * 2\n",
		}}),
	},
	{
		name: "a listed plug-in follows the code", only: "python", want: report.KindExpectationChanged,
		base: plugged("weight * 2", "4"), change: plugged("weight * 3", "6"),
	},
}

// onRequest is a project with a test that runs only under its Makefile.
func onRequest(result, expected string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := inBody(priced(result, "fee(2) == "+expected), spelling{
			"go":     "if os.Getenv(\"SLOW\") == \"\" {\n\t\tt.Skip()\n\t}",
			"python": "if 'SLOW' not in os.environ:\n        pytest.skip()",
		})(d, tests)
		all[tests] = strings.Replace(all[tests], "test('", "test.skipIf(!process.env.SLOW)('", 1)
		all[d.testFile("other")] = strings.Replace(holds(d, "fee", "fee(0) == 0"), "_it", "_other", 1)
		if d.name == "js" {
			all["package.json"] = `{"type": "module", "scripts": {"test": "make test", "test:unit": "bun test"}}`
		}
		runner := spelling{"go": "go test ./...", "python": "python -m pytest", "js": "node_modules/.bin/bun test"}
		all["Makefile"] = "test:\n\tSLOW=1 " + runner[d.name] + "\n"
		return all
	}
}

var (
	needsDatabase = map[string]files{"go": {
		"main_test.go": "//go:build slow\n\npackage shop\n\nimport \"testing\"\n\nfunc TestMain(*testing.M) { panic(1) }\n",
	}}
	redWithoutCommand = map[string]files{"go": {
		"live_test.go": "package shop\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\n" +
			"func TestLive(t *testing.T) {\n\tif os.Getenv(\"SLOW\") == \"\" {\n\t\tt.Fail()\n\t}\n}\n",
	}}
)

// flagged is a Go project with a package below its root, whose test runs only with a flag of its own.
func flagged(result string) func(dialect, string) files {
	const test = "package shop\n\nimport (\n\t\"flag\"\n\t\"testing\"\n)\n\nvar slow = flag.Bool(\"slow\", false, \"\")\n\n" +
		"func TestFee(t *testing.T) {\n\tif *slow && fee(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n"
	return func(d dialect, tests string) files {
		return files{
			"Makefile": "test:\n\tgo test ./... -slow\n",
			d.source:   fee(d, "fee", "weight * 2"), tests: test,
			"till/" + d.source: fee(d, "fee", result), "till/" + tests: test,
		}
	}
}

// inPackage adds a Go package with one test, and a heading in each file.
func inPackage(body, heading string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{
			"till/" + d.source: heading + fee(d, "fee", "weight * 2"),
			"till/" + tests:    heading + fmt.Sprintf(d.header, "") + d.spell("new", "", body),
		}
	}
}

var readsEnvironment = inBody(priced("weight * 2", "fee(2) == 4 + sale"), spelling{
	"python": "sale = len(os.getenv('SALE', ''))",
	"js":     "const sale = (process.env.SALE ?? '').length;",
})

// inSource is a project with a doctest, or with a test that vitest finds in the guarded code.
func inSource(tip, expected string) func(dialect, string) files {
	return with(sound, map[string]files{
		"python": {
			"pytest.ini": "[pytest]\npythonpath = .\naddopts = --doctest-modules\n",
			"tip.py":     "def tip(weight):\n    '''\n    >>> tip(1)\n    " + expected + "\n    '''\n    return " + tip + "\n",
		},
		"js": {
			"package.json":     `{"type": "module", "scripts": {"test": "vitest run"}}`,
			"vitest.config.js": "export default { test: { includeSource: ['tip.js'], passWithNoTests: true } };\n",
			"shop.test.js":     "import { test } from 'vitest';\n\ntest.todo('fee');\n",
			"tip.js": "export const tip = (weight) => " + tip + ";\n\nif (import.meta.vitest) {\n" +
				"  const { expect, test } = import.meta.vitest;\n  test('tip', () => expect(tip(1)).toBe(" + expected + "));\n}\n",
		},
	})
}

// withoutInSource leaves one function, and no test, in the file that has one in inSource.
func withoutInSource(name, result string) func(dialect, string) files {
	return func(d dialect, _ string) files { return files{"tip" + path.Ext(d.source): fee(d, name, result)} }
}

// behindNamesake puts another test within the source before that of inSource.
func behindNamesake(project func(dialect, string) files) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		if d.name == "python" {
			all["tip.py"] = "def tip():\n    '''\n    >>> 1\n    1\n    '''\n\n" + all["tip.py"]
		} else {
			all["tip.js"] = "if (import.meta.vitest) {\n  import.meta.vitest.test.todo('more');\n}\n\n" + all["tip.js"]
		}
		return all
	}
}

// misprinted adds a Go file that compiles, and that go test refuses.
func misprinted(file string) func(dialect, string) files {
	const code = "package shop\n\nimport \"fmt\"\n\nvar Label = fmt.Sprintf(\"%d\", \"fee\")\n"
	return with(priced("weight + weight", "fee(2) == 4"), map[string]files{"go": {file: code}})
}

// printed is a Go project with a constant that another package prints as a number.
func printed(value string) func(dialect, string) files {
	return with(sound, map[string]files{"go": {
		"rate.go": "package shop\n\nconst Rate = " + value + "\n",
		"log/log.go": "package log\n\nimport (\n\t\"fmt\"\n\n\t\"example.com/shop\"\n)\n\n" +
			"var Label = fmt.Sprintf(\"%d\", shop.Rate)\n",
	}})
}

// commanded gives a Go project a Makefile.
func commanded(recipe string, project func(dialect, string) files) func(dialect, string) files {
	return with(project, map[string]files{"go": {"Makefile": "test:\n\t" + recipe + "\n"}})
}

// constrained gives the test of a Go project a build constraint, and its Makefile the tag "slow".
func constrained(constraint string, project func(dialect, string) files) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := commanded("go test -tags slow ./...", project)(d, tests)
		all[tests] = "//go:build " + constraint + "\n\n" + all[tests]
		return all
	}
}

// besideSkipped is a Python project with a command of its own, and one more test that never runs.
func besideSkipped(name string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{
			"Makefile": "test:\n\tSLOW=1 python -m pytest\n",
			d.source:   fee(d, name, "weight * 2"),
			tests:      holds(d, name, name+"(2) == 4") + d.spell("never", "", "pytest.skip()\nassert "+name+"(1) == 2"),
		}
	}
}

// templated is a project whose code reads a document by a name that it works out.
func templated(text string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := spelling{
			"go": "package shop\n\nimport \"os\"\n\nfunc fee(name string) int {\n" +
				"\tdata, _ := os.ReadFile(\"mail/\" + name + \".md\")\n\treturn len(data)\n}\n",
			"python": "def fee(name):\n    return len(open(f'mail/{name}.md').read())\n",
			"js": "import fs from 'node:fs';\n\n" +
				"export function fee(name) {\n  return fs.readFileSync(`mail/${name}.md`).length;\n}\n",
		}
		return files{d.source: code[d.name], tests: holds(d, "fee", `fee("hi") == 4`), "mail/hi.md": text}
	}
}

// listsCases is a project whose test expects more than the number of files in a folder.
func listsCases(result string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := inBody(priced(result, "fee(2) >= count"), spelling{
			"go":     "entries, _ := os.ReadDir(\"cases\")\n\tcount := len(entries)",
			"python": "count = len(os.listdir('cases'))",
			"js":     "const count = (await import('node:fs')).readdirSync('cases').length;",
		})(d, tests)
		for i := range 4 {
			all[fmt.Sprint("cases/", i+1)] = "case"
		}
		return all
	}
}

func inClass(keyword string) func(dialect, string) files {
	const class = "import unittest\n\nfrom shop import fee\n\n\nclass TestFee(unittest.TestCase):\n" +
		"    %s test_it(self):\n        self.assertEqual(fee(2), 4)\n"
	return with(sound, map[string]files{"python": {"test_shop.py": fmt.Sprintf(class, keyword)}})
}

// patched is a Python project whose test patches a function in the module from which the code takes it.
func patched(module, result string) func(dialect, string) files {
	code := map[string]string{
		"rates": "import rates\n\n\ndef fee(weight):\n    return rates.rate() * %s // 2\n",
		"shop":  "from rates import rate\n\n\ndef fee(weight):\n    return rate() * %s // 2\n",
	}
	const test = "from unittest import mock\n\nfrom shop import fee\n\n\ndef test_it():\n" +
		"    with mock.patch('%s.rate', return_value=2):\n        assert fee(2) == %s\n"
	return with(sound, map[string]files{"python": {
		"rates.py":     "def rate():\n    return 9\n",
		"shop.py":      fmt.Sprintf(code[module], result),
		"test_shop.py": fmt.Sprintf(test, module, result),
	}})
}

func plugged(result, expected string) func(dialect, string) files {
	return with(priced(result, "True"), map[string]files{"python": {
		"conftest.py":     "pytest_plugins = ['support.fees']\n",
		"support/fees.py": "import pytest\n\n\n@pytest.fixture\ndef want():\n    return " + expected + "\n",
		"test_shop.py":    "from shop import fee\n\n\ndef test_it(want):\n    assert fee(2) == want\n",
	}})
}

func TestReviewSeesWhatRunsOfSingleFilesDoNot(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		for _, h := range widerHazards {
			if h.only != "" && !slices.Contains(strings.Fields(h.only), d.name) {
				continue
			}
			t.Run(h.name, func(t *testing.T) {
				t.Parallel()
				d := d.quick()
				tests := d.testFile("shop")
				repo := d.repo(t, files{})
				repo.Commit(t, h.base(d, tests))
				repo.Commit(t, h.change(d, tests))
				r, err := review(t.Context(), briefly(repo))
				if err != nil {
					t.Fatal(err)
				}
				isWanted := func(f report.Finding) bool { return f.Kind == h.want }
				passes := r.Exit == report.ExitVerified
				if passes != (h.want == "") || !passes && !slices.ContainsFunc(r.Findings, isWanted) {
					t.Errorf("it exits %d, want %q\n%+v\n%q", r.Exit, h.want, r.Findings, r.Notes)
				}
			})
		}
	})
}

func TestAFindingNamesOnlyThePackagesThatTheChangeTurnsRed(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	repo := d.repo(t, misprinted("log/log.go")(d, d.testFile("shop")))
	change := misprinted("notes/log.go")(d, d.testFile("shop"))
	change["log/more.go"] = "package shop\n\nconst More = 1\n"
	repo.Commit(t, change)
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	namesItAlone := func(f report.Finding) bool {
		said := f.Message + f.Output
		return f.File == "notes/log.go" && strings.Contains(said, "./notes") && !strings.Contains(said, "./log")
	}
	if !slices.ContainsFunc(r.Findings, namesItAlone) {
		t.Errorf("the findings are %+v", r.Findings)
	}
}

func TestAReviewDoesNotRestOnACommandThatWasRedBefore(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	repo := d.repo(t, commanded("false", sound)(d, d.testFile("shop")))
	repo.Commit(t, files{d.source: fee(d, "fee", "weight + 2")})
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Review.Gates) > 0 || !strings.Contains(strings.Join(r.Notes, ""), "`make test` does not pass") {
		t.Errorf("it counts %q, with the notes %q", r.Review.Gates, r.Notes)
	}
}

func TestACommandThatAsksGitSeesUncommittedWorkAsCommitted(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	repo := d.repo(t, commanded("git diff --exit-code", sound)(d, d.testFile("shop")))
	if err := os.WriteFile(filepath.Join(string(repo), d.source), []byte(fee(d, "fee", "weight + 2")), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := probe.Review(t.Context(), probe.ReviewOptions{Options: briefly(repo), Base: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	if r.Exit != report.ExitVerified || len(r.Notes) > 0 || !slices.Contains(r.Review.Gates, "make test") {
		t.Errorf("it ran %q, and exits %d\n%+v\n%q", r.Review.Gates, r.Exit, r.Findings, r.Notes)
	}
}

func TestACommandThatFailsOnlyWhenConfinedAccusesNoChange(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	tests := d.testFile("shop")
	repo := d.repo(t, commanded("SLOW=1 go test ./...", sound)(d, tests))
	const code = "package shop\n\nimport \"os\"\n\nfunc fee(weight int) int {\n" +
		"\tif os.WriteFile(%q, nil, 0o600) != nil {\n\t\treturn 0\n\t}\n\treturn weight * 2\n}\n"
	repo.Commit(t, files{d.source: fmt.Sprintf(code, filepath.Join(t.TempDir(), "log"))})
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Kind == report.KindFailing }) {
		t.Errorf("it finds %+v", r.Findings)
	}
}

func TestACommandThatTheTimeLimitStopsIsNotVerified(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	repo := d.repo(t, commanded("sleep 3600", sound)(d, d.testFile("shop")))
	repo.Commit(t, files{d.source: fee(d, "fee", "weight + weight")})
	options := briefly(repo)
	options.Timeout = 5 * time.Second
	r, err := review(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	isOfTheLimit := func(note string) bool { return strings.Contains(note, "`make test` did not end") }
	if r.Exit != report.ExitNotVerified || !slices.ContainsFunc(r.Notes, isOfTheLimit) {
		t.Errorf("it exits %d: %q", r.Exit, r.Notes)
	}
}

func TestACommandThatIsOneGoTestRunsOnlyTheAffectedPackages(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	base := onRequest("weight * 2", "4")(d, d.testFile("shop"))
	base["till/till_test.go"] = "package till\n\nimport \"testing\"\n\nfunc TestRed(t *testing.T) { t.Fail() }\n"
	repo := d.repo(t, base)
	for _, c := range []struct {
		result, ran string
		exit        int
	}{
		{"weight + weight", "SLOW=1 go test", report.ExitVerified},
		{"weight * 3", "make test", report.ExitFindings},
	} {
		repo.Commit(t, files{d.source: fee(d, "fee", c.result)})
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		if r.Exit != c.exit || !slices.Equal(r.Review.Gates, []string{c.ran}) {
			t.Errorf("for %s it ran %q, and exits %d: %q", c.result, r.Review.Gates, r.Exit, r.Notes)
		}
	}
}

func TestAChangeWhoseTestsDoNotStartInEitherTreeIsNotVerified(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		tests := d.testFile("shop")
		base := sound(d, tests)
		base[tests] += spelling{"go": "var _ = missing\n", "python": "missing\n", "js": "missing;\n"}.in(t, d)
		repo := d.repo(t, base)
		repo.Commit(t, files{d.source: fee(d, "fee", "weight * 3")})
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		if r.Exit == report.ExitVerified {
			t.Errorf("it passes: %+v", r.Findings)
		}
	})
}
