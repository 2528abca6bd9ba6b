package langtest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/report"
)

// A strengthHazard is one test, and what an audit must say of it: its outcome, its strength and its assertions.
type strengthHazard struct {
	name, want string
	body       spelling
}

var checksOpen = spelling{
	"go":     "if !IsOpen(9) {\n\tt.Fatal(\"closed\")\n}\n",
	"python": "assert is_open(9)\n",
	"js":     "expect(is_open(9)).toBeTruthy();\n",
}

// after returns code that follows other code.
func (s spelling) after(first spelling) spelling {
	joined := spelling{}
	for language, code := range s {
		joined[language] = first[language] + code
	}
	return joined
}

// resultHazards are tests that ask more or less of a result.
var resultHazards = []strengthHazard{
	{"a_truth_is_a_value", "proven [value] fired", checksOpen},
	{"not_nil", "proven !weak-test [presence] fired", spelling{
		"go":     "if Titles(\"a\") == nil {\n\tt.Error(\"none\")\n}",
		"python": "assert titles('a') is not None",
		"js":     "expect(titles('a')).toBeDefined();",
	}},
	{"nil_or_of_a_type", "proven !weak-test [presence] fired", spelling{
		"go":     cannot,
		"python": "got = titles('a')\nassert got is None or isinstance(got, list)",
		"js":     "const got = slip('Al', '1');\nexpect(got === null || typeof got === 'string').toBeTruthy();",
	}},
	{"not_empty", "proven !weak-test [presence] fired", spelling{
		"go":     "got := Titles(\"a\")\nif len(got) == 0 {\n\tt.Error(\"none\")\n}",
		"python": "got = titles('a')\nassert len(got) > 0",
		"js":     "const got = titles('a');\nexpect(got.length).toBeGreaterThan(0);",
	}},
	{"some_text", "proven !weak-test [presence] fired", spelling{
		"go":     "if Slip(\"Al\", \"1\") == \"\" {\n\tt.Error(\"none\")\n}",
		"python": "assert isinstance(slip('Al', '1'), str)",
		"js":     "expect(typeof slip('Al', '1')).toBe('string');",
	}},
	{"there_and_right", "proven [value] fired fired", spelling{
		"go":     "got := Titles(\"a\")\nif got == nil {\n\tt.Fatal(\"none\")\n}\nif got[0] != \"a1\" {\n\tt.Error(got)\n}",
		"python": "got = titles('a')\nassert got is not None\nassert got[0] == 'a1'",
		"js":     "const got = titles('a');\nexpect(got).toBeDefined();\nexpect(got[0]).toBe('a1');",
	}},
	{"within_a_tolerance", "proven [value] fired", spelling{
		"go":     "if due, _ := Lend(\"Al\", 7); due < 6 || due > 10 {\n\tt.Error(due)\n}",
		"python": "assert lend('Al', 7) == pytest.approx(8, abs=2)",
		"js":     "expect(lend('Al', 7)).toBeCloseTo(8, -1);",
	}},
	{"only_its_builder_checks", "proven !weak-test [setup] fired", spelling{
		"go": "build := func() string {\n\tif !IsOpen(9) {\n\t\tt.Fatal()\n\t}\n\treturn \"a\"\n}\n" +
			"shelf := build()\nTitles(shelf)",
		"python": "def build():\n    assert is_open(9)\n    return 'a'\nshelf = build()\ntitles(shelf)",
		"js": "const build = () => {\n  expect(is_open(9)).toBe(true);\n  return 'a';\n};\n" +
			"const shelf = build();\ntitles(shelf);",
	}},
	{"bans_what_it_gave", "proven [value] fired", spelling{
		"go":     "if Slip(\"Al\", \"4711\") == \"4711\" {\n\tt.Error(\"told\")\n}",
		"python": "assert '4711' not in slip('Al', '4711')",
		"js":     "expect(slip('Al', '4711')).not.toContain('4711');",
	}},
	{"bans_by_a_comparison_with_false", "proven [value] fired", spelling{
		"go":     "if got := Slip(\"Al\", \"1\"); (got == \"1\") != false {\n\tt.Error(got)\n}",
		"python": "assert ('pin' in slip('Al', 'a pin')) is False",
		"js":     "expect('pin' in card('pin')).toBe(false);",
	}},
	{"bans_by_a_comparison_with_undefined", "proven [value] fired", spelling{
		"go": cannot, "python": cannot, "js": "expect(card('pin').pin).toBe(undefined);",
	}},
	{"bans_what_nobody_has", "proven !weak-test [planted] fired", spelling{
		"go":     "if Slip(\"Al\", \"4711\") == \"password\" {\n\tt.Error(\"told\")\n}",
		"python": "assert 'password' not in slip('Al', '4711')",
		"js":     "expect(slip('Al', '4711')).not.toContain('password');",
	}},
	{"give_back_or_return", "proven !weak-test [setup] fired", spelling{
		"go": "Return(\"a1\")", "python": "give_back('a1')", "js": "give_back('a1');",
	}.after(checksOpen)},
	{"cleans_up", "proven [value] fired", spelling{
		"go": "Return(\"a1\")", "python": "give_back('a1')", "js": "give_back('a1');",
	}.after(checksOpen)},
	{"inverted", "proven !weak-test [value] fired fired", spelling{
		"go":     "want := \"given to Al\"\nif got := Slip(\"Al\", \"1\"); got == want {\n\tt.Errorf(\"got %s, want %s\", got, want)\n}",
		"python": "expected = 'given to Al'\nassert slip('Al', '1') != expected",
		"js":     "const expected = 'given to Al';\nexpect(slip('Al', '1')).not.toBe(expected);",
	}.after(checksOpen)},
	{"equal_and_then_not", "proven [value] fired fired", spelling{
		"go": "want := \"lent to Al\"\nif got := Slip(\"Al\", \"1\"); got != want {\n\tt.Errorf(\"got %s, want %s\", got, want)\n}\n" +
			"if got := Slip(\"Bo\", \"1\"); got == want {\n\tt.Errorf(\"got %s, which was wanted before\", got)\n}",
		"python": "expected = 'lent to Al'\nassert slip('Al', '1') == expected\nassert slip('Bo', '1') != expected",
		"js": "const expected = 'lent to Al';\nexpect(slip('Al', '1')).toBe(expected);\n" +
			"expect(slip('Bo', '1')).not.toBe(expected);",
	}},
	{"echoes_a_call", "proven !weak-test [value] fired unproven", spelling{
		"go":     "file := os.Stdin\nif file.Name() != file.Name() {\n\tt.Error(Titles(\"a\"))\n}",
		"python": "seen = [titles]\nassert seen.count(1) == seen.count(1)",
		"js":     "const seen = [titles];\nexpect(seen.indexOf(1)).toBe(seen.indexOf(1));",
	}.after(checksOpen)},
	{"helper_lacks_the_word_assert", "proven !dead-assertion [value] fired dead", spelling{
		"go":     "same := func(a, b int) {\n\tif a != a {\n\t\tt.Error(b)\n\t}\n}\nsame(len(Titles(\"a\")), 2)",
		"python": "def same(a, b):\n    a == b\nsame(len(titles('a')), 2)",
		"js":     "function same(a, b) {\n  expect(a === b);\n}\nsame(titles('a').length, 2);",
	}.after(checksOpen)},
	{"compares_to_raise", "proven [value] fired", spelling{
		"go":     checksOpen["go"],
		"python": "def compare():\n    is_open(9) < 'a'\nwith pytest.raises(TypeError, match='<'):\n    compare()",
		"js":     checksOpen["js"],
	}},
	{"status_that_is_not_zero", "proven [value] fired", spelling{
		"go":     "if Close(0) == 0 {\n\tt.Error(\"closed\")\n}",
		"python": "assert close(0) != 0",
		"js":     "expect(close(0)).not.toBe(0);",
	}},
	{"has_nothing_to_work_from", "proven [presence] fired", spelling{
		"go":     "if Motto() == \"\" {\n\tt.Error(\"none\")\n}",
		"python": "assert len(motto()) > 0",
		"js":     "expect(motto().length).toBeGreaterThan(0);",
	}},
	{"says_that_it_only_gets_through", "proven [presence] fired", spelling{
		"go":     "// It must not crash.\nif Titles(\"?\") == nil {\n\tt.Error(\"none\")\n}",
		"python": "# It must not crash.\nassert titles('?') is not None",
		"js":     "// It must not crash.\nexpect(titles('?')).toBeDefined();",
	}},
	{"gets_what_it_gave", "proven [presence] fired", spelling{
		"go":     "if Paint(\"Al\") == \"\" {\n\tt.Error(\"none\")\n}",
		"python": "assert len(paint('Al')) > 0",
		"js":     "expect(paint('Al').length).toBeGreaterThan(0);",
	}},
	{"jumps_to_its_check", "proven [value] fired", spelling{
		"go":     "for {\n\tgoto done\n}\ndone:\n" + checksOpen["go"],
		"python": "while True:\n    break\n" + checksOpen["python"],
		"js":     "done: for (;;) {\n  break done;\n}\n" + checksOpen["js"],
	}},
	{"only_builds_an_object", "proven [presence] fired", spelling{
		"go":     "if NewDesk(\"Al\") == nil {\n\tt.Error(\"none\")\n}",
		"python": cannot,
		"js":     cannot,
	}},
	{"field_of_a_new_object", "proven !weak-test [presence] fired", spelling{
		"go":     "desk := NewDesk(\"Al\")\nif desk.Clerk == \"\" {\n\tt.Error(\"none\")\n}",
		"python": "desk = Desk('Al')\nassert desk.clerk is not None",
		"js":     "const desk = new Desk('Al');\nexpect(desk.clerk).toBeDefined();",
	}},
	{"asks_one_thing_of_many_inputs", "proven [presence] fired", spelling{
		"go":     "for _, shelf := range []string{\"a\", \"b\"} {\n\tif Titles(shelf) == nil {\n\t\tt.Error(shelf)\n\t}\n}",
		"python": "for shelf in ['a', 'b']:\n    assert titles(shelf) is not None",
		"js":     "for (const shelf of ['a', 'b']) {\n  expect(titles(shelf)).toBeDefined();\n}",
	}},
	{"leaves_a_column_unread", "proven !weak-test [presence] fired", spelling{
		"go": "for _, c := range []struct{ shelf, want string }{{shelf: \"a\", want: \"a1\"}} {\n" +
			"\tif Titles(c.shelf) == nil {\n\t\tt.Error(c.shelf)\n\t}\n}",
		"python": "for shelf, want in [('a', 'a1')]:\n    assert titles(shelf) is not None",
		"js":     "for (const c of [{ shelf: 'a', want: 'a1' }]) {\n  expect(titles(c.shelf)).toBeDefined();\n}",
	}},
	{"loops_over_one_result", "proven !weak-test [presence] fired", spelling{
		"go":     "for range 2 {\n\tif Titles(\"a\") == nil {\n\t\tt.Error(\"none\")\n\t}\n}",
		"python": "for _ in range(2):\n    assert titles('a') is not None",
		"js":     "for (const _ of [1, 2]) {\n  expect(titles('a')).toBeDefined();\n}",
	}},
	{"leaves_a_key_of_a_map_unread", "proven !weak-test [presence] fired", spelling{
		"go": "rows := map[string]struct{ shelf, want string }{\"one\": {shelf: \"a\", want: \"a1\"}}\n" +
			"for _, c := range rows {\n\tif Titles(c.shelf) == nil {\n\t\tt.Error(c.shelf)\n\t}\n}",
		"python": "rows = [{'shelf': 'a', 'want': 'a1'}]\nfor c in rows:\n    assert titles(c['shelf']) is not None",
		"js":     "const rows = [{ shelf: 'a', want: 'a1' }];\nfor (const c of rows) expect(titles(c.shelf)).toBeDefined();",
	}},
	{"tidies_up_after_it", "proven !weak-test [presence] fired setup", spelling{
		"go":     "if Titles(\"a\") == nil {\n\tt.Error(\"none\")\n}\nif err := os.Unsetenv(\"A\"); err != nil {\n\tt.Error(err)\n}",
		"python": cannot,
		"js":     cannot,
	}},
	{"reads_what_was_written", "proven [value] fired setup", spelling{
		"go": "t.Chdir(t.TempDir())\nif _, err := Save(\"loans\"); err != nil {\n\tt.Fatal(err)\n}\n" +
			"if _, err := os.ReadFile(\"loans\"); err != nil {\n\tt.Error(err)\n}",
		"python": cannot,
		"js":     cannot,
	}},
	{"field_must_be_filled", "proven [value] fired fired", spelling{
		"go":     "sign := Notice()\nif sign.Title != \"closed\" {\n\tt.Error(1)\n}\nif sign.Hint == \"\" {\n\tt.Error(2)\n}",
		"python": "sign = notice()\nassert sign['title'] == 'closed'\nassert sign['hint'] != ''",
		"js":     "const sign = notice();\nexpect(sign.title).toBe('closed');\nexpect(sign.hint).not.toBe('');",
	}},
	{"calls_a_thin_wrapper", "proven [presence] fired", spelling{
		"go":     "if Stock(\"a\") <= 0 {\n\tt.Error(\"none\")\n}",
		"python": "assert stock('a') > 0",
		"js":     "expect(stock('a')).toBeGreaterThan(0);",
	}},
	{"give_back_or_return_quietly", "proven [setup] fired", spelling{
		"go":     "// It must not crash.\nReturn(\"a1\")",
		"python": "# It must not crash.\ngive_back('a1')",
		"js":     "// It must not crash.\ngive_back('a1');",
	}.after(checksOpen)},
	{"leaves_more_to_its_parts", "proven [value] fired", spelling{
		"go": "got := Titles(\"a\")\nif got == nil {\n\tt.Fatal(\"none\")\n}\n" +
			"t.Run(\"first\", func(t *testing.T) {\n\tif got[0] != \"a1\" {\n\t\tt.Error(got)\n\t}\n})",
		"python": cannot,
		"js":     cannot,
	}},
	{"has_a_part_about_something_else", "proven !weak-test [presence] fired", spelling{
		"go": "if Titles(\"a\") == nil {\n\tt.Fatal(\"none\")\n}\n" +
			"t.Run(\"open\", func(t *testing.T) {\n" + checksOpen["go"] + "})",
		"python": cannot,
		"js":     cannot,
	}},
	{"helper_reads_what_was_written", "proven [value] fired setup", spelling{
		"go": "exists := func() {\n\tif _, err := os.Stat(\"loans\"); err != nil {\n\t\tt.Error(err)\n\t}\n}\n" +
			"t.Chdir(t.TempDir())\nif _, err := Save(\"loans\"); err != nil {\n\tt.Fatal(err)\n}\nexists()",
		"python": cannot,
		"js":     cannot,
	}},
	{"give_back_or_return_after_a_remark", "proven !weak-test [setup] fired", spelling{
		"go":     "// This must not crash.\n" + checksOpen["go"] + "Return(\"a1\")",
		"python": "# This must not crash.\n" + checksOpen["python"] + "give_back('a1')",
		"js":     "// This must not crash.\n" + checksOpen["js"] + "give_back('a1');",
	}},
	{"prepared_by_a_helper", "proven !weak-test [presence] fired fired", spelling{
		"go": "prepare := func() {\n\tif _, err := Lend(\"Al\", 7); err != nil {\n\t\tt.Fatal(err)\n\t}\n}\nprepare()\n" +
			"if Titles(\"a\") == nil {\n\tt.Error(\"none\")\n}",
		"python": "def prepare():\n    assert lend('Al', 7) is not None\nprepare()\nassert titles('a') is not None",
		"js": "const prepare = () => {\n  expect(lend('Al', 7)).toBeDefined();\n};\nprepare();\n" +
			"expect(titles('a')).toBeDefined();",
	}},
	{"followed_by_a_helper", "proven [value] fired fired", spelling{
		"go": "if Titles(\"a\") == nil {\n\tt.Error(\"none\")\n}\n" +
			"verify := func() {\n\tif _, err := Lend(\"Al\", 7); err != nil {\n\t\tt.Fatal(err)\n\t}\n}\nverify()",
		"python": "assert titles('a') is not None\ndef verify():\n    assert lend('Al', 7) is not None\nverify()",
		"js": "expect(titles('a')).toBeDefined();\n" +
			"const verify = () => {\n  expect(lend('Al', 7)).toBeDefined();\n};\nverify();",
	}},
	{"gives_back_or_returns", "proven !weak-test [setup] fired", spelling{
		"go": "Return(\"a1\")", "python": "give_back('a1')", "js": "give_back('a1');",
	}.after(checksOpen)},
	{"field_that_a_call_fills", "proven !weak-test [presence] fired", spelling{
		"go":     cannot, // Every field of a result is a defect's place there.
		"python": "assert card('Al').holder",
		"js":     "expect(card('Al').holder).toBeTruthy();",
	}},
	{"text_that_a_call_fills", "proven !weak-test [presence] fired", spelling{
		"go":     cannot,
		"python": "assert card('Al').holder != ''",
		"js":     "expect(card('Al').holder).not.toBe('');",
	}},
	{"field_that_a_library_fills", "inconclusive/no-witness !inconclusive [] unproven", spelling{
		"go":     cannot,
		"python": "assert address('a').parts is not None",
		"js":     "expect(address('a').href).not.toBeNull();",
	}},
	{"bans_a_call_that_cannot_be", "inconclusive/no-witness !inconclusive [] unproven", spelling{
		"go":     cannot, // A mock that loses its methods crashes the test there.
		"python": cannot,
		"js":     "const post = { send: vi.fn() };\nnotify(post, false);\nexpect(post.send).not.toHaveBeenCalledWith('a', 'b', 'c');",
	}},
	{"resolves_to_something", "proven !weak-test [presence] fired", spelling{
		"go":     cannot, // They wait for a result before they check it.
		"python": cannot,
		"js":     "await expect(later('a')).resolves.toBeDefined();",
	}},
	{"resolves_to_a_yes", "proven [value] fired", spelling{
		"go":     cannot,
		"python": cannot,
		"js":     "await expect(later('')).resolves.toBeTruthy();",
	}},
}

func auditLibrary(t *testing.T, d dialect, tests string) *report.Report {
	t.Helper()
	content := files{d.source: d.sourceHead + library.in(t, d)}
	content[d.testFile("shop")] = fmt.Sprintf(d.header, libraryNames) + tests
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(d.repo(t, content))})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestStrengthHazards(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		tests := ""
		all := slices.Concat(resultHazards, refusalHazards, uncheckedHazards)
		hazards := lang.Where(all, func(h strengthHazard) bool { return h.body.in(t, d) != cannot })
		for _, h := range hazards {
			tests += d.spell(h.name, "", h.body.in(t, d))
		}
		r := auditLibrary(t, d, tests)
		got := map[string]string{}
		for _, guard := range r.Guards {
			name := nameOf(guard.ID)
			got[name] = fmt.Sprintf("%s [%s]", outcome(r, name), guard.Strength)
			for _, assertion := range guard.Assertions {
				got[name] += " " + string(assertion.Status)
			}
		}
		for _, h := range hazards {
			if got[h.name] != h.want {
				t.Errorf("%s is %s, want %s", h.name, got[h.name], h.want)
			}
		}
	})
}
