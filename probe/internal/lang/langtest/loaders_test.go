package langtest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
	"github.com/guardprobe/guardprobe/testdata/jstools"
	"github.com/guardprobe/guardprobe/testdata/pytools"
)

// A loader is a runner whose tests load their code as they run. Its project has the test "reads", which asks for all
// sorts of things, and the test "plain" in a file of its own.
type loader struct {
	name, extension string
	files           files
	setUp, settings string // The files that act on every test.
	together        bool   // One process loads the whole suite.
}

const pythonReads = `import importlib, os, ssl, unittest
import extra
from shop import fee

class Case(unittest.TestCase):
    def test_reads(self):
        importlib.import_module("la" + "te")
        try:
            ssl.create_default_context(cafile="native" + ".pem")
        except OSError:
            pass
        os.listdir("do" + "cs")
        os.path.exists("NEWS" + ".md")
        os.getenv("CIRCLE_BRANCH")
        open(os.environ["SHOP_FILE"]).close()
        self.assertEqual(fee(2), 4)
`

const pythonPlain = `import subprocess, unittest
from shop import fee

class Case(unittest.TestCase):
    def test_plain(self):
        self.assertEqual(fee(3), 6)

    def test_spawns(self):
        subprocess.run(["true"])
        self.assertEqual(fee(3), 6)
`

const jsReads = `%s
const assert = require("node:assert"), fs = require("node:fs"), extra = require("extra");
it("test_reads", () => {
  const load = require;
  load("./la" + "te.js");
  void process.env.CIRCLE_BRANCH;
  try { process.getBuiltinModule("node:process").loadEnvFile("native" + ".pem"); } catch {}
  fs.readdirSync("do" + "cs");
  fs.existsSync("NEWS" + ".md");
  fs.readFileSync(process.env.SHOP_FILE);
  assert.equal(require("./shop.js").fee(2), 4);
});
`

const jsPlain = `%s
const assert = require("node:assert");
it("test_plain", () => assert.equal(require("./shop.js").fee(3), 6));
it("test_spawns", async () => {
  await new Promise((done) => process.getBuiltinModule("node:child" + "_process").execFile("true", done));
  assert.equal(require("./shop.js").fee(3), 6);
});
`

func pythonLoader(name string, more files) loader {
	content := files{
		"shop.py": "def fee(n):\n    return n * 2\n", "test_reads.py": pythonReads, "test_plain.py": pythonPlain,
	}
	maps.Copy(content, more)
	return loader{name: name, extension: ".py", files: content}
}

func jsLoader(name, script, head string, more files) loader {
	content := files{
		"package.json":  fmt.Sprintf(`{"scripts": {"test": %q}, "dependencies": {"extra": "*"}}`, script),
		"shop.js":       "exports.fee = (n) => n * 2;\n",
		"reads.test.js": fmt.Sprintf(jsReads, head),
		"plain.test.js": fmt.Sprintf(jsPlain, head),
		"before.js":     "\n",
	}
	maps.Copy(content, more)
	return loader{name: name, extension: ".js", files: content, setUp: "before.js", settings: "package.json"}
}

func loaders() []loader {
	pytest := pythonLoader("pytest", files{"conftest.py": "\n", "pytest.ini": "[pytest]\n"})
	pytest.setUp, pytest.settings = "conftest.py", "pytest.ini"
	django := pythonLoader("django", files{
		"settings.py": "SECRET_KEY = 'x'\n",
		"manage.py": "import os, sys\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\n" +
			"from django.core.management import execute_from_command_line\nexecute_from_command_line(sys.argv)\n",
	})
	django.setUp, django.settings, django.together = "manage.py", "settings.py", true
	vitest := jsLoader("vitest", "vitest run", "", files{
		"vitest.config.mjs": "import test from './shared.mjs';\nexport default { test };\n",
		"shared.mjs":        "export default { globals: true, setupFiles: ['./before.js'] };\n",
	})
	vitest.settings = "shared.mjs"
	return []loader{
		pytest, django, vitest,
		jsLoader("jest", "jest", "", files{"jest.config.js": "exports.setupFiles = ['./before.js'];\n"}),
		jsLoader("mocha", "mocha --require ./before.js '*.test.js'", "", nil),
		jsLoader("node", "node --require ./before.js --test", `const { it } = require("node:test");`, nil),
	}
}

