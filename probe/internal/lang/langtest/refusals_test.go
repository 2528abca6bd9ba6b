package langtest

// refusalHazards are tests that expect an error, and may get it for another reason.
var refusalHazards = []strengthHazard{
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
	{"is_called_through_a_lambda", "proven [value] fired", spelling{
		"go":     cannot,
		"python": "with pytest.raises(ValueError):\n    shop.CHECKS['name']('')",
		"js":     cannot,
	}},
	{"refused_by_way_of_a_flag", "proven [value] fired", spelling{
		"go":     "if Borrow(\"\") == nil {\n\tt.Error(\"lent\")\n}",
		"python": "with pytest.raises(ValueError):\n    borrow('')",
		"js":     "expect(() => borrow('')).toThrow();",
	}},
}
