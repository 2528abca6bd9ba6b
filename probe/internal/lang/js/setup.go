package js

import (
	"path"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
)

// A kind is one of the runners.
type kind string

const (
	kindBun    kind = "bun"
	kindJest   kind = "jest"
	kindMocha  kind = "mocha"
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
		kindMocha:  append(withExtensions(".mocharc"), ".mocharc.jsonc", ".mocharc.yaml", ".mocharc.yml"),
		kindBun:    {"bunfig.toml"},
	}
	// otherRunners are modules whose tests look like ours and are not.
	otherRunners = regexp.MustCompile(`^(@playwright/test|ava|tape?|uvu|qunit|cypress|@japa/runner|` +
		`(jsr:)?@std/testing.*|https://deno\.land/.*)$`)
	otherScript = regexp.MustCompile(`(^|[\s/])((ts|electron)-mocha|ava|tape?|uvu|jasmine|karma|qunit|deno)(\s|$)`)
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
			// An editor may import describe from node:test into the file of another runner, which passes over it.
			if k := kind(source.Framework(module)); imported == "" || imported == kindNode && l.isUsed(k, file) {
				imported = k
			}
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

// isUsed reports whether a file's package, or one above it, shows a runner, and none of them runs node's.
func (l *language) isUsed(k kind, file string) bool {
	dirs := lang.Upward(path.Dir(file))
	showing := func(k kind) func(string) bool { return func(dir string) bool { return l.shows(k, dir) } }
	return k != "" && slices.ContainsFunc(dirs, showing(k)) && !slices.ContainsFunc(dirs, showing(kindNode))
}

// globalsKind returns the runner of a file that imports none. node has no globals.
func (l *language) globalsKind(start string) kind {
	for _, dir := range lang.Upward(start) {
		if s, calls := l.script(dir, kindVitest, kindJest, kindMocha, kindBun); calls {
			return s.kind
		}
		if slices.ContainsFunc(commandsOf(l.index.Manifest(dir).Scripts, "test"), otherScript.MatchString) {
			return ""
		}
		for _, k := range []kind{kindVitest, kindJest, kindMocha} {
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
	case kindMocha:
		return calls || manifest.Needs("mocha") || manifest.Mocha != nil || lang.Has(l.Tree, dir, configs[k]...)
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
