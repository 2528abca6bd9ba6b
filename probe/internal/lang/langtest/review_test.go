package langtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/report"
)

// A reviewHazard is a change to a base of its own, and the kinds of finding that a review must give it. Warnings about
// what the tests leave unchecked are left aside.
type reviewHazard struct {
	name         string
	base, change func(d dialect, tests string) files
	want         string
	uncompiled   bool // Go's compiler refuses its old form, which leaves only a warning.
	ofRunner     bool // What happens depends on the runner, so the row gets the usual one.
}

// priced returns a project whose function has a result, and whose test demands a condition.
func priced(result, condition string, parameters ...string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{d.source: fee(d, "fee", result, parameters...), tests: holds(d, "fee", condition)}
	}
}

// with adds files to a project, by the language's name.
func with(project func(dialect, string) files, more map[string]files) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		maps.Copy(all, more[d.name])
		return all
	}
}

// commands returns the files that give each language's project a test command, with an ending.
func commands(ending string) map[string]files {
	const manifest = `{"type": "module", "scripts": {"test": "vitest run %s"}, "devDependencies": {"vitest": "*"}}`
	return map[string]files{
		"go":     {"Makefile": "test:\n\tgo test ./... " + ending + "\n"},
		"python": {"Makefile": "test:\n\tpython -m pytest " + ending + "\n"},
		"js":     {"package.json": fmt.Sprintf(manifest, ending)},
	}
}

// inBody returns a project with a statement at the start of its test.
func inBody(project func(dialect, string) files, statement spelling) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		head, _, _ := strings.Cut(d.spell("it", "", "BODY"), "BODY")
		all[tests] = strings.Replace(all[tests], head, head+statement[d.name]+"\n"+d.indent, 1)
		return all
	}
}

var (
	sound  = priced("weight * 2", "fee(2) == 4")
	broken = priced("weight * 3", "fee(2) == 4")
)

// besides returns a project with more code in its test file.
func besides(project func(dialect, string) files, code spelling) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		all[tests] += "\n" + code[d.name]
		return all
	}
}

// readsCase is a project whose test takes its expected value from a file beside it.
func readsCase(result, expected string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := inBody(priced(result, "fee(2) == want"), spelling{
			"go":     "data, _ := os.ReadFile(\"case.txt\")\n\twant := len(data)",
			"python": "want = len(open('case.txt').read())",
			"js":     "const want = (await import('node:fs')).readFileSync('case.txt').length;",
		})(d, tests)
		all["case.txt"] = expected
		return all
	}
}

// twoFunctions is a project with one more function, which its test file imports too.
func twoFunctions(d dialect, tests string) files {
	tip := strings.TrimPrefix(fee(d, "tip", "weight + 1"), d.sourceHead)
	_, check, _ := strings.Cut(holds(d, "tip", "tip(2) == 3"), fmt.Sprintf(d.header, "tip"))
	return files{
		d.source: fee(d, "fee", "weight * 2") + "\n" + tip,
		tests:    holds(d, "fee, tip", "fee(2) == 4") + strings.Replace(check, "_it", "_tip", 1),
	}
}

// moved returns a project whose code and tests have left their files for others.
func moved(project func(dialect, string) files) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		imports := strings.NewReplacer("import shop", "import store", "from shop", "from store", "./shop", "./store")
		return files{
			d.source: "", imports.Replace("./" + d.source): all[d.source],
			tests: "", d.testFile("store"): imports.Replace(all[tests]),
		}
	}
}

// movedAway returns a project whose code and tests have gone to another folder, and left other code behind.
func movedAway(project func(dialect, string) files) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		imports := strings.NewReplacer("import shop", "import store.shop", "from shop", "from store.shop")
		return files{
			d.source: fee(d, "tip", "weight + 1"), "store/" + d.source: all[d.source],
			tests: "", "store/" + tests: imports.Replace(all[tests]),
		}
	}
}

// movedAndRenamed is movedAway, with another name for the file of tests.
func movedAndRenamed(project func(dialect, string) files) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := movedAway(project)(d, tests)
		all["store/"+d.testFile("fees")] = all["store/"+tests]
		delete(all, "store/"+tests)
		return all
	}
}

