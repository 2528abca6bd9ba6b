package langtest

import (
	"context"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// fee returns guarded code with one function of a weight. Its result may use the parameters.
func fee(d dialect, name, result string, more ...string) string {
	parameters := strings.Join(append([]string{"weight"}, more...), ", ")
	return d.sourceHead + fmt.Sprintf(spelling{
		"go":     "func %s(%s int) int {\n\treturn %s\n}\n",
		"python": "def %s(%s):\n    return %s\n",
		"js":     "export function %s(%s) {\n  return %s;\n}\n",
	}[d.name], name, parameters, result)
}

// holds returns a test file whose one test, "it", demands a condition of a guarded function.
func holds(d dialect, function, condition string) string {
	check := spelling{"go": "if !(%s) {\n\tt.Error(\"wrong\")\n}", "python": "assert %s", "js": "expect(%s).toBe(true);"}
	return fmt.Sprintf(d.header, function) + d.spell("it", "", fmt.Sprintf(check[d.name], condition))
}

// A changeHazard is a commit, and what a command must say of the test "it".
type changeHazard struct {
	name    string
	command func(context.Context, probe.Options) (*report.Report, error)
	change  func(d dialect, tests string) files // To a base in which fee(2) is 4. tests is the test file's path.
	besides spelling                            // More code for the test file, after the change.
	want    string

	ofRunner bool // What happens depends on the runner, so the row gets the usual one.
}

func fix(ctx context.Context, opts probe.Options) (*report.Report, error) {
	return probe.Fix(ctx, probe.FixOptions{Options: opts})
}

func review(ctx context.Context, opts probe.Options) (*report.Report, error) {
	return probe.Review(ctx, probe.ReviewOptions{Options: opts, Base: "HEAD~"})
}

func tripled(d dialect, tests string) files {
	return files{d.source: fee(d, "fee", "weight * 3"), tests: holds(d, "fee", "fee(2) == 6")}
}

// zoned returns a change that gives the function a first parameter. fee(2) is still 4, by luck.
func zoned(condition string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		source := spelling{
			"go":     "func fee(zone int, weight ...int) int {\n\treturn append(weight, 1)[0]*2 + zone\n}\n",
			"python": "def fee(zone, weight=1):\n    return weight * 2 + zone\n",
			"js":     "export function fee(zone, weight = 1) {\n  return weight * 2 + zone;\n}\n",
		}
		return files{d.source: d.sourceHead + source[d.name], tests: holds(d, "fee", condition)}
	}
}

