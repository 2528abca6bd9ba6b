package outline

import (
	"path"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var (
	proseName = regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc)$|` +
		`^(readme|licen[cs]e|notice|authors|change(s|log)|copying|contributors|todo|notes)(\.txt)?$`)
	testFolders = []string{"testdata", "tests", "__tests__", "__snapshots__", ".snapshots"}
)

// Sides place the files of one tree.
type Sides struct {
	Tree      lang.Tree
	Globs     []string // What the guard file adds to the test side.
	Languages []lang.Language

	servants lang.Memo[string, bool]
}

// Side says whether a file belongs to the tests, to the guarded code, or to neither.
func (s *Sides) Side(file string) model.Side {
	side := s.byName(file)
	if side == model.SourceSide && s.servesTests(file) {
		return model.TestSide
	}
	return side
}

// byName is Side, by what the file's path and its language say.
func (s *Sides) byName(file string) model.Side {
	matches := func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(path.Join(glob, "**"), file)
	}
	isScenario := path.Ext(file) == ".feature" // Gherkin spells out what tests do and expect.
	if isScenario || lang.InFolder(file, testFolders...) || slices.ContainsFunc(s.Globs, matches) {
		return model.TestSide
	}
	side := model.Unknown
	for _, language := range s.Languages {
		side = max(side, language.Side(file))
	}
	switch {
	case side != model.Unknown:
		return side
	case proseName.MatchString(path.Base(file)), path.Ext(file) == ".txt" && lang.InFolder(file, "docs", "doc"):
		return model.Prose
	}
	return model.SourceSide
}

// Owner returns the language whose code the file is, or nil.
func (s *Sides) Owner(file string) lang.Language {
	for _, language := range s.Languages {
		if language.Owns(file) {
			return language
		}
	}
	return nil
}

// Claimed reports whether a language knows that its code depends on the file.
func (s *Sides) Claimed(file string) bool {
	return slices.ContainsFunc(s.Languages, func(l lang.Language) bool { return l.Side(file) == model.SourceSide })
}
