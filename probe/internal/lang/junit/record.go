package junit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// parameters is a list of types or values in parentheses or braces. It may hold quoted text, and one level of lists.
const parameters = `(?:\((?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^()])*\)|\{[^{}]*\})`

// rowNames match the names that writers give to rows. The first group is the name of the test.
var rowNames = []*regexp.Regexp{
	// PHPUnit: rounds with data set #2.
	regexp.MustCompile(`(?s)^(.+?) with data set (?:#\d+|".*")$`),
	// GoogleTest: Rounds/2.
	regexp.MustCompile(`^(\w+)/\d+$`),
	// Gradle and .NET: rounds() and Rounds(n: 2). Surefire and others: rounds[2], rounds(int)[2] label, rounds{int}[2].
	regexp.MustCompile(`(?s)^(.*?[^\s(\[{])(?:` + parameters + `|` + parameters + `?\[.*\].*)$`),
}

// A record is one testcase element.
type record lang.JUnitCase

func (r record) state() model.State {
	switch {
	case len(r.Skips) > 0, slices.Contains([]string{"notrun", "disabled", "skipped"}, r.Status):
		return model.Skipped
	case len(r.Failures) > 0:
		return model.Failed
	case len(r.Errors) > 0:
		return model.Crashed
	case r.Status == "fail", r.Status == "failed":
		return model.Failed
	}
	return model.Passed
}

func (r record) red() bool { return r.state() == model.Failed || r.state() == model.Crashed }

func (r record) passed() bool { return r.state() == model.Passed }

// output returns what the record says about the test, without the parts that its text repeats.
func (r record) output() string {
	var parts []string
	for _, p := range slices.Concat(r.Failures, r.Errors, r.Skips) {
		for _, part := range []string{p.Type, p.Message} {
			if !strings.Contains(p.Text, part) {
				parts = append(parts, part)
			}
		}
		parts = append(parts, p.Text)
	}
	parts = append(parts, r.Stdout, r.Stderr)
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })
	return strings.Join(parts, "\n")
}

func (r record) String() string { return strings.TrimPrefix(r.Class+"#"+r.Name, "#") }

// bare returns a name without its arguments or row.
func bare(name string) string {
	for _, pattern := range rowNames {
		if m := pattern.FindStringSubmatch(name); m != nil {
			return m[1]
		}
	}
	return name
}

// answers reports whether a name means this record, and whether it names the record's class too.
// A name without arguments means every row.
func (r record) answers(wanted string) (ok, qualified bool) {
	for _, name := range []string{r.Name, bare(r.Name)} {
		head, found := strings.CutSuffix(wanted, name)
		if !found || name == "" {
			continue
		}
		if head == "" {
			return true, false
		}
		for _, separator := range []string{"#", ".", "::", " "} {
			if class, found := strings.CutSuffix(head, separator); found && r.inClass(class) {
				return true, true
			}
		}
	}
	return false, false
}

// inClass accepts the record's class with or without its package, whose backslashes the report may spell as dots.
func (r record) inClass(class string) bool {
	head, ok := strings.CutSuffix(strings.ReplaceAll(r.Class, `\`, "."), strings.ReplaceAll(class, `\`, "."))
	return ok && class != "" && (head == "" || strings.ContainsRune(`.$:/`, rune(head[len(head)-1])))
}

// from reports whether the record points to the file, by its path or by a class or binary of the same name.
func (r record) from(file string) bool {
	if r.File != "" {
		return strings.HasSuffix("/"+r.File, "/"+file) || strings.HasSuffix("/"+file, "/"+strings.TrimPrefix(r.File, "./"))
	}
	outer, _, _ := strings.Cut(r.Class, "$")
	return record{Class: outer}.inClass(stem(file))
}

// lastTries drops the earlier tries of tests that were repeated. Some writers put those inside the last try's record,
// where nothing reads them. Others give each a record of the same name, just as they do for namesakes. Such records
// are tries if none but the last passed, and that one is red or the command succeeded.
func lastTries(records []record, succeeded bool) (last []record) {
	namesakes := map[[3]string][]record{}
	key := func(r record) [3]string { return [3]string{r.File, r.Class, r.Name} }
	for _, r := range records {
		namesakes[key(r)] = append(namesakes[key(r)], r)
	}
	for _, r := range records {
		tries := namesakes[key(r)]
		if tries == nil {
			continue
		}
		delete(namesakes, key(r))
		final := len(tries) - 1
		agrees := tries[final].red() || tries[final].passed() && succeeded
		if agrees && !slices.ContainsFunc(tries[:final], record.passed) {
			tries = tries[final:]
		}
		last = append(last, tries...)
	}
	return last
}

// oneTest reports whether the records are one test, or distinct rows of one test.
func oneTest(records []record) bool {
	seen := map[string]bool{}
	for _, r := range records {
		if seen[r.Name] || r.Class != records[0].Class || bare(r.Name) != bare(records[0].Name) {
			return false
		}
		seen[r.Name] = true
	}
	return true
}
