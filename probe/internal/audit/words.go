package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
)

var (
	identifier = regexp.MustCompile(`[\pL_][\pL\d_]*`)
	assignment = regexp.MustCompile(`^\s*(?:(?:if|const|let|var) )?([\pL\d_, {}\[\]]+?)\s*:?=([^=].*)`)
	// commonWords tie no assertion to any code.
	commonWords = strings.Fields("and assert await const equal err error expect false if in is len nil none not or require return s self t true")
)

// A sourceText finds the names on a line, in any language. It only guesses, so it may order defects and
// withhold an accusation, and no more. The running search's lock guards it.
type sourceText struct {
	tree   inject.Tree
	files  map[string][]string
	lines  map[runner.Place][]string
	scopes map[string]string
}

func newSourceText(tree inject.Tree) *sourceText {
	return &sourceText{tree: tree, files: map[string][]string{}, lines: map[runner.Place][]string{}, scopes: map[string]string{}}
}

// line is empty for a place that cannot be read.
func (s *sourceText) line(place runner.Place) string {
	lines, ok := s.files[place.File]
	if !ok {
		data, _ := s.tree.ReadFile(place.File)
		lines = strings.Split(string(data), "\n")
		s.files[place.File] = lines
	}
	if place.Line < 1 || place.Line > len(lines) {
		return ""
	}
	const longest = 400
	line := lines[place.Line-1]
	return line[:min(len(line), longest)]
}

func (s *sourceText) words(place runner.Place) []string {
	words, ok := s.lines[place]
	if !ok {
		words = wordsOf(s.line(place))
		s.lines[place] = words
	}
	return words
}

// lastWord returns the name of a function without its type's or class's.
func (s *sourceText) lastWord(scope string) string {
	word, ok := s.scopes[scope]
	if !ok {
		word = folded(scope[strings.LastIndexByte(scope, '.')+1:])
		s.scopes[scope] = word
	}
	return word
}

// A given is the right side of an assignment.
type given struct {
	line  int
	value string
}

// givens returns the last assignments to the variables that an assertion has, the closest first.
func (s *sourceText) givens(a runner.Assertion) (found []given) {
	const farthest = 40
	wanted := identifier.FindAllString(a.Text, -1)
	for line := a.Line - 1; line > max(0, a.Line-farthest); line-- {
		sides := assignment.FindStringSubmatch(s.line(runner.Place{File: a.File, Line: line}))
		if sides == nil {
			continue
		}
		before, targets := len(wanted), identifier.FindAllString(sides[1], -1)
		if wanted = slices.DeleteFunc(wanted, func(name string) bool { return slices.Contains(targets, name) }); len(wanted) < before {
			found = append(found, given{line, sides[2]})
		}
	}
	return found
}

func wordsOf(text string) (words []string) {
	for _, name := range identifier.FindAllString(text, -1) {
		if word := folded(name); word != "" && !slices.Contains(commonWords, word) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// folded makes a field, its getter and its special method one word.
func folded(name string) string { return strings.ToLower(strings.Trim(name, "_")) }
