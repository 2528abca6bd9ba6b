package langtest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// portHazards are the review hazards in which a test follows a new way to call the code.
var portHazards = []reviewHazard{
	{
		name: "a new parameter hides that the result is gone", want: "expectation-changed", uncompiled: true,
		ofRunner: true,
		base: func(d dialect, tests string) files {
			object := spelling{"python": "complex(weight * 2)", "js": "({ real: weight * 2 })"}
			return priced(object[d.name], "fee(2).real == 4")(d, tests)
		},
		change: func(d dialect, tests string) files {
			nothing := spelling{"python": "None", "js": "undefined"}[d.name]
			all := priced(nothing, "fee(0, 2) == "+nothing)(d, tests)
			all[d.source] = strings.Replace(all[d.source], "(weight", "(zone, weight", 1)
			return all
		},
	},
	{
		name: "a parameter that the test left out moves to the front", uncompiled: true,
		base:   headed("weight, rate = 2", "weight * rate", "fee(2) == 4"),
		change: headed("rate, weight", "weight * rate", "fee(3, 2) == 6"),
	},
	{
		name: "a parameter that the test left out hides a new value", uncompiled: true, want: "expectation-changed",
		base:   headed("weight, rate = 2", "weight * rate", "fee(2) == 4"),
		change: headed("rate, weight", "weight * rate - 2", "fee(3, 2) == 4"),
	},
	{
		name: "a parameter that the test left out gets another default", uncompiled: true, want: "expectation-changed",
		base:   headed("weight, rate = 2", "weight * rate", "fee(2) == 4"),
		change: headed("zone, weight, rate = 3", "weight * rate + zone", "fee(0, 2, 3) == 6"),
	},
	{
		name: "a parameter that the test left out had a stand-by within the code", only: "python",
		base:   headed("weight, rate = None", "weight * (rate or 2)", "fee(2) == 4"),
		change: headed("weight, rate", "weight * rate", "fee(2, 2) == 4"),
	},
	{
		name: "a parameter that the test left out has a sign in its annotation", only: "python",
		base:   headed("weight, rate: dict(ge=1) = 2", "weight * rate", "fee(2) == 4"),
		change: headed("weight, rate", "weight * rate", "fee(2, 2) == 4"),
	},
	{
		name: "an optional parameter is renamed, and its input follows the code", uncompiled: true, want: "expectation-changed",
		base:   headed("weight, rate = 2", "weight * rate", "fee(2, 3) == 6"),
		change: headed("weight, factor = 2", "weight * (factor - 1)", "fee(2, 4) == 6"),
	},
	{
		name: "an optional parameter is renamed, and a list follows the code", only: "python", want: "expectation-changed",
		base:   headed("items, rate = 1", "sum(items) * rate", "fee([1, 2], 3) == 9"),
		change: headed("items, factor = 1", "sum(items[1:]) * factor", "fee([0, 3, 0], 3) == 9"),
	},
	{
		name: "parameters become an object, and a list follows the code", only: "python", want: "expectation-changed",
		base:   headed("items, rate", "sum(items) * rate", "fee([1, 2], 3) == 9"),
		change: headed("items, extras", "sum(items[1:]) * extras['rate']", "fee([0, 3], dict(rate=3)) == 9"),
	},
	{
		name: "a required parameter comes before an optional one", uncompiled: true,
		base:   headed("weight, rate = 2", "weight * rate", "fee(3) == 6"),
		change: headed("weight, zone, rate = 2", "weight * rate + zone", "fee(3, 0) == 6"),
	},
	{
		name: "a parameter that the test left out has the name of a field", only: "js",
		base:   headed("load, rate = 2", "load.rate * rate", "fee({ rate: 3 }) == 6"),
		change: headed("zone, load, rate", "load.rate * rate + zone", "fee(0, { rate: 3 }, 2) == 6"),
	},
	{
		name: "a static method gains a parameter", only: "python",
		base: asStatic("weight, rate", "weight=3, rate=2"), change: asStatic("weight, rate, zone", "3, 2, zone=0"),
	},
	{
		name: "an optional parameter is dropped, and a list follows the code", only: "js", want: "expectation-changed",
		base:   headed("items, rate = 1", "items.length * rate", "fee([1], 3) == 3"),
		change: headed("items", "items.length", "fee([1, 2, 3]) == 3"),
	},
	{
		name: "a new parameter comes with a list of another length", want: "expectation-changed",
		base: counts("", "", "1, 2"), change: counts("zone", " - 1", "1, 2, 2"),
	},
	{name: "a new parameter comes with the same list", base: counts("", "", "1, 2"), change: counts("zone", "", "1, 2")},
	{
		name: "the items of a list become records", uncompiled: true,
		base:   headed("items", "items[0] + items[1]", "fee([1, 2]) == 3"),
		change: headed("rows", "rows[0][0] + rows[1][0]", "fee([[1], [2]]) == 3"),
	},
	{
		name: "the items of a list become records, and one follows the code", uncompiled: true, want: "test-rewritten",
		says:   "Only the old form has 2.",
		base:   headed("items, rate", "items[0] + items[1]", "fee([1, 2], 1) == 3"),
		change: headed("zone, rate, rows", "rows[0][0] * rows[1][0]", "fee(0, 1, [[1], [3]]) == 3"),
	},
	{
		name: "a list's parameter is renamed, and an item and the result follow the code", only: "python",
		want:   "expectation-changed",
		base:   headed("items", "sum(items)", "fee([10, 20, 30]) == 60"),
		change: headed("zone, prices", "sum(prices[1:])", "fee(0, [10, 20, 31]) == 51"),
	},
	{
		name: "a list's parameter is renamed, and the test gets other values", only: "python",
		base:   headed("items", "sum(items)", "fee([1, 2]) == 3"),
		change: headed("prices, tip", "sum(prices) + tip", "fee([10, 20], 0) == 30"),
	},
	{
		name: "a list's parameter comes to mean the opposite", only: "python", want: "test-rewritten", isOpen: true,
		base:   headed("drop", "3 - sum(drop)", "fee([2]) == 1"),
		change: headed("keep, tip", "sum(keep) + tip", "fee([1], 0) == 1"),
	},
	{
		name: "the items of a list become records with other values", uncompiled: true, want: "test-rewritten",
		isOpen: true,
		base:   headed("items", "items[0] + items[1]", "fee([1, 2]) == 3"),
		change: headed("rows, tip", "rows[0][0] + rows[1][0] + tip", "fee([[10], [20]], 0) == 30"),
	},
	{
		name: "the items of a list become records, and get one more", only: "js", want: "test-rewritten",
		base:   headed("items", "items.length", "fee([1, 2]) == 2"),
		change: headed("rows, tip", "rows.length - 1", "fee([[1], [2], [2]], 0) == 2"),
	},
	{
		name: "a list loses the item that shows a fault, and a new argument equals it", only: "python",
		want:   "test-rewritten",
		base:   headed("items", "sum(n > 0 for n in items)", "fee([5, 7, 0]) == 2"),
		change: headed("items, tip", "sum(n >= 0 for n in items) + tip", "fee([5, 7], 0) == 2"),
	},
	{
		name: "a list's first item becomes a parameter", only: "python",
		want:   "test-rewritten", // Its text does not tell it from the row above.
		base:   headed("items", "sum(items)", "fee([1, 2, 4]) == 7"),
		change: headed("first, items", "first + sum(items)", "fee(1, [2, 4]) == 7"),
	},
	{
		name: "a wrapped result hides a new input and a new value", want: "test-rewritten", says: "Only the old form has 2, 4.",
		only: "go", // Elsewhere its old form runs, and fails.
		base: wrapped("", "weight * 2", "4"), change: compared(wrapped(".Cents", "weight * 3", "6 + 3"), "fee(2,", "fee(3,"),
	},
	{
		name: "a wrapped result hides that an error is no longer expected", only: "go", want: "test-rewritten",
		says:   "Only the old form has ErrLight. ",
		base:   declines("int", "0, ErrLight", "n, err := fee(0); err != ErrLight || n != 0 {\n\tt.Error(\"gave\", n)"),
		change: declines("[]int", "nil, nil", "ns, err := fee(0); err != nil || ns != nil {\n\tt.Error(\"has\", ns)"),
	},
	{
		name: "a wrapped result hides another setting", only: "go", want: "test-rewritten",
		says:   `Only the old form has "north". `,
		base:   inBody(wrapped("", "weight * 2", "4"), spelling{"go": `t.Setenv("ZONE", "north")`}),
		change: inBody(wrapped(".Cents", "weight * 2", "4"), spelling{"go": `t.Setenv("ZONE", "south")` + "\n_ = t"}),
	},
	{name: "a list gets another type", only: "go", base: listsOf("int", ""), change: listsOf("int64", "")},
	{
		name: "a list's other type hides a new value", only: "go", want: "expectation-changed",
		base: listsOf("int", ""), change: listsOf("int64", " + 1"),
	},
	{
		name: "a list's other type hides a new item", only: "go", want: "test-rewritten", isOpen: true,
		base:   listsOf("int", ""),
		change: compared(listsOf("int64", " - 1"), "{1, 2}) == 2 - 1", "{1, 2, 2}) == 2"),
	},
	{name: "parameters move into an object", base: tipped, change: optioned("4", false)},
	{name: "parameters move into an object, and the test is split", base: tipped, change: optioned("4", true)},
	{
		name: "parameters move into an object, and an input follows a new bound", want: "expectation-changed",
		base: tipped, change: optioned("5", false),
	},
	{name: "a function that refuses comes to be awaited", only: "js", ofRunner: true, base: refuses(false, "1"), change: refuses(true, "1")},
	{
		name: "a function comes to be awaited, and refuses less", only: "js", ofRunner: true, want: "expectation-changed",
		base: refuses(false, "1"), change: refuses(true, "0"),
	},
	{
		name: "a function that a callback calls comes to be awaited, and refuses less", only: "js", ofRunner: true,
		want: "expectation-changed", change: refuses(true, "0"),
		base: func(d dialect, tests string) files {
			all := refuses(false, "1")(d, tests)
			check := "[0].forEach((weight) => {\n  expect(() => fee(weight)).toThrow('light');\n});"
			all[tests] = fmt.Sprintf(d.header, "fee") + d.spell("it", "", check)
			return all
		},
	},
	{name: "a mock comes to be awaited", only: "python", base: charges(false), change: charges(true)},
}

