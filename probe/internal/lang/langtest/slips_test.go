package langtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/probe/internal/rule/slip"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/jstools"
)

// lookAlikes are sound tests, each of which is written much like a slip.
var lookAlikes = map[string]spelling{
	"words_its_failure": {
		"go":     cannot,
		"python": "import unittest\nunittest.TestCase().assertTrue(is_open(9), 'closed')\nassert motto() == 'read on'",
		"js":     "assert.ok(motto(), 'no motto');\nexpect(motto()).toBe('read on');",
	},
	"words_a_missing_error": {
		"go":     cannot,
		"python": "import unittest\nwith unittest.TestCase().assertRaises(ValueError, msg='was lent'):\n    lend('Al', 31)",
		"js":     "assert.throws(() => lend('Al', 31), 'was lent');",
	},
	"is_one_of_some": {
		"go":     "if !strings.Contains(\"ra\", Motto()[:1]) {\n\tt.Error(1)\n}",
		"python": "assert motto() in ['read on', 'go on']",
		"js":     "expect(['read on', 'go on']).toContain(motto());",
	},
	"takes_a_neighbour_of_its_value": {
		"go":     "if got := Status(\"Al\"); got != 200 && got != 201 {\n\tt.Error(got)\n}",
		"python": "assert status('Al') in (200, 201)",
		"js":     "expect([200, 201]).toContain(status('Al'));",
	},
	"picks_one_of_its_inputs": {
		"go":     cannot,
		"python": "got = status({200: 'Al', 404: 'Bo'}[200])\nassert got in (200, 404)",
		"js":     cannot,
	},
	"holds_it_against_each_of_some": {
		"go":     cannot,
		"python": "def tops(bounds, n):\n    return n > max(bounds)\nassert tops([100, 150], status('Al'))",
		"js":     cannot,
	},
	"takes_what_any_input_gives": {
		"go": "for _, name := range []string{\"Al\", \"Bo\"} {\n" +
			"\tif got := Status(name); got != 200 && got != 404 {\n\t\tt.Error(got)\n\t}\n}",
		"python": "for name in ['Al', 'Bo']:\n    assert status(name) in (200, 404)",
		"js":     "for (const name of ['Al', 'Bo']) {\n  expect([200, 404]).toContain(status(name));\n}",
	},
	"finds_an_element": {
		"go":     cannot,
		"python": cannot,
		"js":     "expect(titles('a').find((title) => title === 'a1')).toBeTruthy();\nexpect(motto()).toBe('read on');",
	},
	"takes_one_of_two_values": {
		"go":     "if got := Motto(); got != \"read on\" && got != \"go on\" {\n\tt.Error(got)\n}",
		"python": "got = motto()\nassert got == 'read on' or got == 'go on'",
		"js":     "const got = motto();\nexpect(got === 'read on' || got === 'go on').toBeTruthy();",
	},
	"checks_where_its_row_asks": {
		"go": "for _, c := range []struct{ name, want string }{{\"Al\", \"lent to Al\"}, {\"\", \"\"}} {\n" +
			"\tif got := Slip(c.name, \"1\"); c.want != \"\" && got != c.want {\n\t\tt.Error(got)\n\t}\n}",
		"python": "for name, want in [('Al', 'lent to Al'), ('', '')]:\n    assert want == '' or slip(name, '1') == want",
		"js":     cannot,
	},
	"looks_only_for_what_its_row_has": {
		"go": "for _, c := range []struct{ name, want string }{{\"Al\", \"to Al\"}, {\"\", \"\"}} {\n" +
			"\tif c.want != \"\" && !strings.Contains(Slip(c.name, \"1\"), c.want) {\n\t\tt.Error(c.name)\n\t}\n}",
		"python": "for name, want in [('Al', 'to Al'), ('', '')]:\n    if want:\n        assert want in slip(name, '1')",
		"js": "for (const [name, want] of [['Al', 'to Al'], ['', '']]) {\n" +
			"  if (want) {\n    expect(slip(name, '1')).toContain(want);\n  }\n}",
	},
	"has_a_row_that_expects_something_else": {
		"go": "for _, c := range []struct {\n\twantText string\n\twantSize int\n}{{wantText: \"on\"}, {wantSize: 7}} {\n" +
			"\tif got := Motto(); !strings.Contains(got, c.wantText) || len(got) < c.wantSize {\n\t\tt.Error(got)\n\t}\n}",
		"python": "for c in [{'want_text': 'on', 'want_size': 0}, {'want_text': '', 'want_size': 7}]:\n" +
			"    assert c['want_text'] in motto() and len(motto()) >= c['want_size']",
		"js": "for (const c of [{ wantText: 'on', wantSize: 0 }, { wantText: '', wantSize: 7 }]) {\n" +
			"  expect(motto()).toContain(c.wantText);\n  expect(motto().length).toBeGreaterThanOrEqual(c.wantSize);\n}",
	},
	"looks_for_an_empty_element": {
		"go":     cannot,
		"python": "for want in ['lent', '']:\n    assert want in slip('', '1').split(' ')",
		"js":     "for (const want of ['lent', '']) {\n  expect(slip('', '1').split(' ')).toContain(want);\n}",
	},
	"asks_of_all_that_there_are": {
		"go":     cannot,
		"python": "assert all(days > 30 for days in overdue(31))\nassert overdue(31)",
		"js":     "expect(overdue(31).every((days) => days > 30)).toBe(true);\nexpect(overdue(31)).toHaveLength(1);",
	},
	"bans_an_element_of_none": {
		"go":     cannot,
		"python": "assert is_open(9)\nassert all(days != 3 for days in overdue(3))",
		"js":     "expect(is_open(9)).toBe(true);\nexpect(overdue(3).every((days) => days !== 3)).toBe(true);",
	},
	"asks_of_all_and_says_there_are_none": {
		"go":     cannot,
		"python": "late = overdue(3)\nassert len(late) == 0\nassert all(days > 30 for days in late)",
		"js":     "const late = overdue(3);\nexpect(late).toHaveLength(0);\nexpect(late.every((days) => days > 30)).toBe(true);",
	},
	"bans_a_method_beside_its_like": {
		"go": cannot,
		"python": "from unittest.mock import Mock\npost = Mock()\nnotify(post, True)\n" +
			"post.send.assert_called_once_with('due', 1)\npost.send_all.assert_not_called()",
		"js": cannot,
	},
	"bans_other_methods": {
		"go": cannot,
		"python": "from unittest.mock import Mock\npost, own = Mock(), Mock()\nown.sender = post\nnotify(post, False)\n" +
			"assert motto() == 'read on'\npost.burn.assert_not_called()\nown.sender.assert_not_called()",
		"js": cannot,
	},
	"asks_twice_in_a_row": {
		"go":     "if Motto() != \"read on\" {\n\tt.Error(1)\n}\nif Motto() != \"read on\" {\n\tt.Error(1)\n}",
		"python": "assert motto() == 'read on'\nassert motto() == 'read on'",
		"js":     "expect(motto()).toBe('read on');\nexpect(motto()).toBe('read on');",
	},
	"asks_much_the_same_in_another_way": {
		"go":     cannot,
		"python": "left = iter([lend('Al', 7), 8])\nassert 8 in left\nassert 8 in left",
		"js":     "const got = motto();\nexpect(got).toBeDefined();\nexpect(got).not.toBeNull();\nexpect(got).toBe('read on');",
	},
	"checks_its_empty_row_apart": {
		"go": "for _, c := range []struct{ name, want string }{{\"Al\", \"to Al\"}, {\"\", \"\"}} {\n" +
			"\tgot := Slip(c.name, \"1\")\n\tif !strings.Contains(got, c.want) || c.want == \"\" && got != \"lent to \" {\n" +
			"\t\tt.Error(got)\n\t}\n}",
		"python": "for name, want in [('Al', 'to Al'), ('', '')]:\n    got = slip(name, '1')\n    assert want in got\n" +
			"    assert (got == 'lent to ') == (want == '')",
		"js": "for (const [name, want] of [['Al', 'to Al'], ['', '']]) {\n  const got = slip(name, '1');\n" +
			"  expect(got).toContain(want);\n  if (!want) {\n    expect(got).toBe('lent to ');\n  }\n}",
	},
	"reads_a_getter_twice": {
		"go":     cannot,
		"python": "desk = Desk('Al')\nassert desk.sign == 'ask clerk Al'\nassert desk.sign == 'ask clerk Al'",
		"js":     "const desk = new Desk('Al');\nexpect(desk.sign).toBe('ask clerk Al');\nexpect(desk.sign).toBe('ask clerk Al');",
	},
	"demands_the_error_first": {
		"go": "_, err := Lend(\"Al\", 31)\nif err == nil {\n\tt.Error(\"lent\")\n}\n" +
			"if err != nil && err.Error() != \"too long\" {\n\tt.Error(err)\n}",
		"python": cannot,
		"js":     cannot,
	},
	"reads_it_again": {
		"go":     "got := Motto()\nif got != \"read on\" {\n\tt.Error(1)\n}\ngot = Motto()\nif got != \"read on\" {\n\tt.Error(2)\n}",
		"python": "got = motto()\nassert got == 'read on'\ngot = motto()\nassert got == 'read on'",
		"js":     "let got = motto();\nexpect(got).toBe('read on');\ngot = motto();\nexpect(got).toBe('read on');",
	},
	"checks_an_object_again": {
		"go":     cannot,
		"python": "got = titles('a')\nassert got is not None\nmotto()\nassert got is not None\nassert got[0] == 'a1'",
		"js":     "const got = titles('a');\nexpect(got).toBeDefined();\nmotto();\nexpect(got).toBeDefined();\nexpect(got[0]).toBe('a1');",
	},
	"reads_it_after_a_branch": {
		"go": "var err error\nif IsOpen(9) {\n\t_, err = Lend(\"Al\", 7)\n} else {\n\t_, err = Lend(\"\", 7)\n}\n" +
			"if err != nil || Motto() != \"read on\" {\n\tt.Error(err)\n}",
		"python": "unused = titles('a')\nassert motto() == 'read on'",
		"js":     "const unused = titles('a');\nexpect(motto()).toBe('read on');",
	},
	"looks_for_a_case_that_will_do": {
		"go": "for _, hour := range []int{7, 9} {\n\tif IsOpen(hour) {\n\t\tif hour != 9 {\n\t\t\tt.Error(hour)\n\t\t}\n" +
			"\t\treturn\n\t}\n}\nt.Error(\"closed\")",
		"python": "for hour in [7, 9]:\n    if is_open(hour):\n        assert hour == 9\n        return\npytest.fail('closed')",
		"js":     "[7, 9].forEach((hour) => {\n  expect(is_open(hour)).toBe(hour > 8);\n  if (hour < 8) return;\n});",
	},
	"checks_the_text_too": {
		"go": cannot,
		"python": "import unittest\nwith unittest.TestCase().assertRaises(ValueError, msg='too long') as caught:\n" +
			"    lend('Al', 31)\nassert str(caught.exception) == 'too long'",
		"js": cannot,
	},
	"asks_that_two_results_share_nothing": {
		"go":     cannot,
		"python": "first = titles('a')\nassert first[0] == 'a1'\nsecond = titles('b')\nassert first[0] == 'a1'",
		"js": "const first = titles('a');\nexpect(first[0]).toBe('a1');\n" +
			"const second = titles('b');\nexpect(first[0]).toBe('a1');",
	},
	"finds_its_result_in_its_input": {
		"go": "whole := \"lent to Al\"\nname := strings.TrimPrefix(whole, \"lent to \")\n" +
			"if !strings.Contains(whole, Slip(name, \"1\")) {\n\tt.Error(1)\n}",
		"python": "whole = 'lent to Al'\nname = whole.split()[-1]\nassert slip(name, '1') in whole",
		"js":     "const whole = 'lent to Al';\nconst name = whole.slice(8);\nexpect(whole).toContain(slip(name, '1'));",
	},
	"names_its_input_in_the_message": {
		"go":     cannot,
		"python": "import unittest\nunittest.TestCase().assertTrue(paint('red'), 'red')\nassert paint('a') == 'a'",
		"js":     "assert.ok(paint('red'), 'red');\nexpect(paint('a')).toBe('a');",
	},
	"has_a_helper_read_its_column": {
		"go": "type row struct{ days, want int }\ncheck := func(c row) {\n\tif got, _ := Lend(\"Al\", c.days); got != c.want {\n" +
			"\t\tt.Error(got)\n\t}\n}\nfor _, c := range []row{{7, 8}, {9, 10}} {\n\tcheck(c)\n}",
		"python": "def check(days, expected):\n    assert lend('Al', days) == expected\n" +
			"for c in [{'days': 7, 'expected': 8}, {'days': 9, 'expected': 10}]:\n    print(c['days'])\n    check(**c)",
		"js": "for (const { days, ...rest } of [{ days: 7, expected: 8 }, { days: 9, expected: 10 }]) {\n" +
			"  expect([lend('Al', days)]).toEqual(Object.values(rest));\n}",
	},
	"demands_the_error_elsewhere": {
		"go": "for _, c := range []struct {\n\tdays    int\n\twantErr bool\n}{{7, false}, {31, true}} {\n" +
			"\t_, err := Lend(\"Al\", c.days)\n\tif err != nil && !c.wantErr {\n\t\tt.Error(err)\n\t}\n" +
			"\tif err == nil && c.days > 30 {\n\t\tt.Error(c.days)\n\t}\n}",
		"python": "for c in [{'days': 7, 'should_fail': False}, {'days': 31, 'should_fail': True}]:\n" +
			"    try:\n        assert lend('Al', c['days']) == 8\n    except ValueError:\n        assert c['should_fail']",
		"js": cannot,
	},
	"checks_where_its_steps_end": {
		"go": "var got int\nfor _, days := range []int{7, 9} {\n\tgot, _ = Lend(\"Al\", days)\n}\n" +
			"if got != 10 {\n\tt.Error(got)\n}",
		"python": "got = 0\nfor days, due in [(7, 8), (9, 18)]:\n    got = lend('Al', days + got)\nassert got == due",
		"js":     "let got;\nfor (const days of [7, 9]) {\n  got = lend('Al', days);\n}\nexpect(got).toBe(10);",
	},
	"asks_that_a_result_does_not_grow": {
		"go":     cannot,
		"python": "assert lend('Al', 7) - lend('Al', 9) < 1e-9\nassert motto() == 'read on'",
		"js":     "expect(lend('Al', 7) - lend('Al', 9)).toBeLessThan(1e-9);\nexpect(motto()).toBe('read on');",
	},
	"checks_the_answer_next": {
		"go":     cannot,
		"python": "answer = is_open(9)\nassert answer is not None\nassert answer",
		"js":     "const answer = is_open(9);\nexpect(answer).toBeDefined();\nexpect(answer).toBe(true);",
	},
	"compares_the_last_result_with_its_input": {
		"go":     cannot,
		"python": "for days in [7, 9]:\n    got = lend('Al', days)\nassert got == days + 1",
		"js":     cannot,
	},
	"allows_a_bound_some_slack": {
		"go":     "if due, _ := Lend(\"Al\", 7); float64(due)-20 > 1e-9 {\n\tt.Error(due)\n}",
		"python": "assert lend('Al', 7) - 20 < 1e-9",
		"js":     "expect(lend('Al', 7) - 20).toBeLessThan(1e-9);",
	},
	"has_a_variable_for_each_round": {"go": slipNamed("shared-row").Fixtures["go 1.21"], "python": cannot, "js": cannot},
}

