package golang

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// unsoundFlags choose the order of tests, or which bytes get compiled, or where results go. guardprobe decides those.
var unsoundFlags = strings.Fields(`list failfast shuffle json bench fuzz exec c o args
	overlay cover covermode coverpkg coverprofile n x a work outputdir cpuprofile memprofile trace`)

// buildFlags are the flags of go build that may stand in the guard file. The others there go to the test binary.
var buildFlags = strings.Fields(`asan asmflags buildmode buildvcs compiler gccgoflags gcflags installsuffix ldflags
	linkshared mod modcacherw modfile msan p pgo pkgdir race tags toolexec trimpath`)

// toolFlags take the flags of another tool as their value, which therefore starts with a dash.
var toolFlags = strings.Fields(`asmflags gccgoflags gcflags ldflags`)

// testFlags are known to go test, which passes them on with a prefix.
var testFlags = strings.Fields(`count cpu fullpath parallel run short skip timeout v`)

var goflagsWord = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)

// flags are the settings for building and running tests.
type flags struct {
	build  []string
	binary []string
	tags   []string
	vet    []string // For go test itself.

	run, skip string // The patterns that choose the tests.
	verbose   bool
}

// newFlags merges GOFLAGS with the guard file's settings.
func newFlags(goflags string, tags, extra []string) flags {
	var f flags
	for _, word := range goflagsWord.FindAllString(goflags, -1) {
		if word[0] == '\'' || word[0] == '"' {
			word = word[1 : len(word)-1]
		}
		if name := flagName(word); slices.Contains(buildFlags, name) || slices.Contains(testFlags, name) {
			f.add(word)
		}
	}
	for _, word := range joinValues(extra) {
		f.add(word)
	}
	f.tags = append(f.tags, tags...)
	if len(f.tags) > 0 {
		f.build = append(f.build, "-tags="+strings.Join(f.tags, ","))
	}
	return f
}

func (f *flags) add(word string) {
	_, value, _ := strings.Cut(word, "=")
	switch name := flagName(word); {
	case name == "run":
		f.run = value
	case name == "skip":
		f.skip = value
	case name == "v":
		f.verbose = value != "false"
	case name == "vet":
		f.vet = []string{word}
	case name == "tags":
		f.tags = append(f.tags, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
	case slices.Contains(buildFlags, name):
		f.build = append(f.build, word)
	case slices.Contains(testFlags, name):
		f.binary = append(f.binary, "-test."+strings.TrimPrefix(strings.TrimLeft(word, "-"), "test."))
	case !slices.Contains(unsoundFlags, name):
		f.binary = append(f.binary, word)
	}
}

// goflags is never empty, because an empty GOFLAGS would not override the go env file.
// -count=1 keeps the result cache out of any go test that a guard starts.
func (f flags) goflags() string { return "GOFLAGS=" + strings.TrimSpace(quoted(f.build)+" -count=1") }

// quoted returns words as GOFLAGS wants them, each after a space.
func quoted(words []string) (text string) {
	for _, word := range words {
		if strings.ContainsFunc(word, unicode.IsSpace) {
			word = "'" + word + "'"
		}
		text += " " + word
	}
	return text
}

func (f flags) has(name string) bool {
	return slices.ContainsFunc(f.build, func(flag string) bool { return flagName(flag) == name })
}

func flagName(word string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	return strings.TrimPrefix(name, "test.")
}

// joinValues turns a flag and its separate value into one word.
func joinValues(words []string) []string {
	var joined []string
	for _, word := range words {
		last := len(joined) - 1
		open := last >= 0 && !strings.Contains(joined[last], "=")
		if open && (!strings.HasPrefix(word, "-") || slices.Contains(toolFlags, flagName(joined[last]))) {
			joined[last] += "=" + word
		} else {
			joined = append(joined, word)
		}
	}
	return joined
}

// leavesOut says why the flags keep a test from running. It is empty if they do not.
func (f flags) leavesOut(name string) string {
	if runs, _ := matches(f.run, name); !runs {
		return "the flag -run leaves it out"
	}
	if _, skipped := matches(f.skip, name); skipped && f.skip != "" {
		return "the flag -skip leaves it out"
	}
	return ""
}

// matches reads a pattern as the testing package does: it has alternatives, and each has an expression for each level
// of a name. whole is false if the name has fewer levels than the first alternative that fits.
func matches(pattern, name string) (fits, whole bool) {
	levels := strings.Split(name, "/")
	for _, alternative := range splitPattern(strings.ReplaceAll(pattern, " ", "_"), "|") {
		expressions := splitPattern(alternative, "/")
		shared := min(len(expressions), len(levels))
		if slices.EqualFunc(expressions[:shared], levels[:shared], func(expression, level string) bool {
			found, _ := regexp.MatchString(expression, level)
			return found
		}) {
			return true, shared == len(expressions)
		}
	}
	return false, false
}

// splitPattern splits at the separators that are not escaped or in brackets. Before any other, the text does not parse.
func splitPattern(pattern, separator string) (parts []string) {
	start := 0
	for i := range len(pattern) {
		if pattern[i:i+1] != separator {
			continue
		}
		if _, open := regexp.Compile(pattern[start:i]); open == nil {
			parts, start = append(parts, pattern[start:i]), i+1
		}
	}
	return append(parts, pattern[start:])
}
