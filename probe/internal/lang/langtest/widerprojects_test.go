package langtest

import (
	"fmt"
	"path"
	"strings"
)

// onRequest is a project with a test that runs only under its Makefile.
func onRequest(result, expected string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := inBody(priced(result, "fee(2) == "+expected), spelling{
			"go":     "if os.Getenv(\"SLOW\") == \"\" {\n\t\tt.Skip()\n\t}",
			"python": "if 'SLOW' not in os.environ:\n        pytest.skip()",
		})(d, tests)
		all[tests] = strings.Replace(all[tests], "test('", "test.skipIf(!process.env.SLOW)('", 1)
		all[d.testFile("other")] = strings.Replace(holds(d, "fee", "fee(0) == 0"), "_it", "_other", 1)
		if d.name == "js" {
			all["package.json"] = `{"type": "module", "scripts": {"test": "make test", "test:unit": "bun test"}}`
		}
		runner := spelling{"go": "go test ./...", "python": "python -m pytest", "js": "node_modules/.bin/bun test"}
		all["Makefile"] = "test:\n\tSLOW=1 " + runner[d.name] + "\n"
		return all
	}
}

var (
	needsDatabase = map[string]files{"go": {
		"main_test.go": "//go:build slow\n\npackage shop\n\nimport \"testing\"\n\nfunc TestMain(*testing.M) { panic(1) }\n",
	}}
	redWithoutCommand = map[string]files{"go": {
		"live_test.go": "package shop\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\n" +
			"func TestLive(t *testing.T) {\n\tif os.Getenv(\"SLOW\") == \"\" {\n\t\tt.Fail()\n\t}\n}\n",
	}}
)

// flagged is a Go project with a package below its root, whose test runs only with a flag of its own.
func flagged(result string) func(dialect, string) files {
	const test = "package shop\n\nimport (\n\t\"flag\"\n\t\"testing\"\n)\n\nvar slow = flag.Bool(\"slow\", false, \"\")\n\n" +
		"func TestFee(t *testing.T) {\n\tif *slow && fee(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n"
	return func(d dialect, tests string) files {
		return files{
			"Makefile": "test:\n\tgo test ./... -slow\n",
			d.source:   fee(d, "fee", "weight * 2"), tests: test,
			"till/" + d.source: fee(d, "fee", result), "till/" + tests: test,
		}
	}
}

// inPackage adds a Go package with one test, and a heading in each file.
func inPackage(body, heading string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{
			"till/" + d.source: heading + fee(d, "fee", "weight * 2"),
			"till/" + tests:    heading + fmt.Sprintf(d.header, "") + d.spell("new", "", body),
		}
	}
}

var readsEnvironment = inBody(priced("weight * 2", "fee(2) == 4 + sale"), spelling{
	"python": "sale = len(os.getenv('SALE', ''))",
	"js":     "const sale = (process.env.SALE ?? '').length;",
})

// inSource is a project with a doctest, or with a test that vitest finds in the guarded code.
func inSource(tip, expected string) func(dialect, string) files {
	return with(sound, map[string]files{
		"python": {
			"pytest.ini": "[pytest]\npythonpath = .\naddopts = --doctest-modules\n",
			"tip.py":     "def tip(weight):\n    '''\n    >>> tip(1)\n    " + expected + "\n    '''\n    return " + tip + "\n",
		},
		"js": {
			"package.json":     `{"type": "module", "scripts": {"test": "vitest run"}}`,
			"vitest.config.js": "export default { test: { includeSource: ['tip.js'], passWithNoTests: true } };\n",
			"shop.test.js":     "import { test } from 'vitest';\n\ntest.todo('fee');\n",
			"tip.js": "export const tip = (weight) => " + tip + ";\n\nif (import.meta.vitest) {\n" +
				"  const { expect, test } = import.meta.vitest;\n  test('tip', () => expect(tip(1)).toBe(" + expected + "));\n}\n",
		},
	})
}

// withoutInSource leaves one function, and no test, in the file that has one in inSource.
func withoutInSource(name, result string) func(dialect, string) files {
	return func(d dialect, _ string) files { return files{"tip" + path.Ext(d.source): fee(d, name, result)} }
}

// behindNamesake puts another test within the source before that of inSource.
func behindNamesake(project func(dialect, string) files) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := project(d, tests)
		if d.name == "python" {
			all["tip.py"] = "def tip():\n    '''\n    >>> 1\n    1\n    '''\n\n" + all["tip.py"]
		} else {
			all["tip.js"] = "if (import.meta.vitest) {\n  import.meta.vitest.test.todo('more');\n}\n\n" + all["tip.js"]
		}
		return all
	}
}

