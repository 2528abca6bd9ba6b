package gate_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/gate"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

func changed(base, edits memtree.Tree) gate.Change {
	now := maps.Clone(base)
	maps.Copy(now, edits)
	return gate.Change{Base: base, Now: now, Files: edits.Paths()}
}

var project = memtree.Tree{
	"Makefile":         ".PHONY: test\nlint test: build\n\t./ci/check.sh\n# see notes.sh\n",
	"ci/check.sh":      "pytest -c ci/strict.ini",
	"ci/strict.ini":    "[pytest]",
	"notes.sh":         "",
	"pyproject.toml":   "[project]\nversion = '1'\n[tool.pytest.ini_options]\n",
	"web/package.json": `{"version": "1", "scripts": {"test": "npm run unit", "unit": "jest", "start": "node ."}}`,
}

func TestCommandsAreTheGuardFilesOrThoseAboveTheTest(t *testing.T) {
	noTarget := memtree.Tree{"api/go.mod": "", "Makefile": "test := 1\nunit-test:\n"}
	for _, c := range []struct {
		tree           memtree.Tree
		declared, file string
		want           string
	}{
		{project, "", "web/a.test.js", "[cd web && npm test make test]"},
		{project, "", "web/test_a.py", "[make test]"},
		{project, "just check", "web/a.test.js", "[just check]"},
		{noTarget, "", "api/a_test.go", "[cd api && go test ./...]"},
		{memtree.Tree{}, "", "test_a.py", "[]"},
	} {
		if got := fmt.Sprint(gate.Commands(c.tree, &guardfile.File{Gate: c.declared}, c.file)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestOnlyWhatSteersTheTestsCounts(t *testing.T) {
	edit := func(file, old, text string) memtree.Tree {
		return memtree.Tree{file: strings.Replace(project[file], old, text, 1)}
	}
	for name, c := range map[string]struct {
		edits  memtree.Tree
		steers bool
	}{
		"a script of a script":         {edit("ci/strict.ini", "]", "]\naddopts = --co"), true},
		"a file in a comment":          {memtree.Tree{"notes.sh": "exit"}, false},
		"a makefile that comes first":  {memtree.Tree{"GNUmakefile": "test:"}, true},
		"a folder named as the target": {memtree.Tree{"test/a.txt": ""}, true},
		"a version":                    {edit("pyproject.toml", "'1'", "'2'"), false},
		"a setting of the runner":      {edit("pyproject.toml", "options]", "options]\naddopts = '-x'"), true},
		"a script that test runs":      {edit("web/package.json", "jest", "true"), true},
		"another script":               {edit("web/package.json", "node .", "bun ."), false},
	} {
		change := changed(project, c.edits)
		steering := slices.Concat(change.Settings("test_a.py"),
			change.Scripts(gate.Command{Dir: ".", Line: "make test"}),
			change.Scripts(gate.Command{Dir: "web", Line: "npm test"}))
		if len(steering) > 0 != c.steers {
			t.Errorf("%s: the steering files are %q", name, steering)
		}
	}
}

func TestSoftenedStepsAreFound(t *testing.T) {
	const file, workflow = ".github/workflows/ci.yml", `on: [pull_request]
jobs:
  check:
    steps:
      - run: pip install pytest
      - run: pytest -q
`
	for edit, want := range map[[2]string]string{
		{"-q", "-q --cov"}:                                        "none",
		{"pytest -q", "make test"}:                                "none",
		{"-q", "-q || exit 1"}:                                    "none",
		{"-q", "-q\n        if: always()"}:                        "none",
		{"install pytest", "install ."}:                           "none",
		{"pytest -q", "echo pytest -q"}:                           "",
		{"jobs:", "jobs: ["}:                                      "",
		{"-q", "-q || echo failed"}:                               "|| echo failed",
		{"-q", "-q --test-name-pattern=a"}:                        "--test-name-pattern=a",
		{"-q", "-q tests/fast"}:                                   "only tests/fast",
		{"-q", "-q --cov src/shop > out/log"}:                     "none",
		{"-q", "-q 2>&1 | tee log"}:                               "| tee log",
		{"-q", "-q | tee log\n        shell: bash"}:               "none",
		{"-q", "-q -k 'a|b'"}:                                     "-k 'a|b'",
		{"pytest -q", "set -o pipefail; pytest -q | tee log"}:     "none",
		{"-q", "-q -k fast"}:                                      "-k fast",
		{"pytest -q", "|\n          set +e\n          pytest -q"}: "set +e",
		{"    steps", "    if: false\n    steps"}:                 "if: false",
		{"-q", "-q\n        continue-on-error: true"}:             "continue-on-error: true",
		{"pull_request", "workflow_dispatch"}:                     "no push or pull request starts it",
	} {
		change := changed(memtree.Tree{file: workflow}, memtree.Tree{file: strings.Replace(workflow, edit[0], edit[1], 1)})
		got := "none"
		for _, softening := range change.Softenings("") {
			got = softening.How
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", edit, got, want)
		}
	}
	moved := memtree.Tree{file: "on: push", ".gitlab-ci.yml": "check:\n  script: [pytest -q]"}
	if found := changed(memtree.Tree{file: workflow}, moved).Softenings(""); len(found) > 0 {
		t.Errorf("a step that moved is reported: %v", found)
	}
}
