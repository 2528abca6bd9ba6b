package langtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// A pastHazard is a fix to a base in which fee(2) is 4, what became of the project after it, and what undoing it shows.
type pastHazard struct {
	name             string
	base, fix, later func(d dialect, tests string) files
	want             report.PastStatus // Empty if the commit is passed over.
}

func onlyCommented(d dialect, _ string) files {
	return files{d.source: fee(d, "fee", "weight * 2") + d.comment + "In cents.\n"}
}

// noting returns a project whose code ends in a comment.
func noting(comment string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := sound(d, tests)
		all[d.source] += d.comment + comment + "\n"
		return all
	}
}

var commented, versionFile = noting("The Dockerfile ships this."), noting(`It reads "VERSION".`)

func inAll(more files) map[string]files {
	return map[string]files{"go": more, "python": more, "js": more}
}

// versioned returns a project whose test also demands the version that the code states.
func versioned(result, version string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := spelling{
			"go":     "\nconst version = %q\n\nfunc release() string { return version }\n",
			"python": "\n__version__ = %q\n\ndef release():\n    return __version__\n",
			"js":     "\nconst version = %q;\n\nexport function release() {\n  return version;\n}\n",
		}
		return files{
			d.source: fee(d, "fee", result) + fmt.Sprintf(code[d.name], version),
			tests:    holds(d, "fee, release", fmt.Sprintf("(fee(2) == 4) == (release() == %q)", version)),
		}
	}
}

// rated returns a project whose function takes the length of a file for its rate.
func rated(result, rate, expected string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := spelling{
			"go": "import \"os\"\n\nfunc fee(weight int) int {\n" +
				"\tdata, _ := os.ReadFile(\"rate.txt\")\n\trate := len(data)\n\treturn %s\n}\n",
			"python": "def fee(weight):\n    rate = len(open('rate.txt').read())\n    return %s\n",
			"js": "import fs from 'node:fs';\n\nexport function fee(weight) {\n" +
				"  const rate = fs.readFileSync('rate.txt').length;\n  return %s;\n}\n",
		}
		return files{
			d.source:   d.sourceHead + fmt.Sprintf(code[d.name], result),
			tests:      holds(d, "fee", "fee(2) == "+expected),
			"rate.txt": rate,
		}
	}
}

// renamed is the fixed project with its code in a file of another name.
func renamed(d dialect, tests string) files {
	all := priced("weight * 3", "fee(2) == 6")(d, tests)
	all[strings.Replace(d.source, "shop", "store", 1)] = all[d.source]
	all[d.source] = ""
	if d.name != "go" {
		all[tests] = strings.ReplaceAll(all[tests], "shop", "store")
	}
	return all
}

// unseenTests is a fixed project whose only test is a script of its own kind.
func unseenTests(d dialect, tests string) files {
	return files{d.source: fee(d, "fee", "weight * 3"), tests: "", "check.sh": "exit 0\n"}
}

// withProgram adds code that no test loads, and that has some expression.
func withProgram(expression string) func(dialect, string) files {
	return with(sound, map[string]files{
		"go":     {"cmd/main.go": "package main\n\nfunc main() { println(" + expression + ") }\n"},
		"python": {"tool.py": "print(" + expression + ")\n"},
		"js":     {"tool.js": "console.log(" + expression + ");\n"},
	})
}

var pastHazards = []pastHazard{
	{name: "a test notices", fix: priced("weight * 3", "fee(2) == 6"), want: report.PastGuarded},
	{name: "no test notices", fix: priced("weight + 2", "fee(2) == 4"), want: report.PastUnguarded},
	{name: "the tests only miss a name", fix: twoFunctions, want: report.PastOutdated},
	{name: "the file was renamed", fix: priced("weight * 3", "fee(2) == 6"), later: renamed, want: report.PastGuarded},
	{name: "only a comment changed", fix: onlyCommented},
	{
		name: "the code has moved on", want: report.PastOutdated,
		fix: priced("weight + 2", "fee(2) == 4"), later: priced("weight * weight", "fee(2) == 4"),
	},
	{
		name: "a test notices only the new version", want: report.PastUnguarded,
		base: versioned("weight * 2", "1.0.0"), fix: versioned("weight + 2", "1.0.1"),
	},
	{name: "only the version changed", base: versioned("weight * 2", "1.0"), fix: versioned("weight * 2", "1.1")},
	{
		name: "only a file changed that a comment names",
		base: with(commented, inAll(files{"Dockerfile": "a"})), fix: with(commented, inAll(files{"Dockerfile": "b"})),
	},
	{
		name: "only a file of the version changed",
		base: with(versionFile, inAll(files{"VERSION": "1"})), fix: with(versionFile, inAll(files{"VERSION": "2"})),
	},
	{
		name: "data goes with its code", want: report.PastUnguarded,
		base: rated("weight * rate", "aa", "4"), fix: rated("weight + rate - 1", "aaa", "4"),
	},
	{
		name: "a test notices a fix of data", want: report.PastGuarded,
		base: rated("weight * rate", "aa", "4"), fix: rated("weight * rate", "aaa", "6"),
	},
	{name: "no test is seen", fix: unseenTests, want: report.PastInconclusive},
	{name: "a program did not build", base: withProgram("1 +"), fix: withProgram("1"), want: report.PastOutdated},
	{name: "the test that runs it is red", fix: priced("weight + 2", "fee(2) == 5"), want: report.PastInconclusive},
}

func TestPastHazards(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		for _, h := range pastHazards {
			tests := d.testFile("shop")
			if h.base == nil {
				h.base = sound
			}
			repo := d.repo(t, h.base(d, tests))
			repo.CommitAs(t, "Fix the fee", h.fix(d, tests))
			if h.later != nil {
				repo.Commit(t, h.later(d, tests))
			}
			r, err := probe.History(t.Context(), probe.HistoryOptions{Options: briefly(repo)})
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
