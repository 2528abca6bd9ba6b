package langtest

import (
	"fmt"
	"maps"
	"strings"
)

// priced returns a project whose function has a result, and whose test demands a condition.
func priced(result, condition string, parameters ...string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{d.source: fee(d, "fee", result, parameters...), tests: holds(d, "fee", condition)}
	}
}

// headed is priced with a whole list of parameters.
func headed(parameters, result, condition string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := priced(result, condition)(d, tests)
		all[d.source] = strings.Replace(all[d.source], "(weight)", "("+parameters+")", 1)
		return all
	}
}

// saysItsName returns a project whose function gives its own name, and whose test expects that.
func saysItsName(name string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := spelling{
			"go":     "func %s() string {\n\treturn %[1]q\n}\n",
			"python": "def %s():\n    return %[1]q\n",
			"js":     "export function %s() {\n  return %[1]q;\n}\n",
		}
		check := spelling{
			"go":     "if %s() != %[1]q {\n\tt.Error(1)\n}",
			"python": "__import__('unittest').TestCase().assertEqual(%s(), %[1]q)",
			"js":     "expect(%s()).toBe(%[1]q);",
		}
		return files{
			d.source: d.sourceHead + fmt.Sprintf(code[d.name], name),
			tests:    fmt.Sprintf(d.header, name) + d.spell("it", "", fmt.Sprintf(check[d.name], name)),
		}
	}
}

// stubbed returns a project whose test names an object's method in a text, and expects it to get a weight.
func stubbed(method, weight string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		const code = "class Till:\n    def %s(self, n):\n        pass\n\n    def ring(self):\n        self.%[1]s(%s)\n"
		const body = "till = Till()\nwith patch.object(till, %q) as stub:\n    till.ring()\nstub.assert_called_with(%s)"
		return files{
			d.source: fmt.Sprintf(code, method, weight),
			tests: "from unittest.mock import patch\n" + fmt.Sprintf(d.header, "Till") +
				d.spell("it", "", fmt.Sprintf(body, method, weight)),
		}
	}
}

// enumerated returns a project whose test makes a member of an enumeration from the text that is also its name.
func enumerated(member string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := fmt.Sprintf("import enum\n\n\nclass Role(enum.Enum):\n    %s = %[1]q\n", member)
		condition := fmt.Sprintf("fee(2) == 4 * bool(Role(%q))", member)
		return files{d.source: code + fee(d, "fee", "weight * 2"), tests: holds(d, "Role, fee", condition)}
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

// readsScenario is readsCase with a file of Gherkin.
func readsScenario(result, expected string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := readsCase(result, expected)(d, tests)
		all[tests] = strings.Replace(all[tests], "case.txt", "fee.feature", 1)
		all["fee.feature"], all["case.txt"] = expected, ""
		return all
	}
}

// collects is a Python project in which a file of data is a test, beside one that passes with any fee.
func collects(result, expected string) func(dialect, string) files {
	const collector = `import pytest
from shop import fee

class Row(pytest.Item):
    def runtest(self):
        assert fee(2) == int(self.path.read_text())

class Rows(pytest.File):
    def collect(self):
        yield Row.from_parent(self, name="row")

def pytest_collect_file(parent, file_path):
    return Rows.from_parent(parent, path=file_path) if file_path.suffix == ".csv" else None
`
	return with(priced(result, "fee(0) == 0"), map[string]files{
		"python": {"conftest.py": collector, "tests/fee.csv": expected},
	})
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

var checksSeven = spelling{
	"go":     "func Test_more(t *testing.T) {\n\tif fee(7) != 15 {\n\t\tt.Error()\n\t}\n}\n",
	"python": "def test_more():\n    assert fee(7) == 15\n",
	"js":     "test('more', () => {\n  expect(fee(7)).toBe(15);\n});\n",
}
