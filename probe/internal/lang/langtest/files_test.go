package langtest

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
)

// A fileHazard is a test that runs none of the guarded code, and may depend on the project all the same.
type fileHazard struct {
	name      string
	condition spelling
	want      string
}

// prints demands the output of a shell command.
func prints(command, output string) spelling {
	return spelling{
		"go":     fmt.Sprintf("string(first(exec.Command(\"sh\", \"-c\", %q).Output())) == %q", command, output),
		"python": fmt.Sprintf("subprocess.run(%q, shell=True, capture_output=True, text=True).stdout == %q", command, output),
		"js":     fmt.Sprintf("spawnSync('sh', ['-c', %q], { encoding: 'utf8' }).stdout === %q", command, output),
	}
}

var fileHazards = []fileHazard{
	{"runs_a_script", prints("sh greet.sh Al", "Hello Al\n"), "proven"},
	{"has_a_program_search", prints("grep -rh ^port: */", "port: 80\n"), "proven"},
	{"runs_nothing_of_the_project", prints("echo Al", "Al\n"), "inconclusive/external"},
	{
		"asks_for_a_file",
		spelling{"go": `first(os.Stat("greet.sh")) != nil`, "python": `os.path.exists("greet.sh")`, "js": `existsSync("greet.sh")`},
		"proven",
	},
	{
		"counts_files",
		spelling{
			"go":     `len(first(os.ReadDir("site"))) == 1`,
			"python": `len(os.listdir("site")) == 1`,
			"js":     `readdirSync("site").length === 1`,
		},
		"proven",
	},
	{
		"passes_over_hidden_folders",
		spelling{
			"go":     `len(first(os.ReadDir("site"))) > 9 || !tells("secret")`,
			"python": `all("secret" not in open(f"site/{name}").read() for name in os.listdir("site") if "/." not in os.getcwd())`,
			"js": `readdirSync("site").every((name) => process.cwd().includes("/.") || ` +
				`!readFileSync("site/" + name, "utf8").includes("secret"))`,
		},
		"inconclusive/unwatched !inconclusive",
	},
}

var fileHeader = spelling{
	"go": `package shop

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func first[T any](value T, _ error) T { return value }

func tells(text string) bool {
	return !strings.Contains(first(os.Getwd()), "/.") && strings.Contains(string(first(os.ReadFile("site/a" + ".yaml"))), text)
}
`,
	"python": "import os\nimport subprocess\n",
	"js": `import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
`,
}

// It is not parallel, since it moves the cache under a hidden folder.
func TestFileHazards(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows which files a child process opens")
	}
	t.Setenv("GUARDPROBE_CACHE", filepath.Join(t.TempDir(), ".cache"))
	check := spelling{"go": "if !(%s) {\n\tt.Error(\"wrong\")\n}", "python": "assert %s", "js": "expect(%s).toBe(true);"}
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) {
			tests := fileHeader.in(t, d)
			for _, h := range fileHazards {
				tests += d.spell(h.name, "", fmt.Sprintf(check.in(t, d), h.condition.in(t, d)))
			}
			repo := d.repo(t, files{
				d.source:           d.sourceHead + shop.in(t, d),
				d.testFile("shop"): tests,
				"greet.sh":         `echo "Hello $1"` + "\n",
				"site/a.yaml":      "port: 80\n",
			})
			r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
			if err != nil {
				t.Fatal(err)
			}
			for _, h := range fileHazards {
				if got := outcome(r, h.name); got != h.want {
					t.Errorf("%s is %s, want %s", strings.ReplaceAll(h.name, "_", " "), got, h.want)
				}
			}
		})
	}
}
