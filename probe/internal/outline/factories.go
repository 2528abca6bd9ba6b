package outline

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// servesTests reports a module among the source that is there for tests: its language says that it may be, tests name
// it, and no other source does. One with a test file of its own is what that guards.
func (s *Sides) servesTests(file string) bool {
	return s.servants.Value(file, func() bool {
		if !s.mayServeTests(file) {
			return false
		}
		name := importedAs(file)
		namesIt := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
		isUsed := false
		for _, other := range s.Tree.Paths() {
			if s.Owner(other) != s.Owner(file) || s.mayServeTests(other) && s.byName(other) != model.TestSide {
				continue
			}
			if !namesIt.MatchString(lang.Content(s.Tree, other)) {
				continue
			}
			if s.byName(other) != model.TestSide || isNamedAfter(other, name) {
				return false
			}
			isUsed = true
		}
		return isUsed
	})
}

func (s *Sides) mayServeTests(file string) bool {
	spotter, ok := s.Owner(file).(lang.HelperSpotter)
	return ok && spotter.MayServeTests(file)
}

// importedAs returns the last name in an import of a file.
func importedAs(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if slices.Contains([]string{"index", "__init__"}, name) {
		return path.Base(path.Dir(file))
	}
	return name
}

// isNamedAfter reports whether a file's name is a module's, with something before or behind it.
func isNamedAfter(file, module string) bool {
	name := importedAs(file)
	return strings.HasPrefix(name, module) || strings.HasSuffix(name, module)
}