// listsOf returns a Go project whose function counts a list of some type, and whose test expects the same excess.
func listsOf(element, excess string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{
			d.source: d.sourceHead + "func fee(items []" + element + ") int {\n\treturn len(items)" + excess + "\n}\n",
			tests:    checksEach(d, false, "fee([]"+element+"{1, 2}) == 2"+excess),
		}
	}
}

// declines returns a Go project whose function gives a value and an error, and whose test has one check.
func declines(resultType, results, check string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := "var ErrLight error\n\nfunc fee(int) (" + resultType + ", error) {\n\treturn " + results + "\n}\n"
		body := "if " + check + "\n}"
		return files{d.source: d.sourceHead + code, tests: fmt.Sprintf(d.header, "fee") + d.spell("it", "", body)}
	}
}

// counts returns a project whose function counts a list's items, and whose test expects two. A parameter may come first.
func counts(parameter, correction, items string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := spelling{
			"go":     "func fee(%sitems []int) int {\n\treturn len(items)%s\n}\n",
			"python": "def fee(%sitems):\n    return len(items)%s\n",
			"js":     "export function fee(%sitems) {\n  return items.length%s;\n}\n",
		}
		list := fmt.Sprintf(spelling{"go": "[]int{%s}", "python": "[%s]", "js": "[%s]"}[d.name], items)
		first := ""
		if parameter != "" {
			first, list = parameter+spelling{"go": " int"}[d.name]+", ", "0, "+list
		}
		return files{
			d.source: d.sourceHead + fmt.Sprintf(code[d.name], first, correction),
			tests:    checksEach(d, false, "fee("+list+") == 2"),
		}
	}
}