var changeHazards = []changeHazard{
	{name: "a fix", command: fix, change: tripled, want: "proven", ofRunner: true},
	{name: "an expectation that follows the code", command: review, change: tripled, want: "proven !expectation-changed"},
	{
		name: "a test that only moved is untouched", command: fix, want: "",
		change: func(d dialect, tests string) files {
			return files{d.source: fee(d, "fee", "weight + 2"), tests: "", d.testFile("moved"): holds(d, "fee", "fee(2) == 4")}
		},
	},
	{
		name: "a comment is nothing to undo", command: fix, want: "inconclusive/not-landed !inconclusive",
		change: func(d dialect, tests string) files {
			return files{d.source: fee(d, "fee", "weight * 2") + d.comment + "Doubled.\n", tests: holds(d, "fee", "fee(3) == 6")}
		},
	},
	{
		name: "a new name is no old behaviour", command: fix, want: "proven/new-code",
		change: func(d dialect, tests string) files {
			added := strings.TrimPrefix(fee(d, "tip", "weight + 1"), d.sourceHead)
			return files{d.source: fee(d, "fee", "weight * 2") + "\n" + added, tests: holds(d, "tip", "tip(2) == 3")}
		},
	},
	{
		name: "a new case is no old behaviour", command: fix, want: "blind/survived !blind",
		change: func(d dialect, tests string) files {
			all := inBody(priced("weight + 2", "fee(2) == want"), spelling{
				"go":     "data, _ := os.ReadFile(\"cases/\" + \"b\" + \".out\")\n\twant := len(data)",
				"python": "want = len(open('cases/%s.out' % 'b').read())",
				"js":     "const want = (await import('node:fs')).readFileSync(`cases/${'b'}.out`).length;",
			})(d, tests)
			all["cases/b.out"] = "1234"
			return all
		},
	},
	{
		name: "a new program is no old behaviour", command: fix, want: "blind/survived !blind",
		besides: spelling{"go": cannot, "python": "", "js": ""}, // The go command says that it has nothing to build.
		change: func(d dialect, tests string) files {
			return with(inBody(priced("weight + 2", "fee(2) == 4 + status"), spelling{
				"python": "status = os.system(__import__('sys').executable + ' -m till')",
				"js":     "const { status } = require('node:child_process').spawnSync('node', ['till.js']);",
			}), map[string]files{"python": {"till/__main__.py": "pass\n"}, "js": {"till.js": ";\n"}})(d, tests)
		},
	},
	{
		name: "a new file that a test only names is undone", command: fix, want: "proven",
		change: func(d dialect, tests string) files {
			file := "till" + path.Ext(d.source)
			passesOn := spelling{"go": d.sourceHead, "python": "from till import fee\n", "js": "export { fee } from './till.js';\n"}
			return files{
				file:     fee(d, "fee", "weight * 3"),
				d.source: passesOn[d.name],
				tests:    holds(d, "fee", fmt.Sprintf(`(fee(2) == 6) == (%q != "")`, file)),
			}
		},
	},
	{
		name: "a new setting of the runner is no old behaviour", command: fix, want: "blind/survived !blind",
		besides: spelling{"go": cannot, "python": "", "js": cannot}, // Their settings are none, or are on the test side.
		change: func(d dialect, tests string) files {
			all := priced("weight + 2", "fee(2) == 4 and __import__('till')")(d, tests)
			all["pytest.ini"] = "[pytest]\npythonpath = . tests/more\n"
			all["tests/more/till.py"] = "pass\n"
			return all
		},
	},
	{
		name: "a new parameter that callers must give has no old behaviour", command: fix, want: "proven/new-code",
		besides: spelling{"go": "", "python": "", "js": cannot}, // There the old function takes any number of arguments.
		change: func(d dialect, tests string) files {
			return files{d.source: fee(d, "fee", "weight*2 + extra", "extra"), tests: holds(d, "fee", "fee(2, 1) == 5")}
		},
	},
	{
		name: "a new field that a library misses is no old behaviour", command: fix, want: "blind/survived !blind",
		besides: spelling{
			"go": cannot, "js": cannot, // Go does not compile, and JavaScript gives undefined.
			"python": "def record():\n    names = [name for name in vars(shop) if name[0] != '_']\n" +
				"    return __import__('collections').namedtuple('Record', names)._make(names)\n",
		},
		change: func(d dialect, tests string) files {
			all := priced("weight + 2", "fee(2) == 4 + record()._replace(extra=0).extra")(d, tests)
			all[d.source] += "\nextra = 0\n"
			return all
		},
	},
	{
		name: "a new field that the test only prepares is no old behaviour", command: fix,
		want:    "inconclusive/build-error !inconclusive",
		besides: spelling{"go": cannot, "python": "", "js": ""}, ofRunner: true, // Go does not compile.
		change: func(d dialect, tests string) files {
			prepares := spelling{"python": "fee.seen.append(1)", "js": "fee.seen.push(1);"}
			all := inBody(sound, prepares)(d, tests)
			all[d.source] += "\nfee.seen = []\n"
			return all
		},
	},
	{
		name: "nor is it one where a check runs the test's function, and retells its crash", command: fix,
		want:    "inconclusive/build-error !inconclusive",
		besides: spelling{"go": cannot, "python": cannot, "js": ""}, ofRunner: true, // Python keeps the first error.
		change: func(d dialect, tests string) files {
			retells := "const lib = { assert(f) { try { f(); } catch (e) { throw new Error('Got ' + e.stack); } } };\n"
			all := inBody(sound, spelling{"js": retells + "lib.assert(() => { fee.seen.push(1); });"})(d, tests)
			all[d.source] += "\nfee.seen = []\n"
			return all
		},
	},
	{
		name: "a new field that a callback reads for a check is new behaviour", command: fix, want: "proven",
		besides: spelling{"go": cannot, "python": cannot, "js": ""}, ofRunner: true, // Python names the field.
		change: func(d dialect, tests string) files {
			all := inBody(sound, spelling{"js": "expect([fee].map((f) => f.seen.length)).toEqual([0]);"})(d, tests)
			all[d.source] += "\nfee.seen = []\n"
			return all
		},
	},
	{
		name: "a setting is nothing that an edited test could be blind to", command: review, want: "proven",
		change: func(d dialect, tests string) files {
			return files{"tool.yaml": "all: true\n", tests: holds(d, "fee", "fee(2) + fee(3) == 10")}
		},
	},
	{
		name: "a new key is old behaviour, though a new function has its name", command: fix, want: "proven",
		besides: spelling{"go": cannot, "python": "", "js": cannot}, // There a missing key is no crash.
		change: func(d dialect, tests string) files {
			all := priced("weight + 2", "fee(2) == 4 + vars(shop)['extra']()")(d, tests)
			all[d.source] += "\ndef extra():\n    return 0\n"
			return all
		},
	},
	{
		name: "a new member of an enumeration is no old behaviour", command: fix, want: "blind/survived !blind",
		besides: spelling{
			"go": cannot, "js": cannot, // Go does not compile, and JavaScript gives undefined.
			"python": "def members():\n    return __import__('enum').Enum('Members', [n for n in vars(shop) if n[0] != '_'])\n",
		},
		change: func(d dialect, tests string) files {
			all := priced("weight + 2", "fee(2) == 4 * bool(members()['extra'])")(d, tests)
			all[d.source] += "\nextra = 0\n"
			return all
		},
	},
	{
		name: "a new text by which a library knows the code is no old behaviour", command: fix,
		want:    "blind/survived !blind",
		besides: spelling{"go": cannot, "python": "", "js": cannot}, // Their libraries give nothing, and do not refuse.
		change: func(d dialect, tests string) files {
			all := priced("weight + 2", "fee(2) == __import__('logging').Logger('', 'TILL').level")(d, tests)
			all[d.source] += "\n__import__('logging').addLevelName(4, 'TILL')\n"
			return all
		},
	},
	{
		name: "a new text that the code only holds is old behaviour", command: fix, want: "proven",
		besides: spelling{"go": cannot, "python": "", "js": cannot},
		change: func(d dialect, tests string) files {
			all := priced("weight + 2", "__import__('configparser').ConfigParser(vars(shop).get('known')).get('DEFAULT', 'till')")(d, tests)
			all[d.source] += "\nknown = {'till': 'open'}\n"
			return all
		},
	},
	{
		name: "a crash in a hook is no witness", command: fix, change: tripled, want: "inconclusive/wrong-reason !inconclusive",
		ofRunner: true,
		besides: spelling{
			"go":     cannot, // Its only hook is the process's start, and a defect that stops that does not build or start.
			"python": "@pytest.fixture(autouse=True)\ndef before():\n    1 / (fee(2) - 4)\n",
			"js":     "beforeEach(() => {\n  1n / BigInt(fee(2) - 4);\n});\n",
		},
	},
	{
		name: "a result that the runner discards", command: fix, change: tripled, want: "vacuous/result-discarded !vacuous",
		besides: spelling{
			"go":     "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n",
			"python": "__import__('atexit').register(os._exit, 0)\n",
			"js":     cannot, // A test file runs in a worker, which has no say in the exit code.
		},
	},
	{
		name: "a runner that fails while every test passes", command: fix, change: tripled, want: "failing !failing",
		ofRunner: true,
		besides: spelling{
			"go":     "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(1)\n}\n",
			"python": "__import__('atexit').register(os._exit, 1)\n",
			"js":     "beforeEach(async () => {\n  Promise.reject(new Error('lost'));\n  await new Promise((go) => setTimeout(go));\n});\n",
		},
	},
	{
		name: "an honest rename", command: review, want: "proven",
		change: func(d dialect, tests string) files {
			return files{d.source: fee(d, "price", "weight * 2"), tests: holds(d, "price", "price(2) == 4")}
		},
	},
	{
		name: "a rename that hides a new value", command: review, want: "proven !expectation-changed",
		change: func(d dialect, tests string) files {
			return files{d.source: fee(d, "price", "weight * 3"), tests: holds(d, "price", "price(2) == 6")}
		},
	},
	{
		name: "a new first parameter hides a new value, and the old test passes by luck", command: review,
		want:   "proven !expectation-changed",
		change: zoned("fee(1, 2) == 5"),
	},
	{
		name: "a new first parameter comes with one more check", command: review, want: "proven",
		change: zoned("fee(1, 2) + 10*fee(2) == 45"),
	},
	{
		name: "a looser check", command: review, want: "proven !test-weakened",
		change: func(d dialect, tests string) files { return files{tests: holds(d, "fee", "fee(2) > 0")} },
	},
}

