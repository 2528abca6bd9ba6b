package outline

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Change is the difference between a base and a subject, sorted by side.
type Change struct {
	Base     lang.Tree
	Source   []string // The changed files that are not the tests'.
	Code     []string // Those of them that are not prose.
	TestSide []string
	Declared []string // The guard file and its patches.

	MaybeFixtures []string // Those of the source files that are data, and that only tests name.
}

// Sort sorts the files that differ. A file that the subject no longer has is placed by the base's rules.
func Sort(base, subject *Sides, changed []string, declares func(file string) bool) Change {
	change := Change{Base: base.Tree}
	for _, file := range changed {
		sides := subject
		if _, exists := subject.Tree.Mode(file); !exists {
			sides = base
		}
		switch side := sides.Side(file); {
		case declares(file):
			change.Declared = append(change.Declared, file)
		case side == model.TestSide:
			change.TestSide = append(change.TestSide, file)
		case side == model.Prose:
			change.Source = append(change.Source, file)
		default:
			change.Source = append(change.Source, file)
			change.Code = append(change.Code, file)
		}
	}
	change.carryFixtures(subject)
	return change
}

// fixturePath matches the folders and names that people give to the data of their tests.
var fixturePath = regexp.MustCompile(`(?i)(^|/)(test|test[-_]?(data|files|cases|fixtures)|_*fixtures?_*|goldens?)/|` +
	`(^|[/._-])(golden|expected|want)(\.[^/]*)?$|\.snap$`)

// carryFixtures moves data that belongs to the tests to their side. Undoing it would turn a test red
// whatever the source does, and that would pass for a proof. A file that only tests name may also be
// what they guard, as a style sheet is, so it moves only if it is new: its absence is no earlier behaviour.
func (c *Change) carryFixtures(sides *Sides) {
	tests := slices.Clone(c.TestSide)
	for _, file := range slices.Clone(c.Code) {
		if sides.Owner(file) != nil || sides.Claimed(file) {
			continue
		}
		byPath := fixturePath.MatchString(file)
		if !byPath && !spelledIn(sides, tests, path.Base(file)) || namedBySource(sides, file) {
			continue
		}
		if _, existed := c.Base.Mode(file); existed && !byPath {
			c.MaybeFixtures = append(c.MaybeFixtures, file)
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
		return isData && spelledIn(sides, Files(tests), path.Base(file)) && !namedBySource(sides, file)
	})
}

// namedBySource reports whether guarded code has a string that ends in the file's name, or is its folder's.
func namedBySource(sides *Sides, file string) bool {
	name := regexp.QuoteMeta(path.Base(file))
	if dir := path.Dir(file); dir != "." && !fixturePath.MatchString(dir+"/") {
		name += "|" + regexp.QuoteMeta(path.Base(dir)) + `(/[*.\w]*)?`
	}
	quoted, err := regexp.Compile("[\"'`/](" + name + ")[\"'`]")
	return err == nil && slices.ContainsFunc(sides.Tree.Paths(), func(code string) bool {
		if sides.Owner(code) == nil || lang.InFolder(code, "vendor", "node_modules") {
			return false
		}
		data, _ := sides.Tree.ReadFile(code)
		named := bytes.Contains(data, []byte(path.Base(file))) || bytes.Contains(data, []byte(path.Base(path.Dir(file))))
		return named && quoted.Match(data) && sides.Side(code) != model.TestSide
	})
}

func spelledIn(sides *Sides, files []string, name string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		if sides.Owner(file) == nil {
			return false
		}
		data, _ := sides.Tree.ReadFile(file)
		return slices.ContainsFunc([]string{`"`, `'`, "`"}, func(quote string) bool {
			return bytes.Contains(data, []byte(name+quote))
		})
	})
}