// asStatic returns a Python project whose function is a static method, and whose test gives it some arguments.
func asStatic(parameters, arguments string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{
			d.source: "class Till:\n    @staticmethod\n    def fee(" + parameters + "):\n        return weight * rate\n",
			tests:    holds(d, "Till", "Till.fee("+arguments+") == 6"),
		}
	}
}

// checksEach returns a test file with some conditions, in one test or each in its own.
func checksEach(d dialect, split bool, conditions ...string) string {
	check := spelling{"go": "if !(%s) {\n\tt.Error(\"wrong\")\n}\n", "python": "assert %s\n", "js": "expect(%s).toBe(true);\n"}
	bodies := map[string]string{}
	for i, condition := range conditions {
		name := "it"
		if split && i > 0 {
			name = fmt.Sprint("more", i)
		}
		bodies[name] += fmt.Sprintf(check[d.name], condition)
	}
	text := fmt.Sprintf(d.header, "fee")
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		text += d.spell(name, "", strings.TrimSpace(bodies[name]))
	}
	return text
}

// tipped returns a project whose function gives its tip from some weight on, and takes that tip as a parameter.
func tipped(d dialect, tests string) files {
	code := spelling{
		"go":     "func fee(weight, tip int) int {\n\tif weight < 4 {\n\t\treturn 0\n\t}\n\treturn 1 + tip\n}\n",
		"python": "def fee(weight, tip=0):\n    return 0 if weight < 4 else 1 + tip\n",
		"js":     "export function fee(weight, tip = 0) {\n  return weight < 4 ? 0 : 1 + tip;\n}\n",
	}
	return files{d.source: d.sourceHead + code[d.name], tests: checksEach(d, false, "fee(4, 0) == 1", "fee(4, 7) == 8")}
}

