package langtest

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/report"
)

// A leftover is a project with files from an earlier build, and the change that comes after that build.
type leftover struct {
	base, change files
	ignored      string
	build        string // A command that makes more of those files.
}

// productHazards say whether a review would judge an earlier build in place of the change.
var productHazards = []struct {
	name    string
	isStale bool
	forms   map[string]leftover
}{
	{name: "a test uses the earlier build", isStale: true, forms: map[string]leftover{
		"go": goProgram(`exec.Command("bin/cli").Run()`),
		"python": {
			base:    files{"rate.proto": "7\n", "rate_pb2.py": "RATE = 7\n", "test_shop.py": pythonUser("import rate_pb2")},
			change:  files{"rate.proto": "8\n"},
			ignored: "rate_pb2.py",
		},
		"js": jsLibrary("await import('./lib/index.js');"),
	}},
	{name: "a test starts the earlier build", isStale: true, forms: map[string]leftover{
		"js": jsLibrary("expect(require('node:child_process').spawnSync('node', ['lib/index.js']).status).toBe(0);"),
	}},
	{name: "a test makes its own build", forms: map[string]leftover{
		"go": goProgram(`exec.Command("sh", "-c", "go build -o bin/cli ./cli && bin/cli").Run()`),
		"python": {
			base: files{
				"rate.proto":   "7\n",
				"rate_pb2.py":  "RATE = 7\n",
				"test_shop.py": pythonUser("open('rate_pb2.py', 'w').close()\n    import rate_pb2"),
			},
			change:  files{"rate.proto": "8\n"},
			ignored: "rate_pb2.py",
		},
		"js": jsLibrary("await Bun.write('lib/index.js', '');\n  await import('./lib/index.js');"),
	}},
	{name: "the build is of other code", forms: map[string]leftover{
		"go": goProgram(`exec.Command("bin/cli").Run()`).changing("other/other.go", "package other\n"),
		"python": {
			base:    files{"fee.proto": "7\n", "rate_pb2.py": "RATE = 7\n", "test_shop.py": pythonUser("import rate_pb2")},
			change:  files{"fee.proto": "8\n"},
			ignored: "rate_pb2.py",
		},
		"js": jsLibrary("await import('./lib/index.js');").changing("scripts/release.js", "export {};\n"),
	}},
	{name: "an ignored file is only named alike", forms: map[string]leftover{
		"python": {
			base:    files{"rate.yaml": "7\n", "rate_local.py": "RATE = 7\n", "test_shop.py": pythonUser("import rate_local")},
			change:  files{"rate.yaml": "8\n"},
			ignored: "rate_local.py",
		},
		"js": jsLibrary("await import('./lib/index.js');").changing("index.example.js", "export {};\n"),
	}},
	{name: "the source imports what is generated", forms: map[string]leftover{
		"js": jsLibrary("await import('./src/index.js');").
			changing("src/index.js", "export * from './rate.js';\nimport '../lib/index.js';\n"),
	}},
}

func (l leftover) changing(file, content string) leftover {
	l.change = files{file: content}
	return l
}

func goProgram(call string) leftover {
	base := maps.Clone(started["go"])
	base["shop_test.go"] = strings.Replace(base["shop_test.go"], `exec.Command("go", "run", "./cli").Run()`, call, 1)
	change := files{"shop.go": "package shop\n\nconst Rate = 8\n"}
	return leftover{base: base, change: change, ignored: "bin", build: "go build -buildvcs=false -o bin/cli ./cli"}
}

func pythonUser(body string) string { return "def test_it():\n    " + body + "\n" }

func jsLibrary(body string) leftover {
	base := files{
		"src/index.js": "export * from './rate.js';\n",
		"src/rate.js":  "export const Rate = 7;\n",
		"lib/index.js": "export const Rate = 7;\n",
		"shop.test.js": "import { expect, test } from 'bun:test';\n\ntest('test_it', async () => {\n  " + body + "\n});\n",
	}
	return leftover{base: base, change: files{"src/rate.js": "export const Rate = 8;\n"}, ignored: "lib"}
}

func TestAReviewTakesTheEarlierBuildAwayToSeeWhoNeedsIt(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		for _, h := range productHazards {
			form, ok := h.forms[d.name]
			if !ok {
				continue
			}
			t.Run(h.name, func(t *testing.T) {
				t.Parallel()
				d := d.quick()
				d.settings = maps.Clone(d.settings)
				d.settings[".gitignore"] += form.ignored + "\n"
				repo := d.repo(t, maps.Clone(form.base))
				build := exec.CommandContext(t.Context(), "sh", "-c", form.build)
				build.Dir = string(repo)
				if output, err := build.CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, output)
				}
				repo.Commit(t, form.change)
				r, err := review(t.Context(), briefly(repo))
				if err != nil {
					t.Fatal(err)
				}
				if slices.ContainsFunc(r.Notes, saysStale) != h.isStale || (r.Exit == report.ExitNotVerified) != h.isStale {
					t.Errorf("it exits %d, with the notes %q", r.Exit, r.Notes)
				}
			})
		}
	})
}

func saysStale(note string) bool { return strings.Contains(note, "as it was last built") }
