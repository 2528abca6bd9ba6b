package outline

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// fixturePath matches the folders and names that people give to the data of their tests.
var fixturePath = regexp.MustCompile(`(?i)(^|/)(test|test[-_]?(data|files|cases|fixtures)|_*fixtures?_*|goldens?)/|` +
	`(^|[/._-])(golden|expected|want)(\.[^/]*)?$|\.snap$|(^|/)\.env\.test[^/]*$`)

// carryFixtures moves data that belongs to the tests to their side. Undoing it would turn a test red
// whatever the source does, and that would pass for a proof. A file that only tests name may also be
// what they guard, as a style sheet is, so it moves only if it is new: its absence is no earlier behaviour.
// One that has gone from a folder of cases moves too, if code changed and no test did: a case has gone with it.
func (c *Change) carryFixtures(sides *Sides) {
	tests := slices.Clone(c.TestSide)
	isCode := func(file string) bool { return sides.Owner(file) != nil }
	onlyCodeChanged := slices.ContainsFunc(c.Code, isCode) && !slices.ContainsFunc(tests, isCode)
	for _, file := range slices.Clone(c.Code) {
		if sides.Owner(file) != nil || sides.Claimed(file) {
			continue
		}
		byPath := fixturePath.MatchString(file)
		byName := spelledIn(sides, tests, path.Base(file))
		if !byPath && !byName && !inFolderOfCases(sides, file) || namedBySource(sides, file) {
			continue
		}
		_, existed := c.Base.Mode(file)
		_, exists := sides.Tree.Mode(file)
		switch {
		case byPath, !existed && byName, !exists && !byName && onlyCodeChanged:
		case existed:
			c.MaybeFixtures = append(c.MaybeFixtures, file)
			continue
		default: // The old tests may need it with the new source, as they do a migration.
			c.NewCases = append(c.NewCases, file)
			continue
		}
		isFile := func(other string) bool { return other == file }
		c.Source = slices.DeleteFunc(c.Source, isFile)
		c.Code = slices.DeleteFunc(c.Code, isFile)
		c.TestSide = append(c.TestSide, file)
	}
	slices.Sort(c.TestSide)
}

// OnlyTestsName returns those of the changed data files of the source that the base had, that some test spells out,
// and that no guarded code does. Each may hold a test's expected values, or be what the test guards.
func (c Change) OnlyTestsName(sides *Sides, tests []model.Test) []string {
	return lang.Where(c.Code, func(file string) bool {
		_, existed := c.Base.Mode(file)
		isData := existed && sides.Owner(file) == nil && !sides.Claimed(file)
		isNamed := isData && (spelledIn(sides, Files(tests), path.Base(file)) || inFolderOfCases(sides, file))
		return isNamed && !namedBySource(sides, file)
	})
}

// inFolderOfCases reports a file in a folder without code, whose name some code of the test side has in a path.
func inFolderOfCases(sides *Sides, file string) bool {
	dir := path.Dir(file)
	isCode := func(name string) bool { return sides.Owner(name) != nil }
	if dir == "." || strings.HasPrefix(dir, ".") || slices.ContainsFunc(lang.Below(sides.Tree.Paths(), dir), isCode) {
		return false
	}
	return anyCode(sides, func(code, text string) bool {
		return hasInPath(text, path.Base(dir)) && sides.Side(code) == model.TestSide
	})
}

// ReadProse returns the changed documents that some code may read: it names them, or their folder and their extension.
func (c Change) ReadProse(sides *Sides) []string {
	return lang.Where(c.Source, func(file string) bool {
		return !slices.Contains(c.Code, file) && anyCode(sides, func(_, text string) bool {
			hasExtension := path.Ext(file) != "" && endsText(text, path.Ext(file))
			return hasInPath(text, path.Base(file)) || hasExtension && hasInPath(text, path.Base(path.Dir(file)))
		})
	})
}

// anyCode reports whether one of the project's own files of code passes a test.
func anyCode(sides *Sides, test func(file, text string) bool) bool {
	return slices.ContainsFunc(sides.Tree.Paths(), func(file string) bool {
		isOwn := sides.Owner(file) != nil && !lang.InFolder(file, "vendor", "node_modules")
		return isOwn && test(file, lang.Content(sides.Tree, file))
	})
}

// hasInPath reports whether some code has a name as a whole part of a path in quotes.
func hasInPath(text, name string) bool {
	if name == "." || !strings.Contains(text, name) {
		return false
	}
	inPath, err := regexp.Compile("[\"'`]([\\w.${}/-]*/)?" + regexp.QuoteMeta(name) + "[\"'`/]")
	return err == nil && inPath.MatchString(text)
}

// endsText reports whether some code has a text in quotes with an ending.
func endsText(text, ending string) bool {
	return slices.ContainsFunc([]string{`"`, `'`, "`"}, func(quote string) bool { return strings.Contains(text, ending+quote) })
}

// namedBySource reports whether guarded code has a string that ends in the file's name, or has its folder's.
func namedBySource(sides *Sides, file string) bool {
	name := regexp.QuoteMeta(path.Base(file))
	folder := path.Base(path.Dir(file))
	inOwnFolder := folder != "." && !fixturePath.MatchString(path.Dir(file)+"/")
	quoted, err := regexp.Compile("[\"'`/]" + name + "[\"'`]")
	return err == nil && anyCode(sides, func(code, text string) bool {
		isUsed := strings.Contains(text, path.Base(file)) && quoted.MatchString(text) || inOwnFolder && hasInPath(text, folder)
		return isUsed && sides.Side(code) != model.TestSide
	})
}

func spelledIn(sides *Sides, files []string, name string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		return sides.Owner(file) != nil && endsText(lang.Content(sides.Tree, file), name)
	})
}