// optioned is tipped with its tip in an object, and a bound that its tests follow.
func optioned(bound string, split bool) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := spelling{
			"go": "type Extras struct{ Tip int }\n\n" +
				"func fee(weight int, e Extras) int {\n\tif weight < %s {\n\t\treturn 0\n\t}\n\treturn 1 + e.Tip\n}\n",
			"python": "def fee(weight, extras={}):\n    return 0 if weight < %s else 1 + extras.get('tip', 0)\n",
			"js":     "export function fee(weight, { tip = 0 } = {}) {\n  return weight < %s ? 0 : 1 + tip;\n}\n",
		}
		none := spelling{"go": "Extras{}", "python": "dict()", "js": "{}"}
		seven := spelling{"go": "Extras{Tip: 7}", "python": "dict(tip=7)", "js": "{ tip: 7 }"}
		call := func(extras spelling) string { return "fee(" + bound + ", " + extras[d.name] + ")" }
		return files{
			d.source: d.sourceHead + fmt.Sprintf(code[d.name], bound),
			tests:    checksEach(d, split, call(none)+" == 1", call(seven)+" == 8"),
		}
	}
}

// refuses returns a JavaScript project whose function throws for weights below a bound, as its test expects.
func refuses(isAsync bool, bound string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := "function fee(weight) {\n  if (weight < " + bound + ") throw new Error('light');\n  return weight;\n}\n"
		check := "expect(() => fee(" + bound + " - 1)).toThrow('light');"
		if isAsync {
			code, check = "async "+code, "await expect(fee("+bound+" - 1)).rejects.toThrow('light');"
		}
		check = strings.NewReplacer("1 - 1", "0", "0 - 1", "-1").Replace(check)
		return files{d.source: "export " + code, tests: fmt.Sprintf(d.header, "fee") + d.spell("it", "", check)}
	}
}

// charges returns a Python project whose function calls a mock.
func charges(isAsync bool) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code, mock, call := "def fee(bank):\n    bank.charge(4)\n", "Mock", "fee(bank)"
		if isAsync {
			code, mock, call = "async def fee(bank):\n    await bank.charge(4)\n", "AsyncMock", "asyncio.run(fee(bank))"
		}
		return files{d.source: code, tests: "import asyncio\nfrom unittest.mock import AsyncMock, Mock\n\n" +
			"from shop import fee\n\ndef test_it():\n    bank = " + mock + "()\n    " + call +
			"\n    bank.charge.assert_called_once_with(4)\n"}
	}
}
