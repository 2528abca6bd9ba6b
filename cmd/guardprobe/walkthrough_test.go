package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/guardprobe/guardprobe/testdata/jstools"
	"github.com/guardprobe/guardprobe/testdata/pytools"
)

const walkThrough = "../../docs/walkthrough.md"

// stepBlock matches commands, which may be for one language only, or the output of those before it.
var stepBlock = regexp.MustCompile("(?s)```(sh|text) ?(\\w*)\n(.*?)```")

// TestWalkThrough follows the page in each language. Links to the pinned runners stand in for the two downloads.
func TestWalkThrough(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("guardprobe runs no tests on Windows")
	}
	t.Run("go", func(t *testing.T) {
		followWalkThrough(t, "go", strings.NewReplacer())
	})
	t.Run("python", func(t *testing.T) {
		link := "ln -s '" + pytools.With(t, pytools.Pytest) + "' .venv"
		install := "python3 -m venv .venv && .venv/bin/pip install pytest"
		followWalkThrough(t, "python", strings.NewReplacer(install, link))
	})
	t.Run("ts", func(t *testing.T) {
		link := "mkdir node_modules && ln -s '" + jstools.Runners(t) + "'/* node_modules"
		followWalkThrough(t, "ts", strings.NewReplacer("npm install", link))
	})
}

// followWalkThrough runs each block of commands, and expects the output that the page shows after it. That is Go's,
// so the other languages are held only to its counts and to the exit codes.
func followWalkThrough(t *testing.T, language string, installs *strings.Replacer) {
	page, err := os.ReadFile(walkThrough)
	if err != nil {
		t.Fatal(err)
	}
	script := "[!exec:perl] skip 'needs perl'\ncd $PROJECT\n"
	files := ""
	for i, block := range stepBlock.FindAllStringSubmatch(string(page), -1) {
		kind, only, text := block[1], block[2], block[3]
		switch {
		case kind == "text":
			for line := range strings.SplitSeq(text, "\n") {
				if line != "" && language == "go" || strings.Contains(line, " tests: ") {
					script += "stdout '" + strings.ReplaceAll(regexp.QuoteMeta(line), "'", "''") + "'\n"
				}
			}
		case only == "" || only == language:
			script += fmt.Sprintf("exec bash -exo pipefail $WORK/%d.sh\ncd $WORK/parcel\n", i)
			files += fmt.Sprintf("-- %d.sh --\n%s", i, installs.Replace(blockScript(text)))
		}
	}
	if !strings.Contains(script, "stdout") {
		t.Fatal("the page shows no output")
	}
	params := scriptParams()
	params.Files = []string{filepath.Join(t.TempDir(), "page.txtar")}
	if err := writeWithFolders(params.Files[0], []byte(script+files)); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}