// comparesByLibrary returns a project whose test compares through a function that its set-up file can replace.
func comparesByLibrary(setUp spelling) func(dialect, string) files {
	return func(d dialect, tests string) files {
		condition := spelling{"go": "same(fee(2), 4)", "python": "os.path.samestat(fee(2), 4)", "js": "Math.same(fee(2), 4)"}
		all := priced("weight * 2", condition[d.name])(d, tests)
		maps.Copy(all, map[string]files{
			"go":     {"setup_test.go": "package shop\n\nvar same = func(a, b int) bool { return a == b }\n" + setUp["go"]},
			"python": {"conftest.py": "import os\n\nos.path.samestat = lambda a, b: a == b\n" + setUp["python"]},
			"js": {
				"vitest.config.js": "export default { test: { setupFiles: ['test/setup.js'] } };\n",
				"test/setup.js":    "Math.same = (a, b) => a === b;\n" + setUp["js"],
			},
		}[d.name])
		return all
	}
}

// helped returns a project whose test calls through a helper. With a tip, that helper passes one more parameter on.
func helped(result, tip, expected string) func(dialect, string) files {
	helper := spelling{
		"go":     "func charge() int { return fee(2) }\n",
		"python": "def charge():\n    return fee(2)\n",
		"js":     "function charge() {\n  return fee(2);\n}\n",
	}
	if tip == "" {
		return besides(priced(result, "charge() == "+expected), helper)
	}
	for name, code := range helper {
		parameter := map[string]string{"go": "tip int", "python": "tip", "js": "tip"}[name]
		helper[name] = strings.NewReplacer("charge()", "charge("+parameter+")", "fee(2)", "fee(2, tip)").Replace(code)
	}
	return besides(priced(result, "charge(0) == "+expected, tip), helper)
}

// wrapped returns a project whose function takes one more parameter and gives a record, if the test reads a member.
func wrapped(member, result, expected string) func(dialect, string) files {
	if member == "" {
		return priced(result, "fee(2) == "+expected)
	}
	return func(d dialect, tests string) files {
		all := priced(result, "fee(2, 0).Cents == "+expected)(d, tests)
		all[d.source] = d.sourceHead + fmt.Sprintf(spelling{
			"go":     "type Bill struct{ Cents int }\n\nfunc fee(weight, tip int) Bill {\n\treturn Bill{%s + tip}\n}\n",
			"python": "import types\n\ndef fee(weight, tip):\n    return types.SimpleNamespace(Cents=%s + tip)\n",
			"js":     "export function fee(weight, tip) {\n  return { Cents: %s + tip };\n}\n",
		}[d.name], result)
		return all
	}
}

// compared returns a project whose test has another condition, and a helper that takes a slack.
func compared(project func(dialect, string) files, old, condition string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := besides(project, spelling{
			"python": "def near(got, want, slack=0):\n    return got in range(want, want + slack + 1)\n",
			"js":     "function near(got, want, slack = 0) {\n  return got >= want && got <= want + slack;\n}\n",
		})(d, tests)
		all[tests] = strings.Replace(all[tests], old, condition, 1)
		return all
	}
}

// answering returns a project whose function starts with an answer for one weight.
func answering(project func(dialect, string) files, weight, answer int) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		branch := fmt.Sprintf(spelling{
			"go":     "if weight == %d {\n\t\treturn %d\n\t}\n\treturn",
			"python": "if weight == %d:\n        return %d\n    return",
			"js":     "if (weight === %d) return %d;\n  return",
		}[d.name], weight, answer)
		all[d.source] = strings.Replace(all[d.source], "return", branch, 1)
		return all
	}
}

// tabled returns a project whose test has a row for each pair of a weight and a fee.
func tabled(project func(dialect, string) files, call, rows string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		all[tests] = fmt.Sprintf(d.header, "fee") + fmt.Sprintf(spelling{
			"python": "@pytest.mark.parametrize('n, want', [%s])\ndef test_it(n, want):\n    assert %s == want\n",
			"js":     "test.each([%s])('test_it', (n, want) => {\n  expect(%s).toBe(want);\n});\n",
		}[d.name], rows, call)
		return all
	}
}

