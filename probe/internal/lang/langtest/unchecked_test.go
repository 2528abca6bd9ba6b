package langtest

// uncheckedHazards are tests with a check that they may pass without making.
var uncheckedHazards = []strengthHazard{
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
	{"checks_in_the_arm_that_it_takes", "proven [value] never-checked fired", spelling{
		"go": "if IsOpen(7) {\n\tif Motto() != \"early\" {\n\t\tt.Error(1)\n\t}\n" +
			"} else if IsOpen(9) {\n\tif Motto() != \"read on\" {\n\t\tt.Error(2)\n\t}\n}",
		"python": "if is_open(7):\n    assert motto() == 'early'\nelif is_open(9):\n    assert motto() == 'read on'",
		"js": "if (is_open(7)) {\n  expect(motto()).toBe('early');\n" +
			"} else if (is_open(9)) {\n  expect(motto()).toBe('read on');\n}",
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
	{"arm_that_no_row_leaves_by", "proven [value] never-checked fired", spelling{
		"go": "for _, c := range []struct{ shut bool }{{false}} {\n\tif c.shut {\n\t\tif !IsOpen(7) {\n\t\t\tt.Error(7)\n\t\t}\n" +
			"\t\tcontinue\n\t}\n\tif !IsOpen(9) {\n\t\tt.Error(9)\n\t}\n}",
		"python": "for shut in [False]:\n    if shut:\n        assert is_open(7)\n        continue\n    assert is_open(9)",
		"js": "for (const shut of [false]) {\n  if (shut) {\n    expect(is_open(7)).toBe(false);\n" +
			"    continue;\n  }\n  expect(is_open(9)).toBe(true);\n}",
	}},
	{"checks_behind_the_throw", "proven !never-checked [value] fired never-checked", spelling{
		"go":     cannot, // It returns its errors.
		"python": "with pytest.raises(ValueError, match='too long'):\n    lend('Al', 31)\n    assert motto() == 'shut'",
		"js":     "expect(() => {\n  lend('Al', 31);\n  expect(motto()).toBe('shut');\n}).toThrow('too long');",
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