func slipNamed(id string) *slip.Rule {
	for _, each := range slip.All {
		if each.ID == id {
			return each
		}
	}
	return nil
}

// slipsIn audits some tests of the library, and returns for each the rules whose warning it got.
func slipsIn(t *testing.T, d dialect, bodies map[string]string) map[string]string {
	t.Helper()
	tests := fmt.Sprintf(d.header, libraryNames)
	tests = strings.Replace(tests, "\t\"testing\"\n)", "\t\"strings\"\n\t\"testing\"\n)\n\nvar _ = strings.Cut", 1)
	tests += spelling{"js": "import assert from 'node:assert';\n"}[d.name]
	for name, body := range bodies {
		tests += d.spell(name, "", body)
	}
	repo := d.repo(t, files{d.source: d.sourceHead + library.in(t, d), d.testFile("shop"): tests})
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for name := range bodies {
		if !strings.HasPrefix(outcome(r, name), "proven") {
			t.Errorf("%s is %s", name, outcome(r, name))
		}
	}
	for _, f := range r.Findings {
		for _, each := range slip.All {
			if f.Kind == report.KindWeakTest && strings.HasSuffix(f.Message, each.Cure) {
				found[nameOf(f.Guard)] += each.ID
			}
		}
	}
	return found
}

func TestEachSlipIsFoundAndItsLookAlikesAreNot(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		bodies, want := map[string]string{}, map[string]string{}
		for _, each := range slip.All {
			if body, ok := each.Fixtures[d.name]; ok {
				name := strings.ReplaceAll(each.ID, "-", "_")
				bodies[name], want[name] = body, each.ID
			}
		}
		for name, body := range lookAlikes {
			if body.in(t, d) != cannot {
				bodies[name] = body.in(t, d)
			}
		}
		found := slipsIn(t, d, bodies)
		for name := range bodies {
			if found[name] != want[name] {
				t.Errorf("%s has the slip %q, want %q", name, found[name], want[name])
			}
		}
	})
}

