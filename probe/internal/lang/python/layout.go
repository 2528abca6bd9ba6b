package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	manifests     = []string{"pyproject.toml", "setup.py", "setup.cfg"}
	settingsFiles = strings.Fields("pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml tox.ini setup.cfg")
	notPackages   = strings.Fields("setup conftest test tests testing docs doc examples scripts noxfile build")

	pytestSection = regexp.MustCompile(`(?m)^\[(tool[.:])?pytest[\].]`)
	nameSetting   = regexp.MustCompile(`(?m)^python_(files|functions)\s*=\s*(\[[^\]]*\]|.*(?:\r?\n[ \t]+\S.*)*)`)
	pathSetting   = regexp.MustCompile(`(?m)^testpaths\s*=\s*(\[[^\]]*\]|.*(?:\r?\n[ \t]+\S.*)*)`)
	namePattern   = regexp.MustCompile(`[\w*?./-]+`)
	declaresTest  = regexp.MustCompile(`(?m)^\s*(async\s+)?def\s+test|^class\s+\w*Test`)
)

// A layout is where a tree has its Python projects. It is read from names and settings, without an interpreter.
type layout struct {
	tree         lang.Tree
	configured   []string          // Folders with settings for pytest.
	projects     []string          // Folders with a manifest.
	sites        []string          // Folders with Django's manage.py.
	suites       []string          // Folders from which tests are run.
	folders      []string          // Folders with Python files.
	patterns     []string          // The names of test files: the usual ones, and those that the settings add.
	functions    []string          // The prefixes and globs that the settings give for the names of tests.
	packages     map[string]string // For each top-level module or package, the folder that holds it.
	plugins      []string          // The modules that a conftest.py gives pytest, as paths with no extension.
	doctestGlobs []string          // The documents that pytest runs.
	discovered   []string          // The test files that only unittest finds.
	imported     lang.Memo[string, bool]
	siteTests    lang.Memo[string, bool]
	runners      lang.Memo[string, runner]
}

// isOwnCode reports whether a file is Python, and neither a dependency nor another language's fixture.
func isOwnCode(file string) bool {
	return strings.HasSuffix(file, ".py") && !lang.InFolder(file, "testdata", "node_modules", "site-packages")
}

func within(dir, file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

func readLayout(tree lang.Tree) *layout {
	l := &layout{tree: tree, packages: map[string]string{}, patterns: strings.Fields("test_*.py *_test.py tests.py")}
	for _, file := range tree.Paths() {
		if !lang.InFolder(file, "testdata", "node_modules", "site-packages", "vendor", "tests", "test", "fixtures") {
			l.readSettings(file)
		}
	}
	l.discovered = l.discoveredFiles()
	for _, file := range lang.Where(tree.Paths(), isOwnCode) {
		l.folders = append(l.folders, path.Dir(file))
		l.notePackage(file)
		l.notePlugins(file)
		if dir := l.home(file); !slices.Contains(l.suites, dir) && l.holdsTests(file) {
			l.suites = append(l.suites, dir)
		}
	}
	l.folders = slices.Compact(slices.Sorted(slices.Values(l.folders)))
	return l
}

func (l *layout) readSettings(file string) {
	name, dir := path.Base(file), path.Dir(file)
	if slices.Contains(manifests, name) {
		l.projects = append(l.projects, dir)
	}
	if l.isDjangoScript(file) && !l.pytestStartsAbove(dir) {
		l.sites = append(l.sites, dir)
	}
	if !slices.Contains(settingsFiles, name) {
		return
	}
	if text := lang.Content(l.tree, file); strings.Contains(name, "pytest") || pytestSection.MatchString(text) {
		l.configured = append(l.configured, dir)
		if strings.Contains(text, "--doctest-") && !slices.Contains(l.suites, dir) {
			l.suites = append(l.suites, dir)
		}
		for _, glob := range doctestGlob.FindAllStringSubmatch(text, -1) {
			l.doctestGlobs = append(l.doctestGlobs, glob[1])
		}
		for _, name := range namePattern.FindAllString(pathSetting.FindString(text), -1) {
			if base := path.Base(name); strings.HasPrefix(base, "test") && strings.HasSuffix(base, ".py") {
				l.patterns = append(l.patterns, base) // Another file may be there for its doctests.
			}
		}
		for _, setting := range nameSetting.FindAllStringSubmatch(text, -1) {
			for _, pattern := range namePattern.FindAllString(setting[2], -1) {
				isFile := strings.HasSuffix(pattern, ".py") || strings.Contains(pattern, "*")
				if setting[1] == "functions" {
					l.functions = append(l.functions, pattern)
				} else if isFile && path.Base(pattern) != "*.py" { // Without testpaths, that would take in the source.
					l.patterns = append(l.patterns, path.Base(pattern))
				}
			}
		}
	}
}

// home returns the folder from which a file's tests run: the nearest with settings for pytest, or else with a
// manage.py or a manifest.
func (l *layout) home(file string) string {
	for _, candidates := range [][]string{l.configured, slices.Concat(l.sites, l.projects)} {
		for _, dir := range lang.Upward(path.Dir(file)) {
			if slices.Contains(candidates, dir) {
				return dir
			}
		}
	}
	return "."
}

func (l *layout) namedAsTest(file string) bool {
	fits := func(pattern string) bool {
		ok, _ := path.Match(pattern, path.Base(file))
		return ok
	}
	return l.isSiteTest(file) || slices.Contains(l.discovered, file) || slices.ContainsFunc(l.patterns, fits)
}

// inTestFolder reports whether a file is in a folder with tests that is named test, or testing at a project's top.
func (l *layout) inTestFolder(file string) bool {
	isTest := func(other string) bool { return isOwnCode(other) && l.namedAsTest(other) }
	return slices.ContainsFunc(lang.Upward(path.Dir(file)), func(dir string) bool {
		named := path.Base(dir) == "test" || path.Base(dir) == "testing" && slices.Contains(l.suites, path.Dir(dir))
		return named && slices.ContainsFunc(lang.Below(l.tree.Paths(), dir), isTest)
	})
}

// holdsTests reports whether a file is a reason to start a runner.
func (l *layout) holdsTests(file string) bool {
	if lang.InFolder(file, "vendor") || !l.namedAsTest(file) && !lang.InFolder(file, "tests", "test") {
		return false
	}
	if l.namedAsTest(file) && slices.Contains(l.configured, l.home(file)) {
		return true
	}
	return declaresTest.MatchString(lang.Content(l.tree, file))
}

// incidental reports whether a folder's Python is a stray part of a project in another language.
func (l *layout) incidental(dir string) bool {
	_, other := lang.Nearest(l.tree, dir, "go.mod", "package.json", "Cargo.toml", "pom.xml")
	return other && !slices.Contains(slices.Concat(l.configured, l.sites, l.projects), dir)
}
