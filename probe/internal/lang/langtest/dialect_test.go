package langtest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
	"github.com/guardprobe/guardprobe/testdata/jstools"
	"github.com/guardprobe/guardprobe/testdata/pytools"
)

type files = map[string]string

// A dialect says how one language spells a small project.
type dialect struct {
	name     string
	settings files
	source   string // The path of the guarded code.
	tests    string // The path of a test file, with %s for its name.

	sourceHead string
	header     string // Of a test file, with %s for the guarded names that it imports.
	test       string // A test, with %s for its name and its body.
	indent     string
	comment    string
	install    func(t *testing.T, root string)
}

var dialects = []dialect{
	{
		name:       "go",
		settings:   files{"go.mod": "module example.com/shop\n\ngo 1.22\n"},
		source:     "shop.go",
		tests:      "%s_test.go",
		sourceHead: "package shop\n\n",
		header:     "package shop%.0s\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nvar _ = os.Exit\n",
		test:       "func Test_%s(t *testing.T) {\n%s\n}\n",
		indent:     "\t",
		comment:    "// ",
		install:    func(*testing.T, string) {},
	},
	{
		name:     "python",
		settings: files{".gitignore": ".venv\n", "pytest.ini": "[pytest]\npythonpath = .\n"},
		source:   "shop.py",
		tests:    "test_%s.py",
		header:   "import os\n\nimport pytest\n\nimport shop\nfrom shop import %s\n",
		test:     "def test_%s():\n%s\n",
		indent:   "    ",
		comment:  "# ",
		install: func(t *testing.T, root string) {
			link(t, pytools.With(t, pytools.Pytest), filepath.Join(root, ".venv"))
		},
	},
	{
		name: "js",
		settings: files{
			".gitignore":   "node_modules\n",
			"package.json": `{"type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "*"}}`,
		},
		source:  "shop.js",
		tests:   "%s.test.js",
		header:  "import { beforeEach, expect, test, vi } from 'vitest';\nimport { %s } from './shop.js';\n",
		test:    "test('test_%s', async (context) => {\n%s\n});\n",
		indent:  "  ",
		comment: "// ",
		install: func(t *testing.T, root string) {
			linkModules(t, jstools.Runners(t), root)
		},
	},
}

// quick returns the dialect for a hazard that is not about the runner. In JavaScript that is bun's, which starts in a
// fortieth of the time of vitest.
func (d dialect) quick() dialect {
	if d.name == "js" {
		d.settings = files{".gitignore": "node_modules\n", "package.json": `{"type": "module", "scripts": {"test": "bun test"}}`}
		d.header = strings.Replace(d.header, "'vitest'", "'bun:test'", 1)
		d.test = strings.Replace(d.test, "(context)", "()", 1) // bun would wait for it to be called.
	}
	return d
}

// briefly returns the options for a hazard in which chance has no part, and that needs no second worker, which would
// build and start everything again.
func briefly(repo gitrepo.Repo) probe.Options {
	return probe.Options{Dir: string(repo), Jobs: 1, Repeat: 2}
}

func TestMain(m *testing.M) {
	jstools.Offline()
	debug.SetGCPercent(400) // The projects are small, and so is the heap.
	os.Exit(gitrepo.Main(m))
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(target, name)); err != nil {
		t.Fatal(err)
	}
}

// linkModules gives a project a node_modules of links to the packages in another.
func linkModules(t *testing.T, modules, root string) {
	t.Helper()
	entries, err := os.ReadDir(modules)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		link(t, filepath.Join(modules, entry.Name()), filepath.Join(root, "node_modules", entry.Name()))
	}
}

// inEach runs a check for every language, side by side.
func inEach(t *testing.T, check func(*testing.T, dialect)) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			check(t, d)
		})
	}
}

// A spelling holds one piece of code in each language, by the language's name.
type spelling map[string]string

// cannot stands for a hazard that a language has no way to write.
const cannot = "-"

// in returns the code for a language. A row that forgets one fails, so that no language is left out in silence.
func (s spelling) in(t *testing.T, d dialect) string {
	t.Helper()
	code, ok := s[d.name]
	if !ok && s != nil {
		t.Fatalf("a row has no form in %s: %v", d.name, s)
	}
	return code
}

// repo returns a repository with the language's settings and tools, and some files.
func (d dialect) repo(t *testing.T, content files) gitrepo.Repo {
	t.Helper()
	maps.Copy(content, d.settings)
	repo := gitrepo.New(t, content)
	d.install(t, string(repo))
	return repo
}

func (d dialect) testFile(name string) string { return fmt.Sprintf(d.tests, name) }

// spell returns a test, with a comment above it unless that is empty.
func (d dialect) spell(name, comment, body string) string {
	if comment != "" {
		comment = d.comment + comment + "\n"
	}
	return "\n" + comment + fmt.Sprintf(d.test, name, d.indent+strings.ReplaceAll(body, "\n", "\n"+d.indent))
}

// nameOf returns the name that spell was given for a test.
func nameOf(id string) string { return id[strings.LastIndex(id, "est_")+len("est_"):] }

// outcome spells what a report says of a test: its verdict and reason, and the kinds of its findings.
func outcome(r *report.Report, name string) string {
	var words []string
	for _, guard := range r.Guards {
		if nameOf(guard.ID) == name {
			words = append(words, strings.TrimSuffix(string(guard.Verdict)+"/"+string(guard.Reason), "/"))
		}
	}
	var kinds []string
	for _, finding := range r.Findings {
		if finding.Guard != "" && nameOf(finding.Guard) == name {
			kinds = append(kinds, "!"+string(finding.Kind))
		}
	}
	slices.Sort(kinds)
	return strings.Join(append(words, kinds...), " ")
}
