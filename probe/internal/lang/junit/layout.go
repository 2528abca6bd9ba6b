package junit

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var (
	testFolder = regexp.MustCompile(`^(?:.*?/)??(?:(?i:tests?|specs?)|t|src/it|src/testFixtures|` +
		`[^/]*[._-](?i:tests?)|[^/]*[a-z]Tests?)/`)
	testName = regexp.MustCompile(`^(?i:tests?)$|^(?i:test)[._-]|^Test[A-Z]|` +
		`[._-](?i:tests?|spec|unittest)$|[a-z0-9A-Z](Tests?|Spec|IT)$`)
	inlineTest = regexp.MustCompile(`#\[cfg\((all\(|any\()?test\b`)
	word       = regexp.MustCompile(`[\pL\pN_]+`)
)

// testRoot returns the outermost folder on a file's path that is named for tests, or "".
func testRoot(file string) string { return testFolder.FindString(file) }

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// mixed reports whether a runner's file may hold guarded code too, now or in the base. Only its place,
// its name or the guard file can say that it does not, and a module of inline tests overrules the name.
func (l *language) mixed(file string, base inject.Tree) bool {
	if !l.Owns(file) || matchesAny(l.Settings.Tests, file) || lang.InFolder(file, "tests") {
		return false
	}
	now, _ := l.Tree.ReadFile(file)
	before, _ := base.ReadFile(file)
	return inlineTest.Match(now) || inlineTest.Match(before) || testRoot(file) == "" && !testName.MatchString(stem(file))
}

// rewritten returns a file of the defect that defines a Rust test of this name, or "". The record could then be
// that test's, and breaking a test proves nothing.
func (l *language) rewritten(defect []inject.File, test model.Test) string {
	defines := regexp.MustCompile(`#\[[\w:]*test[^\]]*\]\s*(#\[[^\]]*\]\s*|//.*\s*)*` +
		`(pub\s+)?(async\s+)?fn\s+` + lastWord(test.Name) + `\b`)
	for _, f := range defect {
		if clean, _ := l.Tree.ReadFile(f.Path); defines.Match(clean) || defines.Match(f.Data) {
			return f.Path
		}
	}
	return ""
}

// elsewhere reports whether a record names another of the runners' files as its home, and not this one.
func (l *language) elsewhere(r record, file string) bool {
	return !r.from(file) && slices.ContainsFunc(l.files, r.from)
}

// lastWord returns the word of a test's name that its file must spell: the last one before any arguments.
func lastWord(name string) string {
	words := word.FindAllString(bare(name), -1)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// lineOf returns the first line that has the whole word, or 0.
func lineOf(data []byte, wanted string) int {
	for _, at := range word.FindAllIndex(data, -1) {
		if string(data[at[0]:at[1]]) == wanted {
			return 1 + bytes.Count(data[:at[0]], []byte("\n"))
		}
	}
	return 0
}

// otherCode lists the extensions of common languages that guardprobe has no reader for.
const otherCode = ".java .kt .scala .groovy .cs .fs .rb .php .rs .swift .dart .exs .c .cc .cpp .lua .pl .hs .clj .zig"

// LooksLikeTests reports whether a file is named as tests are, in a language that only `runners:` could run.
func LooksLikeTests(file string) bool {
	isCode := lang.Among(otherCode, path.Ext(file)) && !lang.InFolder(file, "testdata", "vendor", "node_modules")
	return isCode && (testName.MatchString(stem(file)) || path.Base(path.Dir(file)) == "tests")
}
