package titled

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
)

// Separator stands between the titles in a test's name.
const Separator = " > "

// anything means the same to Go and to the Perl-like engines of runners, as all the patterns here do.
const anything = `[\s\S]*`

// A Title is the first argument of a test or a group.
type Title struct {
	Parts []string // Its text. What stands between two parts is computed.
	Loose bool     // A helper declares it, so other titles may come before it.
}

// Pattern returns a regular expression for the title, without the space around it.
func (t Title) Pattern() string {
	parts := slices.Clone(t.Parts)
	for i, part := range parts {
		if strings.TrimSpace(strings.Join(t.Parts[:i], "")) == "" {
			part = strings.TrimLeft(part, " \t\n")
		}
		if strings.TrimSpace(strings.Join(t.Parts[i+1:], "")) == "" {
			part = strings.TrimRight(part, " \t\n")
		}
		parts[i] = regexp.QuoteMeta(part)
	}
	return strings.Join(parts, anything)
}

// Pattern returns a regular expression for the test's full name, whose titles the given expression joins.
func (t *Test) Pattern(joint string) string {
	var titles []string
	for _, title := range t.Titles {
		if title.Loose {
			titles = append(titles, "(?:"+anything+joint+")?"+title.Pattern())
		} else {
			titles = append(titles, title.Pattern())
		}
	}
	return strings.Join(titles, joint)
}

// Computed reports whether only a run shows the test's names.
func (t *Test) Computed() bool {
	return slices.ContainsFunc(t.Titles, func(title Title) bool { return title.Loose || len(title.Parts) > 1 })
}

var compiled lang.Memo[string, *regexp.Regexp]

// Matches reports whether a full name, with these joints between its titles, could be the test's.
func (t *Test) Matches(name, joint string) bool {
	if t.lacksAPart(name) { // Each run reports every test of its file, and a pattern takes far longer.
		return false
	}
	pattern := "^" + t.Pattern(joint) + "$"
	re, err := compiled.Get(pattern, func() (*regexp.Regexp, error) { return regexp.Compile(pattern) })
	return err == nil && re.MatchString(name)
}

// lacksAPart reports whether some of the text of the test's titles is not in a name.
func (t *Test) lacksAPart(name string) bool {
	for _, title := range slices.Backward(t.Titles) {
		for _, part := range title.Parts {
			if !strings.Contains(name, strings.TrimSpace(part)) {
				return true
			}
		}
	}
	return false
}

// precision is higher for a name that says more.
func (t *Test) precision() int {
	if !t.Computed() {
		return 1 << 30
	}
	n := 0
	for _, title := range t.Titles {
		n += len(strings.Join(title.Parts, ""))
	}
	return n
}

// joinTitles returns the full name of a test that a runner reported.
func joinTitles(titles []string) string {
	trimmed := make([]string, len(titles))
	for i, title := range titles {
		trimmed[i] = strings.Trim(title, " \t\n")
	}
	return strings.Join(trimmed, Separator)
}

// Owner returns the test that declared what a runner reported under this name at this line, which may be zero.
// It returns nil if two tests of different names fit equally well: one's failure must not prove the other.
func (f *File) Owner(name string, line int) *Test {
	fits := lang.Where(f.Tests, func(t *Test) bool { return t.Matches(name, Separator) })
	if here := lang.Where(fits, func(t *Test) bool { return t.Line <= line && line <= t.EndLine }); len(here) > 0 {
		fits = here
	}
	if len(fits) == 0 {
		return nil
	}
	best := slices.MaxFunc(fits, func(a, b *Test) int { return a.precision() - b.precision() })
	if slices.ContainsFunc(fits, func(t *Test) bool { return t.precision() == best.precision() && t.Name != best.Name }) {
		return nil
	}
	return best
}

// Named returns the tests that have this name, or else the one of which it names a row or a subtest.
func (f *File) Named(name string) []*Test {
	if tests := lang.Where(f.Tests, func(t *Test) bool { return t.Name == name }); len(tests) > 0 {
		return tests
	}
	if owner := f.Owner(name, 0); owner != nil {
		return []*Test{owner}
	}
	if i := strings.LastIndex(name, Separator); i > 0 {
		return f.Named(name[:i])
	}
	return nil
}
