package langtest

import (
	"fmt"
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

var strengthHazards = []strengthHazard{
	{"a_truth_is_a_value", "proven [value] fired", checksOpen},
	{"not_nil", "proven !weak-test [presence] fired", spelling{
		"go":     "if Titles(\"a\") == nil {\n\tt.Error(\"none\")\n}",
		"python": "assert titles('a') is not None",
		"js":     "expect(titles('a')).toBeDefined();",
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
	{"its_own_refusal", "proven [value] fired", spelling{
		"go":     "if _, err := Lend(\"Al\", 31); err == nil {\n\tt.Error(\"lent\")\n}",
		"python": "with pytest.raises(ValueError):\n    lend('Al', 31)",
		"js":     "expect(() => lend('Al', 31)).toThrow();",
	}},
	{"another_refusal", "proven !weak-test [presence] fired", spelling{
		"go":     "if _, err := Lend(\"\", 31); err == nil {\n\tt.Error(\"lent\")\n}",
		"python": "with pytest.raises(ValueError):\n    lend('', 31)",
		"js":     "expect(() => lend('', 31)).toThrow();",
	}},
	{"says_which_refusal", "proven [value] fired", spelling{
		"go":     "if _, err := Lend(\"\", 31); err == nil || err.Error() != \"no member\" {\n\tt.Error(err)\n}",
		"python": "with pytest.raises(ValueError, match='no member'):\n    lend('', 31)",
		"js":     "expect(() => lend('', 31)).toThrow('no member');",
	}},
	{"checks_an_error_only_if_it_comes", "proven !weak-test [value] fired", spelling{
		"go":     "if _, err := Lend(\"Al\", 31); err != nil {\n\tif err.Error() != \"too long\" {\n\t\tt.Error(err)\n\t}\n}",
		"python": "try:\n    lend('Al', 31)\nexcept ValueError as error:\n    assert str(error) == 'too long'",
		"js":     "try {\n  lend('Al', 31);\n} catch (error) {\n  expect(error.message).toBe('too long');\n}",
	}},
	{"checks_an_error_if_it_comes_and_more", "proven !weak-test [value] fired fired", spelling{
		"go":     "if _, err := Lend(\"Al\", 31); err != nil {\n\tif err.Error() != \"too long\" {\n\t\tt.Error(err)\n\t}\n}",
		"python": "try:\n    lend('Al', 31)\nexcept ValueError as error:\n    assert str(error) == 'too long'",
		"js":     "try {\n  lend('Al', 31);\n} catch (error) {\n  expect(error.message).toBe('too long');\n}",
	}.after(checksOpen)},
	{"checks_in_a_callback_if_it_is_called", "proven !weak-test [value] fired", spelling{
		"go":     "Announce(func(text string) {\n\tif text != \"open\" {\n\t\tt.Error(text)\n\t}\n})",
		"python": cannot, // A lambda counts as run with the statement that holds it.
		"js":     "announce((text) => expect(text).toBe('open'));",
	}},
	{"checks_what_comes_if_anything", "proven !weak-test [value] fired", spelling{
		"go": "heard := make(chan string, 9)\nAnnounce(func(text string) { heard <- text })\nselect {\n" +
			"case text := <-heard:\n\tif text != \"open\" {\n\t\tt.Error(text)\n\t}\ndefault:\n}",
		"python": cannot, "js": cannot, // They have no select.
	}},
	{"bounds_its_wait", "proven [value] fired unproven", spelling{
		"go": "heard := make(chan string, 1)\nheard <- Motto()\nselect {\n" +
			"case text := <-heard:\n\tif text != \"read on\" {\n\t\tt.Error(text)\n\t}\ndefault:\n\tt.Fatal(\"late\")\n}",
		"python": cannot, "js": cannot,
	}},
	{"has_a_helper_build_its_check", "proven [value] unproven fired", spelling{
		"go": "is := func(want string) func(*testing.T, string) {\n\treturn func(t *testing.T, got string) {\n" +
			"\t\tif got != want {\n\t\t\tt.Error(got)\n\t\t}\n\t}\n}\ncheck := is(\"read on\")\ncheck(t, Motto())",
		"python": cannot, "js": cannot, // There the call of the helper is the check that fires.
	}},
	{"checks_each_element_if_any", "proven !weak-test [value] fired", spelling{
		"go":     "for _, days := range Overdue(31) {\n\tif days != 31 {\n\t\tt.Error(days)\n\t}\n}",
		"python": "for days in overdue(31):\n    assert days == 31",
		"js":     "for (const days of overdue(31)) {\n  expect(days).toBe(31);\n}",
	}},
	{"checks_each_element_of_some", "proven [value] fired fired", spelling{
		"go": "all := Overdue(31)\nif len(all) == 0 {\n\tt.Fatal()\n}\n" +
			"for _, days := range all {\n\tif days != 31 {\n\t\tt.Error(days)\n\t}\n}",
		"python": "late = overdue(31)\nassert late\nfor days in late:\n    assert days == 31",
		"js": "const all = overdue(31);\nexpect(all.length).toBeGreaterThan(0);\n" +
			"for (const days of all) {\n  expect(days).toBe(31);\n}",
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
	{"drops_an_answer", "proven !never-checked [value] fired", spelling{
		"go":     "IsOpen(7)\nif Slip(\"Al\", \"1\") != \"lent to Al\" {\n\tt.Error(\"slip\")\n}",
		"python": "is_open(7)\nassert slip('Al', '1') == 'lent to Al'",
		"js":     "is_open(7);\nexpect(slip('Al', '1')).toBe('lent to Al');",
	}},
	{"logs_a_mismatch_on_clean_code", "proven !never-checked [value] fired", spelling{
		"go":     "if got := Slip(\"Al\", \"1\"); got != \"Al\" {\n\tt.Logf(\"wrong slip %s\", got)\n}",
		"python": "if slip('Al', '1') != 'Al':\n    print('wrong slip')",
		"js":     "if (slip('Al', '1') !== 'Al') console.log('wrong slip');",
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
	{"empty_loop_beside_a_check", "proven !never-checked [value] fired never-checked", spelling{
		"go":     "for _, days := range Overdue(3) {\n\tif days < 30 {\n\t\tt.Error(days)\n\t}\n}",
		"python": "for days in overdue(3):\n    assert days >= 30",
		"js":     "for (const days of overdue(3)) {\n  expect(days).toBeGreaterThan(29);\n}",
	}.after(checksOpen)},
	{"arm_that_no_row_takes", "proven [value] never-checked fired", spelling{
		"go": "for _, c := range []struct{ shut bool }{{false}} {\n\tif c.shut {\n\t\tif !IsOpen(7) {\n\t\t\tt.Error(7)\n\t\t}\n" +
			"\t} else {\n\t\tif !IsOpen(9) {\n\t\t\tt.Error(9)\n\t\t}\n\t}\n}",
		"python": "for shut in [False]:\n    if shut:\n        assert is_open(7)\n    else:\n        assert is_open(9)",
		"js": "for (const shut of [false]) {\n  if (shut) {\n    expect(is_open(7)).toBe(false);\n" +
			"  } else {\n    expect(is_open(9)).toBe(true);\n  }\n}",
	}},
	{"only_a_false_branch", "vacuous/assertion-never-runs !vacuous [] never-checked", spelling{
		"go":     "if IsOpen(7) {\n\tif Slip(\"Al\", \"1\") != \"wrong\" {\n\t\tt.Error(\"slip\")\n\t}\n}",
		"python": "if is_open(7):\n    assert slip('Al', '1') == 'wrong'",
		"js":     "if (is_open(7)) {\n  expect(slip('Al', '1')).toBe('wrong');\n}",
	}},
	{"loop_that_must_stay_empty", "proven [value] fired", spelling{
		"go":     "for _, days := range Overdue(3) {\n\tt.Error(days)\n}",
		"python": "for days in overdue(3):\n    pytest.fail('late')",
		"js":     "for (const days of overdue(3)) {\n  expect.fail('late');\n}",
	}},
	{"in_another_platforms_case", "proven [value] fired unproven", spelling{
		"go":     "switch os.Getenv(\"SYSTEM\") {\ncase \"plan9\":\n\tif IsOpen(7) {\n\t\tt.Error(\"open\")\n\t}\n}",
		"python": "match os.getenv('SYSTEM'):\n    case 'plan9':\n        assert not is_open(7)",
		"js":     "switch (process.env.SYSTEM) {\n  case 'plan9':\n    expect(is_open(7)).toBe(false);\n}",
	}.after(checksOpen)},
	{"status_that_is_not_zero", "proven [value] fired", spelling{
		"go":     "if Close(0) == 0 {\n\tt.Error(\"closed\")\n}",
		"python": "assert close(0) != 0",
		"js":     "expect(close(0)).not.toBe(0);",
	}},
	{"refusal_in_two_wordings", "proven [value] fired", spelling{
		"go":     "if Renew(\"\") == nil {\n\tt.Error(\"renewed\")\n}",
		"python": "with pytest.raises(ValueError):\n    renew('')",
		"js":     "expect(() => renew('')).toThrow();",
	}},
	{"refused_again_by_a_later_check", "proven [value] fired", spelling{
		"go":     "if Reserve(\"\") == nil {\n\tt.Error(\"reserved\")\n}",
		"python": "with pytest.raises(ValueError):\n    reserve('')",
		"js":     "expect(() => reserve('')).toThrow();",
	}},
	{"refused_again_by_a_library", "proven [value] fired", spelling{
		"go":     "if _, err := Fine(\"\", true); err == nil {\n\tt.Error(\"fined\")\n}",
		"python": "with pytest.raises(ValueError):\n    fine('', True)",
		"js":     "expect(() => fine('', true)).toThrow();",
	}},
	{"stopped_before_that_library", "proven !weak-test [presence] fired", spelling{
		"go":     "if _, err := Fine(\"\", false); err == nil {\n\tt.Error(\"fined\")\n}",
		"python": "with pytest.raises(ValueError):\n    fine('', False)",
		"js":     "expect(() => fine('', false)).toThrow();",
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
	{"checks_in_either_arm", "proven [value] never-checked fired", spelling{
		"go": "switch got := Slip(\"Al\", \"1\"); {\ncase IsOpen(7):\n\tif got != \"early\" {\n\t\tt.Error(got)\n\t}\n" +
			"default:\n\tif got != \"lent to Al\" {\n\t\tt.Error(got)\n\t}\n}",
		"python": "got = slip('Al', '1')\nif is_open(7):\n    assert got == 'early'\nelse:\n    assert got == 'lent to Al'",
		"js": "const got = slip('Al', '1');\nif (is_open(7)) {\n  expect(got).toBe('early');\n" +
			"} else {\n  expect(got).toBe('lent to Al');\n}",
	}},
	{"falls_through_both_arms", "proven !never-checked [value] fired never-checked", spelling{
		"go": "for _, hour := range []int{9, 7} {\n\tif hour > 8 {\n\t\tif !IsOpen(hour) {\n\t\t\tt.Error(hour)\n\t\t}\n" +
			"\t} else if IsOpen(hour) {\n\t\tif Motto() != \"shut\" {\n\t\t\tt.Error(hour)\n\t\t}\n\t}\n}",
		"python": "for hour in [9, 7]:\n    if hour > 8:\n        assert is_open(hour)\n" +
			"    elif is_open(hour):\n        assert motto() == 'shut'",
		"js": "for (const hour of [9, 7]) {\n  if (hour > 8) {\n    expect(is_open(hour)).toBe(true);\n" +
			"  } else if (is_open(hour)) {\n    expect(motto()).toBe('shut');\n  }\n}",
	}},
	{"fails_by_the_opposite_of_its_branch", "proven [value] fired fired", spelling{
		"go":     "if Motto() != \"read on\" {\n\tt.Error(1)\n}\nif IsOpen(7) {\n\tt.Error(2)\n}",
		"python": "assert motto() == 'read on'\nearly = is_open(7)\nif early:\n    assert not early",
		"js":     "expect(motto()).toBe('read on');\nconst early = is_open(7);\nif (early) {\n  expect(early).toBeFalsy();\n}",
	}},
	{"checks_before_a_fallback", "proven [value] fired never-checked", spelling{
		"go": "if !IsOpen(7) {\n\tif Motto() != \"read on\" {\n\t\tt.Error(1)\n\t}\n" +
			"} else {\n\tif Motto() != \"shut\" {\n\t\tt.Error(2)\n\t}\n}",
		"python": "try:\n    assert motto() == 'read on'\nexcept ValueError:\n    assert motto() == 'shut'",
		"js": "if (!is_open(7)) {\n  expect(motto()).toBe('read on');\n" + // A handler would catch the check's own error.
			"} else {\n  expect(motto()).toBe('shut');\n}",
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
	{"refused_in_part_and_then_whole", "proven [value] fired", spelling{
		"go":     "if Shelve([]int{0}) == nil {\n\tt.Error(\"shelved\")\n}",
		"python": "with pytest.raises(ValueError):\n    shelve([0])",
		"js":     "expect(() => shelve([0])).toThrow();",
	}},
	{"refused_again_by_the_caller", "proven [value] fired", spelling{
		"go":     "if Enrol(\"\", 9) == nil {\n\tt.Error(\"enrolled\")\n}",
		"python": "with pytest.raises(ValueError):\n    enrol('', 9)",
		"js":     "expect(() => enrol('', 9)).toThrow();",
	}},
	{"stopped_by_the_caller_for_another_cause", "proven !weak-test [presence] fired", spelling{
		"go":     "if Enrol(\"\", 3) == nil {\n\tt.Error(\"enrolled\")\n}",
		"python": "with pytest.raises(ValueError):\n    enrol('', 3)",
		"js":     "expect(() => enrol('', 3)).toThrow();",
	}},
	{"what_is_made_of_it_is_refused", "proven [value] fired", spelling{
		"go":     "if _, err := Pay(\"\"); err == nil {\n\tt.Error(\"paid\")\n}",
		"python": "with pytest.raises(ValueError):\n    pay('')",
		"js":     "expect(() => pay('')).toThrow();",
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
	{"is_called_through_a_lambda", "proven [value] fired", spelling{
		"go":     cannot,
		"python": "with pytest.raises(ValueError):\n    shop.CHECKS['name']('')",
		"js":     cannot,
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
	{"checks_in_the_arm_that_it_takes", "proven [value] never-checked fired", spelling{
		"go": "if IsOpen(7) {\n\tif Motto() != \"early\" {\n\t\tt.Error(1)\n\t}\n" +
			"} else if IsOpen(9) {\n\tif Motto() != \"read on\" {\n\t\tt.Error(2)\n\t}\n}",
		"python": "if is_open(7):\n    assert motto() == 'early'\nelif is_open(9):\n    assert motto() == 'read on'",
		"js": "if (is_open(7)) {\n  expect(motto()).toBe('early');\n" +
			"} else if (is_open(9)) {\n  expect(motto()).toBe('read on');\n}",
	}},
	{"field_must_be_filled", "proven [value] fired fired", spelling{
		"go":     "sign := Notice()\nif sign.Title != \"closed\" {\n\tt.Error(1)\n}\nif sign.Hint == \"\" {\n\tt.Error(2)\n}",
		"python": "sign = notice()\nassert sign['title'] == 'closed'\nassert sign['hint'] != ''",
		"js":     "const sign = notice();\nexpect(sign.title).toBe('closed');\nexpect(sign.hint).not.toBe('');",
	}},
	{"bans_an_element_of_none", "inconclusive/no-witness !inconclusive [] unproven", spelling{
		"go":     "for _, days := range Overdue(3) {\n\tif days*days == 49 {\n\t\tt.Error(days)\n\t}\n}",
		"python": "for days in overdue(3):\n    assert str(days)[::-1] != '94'",
		"js":     "for (const days of overdue(3)) {\n  expect(days * days).not.toBe(49);\n}",
	}},
	{"looks_through_what_is_there", "proven [value] fired unproven", spelling{
		"go": "got := Queue(\"a\")\nif got == nil {\n\tt.Fatal(\"none\")\n}\n" +
			"for _, name := range got {\n\tif len(name) == 49 {\n\t\tt.Error(name)\n\t}\n}",
		"python": "got = queue('a')\nassert got is not None\nfor name in got:\n    assert len(name) != 49",
		"js":     "const got = queue('a');\nexpect(got).toBeDefined();\nfor (const name of got) expect(name.length).not.toBe(49);",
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
	{"arm_that_no_row_leaves_by", "proven [value] never-checked fired", spelling{
		"go": "for _, c := range []struct{ shut bool }{{false}} {\n\tif c.shut {\n\t\tif !IsOpen(7) {\n\t\t\tt.Error(7)\n\t\t}\n" +
			"\t\tcontinue\n\t}\n\tif !IsOpen(9) {\n\t\tt.Error(9)\n\t}\n}",
		"python": "for shut in [False]:\n    if shut:\n        assert is_open(7)\n        continue\n    assert is_open(9)",
		"js": "for (const shut of [false]) {\n  if (shut) {\n    expect(is_open(7)).toBe(false);\n" +
			"    continue;\n  }\n  expect(is_open(9)).toBe(true);\n}",
	}},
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
	{"refused_by_way_of_a_flag", "proven [value] fired", spelling{
		"go":     "if Borrow(\"\") == nil {\n\tt.Error(\"lent\")\n}",
		"python": "with pytest.raises(ValueError):\n    borrow('')",
		"js":     "expect(() => borrow('')).toThrow();",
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
	{"checks_behind_the_throw", "proven !never-checked [value] fired never-checked", spelling{
		"go":     cannot, // It returns its errors.
		"python": "with pytest.raises(ValueError, match='too long'):\n    lend('Al', 31)\n    assert motto() == 'shut'",
		"js":     "expect(() => {\n  lend('Al', 31);\n  expect(motto()).toBe('shut');\n}).toThrow('too long');",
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
	{"expects_a_check_to_fail", "proven [value] fired unproven", spelling{
		"go":     cannot,
		"python": cannot, // A check that fails on clean code is no assertion there.
		"js":     "expect(() => {\n  is_open.call(null, 9);\n  expect(motto()).toBe('shut');\n}).toThrow('read on');",
	}},
	{"counts_its_checks", "proven [value] unproven fired", spelling{
		"go":     cannot,
		"python": cannot,
		"js":     "expect.hasAssertions();\nexpect(motto()).toBe('read on');",
	}},
	{"on_another_platform", "proven [value] fired unproven", spelling{
		"go":     "if os.Getenv(\"PLAN9\") != \"\" {\n\tif IsOpen(7) {\n\t\tt.Error(\"open\")\n\t}\n}",
		"python": "if os.getenv('PLAN9'):\n    assert not is_open(7)",
		"js":     "if (process.env.PLAN9) {\n  expect(is_open(7)).toBe(false);\n}",
	}.after(checksOpen)},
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
		hazards := lang.Where(strengthHazards, func(h strengthHazard) bool { return h.body.in(t, d) != cannot })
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