// misprinted adds a Go file that compiles, and that go test refuses.
func misprinted(file string) func(dialect, string) files {
	const code = "package shop\n\nimport \"fmt\"\n\nvar Label = fmt.Sprintf(\"%d\", \"fee\")\n"
	return with(priced("weight + weight", "fee(2) == 4"), map[string]files{"go": {file: code}})
}

// printed is a Go project with a constant that another package prints as a number.
func printed(value string) func(dialect, string) files {
	return with(sound, map[string]files{"go": {
		"rate.go": "package shop\n\nconst Rate = " + value + "\n",
		"log/log.go": "package log\n\nimport (\n\t\"fmt\"\n\n\t\"example.com/shop\"\n)\n\n" +
			"var Label = fmt.Sprintf(\"%d\", shop.Rate)\n",
	}})
}

// commanded gives a Go project a Makefile.
func commanded(recipe string, project func(dialect, string) files) func(dialect, string) files {
	return with(project, map[string]files{"go": {"Makefile": "test:\n\t" + recipe + "\n"}})
}

// constrained gives the test of a Go project a build constraint, and its Makefile the tag "slow".
func constrained(constraint string, project func(dialect, string) files) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := commanded("go test -tags slow ./...", project)(d, tests)
		all[tests] = "//go:build " + constraint + "\n\n" + all[tests]
		return all
	}
}

// besideSkipped is a Python project with a command of its own, and one more test that never runs.
func besideSkipped(name string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		return files{
			"Makefile": "test:\n\tSLOW=1 python -m pytest\n",
			d.source:   fee(d, name, "weight * 2"),
			tests:      holds(d, name, name+"(2) == 4") + d.spell("never", "", "pytest.skip()\nassert "+name+"(1) == 2"),
		}
	}
}

// templated is a project whose code reads a document by a name that it works out.
func templated(text string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		code := spelling{
			"go": "package shop\n\nimport \"os\"\n\nfunc fee(name string) int {\n" +
				"\tdata, _ := os.ReadFile(\"mail/\" + name + \".md\")\n\treturn len(data)\n}\n",
			"python": "def fee(name):\n    return len(open(f'mail/{name}.md').read())\n",
			"js": "import fs from 'node:fs';\n\n" +
				"export function fee(name) {\n  return fs.readFileSync(`mail/${name}.md`).length;\n}\n",
		}
		return files{d.source: code[d.name], tests: holds(d, "fee", `fee("hi") == 4`), "mail/hi.md": text}
	}
}

// listsCases is a project whose test expects more than the number of files in a folder.
func listsCases(result string) func(dialect, string) files {
	return func(d dialect, tests string) files {
		all := inBody(priced(result, "fee(2) >= count"), spelling{
			"go":     "entries, _ := os.ReadDir(\"cases\")\n\tcount := len(entries)",
			"python": "count = len(os.listdir('cases'))",
			"js":     "const count = (await import('node:fs')).readdirSync('cases').length;",
		})(d, tests)
		for i := range 4 {
			all[fmt.Sprint("cases/", i+1)] = "case"
		}
		return all
	}
}

func inClass(keyword string) func(dialect, string) files {
	const class = "import unittest\n\nfrom shop import fee\n\n\nclass TestFee(unittest.TestCase):\n" +
		"    %s test_it(self):\n        self.assertEqual(fee(2), 4)\n"
	return with(sound, map[string]files{"python": {"test_shop.py": fmt.Sprintf(class, keyword)}})
}

// patched is a Python project whose test patches a function in the module from which the code takes it.
func patched(module, result string) func(dialect, string) files {
	code := map[string]string{
		"rates": "import rates\n\n\ndef fee(weight):\n    return rates.rate() * %s // 2\n",
		"shop":  "from rates import rate\n\n\ndef fee(weight):\n    return rate() * %s // 2\n",
	}
	const test = "from unittest import mock\n\nfrom shop import fee\n\n\ndef test_it():\n" +
		"    with mock.patch('%s.rate', return_value=2):\n        assert fee(2) == %s\n"
	return with(sound, map[string]files{"python": {
		"rates.py":     "def rate():\n    return 9\n",
		"shop.py":      fmt.Sprintf(code[module], result),
		"test_shop.py": fmt.Sprintf(test, module, result),
	}})
}

func plugged(result, expected string) func(dialect, string) files {
	return with(priced(result, "True"), map[string]files{"python": {
		"conftest.py":     "pytest_plugins = ['support.fees']\n",
		"support/fees.py": "import pytest\n\n\n@pytest.fixture\ndef want():\n    return " + expected + "\n",
		"test_shop.py":    "from shop import fee\n\n\ndef test_it(want):\n    assert fee(2) == want\n",
	}})
}