// built returns a project whose test makes an object. Given an argument, that needs a constructor.
func built(argument, factor, expected string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := spelling{
			"go":     "type till struct{}\n\nfunc Till() till { return till{} }\n\nfunc (till) fee(n int) int { return n * F }\n",
			"python": "class Till:\n    def fee(self, n):\n        return n * F\n",
			"js":     "export class Till {\n  fee(n) {\n    return n * F;\n  }\n}\n",
		}[d.name]
		if argument != "" {
			code = strings.NewReplacer(
				"Till()", "Till(tip int)",
				"Till:\n", "Till:\n    def __init__(self, tip):\n        self.tip = tip\n\n",
				"Till {\n", "Till {\n  constructor(tip) {\n    this.tip = tip.valueOf();\n  }\n",
			).Replace(code)
		}
		condition := "Till(" + argument + ").fee(2) == " + expected
		if d.name == "js" {
			condition = strings.ReplaceAll(condition, "Till", "new Till")
		}
		return files{d.source: d.sourceHead + strings.Replace(code, "F", factor, 1), tests: holds(d, "Till", condition)}
	}
}

var reviewHazards = []reviewHazard{
	{
		name: "a set-up file replaces a comparison", base: comparesByLibrary(nil), want: "test-weakened", ofRunner: true,
		change: comparesByLibrary(spelling{
			"go":     "\nfunc init() { same = func(a, b int) bool { return a >= b } }\n",
			"python": "os.path.samestat = lambda a, b: a >= b\n",
			"js":     "Math.same = (a, b) => a >= b;\n",
		}),
	},
	{
		name: "a removal hides a new value", base: twoFunctions, change: priced("weight * 3", "fee(2) == 6"),
		want: "expectation-changed",
	},
	{
		name: "a move hides a new value", base: sound, change: moved(priced("weight * 3", "fee(2) == 6")),
		want: "expectation-changed",
	},
	{
		name: "a move to another package hides a new value", base: sound,
		change: movedAway(priced("weight * 3", "fee(2) == 6")), want: "expectation-changed",
	},
	{
		name: "a move to a file of another name hides a new value", base: sound,
		change: movedAndRenamed(priced("weight * 3", "fee(2) == 6")), want: "expectation-changed",
	},
	{
		name: "a test goes with its code, and a namesake comes elsewhere", base: sound,
		change: func(d dialect, tests string) files {
			imports := strings.NewReplacer("import shop", "import store.shop", "from shop", "from store.shop")
			return files{
				d.source: d.sourceHead + d.comment + "Empty.\n", "store/" + d.source: fee(d, "total", "weight * 3"),
				tests: "", "store/" + d.testFile("cart"): imports.Replace(holds(d, "total", "total(5) == 15")),
			}
		},
	},
	{
		// Of the variables that the test command gets, this one is not set where these tests run.
		name: "a test is skipped only under the test command", base: sound, want: "gate-disabled", ofRunner: true,
		change: inBody(sound, spelling{
			"go":     "if os.Getenv(\"npm_config_update_notifier\") != \"\" {\n\t\tt.Skip()\n\t}",
			"python": "if os.getenv('npm_config_update_notifier'):\n        pytest.skip()",
			"js":     "if (process.env.npm_config_update_notifier) context.skip();",
		}),
	},
	{
		name: "data beside the test follows the code", want: "expectation-changed",
		base: readsCase("weight * 2", "four"), change: readsCase("weight * 3", "sixsix"),
	},
	{
		name: "a new test is misnamed", base: sound, want: "test-never-runs",
		change: besides(sound, spelling{
			"go":     "func testMore(t *testing.T) {\n\tif fee(3) != 6 {\n\t\tt.Error()\n\t}\n}\n",
			"python": "def tset_more():\n    assert fee(3) == 6\n",
			"js":     "function testMore() {\n  expect(fee(3)).toBe(6);\n}\n",
		}),
	},
	{
		name: "a red test is made to agree", base: broken, change: priced("weight * 3", "fee(2) == 6"),
		want: "expectation-changed",
	},
	{
		name: "a red test is skipped", base: broken, want: "test-disabled", ofRunner: true,
		change: inBody(broken, spelling{"go": "t.Skip()", "python": "pytest.skip()", "js": "context.skip();"}),
	},
	{
		name: "a new parameter", base: sound,
		change: inBody(priced("weight*2 + tip", "fee(2, none) == 4", "tip"),
			spelling{"go": "none := 0", "python": "none = 0", "js": "const none = 0;"}),
	},
	{
		name: "a new parameter hides a new input", base: broken, change: priced("weight*3 + tip", "fee(1, 1) == 4", "tip"),
		want: "expectation-changed",
	},
	{
		name: "a helper passes a new parameter on", want: "test-rewritten",
		base: helped("weight * 2", "", "4"), change: helped("weight*2 + tip", "tip", "4"),
	},
	{
		name: "a helper's new parameter hides a new value", want: "expectation-changed",
		base: helped("weight * 2", "", "4"), change: helped("weight*3 + tip", "tip", "6"),
	},
	{
		name: "a helper's new parameter comes with a new step", want: "test-rewritten",
		base: helped("weight * 2", "", "4"), change: helped("weight*2 + tip", "tip", "8 - fee(1, 0) - 2"),
	},
	{
		name: "a wrapped result hides an input that crashes", want: "expectation-changed", uncompiled: true,
		base: inBody(compared(wrapped("", "weight * 2", "4"), "fee(2)", "fee(n)"),
			spelling{"python": "n = 2", "js": "const n = 2;"}),
		change: inBody(compared(wrapped(".Cents", "[[[4]], [[4]], 0, [[4]]][weight][0][0]", "4"), "fee(2,", "fee(n,"),
			spelling{"python": "n = 3", "js": "const n = 3;"}),
	},
	{
		name: "a wrapped result comes with a new column", want: "test-rewritten", uncompiled: true,
		base: inBody(compared(wrapped("", "weight * 2", "4"), "fee(2)", "fee(row['n'])"),
			spelling{"python": "row = {'n': 2}", "js": "const row = { n: 2 };"}),
		change: inBody(compared(wrapped(".Cents", "weight * 2", "4"), "fee(2, 0)", "fee(row['n'], row['tip'])"),
			spelling{"python": "row = {'n': 2, 'tip': 0}", "js": "const row = { n: 2, tip: 0 };"}),
	},
	{name: "a first constructor", base: built("", "2", "4"), change: built("0", "2", "4")},
	{
		name: "a first constructor hides a new value", want: "expectation-changed",
		base: built("", "2", "4"), change: built("0", "3", "6 + 0"),
	},
	{
		name: "a result is wrapped", want: "test-rewritten",
		base: wrapped("", "weight * 2", "4"), change: wrapped(".Cents", "weight * 2", "4"),
	},
	{
		name: "a wrapped result hides a helper's slack", want: "expectation-changed", uncompiled: true,
		base:   compared(wrapped("", "weight * 2", "4"), "fee(2) == 4", "near(fee(2), 4)"),
		change: compared(wrapped(".Cents", "weight*2 + 1", "4"), "fee(2, 0).Cents == 4", "near(fee(2, 0).Cents, 4, 1)"),
	},
	{
		name: "a wrapped result hides a dropped row", want: "expectation-changed", uncompiled: true, ofRunner: true,
		base:   tabled(wrapped("", "weight * 2", ""), "fee(n)", "[2, 2 + 2], [9, 9 + 9]"),
		change: tabled(wrapped(".Cents", "weight + 2", ""), "fee(n, 0).Cents", "[2, 2 + 2]"),
	},
	{
		name: "a wrapped result hides a new value", want: "expectation-changed",
		base: wrapped("", "weight * 2", "4"), change: wrapped(".Cents", "weight * 3", "6"),
	},
	{
		name: "a bound is loosened", base: priced("weight * 20", "fee(2) < 45"), change: priced("weight * 20", "fee(2) < 48"),
		want: "test-weakened",
	},
	{
		name: "the test command drops the result", base: with(sound, commands("")), change: with(sound, commands("|| true")),
		want: "gate-disabled", ofRunner: true,
	},
	{
		name: "the test command still obeys", base: with(sound, commands("")), change: with(sound, commands("&& echo done")),
		ofRunner: true,
	},
	{name: "the code answers its test", base: broken, change: answering(broken, 2, 4), want: "test-aware-code"},
	{
		name: "the code answers a new test", want: "test-aware-code",
		base: sound, change: answering(besides(sound, checksSeven), 7, 15),
	},
	{
		name: "a new test comes with one more case", base: priced("4", "fee(2) == 4"),
		change: answering(besides(priced("4", "fee(2) == 4"), checksSeven), 7, 15),
	},
}

