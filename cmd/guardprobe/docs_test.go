package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// docsProject is a branch with a sound fix and a sound guard, and all else that the pages' commands name.
const docsProject = `commit parcel guard
exec git update-ref refs/remotes/origin/main HEAD
exec git update-ref refs/remotes/origin/agreed HEAD
exec git switch -q -c topic
commit boundary-fix
exec openssl genpkey -algorithm ed25519 -out key.pem
exec openssl pkey -in key.pem -pubout -out pub.pem
env GITHUB_STEP_SUMMARY=$WORK/summary.md
exec bash -exo pipefail $WORK/page.sh
-- guard/.gitignore --
*.pem
*.json
-- guard/guardprobe.yaml --
guards:
  - {name: heavy-rate, test: TestHeavyRate, defects: [{edit: {file: fee.go, find: "700", replace: "500"}}]}
-- guard/rate_test.go --
package parcel

import "testing"

func TestHeavyRate(t *testing.T) {
	if Fee(5000) != 700 {
		t.Error("not the heavy rate")
	}
}
-- page.sh --
`

// docPages returns the paths of the README and of the pages under docs.
func docPages(t *testing.T) []string {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	return append(pages, "../../README.md")
}

// pageScript returns a page's shell blocks that call guardprobe, as one script.
func pageScript(page string) (script string) {
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		if strings.Contains("\n"+block[1], "\nguardprobe ") {
			script += blockScript(block[1])
		}
	}
	return script
}

// blockScript keeps a block's commands within the test's folder. A line that ends in "# fails" must exit 1.
func blockScript(block string) (script string) {
	for line := range strings.Lines(strings.ReplaceAll(block, "/tmp/", "$WORK/")) {
		if command, fails := strings.CutSuffix(line, "# fails\n"); fails {
			line = "code=0; " + command + " || code=$?; [ $code = 1 ]\n"
		}
		script += line
	}
	return script
}

func TestCommandsInTheDocsWork(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	params, dir := scriptParams(), t.TempDir()
	for _, page := range docPages(t) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		script := pageScript(string(text))
		if script == "" || page == walkThrough {
			continue
		}
		needs := "[!exec:openssl] skip 'needs openssl'\n"
		if strings.Contains(script, "--sandbox") {
			needs += "[!bwrap] skip 'needs bubblewrap'\n"
		}
		if strings.Contains(script, "jq ") {
			needs += "[!exec:jq] skip 'needs jq'\n"
		}
		file := filepath.Join(dir, strings.TrimSuffix(filepath.Base(page), ".md")+".txtar")
		if err := writeWithFolders(file, []byte(needs+docsProject+script)); err != nil {
			t.Fatal(err)
		}
		params.Files = append(params.Files, file)
	}
	if len(params.Files) == 0 {
		t.Fatal("no page shows a command")
	}
	testscript.Run(t, params)
}
