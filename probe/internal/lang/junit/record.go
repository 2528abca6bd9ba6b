package junit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// arguments matches what follows a method's name in a record: "()", "[2]" or "(int, String)[2] label".
var arguments = regexp.MustCompile(`(?s)^(.*?[^\s(\[])(\([^()]*\)|(\([^()]*\))?\[.*\].*)$`)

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
	if m := arguments.FindStringSubmatch(name); m != nil {
		return m[1]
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

// inClass accepts the record's class with or without its package.
func (r record) inClass(class string) bool {
	head, ok := strings.CutSuffix(r.Class, class)
	return ok && class != "" && (head == "" || strings.ContainsRune(`.$:\/`, rune(head[len(head)-1])))
}

// from reports whether the record points to the file, by its path or by a class or binary of the same name.
func (r record) from(file string) bool {
	if r.File != "" {
		return strings.HasSuffix("/"+r.File, "/"+file) || strings.HasSuffix("/"+file, "/"+strings.TrimPrefix(r.File, "./"))
	}
	outer, _, _ := strings.Cut(r.Class, "$")
	return record{Class: outer}.inClass(stem(file))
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