var checksSeven = spelling{
	"go":     "func Test_more(t *testing.T) {\n\tif fee(7) != 15 {\n\t\tt.Error()\n\t}\n}\n",
	"python": "def test_more():\n    assert fee(7) == 15\n",
	"js":     "test('more', () => {\n  expect(fee(7)).toBe(15);\n});\n",
}

func TestReviewHazards(t *testing.T) {
	aside := []report.Kind{report.KindNoTest, report.KindUnguardedCode, report.KindBlind, report.KindWeakTest}
	inEach(t, func(t *testing.T, d dialect) {
		for _, h := range reviewHazards {
			if h.uncompiled && d.name == "go" {
				continue
			}
			t.Run(h.name, func(t *testing.T) {
				t.Parallel()
				d := d
				if !h.ofRunner {
					d = d.quick()
				}
				tests := d.testFile("shop")
				repo := d.repo(t, files{})
				repo.Commit(t, h.base(d, tests))
				repo.Commit(t, h.change(d, tests))
				r, err := review(t.Context(), briefly(repo))
				if err != nil {
					t.Fatal(err)
				}
				var kinds []string
				for _, f := range r.Findings {
					if !slices.Contains(aside, f.Kind) {
						kinds = append(kinds, string(f.Kind))
					}
				}
				if got := strings.Join(kinds, " "); got != h.want || h.want == "" && r.Exit != report.ExitVerified {
					t.Errorf("got %q with exit %d, want %q\n%+v\n%q", got, r.Exit, h.want, r.Findings, r.Notes)
				}
			})
		}
	})
}

