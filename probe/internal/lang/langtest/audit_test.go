package langtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
	"github.com/guardprobe/guardprobe/report"
)

const shopNames = "demand, double, find, greet, pack, rename, tax, ticket"

// An auditHazard is one test, and what an audit must say of it.
type auditHazard struct {
	name     string
	comment  string
	body     spelling
	want     string // As outcome spells it.
	statuses string // Of its assertions.
}

var checksDouble = spelling{
	"go":     "if Double(3) != 6 {\n\tt.Error(\"not 6\")\n}",
	"python": "assert double(3) == 6",
	"js":     "expect(double(3)).toBe(6);",
}

var onlyCalls = spelling{"go": "Double(3)", "python": "double(3)", "js": "double(3);"}

var auditHazards = []auditHazard{
	{name: "sound", body: checksDouble, want: "proven", statuses: "fired"},
	{name: "only_calls", body: onlyCalls, want: "vacuous/no-assertion !vacuous"},
	{name: "does_not_crash", body: onlyCalls, want: "proven"},
	{name: "says_so_above", comment: "It must not crash.", body: onlyCalls, want: "proven"},
	{name: "excused", comment: "guardprobe:waive a smoke test", body: onlyCalls, want: "waived"},
	{
		name: "says_so_inside",
		body: spelling{"go": "// No crash.\nDouble(3)", "python": "# No crash.\ndouble(3)", "js": "// No crash.\ndouble(3);"},
		want: "vacuous/no-assertion !vacuous",
	},
	{
		name: "guard_clause",
		body: spelling{"go": "Rename(nil)", "python": "rename(None)", "js": "rename(null);"},
		want: "proven",
	},
	{
		name: "is_deterministic", // No name excuses two equal calls that no defect can part.
		body: spelling{
			"go":     "if Double(3) != Double(3) {\n\tt.Error(\"differs\")\n}",
			"python": "assert double(3) == double(3)",
			"js":     "expect(double(3)).toBe(double(3));",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "equal_calls_with_state",
		body: spelling{
			"go":     "if Ticket(3) != Ticket(3) {\n\tt.Error(\"differs\")\n}",
			"python": "assert ticket(3) == ticket(3)",
			"js":     "expect(ticket(3)).toBe(ticket(3));",
		},
		want: "proven", statuses: "fired",
	},
	{
		name: "copy_of_the_result",
		body: spelling{
			"go":     "got := Double(3)\nwant := got\nif got != want {\n\tt.Error(got)\n}",
			"python": "got = double(3)\nwant = got\nassert got == want",
			"js":     "const got = double(3);\nconst want = got;\nexpect(got).toBe(want);",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "asks_for_a_number",
		body: spelling{
			"go":     "isNaN := func(x float64) bool { return !(x < 1 || x > 0) }\nif isNaN(Tax(2)) {\n\tt.Error(\"none\")\n}",
			"python": "import math\nassert not math.isnan(tax(2))",
			"js":     "expect(Number.isNaN(tax(2))).toBe(false);",
		},
		want: "proven", statuses: "fired",
	},
	{
		name: "copy_of_a_fraction", // NaN would part the two.
		body: spelling{
			"go":     "got := Tax(2)\nwant := got\nif got != want {\n\tt.Error(got)\n}",
			"python": "got = tax(2)\nwant = got\nassert got == want",
			"js":     "const got = tax(2);\nconst want = got;\nexpect(got).toBe(want);",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "copy_under_a_name_that_asks_for_a_number",
		body: spelling{
			"go":     "notNull := Tax(2)\nwant := notNull\nif notNull != want {\n\tt.Error(want)\n}",
			"python": "not_null = tax(2)\nwant = not_null\nassert not_null == want",
			"js":     "const notNull = tax(2);\nconst want = notNull;\nexpect(notNull).toBe(want);",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "counts_what_it_gave",
		body: spelling{
			"go":     "if len(Pack([]int{5, 6}).Things) != 2 {\n\tt.Error(\"not 2\")\n}",
			"python": "assert len(pack((5, 6)).things) == 2",
			"js":     "expect(pack([5, 6]).things.length).toBe(2);",
		},
		want: "proven", statuses: "fired",
	},
	{
		name: "behind_a_fatal_check",
		body: spelling{
			"go":     "got := Double(3)\nif got != 6 {\n\tt.Fatal(got)\n}\nif got%2 != 0 {\n\tt.Fatal(got)\n}",
			"python": "got = double(3)\nassert got == 6\nassert got % 2 == 0",
			"js":     "const got = double(3);\nexpect(got).toBe(6);\nexpect(got % 2).toBe(0);",
		},
		want: "proven", statuses: "fired masked",
	},
	{
		name: "checks_its_set_up",
		body: spelling{
			"go":     "if _, err := os.Getwd(); err != nil {\n\tt.Fatal(err)\n}\n" + checksDouble["go"],
			"python": "try:\n    os.getcwd()\nexcept OSError:\n    pytest.fail('no folder')\n" + checksDouble["python"],
			"js":     "try {\n  process.cwd();\n} catch {\n  expect.fail('no folder');\n}\n" + checksDouble["js"],
		},
		want: "proven", statuses: "setup fired",
	},
	{
		name: "through_a_helper",
		body: spelling{
			"go":     "same := func(a, b int) {\n\tif a != b {\n\t\tt.Error(a)\n\t}\n}\nsame(Double(3), 6)",
			"python": "def same(a, b):\n    assert a == b\nsame(double(3), 6)",
			"js":     "const same = (a, b) => {\n  expect(a).toBe(b);\n};\nsame(double(3), 6);",
		},
		want: "proven", statuses: "fired",
	},
	{
		name: "by_its_own_raise",
		body: spelling{
			"go":     "if Double(3) != 6 {\n\tpanic(\"not 6\")\n}",
			"python": "if double(3) != 6:\n    raise ValueError('not 6')",
			"js":     "if (double(3) !== 6) {\n  throw new Error('not 6');\n}",
		},
		want: "proven", statuses: "fired",
	},
	{
		name: "bans_a_text",
		body: spelling{
			"go":     "if Greet(\"Al\") == \"secret\" {\n\tt.Error(\"told\")\n}",
			"python": "assert 'secret' not in greet('Al')",
			"js":     "expect(greet('Al')).not.toContain('secret');",
		},
		want: "proven !weak-test", statuses: "fired",
	},
	{
		name: "leak_in_the_name_and_a_check_apart", // It has an assertion, so a crash does not prove it.
		body: spelling{
			"go":     "seen := map[int]bool{}\nDouble(3)\nif len(seen) != 0 {\n\tt.Error(seen)\n}",
			"python": "seen = []\ndouble(3)\nassert len(seen) == 0",
			"js":     "const seen = [];\ndouble(3);\nexpect(seen.length).toBe(0);",
		},
		want: "vacuous/insensitive !vacuous", statuses: "unproven",
	},
	{
		name: "checks_a_dependency",
		body: spelling{
			"go":     "if os.Getpid() == 0 {\n\tt.Error(\"no id\")\n}",
			"python": "assert os.getpid() != 0",
			"js":     "expect(process.pid).not.toBe(0);",
		},
		want: "inconclusive/external",
	},
	{
		name: "calls_the_mock_that_it_put_in_by_a_path",
		body: spelling{
			"go":     cannot,
			"python": "from unittest import mock\nwith mock.patch('shop.double', return_value=6) as stand_in:\n    assert stand_in(os.getpid()) == 6",
			"js":     cannot,
		},
		want: "vacuous/reaches-no-code !vacuous", statuses: "unproven",
	},
	{
		name: "spells_a_file_that_is_named_like_the_code",
		body: spelling{
			"go":     "if _, err := os.Stat(\"shop.Double\"); err == nil {\n\tt.Error(\"there\")\n}",
			"python": "assert not os.path.exists('shop.double')",
			"js":     "expect(process.title).not.toBe('shop.double');",
		},
		want: "inconclusive/external",
	},
	{
		name: "catches_its_own_failure",
		body: spelling{
			"go": cannot,
			"python": "try:\n    demand(-1)\n    assert False, 'took a negative'\nexcept Exception as error:\n" +
				"    assert 'negative' in str(error)",
			"js": "try {\n  demand(-1);\n  throw new Error('took a negative');\n} catch (error) {\n" +
				"  expect(error.message).toContain('negative');\n}",
		},
		want: "proven !dead-assertion", statuses: "dead fired",
	},
	{
		name: "tells_its_own_failure_from_the_error",
		body: spelling{
			"go":     cannot,
			"python": "try:\n    demand(-1)\n    assert False\nexcept Exception as error:\n    assert str(error) == 'negative'",
			"js": "try {\n  demand(-1);\n  expect.fail('no error');\n} catch (error) {\n" +
				"  expect(error.message).toBe('negative');\n}",
		},
		want: "proven", statuses: "fired fired",
	},
	{
		name: "takes_a_thing_and_its_opposite",
		body: spelling{
			"go":     "if got := Double(3); got == 6 && got != 6 {\n\tt.Error(got)\n}",
			"python": "got = double(3)\nassert got is None or got is not None",
			"js":     "const got = double(3);\nexpect(got === 6 || got !== 6).toBeTruthy();",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "forbids_the_very_object_that_it_makes",
		body: spelling{
			"go":     cannot,
			"python": "assert pack([5]).things is not [6]",
			"js":     "expect(pack([5]).things).not.toBe([6]);",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "asserts_in_a_thread",
		body: spelling{
			"go": cannot,
			"python": "import threading\ndef work():\n    assert double(3) == 6\n" +
				"thread = threading.Thread(target=work)\nthread.start()\nthread.join()",
			"js": cannot,
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "notices_that_a_thread_stopped_short",
		body: spelling{
			"go": cannot,
			"python": "import threading\ndone = []\ndef work():\n    assert double(3) == 6\n    done.append(1)\n" +
				"thread = threading.Thread(target=work)\nthread.start()\nthread.join()\nassert done == [1]",
			"js": cannot,
		},
		want: "proven !unproven-assertion", statuses: "unproven fired",
	},
	{
		name: "asks_that_a_comparison_is_there",
		body: spelling{"go": cannot, "python": "assert (double(3) == 7) is not None", "js": "expect(double(3) === 7).toBeDefined();"},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "asks_that_its_own_object_is_there",
		body: spelling{
			"go":     "if (&Box{[]int{Double(3)}}) == nil {\n\tt.Error(1)\n}",
			"python": "assert [double(3)] is not None",
			"js":     "expect({ got: double(3) }).not.toBeNull();",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "fails_only_if_two_results_are_wrong", // No one defect fires it, and other code would.
		body: spelling{
			"go":     "size, name := Double(1), Greet(\"Al\")\nif size < -9e9 && name != \"Hello, Al\" {\n\tt.Error(1)\n}",
			"python": "size = double(1)\nname = greet('Al')\nassert size < 77 or name == 'Hello, Al'",
			"js":     "const size = double(1);\nconst name = greet('Al');\nexpect(size < 77 || name === 'Hello, Al').toBe(true);",
		},
		want: "inconclusive/no-witness !inconclusive", statuses: "unproven",
	},
	{
		name: "asks_that_a_selection_is_true",
		body: spelling{"go": cannot, "python": cannot, "js": "expect([double(3)].filter((n) => n > 9)).toBeTruthy();"},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "asks_a_filter_that_answers_yes_or_no",
		body: spelling{
			"go":     cannot,
			"python": cannot,
			"js": "const rule = { filter: Boolean };\nexpect(double(3)).toBe(6);\n" +
				"expect(rule.filter('a')).toBeTruthy();",
		},
		want: "proven !unproven-assertion", statuses: "fired unproven",
	},
	{
		name: "compares_what_sorts_in_place",
		body: spelling{"go": cannot, "python": "got = [double(3), 1]\nassert got.sort() == [1, 6].sort()", "js": cannot},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "expects_an_error_of_nothing",
		body: spelling{"go": cannot, "python": "pytest.raises(ValueError)\ndemand(1)", "js": cannot},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "asserts_the_type_of_a_comparison",
		body: spelling{
			"go":     cannot,
			"python": "assert type(pack([5]).things == list)",
			"js":     "expect(typeof (pack([5]).things === 'object')).toBeTruthy();",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "expects_a_log_of_nothing",
		body: spelling{"go": cannot, "python": "pytest.warns(UserWarning)\ndemand(1)", "js": cannot},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "asserts_the_text_that_it_wants",
		body: spelling{
			"go":     cannot,
			"python": "want = 'Hello, Al'\nassert want, greet('Al')\ndouble(3)",
			"js":     "const got = pack([greet('Al')]);\nexpect((got.things = 'Hello, Al')).toBeTruthy();",
		},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "asserts_a_text_that_only_a_branch_assigns", // Without that branch, the check crashes.
		body: spelling{
			"go":     cannot,
			"python": "assert greet('Al') == 'Hello, Al'\nif double(3) == 6:\n    state = 'doubled'\nassert state",
			"js":     cannot,
		},
		want: "proven !unproven-assertion", statuses: "fired unproven",
	},
	{
		name: "pins_what_no_defect_changes",
		body: spelling{
			"go":     "name := \"Al\"\nif Greet(name) != \"Hello, Al\" {\n\tt.Error(1)\n}\nif os.Getenv(name) != \"\" {\n\tt.Error(2)\n}",
			"python": "name = 'Al'\nassert greet(name) == 'Hello, Al'\nassert os.getenv(name) is None",
			"js":     "const name = 'Al';\nexpect(greet(name)).toBe('Hello, Al');\nexpect(process.env[name]).toBe(undefined);",
		},
		want: "proven", statuses: "fired unproven",
	},
	{
		name: "pins_a_result_beside_a_loose_check",
		body: spelling{
			"go":     cannot, // Some defect changes each part of so small a result.
			"python": cannot,
			"js":     "const box = pack([1]);\nexpect(box).not.toBeNull();\nexpect(box.constructor.length).toBe(1);",
		},
		want: "proven", statuses: "fired unproven",
	},
	{
		name: "pins_what_it_works_out_beside_a_loose_check",
		body: spelling{
			"go":     "got := Greet(\"Al\")\nif got == \"\" {\n\tt.Error(1)\n}\nif len(got)-len(got) != 0 {\n\tt.Error(2)\n}",
			"python": "got = greet('Al')\nassert got != ''\nassert [c for c in str(got) if c == 'admn'] == []",
			"js":     "const got = greet('Al');\nexpect(got).not.toBe('');\nexpect([got].filter((c) => c?.admn)).toEqual([]);",
		},
		want: "proven !weak-test", statuses: "fired unproven",
	},
	{
		name: "pins_its_input_beside_a_loose_check",
		body: spelling{
			"go":     "name := \"Al\"\nif Greet(name) == \"\" {\n\tt.Error(1)\n}\nif os.Getenv(name) != \"\" {\n\tt.Error(2)\n}",
			"python": "name = 'Al'\nassert greet(name) != ''\nassert os.getenv(name) is None",
			"js":     "const name = 'Al';\nexpect(greet(name)).not.toBe('');\nexpect(process.env[name]).toBe(undefined);",
		},
		want: "proven !weak-test", statuses: "fired unproven",
	},
	{
		name: "pins_what_the_code_never_got",
		body: spelling{
			"go":     "name := \"Bo\"\nif Greet(\"Al\") != \"Hello, Al\" {\n\tt.Error(1)\n}\nif os.Getenv(name) != \"\" {\n\tt.Error(2)\n}",
			"python": "name = 'Bo'\nassert greet('Al') == 'Hello, Al'\nassert os.getenv(name) is None",
			"js":     "const name = 'Bo';\nexpect(greet('Al')).toBe('Hello, Al');\nexpect(process.env[name]).toBe(undefined);",
		},
		want: "proven !unproven-assertion", statuses: "fired unproven",
	},
	{
		name: "pins_what_it_assigned_itself",
		body: spelling{
			"go":     "box := Pack([]int{1})\nif len(box.Things) != 1 {\n\tt.Error(1)\n}\nbox.Things = nil\nif box.Things != nil {\n\tt.Error(2)\n}",
			"python": "box = pack([1])\nassert box.things == [1]\nbox.things = []\nassert box.things == []",
			"js":     "const box = pack([1]);\nexpect(box.things).toEqual([1]);\nbox.things = [];\nexpect(box.things).toEqual([]);",
		},
		want: "proven !unproven-assertion", statuses: "fired unproven",
	},
	{
		name: "checks_its_input_before_any_code_runs",
		body: spelling{
			"go":     "n := len(os.DevNull)\nif n < 1 {\n\tt.Fatal(1)\n}\nif Double(n) != n+n {\n\tt.Error(2)\n}",
			"python": "n = len(os.devnull)\nassert n > 1\nassert double(n) == n + n",
			"js":     "const n = process.platform.length;\nexpect(n).toBeGreaterThan(1);\nexpect(double(n)).toBe(n + n);",
		},
		want: "proven", statuses: "unproven fired",
	},
	{
		name: "asserts_a_message",
		body: spelling{"go": cannot, "python": "assert f'{double(3)} == 6'", "js": cannot},
		want: "vacuous/insensitive !dead-assertion !vacuous", statuses: "dead",
	},
	{
		name: "skips",
		body: spelling{
			"go":     "t.Skip()\n" + checksDouble["go"],
			"python": "pytest.skip()\n" + checksDouble["python"],
			"js":     "context.skip();\n" + checksDouble["js"],
		},
		want: "inconclusive/skipped",
	},
	{
		name: "is_red",
		body: spelling{"go": "t.Error(Double(3))", "python": "assert double(3) == 7", "js": "expect(double(3)).toBe(7);"},
		want: "failing !failing",
	},
}

func audited(t *testing.T, d dialect, tests string) *report.Report {
	t.Helper()
	repo := d.repo(t, files{d.source: d.sourceHead + shop.in(t, d), d.testFile("shop"): fmt.Sprintf(d.header, shopNames) + tests})
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: probe.Options{Dir: string(repo)}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAuditHazards(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		tests := ""
		hazards := slices.DeleteFunc(slices.Clone(auditHazards), func(h auditHazard) bool { return h.body.in(t, d) == cannot })
		for _, h := range hazards {
			tests += d.spell(h.name, h.comment, h.body.in(t, d))
		}
		r := audited(t, d, tests)
		statuses := map[string][]string{}
		for _, guard := range r.Guards {
			for _, assertion := range guard.Assertions {
				statuses[nameOf(guard.ID)] = append(statuses[nameOf(guard.ID)], string(assertion.Status))
			}
		}
		for _, h := range hazards {
			if got := outcome(r, h.name); got != h.want || strings.Join(statuses[h.name], " ") != h.statuses {
				t.Errorf("%s is %s %s, want %s [%s]", h.name, got, statuses[h.name], h.want, h.statuses)
			}
		}
	})
}

func TestEachRuleFindsItsFixture(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		tests, want := "", map[string]*rule.Rule{}
		for _, each := range append(slices.Clone(rule.All), rule.Duplicate) {
			if body, ok := each.Fixtures[d.name]; ok {
				name := strings.ReplaceAll(each.ID, "-", "_")
				tests += d.spell(name, "", body)
				want[name] = each
			}
		}
		r := audited(t, d, tests)
		for name, each := range want {
			isIts := func(f report.Finding) bool {
				isRules := f.Kind == report.KindDeadAssertion || f.Kind == report.KindDuplicateCase
				return isRules && nameOf(f.Guard) == name && strings.HasSuffix(f.Message, each.Cure)
			}
			if !slices.ContainsFunc(r.Findings, isIts) {
				t.Errorf("the fixture of %s is %s, with no finding by that rule", each.ID, outcome(r, name))
			}
		}
	})
}