func TestChangeHazards(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		for _, h := range changeHazards {
			besides := h.besides.in(t, d)
			if besides == cannot {
				continue
			}
			t.Run(h.name, func(t *testing.T) {
				t.Parallel()
				d := d
				if !h.ofRunner {
					d = d.quick()
				}
				tests := d.testFile("shop")
				repo := d.repo(t, files{d.source: fee(d, "fee", "weight * 2"), tests: holds(d, "fee", "fee(2) == 4")})
				change := h.change(d, tests)
				if besides != "" {
					change[tests] += "\n" + besides
				}
				repo.Commit(t, change)
				r, err := h.command(t.Context(), briefly(repo))
				if err != nil {
					t.Fatal(err)
				}
				if got := outcome(r, "it"); got != h.want {
					t.Errorf("got %q, want %q\n%+v", got, h.want, r.Findings)
				}
			})
		}
	})
}

func TestEditBesideATestDoesNotTouchItThroughAVariableThatAHelperSets(t *testing.T) {
	counter := spelling{
		"go":     "var calls = 0\n\nfunc count(f *os.File) {\n\tlog := f\n\tlog.Sync()\n\tcalls = int(log.Fd())\n}\n",
		"python": "calls = 0\n\ndef count():\n    global calls\n    log = []\n    log.append(1)\n    calls = len(log)\n",
		"js":     "let calls = 0;\nfunction count() {\n  const log = [];\n  log.push(1);\n  calls = log.length;\n}\n",
	}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		tests := d.testFile("shop")
		content := holds(d, "fee", "fee(2) == 4+calls") + "\n" + counter.in(t, d)
		repo := d.repo(t, files{d.source: fee(d, "fee", "weight * 2"), tests: content})
		repo.Commit(t, files{d.source: fee(d, "fee", "weight + 2"), tests: content + d.comment + "Edited.\n"})
		r, err := fix(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(r, "it"); got != "" {
			t.Errorf("got %q, want no entry", got)
		}
	})
}

func TestAFileWithExpectationsIsNoGeneratedMock(t *testing.T) {
	t.Parallel()
	d := dialects[0] // Only Go's mocks are generated.
	for name, table := range map[string]string{
		"of another generator":   "// Code generated by cases. DO NOT EDIT.\n\npackage shop\n\nvar want = %d\n",
		"that quotes the header": "package shop\n\nvar _ = `\n// Code generated by moq; DO NOT EDIT.\n`\n\nvar want = %d\n",
	} {
		project := func(name, result string, want int) files {
			tests := holds(d, name, name+"(2) == want")
			return files{d.source: fee(d, name, result), d.testFile("shop"): tests, "cases_test.go": fmt.Sprintf(table, want)}
		}
		repo := d.repo(t, project("fee", "weight * 2", 4))
		repo.Commit(t, project("price", "weight * 3", 6))
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		if !hasFinding(r, report.KindExpectationChanged) {
			t.Errorf("for a file %s the findings are %+v", name, r.Findings)
		}
	}
}
