package js

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/scratch"
)

// asInCI keeps a runner that has no flag for it from writing a snapshot, and undoes what else it would do in CI.
var asInCI = []string{"CI=true", "NO_COLOR=1", "GITHUB_ACTIONS="}

// A tool is an installed runner, and how the project starts it.
type tool struct {
	setup
	program    string // node or bun.
	pkg, entry string // For jest, mocha and vitest: the package's real folder, and its command-line script.
	version    string
	lastEnv    []string // Variables that outrank all others.
}

func (t tool) atLeast(version string) bool {
	release, _, _ := strings.Cut(t.version, "-")
	return semver.Compare("v"+release, "v"+version) >= 0
}

// nodeOptions returns all the flags that the project and the user give to node.
func (t tool) nodeOptions() string {
	options := append(slices.Clip(t.nodeFlags), os.Getenv("NODE_OPTIONS"))
	for _, variable := range t.env {
		if value, ok := strings.CutPrefix(variable, "NODE_OPTIONS="); ok {
			options = append(options, value)
		}
	}
	return strings.Join(options, " ")
}

// Tools names the runners of the project's tests.
func (l *language) Tools(ctx context.Context, c *lang.Copy) ([]report.Tool, error) {
	return lang.Tools(l.testFiles(), func(file string) ([]report.Tool, error) {
		t, err := l.toolFor(ctx, c, file)
		return []report.Tool{{Name: string(t.kind), Version: t.version}}, err
	})
}

// toolFor finds a test file's runner among the checkout's dependencies, or for node and bun on the PATH.
func (l *language) toolFor(ctx context.Context, c *lang.Copy, file string) (tool, error) {
	s := l.setupOf(file)
	return l.tools.Get(s.key(), func() (t tool, err error) {
		entry := map[kind]string{kindJest: "bin/jest.js", kindMocha: "bin/mocha.js", kindVitest: "vitest.mjs"}[s.kind]
		if entry != "" {
			t = l.installed(s.dir, string(s.kind))
			t.entry = filepath.Join(t.pkg, entry)
			if _, err := os.Stat(t.entry); err != nil { // Old versions of mocha have it without the extension.
				t.entry = strings.TrimSuffix(t.entry, ".js")
			}
		}
		t.setup = s
		t.program, err = l.program(s.kind, s.dir)
		switch {
		case err != nil, t.pkg != "":
			return t, err
		case entry != "":
			return t, fmt.Errorf("the tests in %s need %s, and no node_modules there or above has it; install the "+
				"project's dependencies (npm install, pnpm install, or Yarn with nodeLinker: node-modules), or name "+
				"another runner under `js: {runner: ...}`", filepath.Join(l.Checkout, s.dir), s.kind)
		}
		version, err := c.Output(ctx, scratch.Command{Args: []string{t.program, "--version"}})
		if err != nil {
			return t, fmt.Errorf("%s does not start; install it again, with its install script: %w", t.program, err)
		}
		t.version = strings.TrimPrefix(strings.TrimSpace(string(version)), "v")
		if s.kind == kindNode && !t.atLeast("20.4") {
			err = fmt.Errorf("node %s cannot report on single tests; install Node.js 20.4 or later", t.version)
		}
		return t, err
	})
}

func (l *language) program(k kind, dir string) (string, error) {
	names := []string{"node"}
	missing := errors.New("the tests need node, which is not on the PATH; install Node.js 20.4 or later")
	if k == kindBun {
		names, missing = nil, errors.New("the tests need bun, which is not on the PATH; install it (npm install -g bun)")
		for _, above := range lang.Upward(dir) {
			names = append(names, filepath.Join(l.Checkout, above, "node_modules", ".bin", "bun"))
		}
		names = append(names, "bun")
	}
	for _, name := range names {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", missing
}

// installed returns the real folder and the version of the package that code in a folder of the checkout would import.
func (l *language) installed(dir, name string) tool {
	for _, above := range lang.Upward(dir) {
		for _, store := range []string{"node_modules", "node_modules/.pnpm/node_modules"} {
			pkg := lang.RealPath(filepath.Join(l.Checkout, above, store, name))
			data, _ := os.ReadFile(filepath.Join(pkg, "package.json"))
			var manifest struct{ Version string }
			if json.Unmarshal(data, &manifest) == nil {
				return tool{pkg: pkg, version: manifest.Version}
			}
		}
	}
	return tool{}
}

// command returns the runner's process, with the PATH that a package's script would have.
func (t tool) command(c *lang.Copy, req lang.Request, args ...string) scratch.Command {
	// One of these variables makes node skip every test, and the other has vitest write snapshots.
	words := slices.Concat([]string{"env", "-u", "NODE_TEST_CONTEXT", "-u", "UPDATE_SNAPSHOT", t.program}, t.nodeFlags)
	if t.entry != "" {
		words = append(words, t.entry)
	}
	var search []string
	for _, dir := range lang.Upward(t.dir) {
		search = append(search, filepath.Join(c.Root, dir, "node_modules", ".bin"))
	}
	path := c.Prepended("PATH", strings.Join(search, string(os.PathListSeparator)))
	req.Env = slices.Concat([]string{path}, t.env, req.Env, t.lastEnv)
	if t.kind == kindBun || t.kind == kindVitest && !t.atLeast("4.1") {
		req.Env = append(req.Env, asInCI...)
	}
	return req.Command(c, t.dir, slices.Concat(words, args, t.flags)...)
}
