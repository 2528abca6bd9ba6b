// Package source reads a JavaScript project without running it: its packages, imports, tests and their helpers.
package source

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/titled"
)

var (
	testName    = regexp.MustCompile(`[._](test|spec)\.[cm]?[jt]sx?$`)
	nearTest    = regexp.MustCompile(`(^|[.-])(tests?|spec|cy)\.[cm]?[jt]sx?$|^test-`)
	supportName = regexp.MustCompile(`^(jest|vitest)[.-].*(config|setup|workspace|projects).*\.(json|[cm]?[jt]sx?)$|` +
		`^(setupTests|setup-tests|test-?[sS]etup|test-?[uU]tils?|test-?[hH]elpers?)\.[cm]?[jt]sx?$|` +
		`^\.mocharc\.|^mocha\.opts$|` +
		`^(jest|vitest)\.(config|setup|workspace)\.|\.(test|spec)-d\.ts$|\.[cm]?[jt]sx?\.snap(shot)?$`)
	testCall = regexp.MustCompile(`(?m)(^|[^\w.$])(test|it|describe|suite)(\.\w+)*\s*[(\x60]|` +
		`\b(QUnit|Deno)\.test\(|(from |require\()['"]tape?['"]`)
	mochaPlugin = regexp.MustCompile(`\bmocha(Hooks|GlobalSetup|GlobalTeardown)\s*[=:(]`)

	testFolders = []string{"test", "tests", "__tests__", "spec"}
	// notProjects hold other people's code, or data that looks like a project.
	notProjects = strings.Fields("node_modules testdata vendor fixtures __fixtures__ bower_components site-packages")
)

// An Index answers questions about one tree. It reads files as they are needed, and is safe for concurrent use.
type Index struct {
	titled.Shelf
	tree      lang.Tree
	manifests lang.Memo[string, Manifest]
	modules   lang.Memo[string, []string]
	plugins   lang.Memo[string, bool]
	edges     lang.Memo[string, edges]
	lent      lang.Memo[string, []loan]
	roles     lang.Memo[string, roles]
	packages  func() map[string]string

	snapshotPaths func() []string
}

// NewIndex returns the index of a tree.
func NewIndex(tree lang.Tree) *Index {
	x := &Index{tree: tree}
	x.packages = sync.OnceValue(x.findPackages)
	x.snapshotPaths = sync.OnceValue(x.findSnapshotPaths)
	return x
}

// A Manifest is a package.json. One that is missing or malformed is empty.
type Manifest struct {
	Name, Main                    string
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]string
	PeerDependencies              map[string]string
	Jest, Mocha, Exports, Bin     json.RawMessage
}

// Needs reports whether the package depends on another.
func (m Manifest) Needs(name string) bool { return m.Dependencies[name]+m.DevDependencies[name] != "" }

// Manifest returns the package.json of a folder.
func (x *Index) Manifest(dir string) Manifest {
	manifest, _ := x.manifests.Get(dir, func() (m Manifest, _ error) {
		data, _ := x.tree.ReadFile(path.Join(dir, "package.json"))
		return m, json.Unmarshal(data, &m) // A field of another type spoils only itself.
	})
	return manifest
}

// PackageOf returns the folder of the nearest package.json, or the root.
func (x *Index) PackageOf(file string) string {
	dir, _ := lang.Nearest(x.tree, path.Dir(file), "package.json")
	return cmp.Or(dir, ".")
}

// findPackages returns the folder of each package of the repository by its name, and "" for each other dependency.
func (x *Index) findPackages() map[string]string {
	own, all := map[string]string{}, map[string]string{}
	for _, file := range x.tree.Paths() {
		if path.Base(file) != "package.json" || Foreign(file) {
			continue
		}
		manifest := x.Manifest(path.Dir(file))
		own[manifest.Name] = path.Dir(file)
		for _, needs := range []map[string]string{manifest.Dependencies, manifest.DevDependencies} {
			for name := range needs {
				all[name] = ""
			}
		}
	}
	maps.Copy(all, own)
	delete(all, "")
	return all
}

// Foreign reports whether a file lies among dependencies or test data, where no test of the project does.
func Foreign(file string) bool { return lang.InFolder(file, notProjects...) }

// NamedAsTest reports whether every runner's default rules take a file of this name for a test file.
func NamedAsTest(file string) bool { return testName.MatchString(file) }

// HoldsTests reports whether a file's name, or else its place and its text, suggest that it declares tests.
func (x *Index) HoldsTests(file string) bool {
	if !js.IsCode(file) || Foreign(file) {
		return false
	}
	isNear := nearTest.MatchString(path.Base(file)) || lang.InFolder(file, testFolders...)
	return NamedAsTest(file) || isNear && testCall.MatchString(lang.Content(x.tree, file))
}

// TestSide reports whether a file is a test, or a helper, mock, snapshot or setting of the tests.
func (x *Index) TestSide(file string) bool {
	if NamedAsTest(file) || supportName.MatchString(path.Base(file)) || lang.InFolder(file, "__mocks__", "__fixtures__") {
		return true
	}
	if isSnapshot := x.isFileSnapshot(file); isSnapshot || !js.IsCode(file) {
		return isSnapshot
	}
	isFramework := func(module string) bool { return Framework(module) != "" }
	return lang.InFolder(file, "test") || x.HoldsTests(file) || slices.ContainsFunc(x.Modules(file), isFramework) ||
		x.isMochaPlugin(file)
}

// isMochaPlugin reports whether a file gives mocha hooks for all its tests.
func (x *Index) isMochaPlugin(file string) bool {
	return x.plugins.Value(file, func() bool { return mochaPlugin.MatchString(lang.Content(x.tree, file)) })
}

// Framework returns the runner that a module belongs to, or "".
func Framework(module string) string {
	return frameworks[module]
}

var frameworks = map[string]string{
	"bun:test": "bun", "@jest/globals": "jest", "mocha": "mocha", "node:test": "node", "vitest": "vitest",
}