func TestEmptyTextIsFoundInAResultThatDiffersFromRunToRun(t *testing.T) {
	stamped := spelling{"go": "c.name+t.TempDir()", "python": "name + os.urandom(9).hex()", "js": "name + Math.random()"}
	inEach(t, func(t *testing.T, d dialect) {
		name := spelling{"go": "c.name", "python": "name", "js": "name"}.in(t, d)
		body := strings.Replace(slipNamed("empty-needle").Fixtures[d.name], "lip("+name, "lip("+stamped.in(t, d), 1)
		if found := slipsIn(t, d.quick(), map[string]string{"varies": body}); found["varies"] != "empty-needle" {
			t.Errorf("the slips are %v", found)
		}
	})
}

func TestParallelSubtestsShareTheirRowInOldGo(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	d.settings = files{"go.mod": "module example.com/shop\n\ngo 1.21\n"}
	shared := slipNamed("shared-row").Fixtures["go 1.21"]
	copied := strings.Replace(shared, "\tt.Run", "\thour := hour\n\tt.Run", 1)
	found := slipsIn(t, d, map[string]string{"shared": shared, "copied": copied})
	if found["shared"] != "shared-row" || found["copied"] != "" {
		t.Errorf("the slips are %v", found)
	}
}

func TestCallbackThatMochaDoesNotWaitFor(t *testing.T) {
	t.Parallel()
	d := dialects[2]
	const manifest = `{"type": "module", "scripts": {"test": "mocha *.test.js"}}`
	d.settings = files{".gitignore": "node_modules\n", "package.json": manifest}
	d.sourceHead = "export function remind(name, tell) {\n  setTimeout(() => tell('due, ' + name), 1);\n}\n\n" +
		"export function greet(name, tell) {\n  tell('due, ' + name);\n}\n\n"
	d.header = "import { greet, remind, %s } from './shop.js';\n"
	d.test = "it('test_%s', (done) => {\n%s\n  done();\n});\n"
	d.install = func(t *testing.T, root string) { linkModules(t, jstools.With(t, "mocha@11.8.0", "chai@4.5.0"), root) }
	body := slipNamed("late").Fixtures["js mocha"]
	found := slipsIn(t, d, map[string]string{"late": body, "at_once": strings.Replace(body, "remind", "greet", 1)})
	if found["late"] != "late" || found["at_once"] != "" {
		t.Errorf("the slips are %v", found)
	}
}
