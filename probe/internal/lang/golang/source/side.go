package source

import (
	"go/ast"
	"go/parser"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

var (
	framework = regexp.MustCompile(`^testing$|^(gotest\.tools|go\.uber\.org/mock|` +
		`github\.com/(stretchr/testify|onsi|golang/mock))(/|$)`)
	embedDirective = regexp.MustCompile(`(?m)^[ \t]*//go:embed (.*)`)
	embedPattern   = regexp.MustCompile("\"[^\"]*\"|`[^`]*`|\\S+")
)

// IsFramework reports whether an import marks code as written for tests.
func IsFramework(importPath string) bool { return framework.MatchString(importPath) }

// TestSide reports whether a file is a test, part of a helper package, or embedded by those alone.
func (x *Index) TestSide(file string) bool {
	if !strings.HasSuffix(file, ".go") {
		embedders := x.embedders(file)
		return len(embedders) > 0 && !slices.ContainsFunc(embedders, func(code string) bool { return !x.TestSide(code) })
	}
	if IsTest(file) || lang.InFolder(file, "testdata", "tests") {
		return true
	}
	return x.sides.Value(path.Dir(file), func() bool { return x.isHelper(path.Dir(file), nil) })
}

// Embedded reports whether any go:embed pattern takes in the file.
func (x *Index) Embedded(file string) bool { return len(x.embedders(file)) > 0 }

// isHelper reports whether a package uses a test framework and is imported by test-side files alone. One that only its
// own tests import is the code that they guard, and so is a testing library that the project publishes and tests.
func (x *Index) isHelper(dir string, visiting []string) bool {
	if slices.Contains(visiting, dir) || !slices.ContainsFunc(x.Files(dir, false), x.usesFramework) {
		return false
	}
	served := false
	for _, importer := range x.importers()[x.ImportPath(dir)] {
		other := path.Dir(importer)
		if !IsTest(importer) && !lang.InFolder(importer, "tests") && !x.isHelper(other, append(visiting, dir)) {
			return false
		}
		served = served || other != dir
	}
	private := lang.InFolder(dir+"/x", "internal", "test", "testutil", "testutils", "testhelper", "testhelpers")
	return served && (private || !x.HasTests(dir))
}

func (x *Index) usesFramework(file string) bool {
	return slices.ContainsFunc(x.parse(file, parser.ImportsOnly).AST.Imports, func(spec *ast.ImportSpec) bool {
		return IsFramework(Unquote(spec.Path))
	})
}

// An embedding is one pattern of a go:embed directive.
type embedding struct{ code, pattern string }

// embedders returns the Go files whose go:embed patterns take in the file.
func (x *Index) embedders(file string) (found []string) {
	for _, dir := range lang.Upward(path.Dir(file)) {
		embeddings := x.embeds.Value(dir, func() (all []embedding) {
			for _, code := range x.dirs[dir] {
				data, _ := x.tree.ReadFile(code)
				for _, pattern := range EmbedPatterns(data) {
					all = append(all, embedding{code, path.Join(dir, pattern)})
				}
			}
			return all
		})
		for _, e := range embeddings {
			if lang.Covers(e.pattern, file) {
				found = append(found, e.code)
			}
		}
	}
	return found
}

// EmbedPatterns returns the patterns of the go:embed directives in some code.
func EmbedPatterns(code []byte) (patterns []string) {
	for _, directive := range embedDirective.FindAllSubmatch(code, -1) {
		for _, word := range embedPattern.FindAllString(string(directive[1]), -1) {
			patterns = append(patterns, strings.TrimPrefix(strings.Trim(word, "\"`"), "all:"))
		}
	}
	return patterns
}
