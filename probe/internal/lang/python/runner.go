package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// A runner is one of the programs that run tests, by the name that the Python side has for it.
type runner string

const (
	byPytest   runner = "pytest"
	byDjango   runner = "django" // manage.py test
	byUnittest runner = "unittest"
)

// forkPoints are the places from which each runner can be forked, the latest first.
var forkPoints = map[runner][]string{
	byPytest:   {prepared, collected, stocked, configured},
	byDjango:   {prepared},
	byUnittest: {collected, stocked},
}

var (
	importsPytest   = regexp.MustCompile(`(?m)^\s*(import|from) pytest\b`)
	plainTest       = regexp.MustCompile(`(?m)^(async\s+)?def test|^class Test\w*(\(\s*(object)?\s*\))?:`)
	extendsTestCase = regexp.MustCompile(`(?m)^class \w+\([^)]*TestCase\b`)
	hasMethod       = regexp.MustCompile(`(?m)^\s+(async\s+)?def test(_|[A-Z])\w*\(self\)`)
	takenByPytest   = regexp.MustCompile(`^(test_.*|.*_test|conftest)\.py$`)
	startsDjango    = regexp.MustCompile(`\bdjango\b|DJANGO_SETTINGS_MODULE`)
)

// isDjangoScript reports whether a file is a project's manage.py. Other frameworks use the name too.
func (l *layout) isDjangoScript(file string) bool {
	return path.Base(file) == "manage.py" && startsDjango.MatchString(lang.Content(l.tree, file))
}

// pytestStartsAbove reports whether a folder's tests get a conftest.py from outside it.
func (l *layout) pytestStartsAbove(dir string) bool {
	_, found := lang.Nearest(l.tree, path.Dir(dir), "conftest.py")
	return found && dir != "."
}

// isSiteTest reports whether a file of a Django project has tests or their base class. Django takes any test*.py, which
// also fits source. In a library such a class may be the very code to guard.
func (l *layout) isSiteTest(file string) bool {
	if !isOwnCode(file) || !slices.ContainsFunc(l.sites, func(dir string) bool { return within(dir, file) }) {
		return false
	}
	return l.siteTests.Value(file, func() bool {
		text := lang.Content(l.tree, file)
		return extendsTestCase.MatchString(text) || strings.HasPrefix(path.Base(file), "test") && hasMethod.MatchString(text)
	})
}

// discoveredFiles returns the files of test methods that unittest takes by their name, test*.py, in the projects that
// have nothing for pytest. Elsewhere such a file may as well be guarded code.
func (l *layout) discoveredFiles() []string {
	code := lang.Where(l.tree.Paths(), isOwnCode)
	forPytest := slices.Clone(l.configured)
	for _, file := range code {
		if takenByPytest.MatchString(path.Base(file)) {
			forPytest = append(forPytest, l.home(file))
		}
	}
	return lang.Where(code, func(file string) bool {
		if !strings.HasPrefix(path.Base(file), "test") || slices.Contains(forPytest, l.home(file)) {
			return false
		}
		text := lang.Content(l.tree, file)
		return extendsTestCase.MatchString(text) && hasMethod.MatchString(text) && !lang.InFolder(file, "vendor")
	})
}

// needsDiscovery reports whether a folder has tests that unittest finds, and none that pytest would.
func (l *layout) needsDiscovery(dir string) bool {
	return slices.ContainsFunc(l.discovered, func(file string) bool { return l.home(file) == dir })
}

// written returns the runner that a folder's tests are written for.
func (l *layout) written(dir string) runner {
	return l.runners.Value(dir, func() runner {
		files := lang.Where(lang.Below(l.tree.Paths(), dir), func(file string) bool {
			return isOwnCode(file) && l.home(file) == dir && (path.Base(file) == "conftest.py" || l.holdsTests(file))
		})
		shows := func(sign *regexp.Regexp) bool {
			return slices.ContainsFunc(files, func(file string) bool {
				return path.Base(file) == "conftest.py" || sign.MatchString(lang.Content(l.tree, file))
			})
		}
		switch {
		case slices.Contains(l.configured, dir), shows(importsPytest):
			return byPytest
		case l.isDjangoScript(path.Join(dir, "manage.py")):
			return byDjango
		case shows(plainTest):
			return byPytest
		}
		return byUnittest
	})
}
