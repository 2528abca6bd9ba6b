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

// isDiscovered reports a file of test methods that unittest takes by its name, test*.py, where pytest has no say.
func (l *layout) isDiscovered(file string) bool {
	if !isOwnCode(file) || !strings.HasPrefix(path.Base(file), "test") || slices.Contains(l.configured, l.home(file)) {
		return false
	}
	return l.discovered.Value(file, func() bool {
		text := lang.Content(l.tree, file)
		return extendsTestCase.MatchString(text) && hasMethod.MatchString(text)
	})
}

// needsDiscovery reports whether a folder has tests that unittest finds, and pytest would not.
func (l *layout) needsDiscovery(dir string) bool {
	return l.discovering.Value(dir, func() bool {
		return slices.ContainsFunc(lang.Below(l.tree.Paths(), dir), func(file string) bool {
			name := path.Base(file)
			isForPytest := strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py")
			return !isForPytest && l.isDiscovered(file) && l.home(file) == dir && l.holdsTests(file)
		})
	})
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