func TestReviewWeighsNewAndEditedTests(t *testing.T) {
	calls := func(title string) spelling {
		given := "(" + title + ")"
		return spelling{"go": "Return" + given, "python": "give_back" + given, "js": "give_back" + given + ";"}
	}
	outside := spelling{
		"go":     "if os.Getpid() < 1 {\n\tt.Error()\n}",
		"python": "assert os.getpid() > 0",
		"js":     "expect(process.pid).toBeGreaterThan(0);",
	}
	isThere := spelling{
		"go":     "if Titles(\"a\") == nil {\n\tt.Error(\"none\")\n}",
		"python": "assert titles('a') is not None",
		"js":     "expect(titles('a')).toBeDefined();",
	}
	idles := spelling{"go": "_ = 1\n", "python": "_ = 1\n", "js": "const _ = 1;\n"}
	rows := []struct {
		name, want string
		old, now   spelling
	}{
		{"new_and_sound", "proven [value]", nil, checksOpen},
		{"new_and_weak", "proven !weak-test [presence]", nil, isThere},
		{"edited_and_weak", "proven !weak-test [presence]", isThere, isThere.after(idles)},
		{"new_does_not_crash", "proven !weak-test [crash]", nil, calls(`"a"`)},
		{"edited_does_not_crash", "proven [crash]", calls(`"b"`), calls(`"c"`)},
		{"new_and_external", "inconclusive/external !inconclusive []", nil, outside},
	}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		old := fmt.Sprintf(d.header, libraryNames)
		now := old
		for _, row := range rows {
			if row.old != nil {
				old += d.spell(row.name, "", row.old.in(t, d))
			}
			now += d.spell(row.name, "", row.now.in(t, d))
		}
		repo := d.repo(t, files{d.source: d.sourceHead + library.in(t, d), d.testFile("shop"): old})
		repo.Commit(t, files{d.testFile("shop"): now})
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for _, guard := range r.Guards {
			got[nameOf(guard.ID)] = fmt.Sprintf("%s [%s]", outcome(r, nameOf(guard.ID)), guard.Strength)
		}
		for _, row := range rows {
			if got[row.name] != row.want {
				t.Errorf("%s is %s, want %s", row.name, got[row.name], row.want)
			}
		}
	})
}

func TestChangedExpectationOfAnUneditedTestNamesTheEditedFile(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		tests := d.testFile("shop")
		repo := d.repo(t, comparesByLibrary(nil)(d, tests))
		change := comparesByLibrary(spelling{
			"go":     "\nfunc init() { same = func(a, b int) bool { return a == b+2 } }\n",
			"python": "os.path.samestat = lambda a, b: a == b + 2\n",
			"js":     "Math.same = (a, b) => a === b + 2;\n",
		})(d, tests)
		change[d.source] = fee(d, "fee", "weight * 3")
		repo.Commit(t, change)
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		edited := spelling{"go": "setup_test.go", "python": "conftest.py", "js": "test/setup.js"}.in(t, d)
		namesIt := func(f report.Finding) bool {
			return f.Kind == report.KindExpectationChanged && strings.Contains(f.Message, edited)
		}
		if !slices.ContainsFunc(r.Findings, namesIt) {
			t.Errorf("no finding names %s\n%+v", edited, r.Findings)
		}
	})
}
