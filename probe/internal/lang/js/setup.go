package js

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
)

// A kind is one of the runners.
type kind string

const (
	kindBun    kind = "bun"
	kindJest   kind = "jest"
	kindNode   kind = "node"
	kindVitest kind = "vitest"
)

// A setup is how the project runs a test file.
type setup struct {
	kind kind
	dir  string // The folder to run in.

	// What the package's test script gives the runner.
	env, nodeFlags, flags []string
}

var (
	vitestConfigs = withExtensions("vitest.config", "vitest.workspace")
	configs       = map[kind][]string{
		kindVitest: append(withExtensions("vite.config"), vitestConfigs...),
		kindJest:   withExtensions("jest.config"),
		kindBun:    {"bunfig.toml"},
	}
	// otherRunners are modules whose tests look like ours and are not.
	otherRunners = regexp.MustCompile(`^(@playwright/test|ava|tape?|uvu|mocha|qunit|cypress|@japa/runner|` +
		`(jsr:)?@std/testing.*|https://deno\.land/.*)$`)
	otherScript = regexp.MustCompile(`(^|[\s/])(_?mocha|ava|tape?|uvu|jasmine|karma|qunit|deno)(\s|$)`)
	assignment  = regexp.MustCompile(`^[A-Za-z_]\w*=[^$]*$`)
)

func withExtensions(stems ...string) (names []string) {
	for _, stem := range stems {
		for _, extension := range []string{".js", ".ts", ".mjs", ".mts", ".cjs", ".cts", ".json"} {
			names = append(names, stem+extension)
		}
	}
	return names
}

// key is equal for the setups that one process can serve.
func (s setup) key() string { return string(s.kind) + " " + s.dir }

// setupOf returns how a test file is run. Its kind is empty if the file belongs to none of the runners.
func (l *language) setupOf(file string) setup {
	return l.setups.Value(file, func() setup {
		if k := l.kindOf(file); k != "" {
			return l.locate(k, file)
		}
		return setup{}
	})
}

// kindOf goes by the guard file, then by the file's imports, and then by the nearest package that shows a runner.
// bun also runs tests that import from the other runners, so a test script that calls it outweighs an import.
func (l *language) kindOf(file string) kind {
	var imported kind
	for _, own := range l.index.Helpers(l.index.TestSide, file) {
		for _, module := range l.index.Modules(own) {
			if otherRunners.MatchString(module) && imported == "" {
				return ""
			}
			imported = cmp.Or(imported, kind(source.Framework(module)))
		}
	}
	if l.Settings.JS.Runner != "" {
		return kind(l.Settings.JS.Runner)
	}
	if imported == "" {
		return l.globalsKind(path.Dir(file))
	}
	for _, dir := range lang.Upward(path.Dir(file)) {
		if l.shows(imported, dir) {
			break
		}
		if l.shows(kindBun, dir) {
			return kindBun
		}
	}
	return imported
}

// globalsKind returns the runner of a file that imports none. node has no globals.
func (l *language) globalsKind(start string) kind {
	for _, dir := range lang.Upward(start) {
		if s, calls := l.script(dir, kindVitest, kindJest, kindBun); calls {
			return s.kind
		}
		if otherScript.MatchString(l.index.Manifest(dir).Scripts["test"]) {
			return ""
		}
		for _, k := range []kind{kindVitest, kindJest} {
			if l.shows(k, dir) {
				return k
			}
		}
		if lang.Has(l.Tree, dir, "bun.lock", "bun.lockb", "bunfig.toml") {
			return kindBun
		}
	}
	return ""
}

// shows reports whether a folder has a script, a dependency or settings for a runner.
func (l *language) shows(k kind, dir string) bool {
	_, calls := l.script(dir, k)
	manifest := l.index.Manifest(dir)
	switch k {
	case kindJest:
		return calls || manifest.Needs("jest") || manifest.Jest != nil || lang.Has(l.Tree, dir, configs[k]...)
	case kindVitest:
		return calls || manifest.Needs("vitest") || lang.Has(l.Tree, dir, vitestConfigs...)
	}
	return calls
}

// locate finds the folder from which people start the runner: the nearest with its script or its settings, else the
// nearest that depends on it, else the nearest package. A vite.config alone may be only for building.
func (l *language) locate(k kind, file string) setup {
	dirs := lang.Upward(path.Dir(file))
	for _, dir := range dirs {
		if s, calls := l.script(dir, k); calls {
			return s
		}
		hasSettings := lang.Has(l.Tree, dir, configs[k]...) || k == kindJest && l.index.Manifest(dir).Jest != nil
		if hasSettings && (k == kindBun || l.shows(k, dir)) {
			return setup{kind: k, dir: dir}
		}
	}
	if i := slices.IndexFunc(dirs, func(dir string) bool { return l.shows(k, dir) }); i >= 0 {
		return setup{kind: k, dir: dirs[i]}
	}
	return setup{kind: k, dir: l.index.PackageOf(file)}
}

var commandBreak = regexp.MustCompile(`&&|\|\||[;|]`)

// script reads the plainest of a package's test scripts that calls one of some runners.
func (l *language) script(dir string, kinds ...kind) (setup, bool) {
	scripts := l.index.Manifest(dir).Scripts
	names := lang.Where(slices.Collect(maps.Keys(scripts)), func(name string) bool {
		return strings.Contains(name, "test") || strings.Contains(name, "unit") || slices.Contains(kinds, kind(name))
	})
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(scriptRank(a)-scriptRank(b), cmp.Compare(a, b)) })
	for _, name := range names {
		for _, command := range commandBreak.Split(scripts[name], -1) {
			words, _ := shellquote.Split(command)
			for _, k := range kinds {
				if s, calls := readCommand(k, words); calls {
					s.dir = dir
					return s, true
				}
			}
		}
	}
	return setup{}, false
}

func scriptRank(name string) int {
	if name != "test" && !strings.Contains(name, "unit") {
		return 100 + len(name)
	}
	return len(name)
}

// readCommand returns what a command passes to the runner, if it starts that runner.
func readCommand(k kind, words []string) (setup, bool) {
	at := slices.IndexFunc(words, func(word string) bool {
		name := strings.TrimSuffix(path.Base(word), path.Ext(word))
		return name == string(k) && !strings.HasPrefix(word, "-") || k == kindNode && word == "tsx"
	})
	runsNoTests := k == kindNode && !slices.Contains(words, "--test") ||
		k == kindBun && slices.Index(words[at+1:], "test") != 0
	if at < 0 || runsNoTests {
		return setup{}, false
	}
	s := setup{kind: k}
	for _, word := range words[:at] {
		word = strings.Replace(word, "--node-options=", "NODE_OPTIONS=", 1) // As npx passes them on.
		if assignment.MatchString(word) {
			s.env = append(s.env, word)
		}
	}
	if node := slices.Index(words[:at], "node"); node >= 0 {
		s.nodeFlags = carried[kindNode].Pick(words[node+1 : at])
	}
	if k != kindNode {
		s.flags = carried[k].Pick(words[at+1:])
		return s, true
	}
	s.nodeFlags = carried[kindNode].Pick(words[at+1:])
	if words[at] == "tsx" {
		s.nodeFlags = append(s.nodeFlags, "--import", "tsx")
	}
	return s, true
}