// install gives a project its runner, and returns the file of the installed package "extra".
func (l loader) install(t *testing.T, root string) string {
	t.Helper()
	switch l.name {
	case "pytest", "django":
		pin := map[string]string{"pytest": pytools.Pytest, "django": "django==5.2.8"}[l.name]
		link(t, pytools.With(t, pin), filepath.Join(root, ".venv"))
		packages := filepath.Join(t.TempDir(), "site-packages")
		t.Setenv("PYTHONPATH", packages)
		return filepath.Join(packages, "extra.py")
	case "mocha":
		linkModules(t, jstools.With(t, "mocha@11.8.0", "chai@4.5.0"), root)
	default:
		linkModules(t, jstools.Runners(t), root)
	}
	return filepath.Join(root, "node_modules", "extra", "index.js")
}

// extend adds a blank line to a file, which it makes if need be, until the test ends.
func extend(t *testing.T, file string) {
	t.Helper()
	old, missing := os.ReadFile(file)
	err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, append(old, '\n'), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if missing != nil {
			_ = os.Remove(file)
		} else {
			_ = os.WriteFile(file, old, 0o644)
		}
	})
}

// auditWithin makes an audit with reuse. With no time to measure, it leaves the store as it is.
func auditWithin(t *testing.T, root string, budget time.Duration) *report.Report {
	t.Helper()
	options := probe.Options{Dir: root, Jobs: 1, Repeat: 2}
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: options, Reuse: true, Budget: budget})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantReused(t *testing.T, root, want string) {
	t.Helper()
	r := auditWithin(t, root, time.Nanosecond)
	var reused []string
	for _, guard := range r.Guards {
		if guard.Reused {
			reused = append(reused, nameOf(guard.ID))
		}
	}
	slices.Sort(reused)
	if got := strings.Join(reused, " "); got != want {
		t.Errorf("it reused %q, want %q\n%q", got, want, r.Notes)
	}
}

func mustProveAll(t *testing.T, root string) {
	t.Helper()
	if r := auditWithin(t, root, time.Hour); r.Exit != report.ExitVerified || len(r.Guards) != 3 {
		t.Fatalf("exit %d with %d entries\n%+v", r.Exit, len(r.Guards), r.Findings)
	}
}

func TestALoadersResultIsReusedOnlyWhileItsInputsStay(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells which files a run opens")
	}
	for _, l := range loaders() {
		t.Run(l.name, l.checkReuse)
	}
}

func (l loader) checkReuse(t *testing.T) {
	content := files{".gitignore": ".venv\nnode_modules\n"}
	for _, name := range []string{"late" + l.extension, "unused" + l.extension, "native.pem", "other.csv", "docs/a.md"} {
		content[name] = "\n"
	}
	maps.Copy(content, l.files)
	root, outside := string(gitrepo.New(t, content)), filepath.Join(t.TempDir(), "outside.txt")
	dependency := l.install(t, root)
	extend(t, dependency)
	extend(t, outside)
	t.Setenv("SHOP_FILE", outside)
	t.Setenv("GITHUB_RUN_ID", "1")
	t.Setenv("CIRCLE_BRANCH", "main")
	mustProveAll(t, root)

	const none, both = "", "plain reads" // The test that starts a program is never kept.
	other := "plain"
	if l.together {
		other = none
	}
	edit := func(names ...string) func(*testing.T) {
		return func(t *testing.T) {
			for _, name := range names {
				extend(t, lang.Absolute(root, name))
			}
		}
	}
	set := func(name string) func(*testing.T) { return func(t *testing.T) { t.Setenv(name, "2") } }
	for _, step := range []struct {
		what   string
		change func(*testing.T)
		reused string
	}{
		{"a module with a computed name", edit("late" + l.extension), other},
		{"a file that native code reads", edit("native.pem"), other},
		{"a listed folder", edit("docs/b.md"), other},
		{"a file that was missing", edit("NEWS.md"), other},
		{"a file outside", edit(outside), other},
		{"a CI variable that a test names", set("CIRCLE_BRANCH"), other},
		{"an imported module", edit("shop" + l.extension), none},
		{"a set-up file", edit(l.setUp), none},
		{"the runner's settings", edit(l.settings), none},
		{"an installed package", edit(dependency), none},
		{"a new module", edit("new" + l.extension), none},
		{"a new variable", set("SHOP_MODE"), none},
		{"the number of a CI job", set("GITHUB_RUN_ID"), both},
		{"files that no test reads", edit("unused"+l.extension, "other.csv", "docs/a.md"), both},
	} {
		t.Run(step.what, func(t *testing.T) {
			step.change(t)
			wantReused(t, root, step.reused)
		})
	}
	starts := spelling{".py": "import os\nos.system('true')\n", ".js": "require('child_process').execSync('true');\n"}
	gitrepo.Repo(root).Commit(t, files{l.setUp: starts[l.extension] + l.files[l.setUp]})
	mustProveAll(t, root)
	wantReused(t, root, none)
}
