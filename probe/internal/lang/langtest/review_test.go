package langtest

import (
	"fmt"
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
	says         string // What one of those says.
	uncompiled   bool   // Go's compiler refuses its old form, which leaves only a warning.
	only         string // The language that can have it, if not all.
	isOpen       bool   // The review must end as not verified.
	ofRunner     bool   // What happens depends on the runner, so the row gets the usual one.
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
		name: "a scenario follows the code", want: "expectation-changed", says: "edited to agree",
		base: readsScenario("weight * 2", "1234"), change: readsScenario("weight * 3", "123456"),
	},
	{
		name: "a row that a collector makes a test of follows the code", only: "python", want: "inconclusive",
		isOpen: true,
		base:   collects("weight * 2", "4"), change: collects("weight * 3", "6"),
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
	{
		name: "a rename takes an expected text with it", want: "expectation-changed",
		base: saysItsName("fee"), change: saysItsName("price"),
	},
	// Go names no method in a text, and a script has the form of sinon.
	{name: "a stub follows a rename", only: "python", base: stubbed("fee", "2"), change: stubbed("price", "2")},
	{
		name: "a stub's rename hides a new value", only: "python", want: "expectation-changed",
		base: stubbed("fee", "2"), change: stubbed("price", "3"),
	},
	{
		name: "an input follows a member's new value", only: "python", want: "test-rewritten",
		base: enumerated("guest"), change: enumerated("banned"),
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
	{
		name: "an old branch for a test's input is edited, and keeps its answer", base: answering(sound, 2, 4),
		change: func(d dialect, tests string) files {
			all := answering(sound, 2, 4)(d, tests)
			return files{d.source: strings.Replace(all[d.source], "return 4", "return 4 * 1", 1)}
		},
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

func TestReviewHazards(t *testing.T) {
	aside := []report.Kind{report.KindNoTest, report.KindUnguardedCode, report.KindBlind, report.KindWeakTest}
	inEach(t, func(t *testing.T, d dialect) {
		for _, h := range slices.Concat(reviewHazards, portHazards) {
			if h.uncompiled && d.name == "go" || h.only != "" && h.only != d.name {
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
				if h.isOpen && r.Exit != report.ExitNotVerified {
					t.Errorf("it exits with %d", r.Exit)
				}
				if !strings.Contains(fmt.Sprint(r.Findings), h.says) {
					t.Errorf("no finding says %q: %+v", h.says, r.Findings)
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
