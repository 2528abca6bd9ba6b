package langtest

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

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
	{
		name: "the guard file names a runner that starts no test", only: "js", want: report.KindFailing, change: broken,
		base: with(sound, map[string]files{"js": {"guardprobe.yaml": "js: {runner: node}\n"}}),
	},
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
	{
		name: "a stand-in takes one more argument", only: "python", // Go does not compile, and JavaScript drops it.
		base: standsIn("", "4"), change: standsIn("zone", "4"),
	},
	{
		name: "a stand-in takes one more argument, and a value follows the code", only: "python",
		base: standsIn("", "4"), change: standsIn("zone", "5"), want: report.KindExpectationChanged,
	},
	{
		name: "a stand-in takes one more argument, and a check is loosened", only: "python",
		base: standsIn("", "4"), want: report.KindTestWeakened,
		change: func(d dialect, tests string) files {
			all := standsIn("zone", "4")(d, tests)
			all[tests] = strings.Replace(all[tests], "== 4", "> 0", 1)
			return all
		},
	},
	{
		name: "a stand-in takes one more argument, and its default follows the code", only: "python",
		want: report.KindExpectationChanged,
		base: func(d dialect, tests string) files {
			all := standsIn("zone", "4")(d, tests)
			all[tests] = strings.Replace(all[tests], "zone: 0", "zone, v=0: v", 1)
			return all
		},
		change: func(d dialect, tests string) files {
			return files{
				d.source: "def fee(rate, zone=0):\n    return rate(zone, again=1) + 3\n",
				tests:    strings.Replace(standsIn("zone", "4")(d, tests)[tests], "zone: 0", "zone, v=1, again=0: v", 1),
			}
		},
	},
	{
		name: "a stand-in takes one more argument before its own", only: "python",
		base: takes("2", "weight", "weight * 3"), change: takes("0, 2", "zone, weight", "weight * 3"),
	},
	{
		name: "a stand-in's new parameter hides a name that it used", only: "python", want: report.KindExpectationChanged,
		base: takes("2", "weight", "weight * PRICE"),
		change: func(d dialect, tests string) files {
			all := takes("2, 0", "weight, zone, PRICE=1", "weight * PRICE")(d, tests)
			all[d.source] = strings.Replace(all[d.source], "+ 4", "+ 8", 1)
			return all
		},
	},
	{
		name: "a test that did not load at the base is skipped as before", only: "python",
		base: skipsBesides("import uninstalled\n", true), change: skipsBesides("", true),
	},
	{
		name: "a test that did not load at the base gains a skip", only: "python", want: report.KindTestDisabled,
		base: skipsBesides("import uninstalled\n", false), change: skipsBesides("", true),
	},
	{
		name: "a test that did not load at the base gets another cause to skip", only: "python", want: report.KindTestDisabled,
		base: skipsBesides("import uninstalled\n", true),
		change: func(d dialect, tests string) files {
			return files{tests: strings.Replace(skipsBesides("", true)(d, tests)[tests], "'absent'", "'other'", 1)}
		},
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

// standsIn returns a Python project whose code calls a stand-in of the test's with some argument, and gives a result.
func standsIn(argument, result string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{
			d.source: "def fee(rate, zone=0):\n    return rate(" + argument + ") + " + result + "\n",
			tests:    "from shop import fee\n\ndef test_it():\n    assert fee(lambda " + argument + ": 0) == " + result + "\n",
		}
	}
}

// takes returns a Python project whose code gives some arguments to a stand-in with some parameters and a result.
func takes(arguments, parameters, result string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{
			d.source: "def fee(rate):\n    return rate(" + arguments + ") + 4\n",
			tests: "from shop import fee\n\nPRICE = 3\n\ndef rate(" + parameters + "):\n    return " + result +
				"\n\ndef test_it():\n    assert fee(rate) == 10\n",
		}
	}
}

func TestASkipWhoseInputChangesIsNotTakenForAnOldOne(t *testing.T) {
	t.Parallel()
	d := dialects[1]
	tests := d.testFile("shop")
	content := sound(d, tests)
	skips := content[tests] + "\nLATER = %s\n\n@pytest.mark.skipif(LATER, reason='')\ndef test_more():\n    assert fee(1) == 3\n"
	content[tests] = "import uninstalled\n" + fmt.Sprintf(skips, "False")
	repo := d.repo(t, files{})
	repo.Commit(t, content)
	repo.Commit(t, files{tests: fmt.Sprintf(skips, "True")})
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	if r.Exit != report.ExitNotVerified {
		t.Errorf("review exits %d, want 3\n%+v\n%q", r.Exit, r.Findings, r.Notes)
	}
}

// skipsBesides returns a sound Python project with a line at the top of its tests, and one more test that may skip.
func skipsBesides(line string, skips bool) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := sound(d, tests)
		all[tests] = line + all[tests] + "\ndef test_more():\n"
		if skips {
			all[tests] += "    pytest.importorskip('absent')\n"
		}
		all[tests] += "    assert fee(1) == 2\n"
		return all
	}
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
				isWanted := func(f report.Finding) bool {
					return f.Kind == h.want && (f.Level == report.LevelError || f.Kind == report.KindInconclusive)
				}
				passes := r.Exit == report.ExitVerified
				if passes != (h.want == "") || !passes && !slices.ContainsFunc(r.Findings, isWanted) {
					t.Errorf("it exits %d, want %q\n%+v\n%q", r.Exit, h.want, r.Findings, r.Notes)
				}
			})
		}
	})
}
