package js

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var (
	// bunResult matches a test's line in bun's console, after what was printed for it, and with a remark below it.
	bunResult = regexp.MustCompile(`(?m)((?s).*?)^\((pass|fail|skip|todo)\) (.*?)` +
		`(?: \(attempt \d+\))?(?: \[[\d.]+m?s\])?$(?:\n  \^ (.*))?`)
	bunError      = regexp.MustCompile(`(?s).*\n(error|\w*Error)(: .*)`)
	relativeFrame = regexp.MustCompile(`(?m)^(\s+at (?:.* \()?)([^/\n][^(\n]*\.[cm]?[jt]sx?:\d)`)
)

// readBunReport reads bun's JUnit XML, where the outermost suite is the file. dir is where it ran.
func readBunReport(data []byte, dir, console string) (t transcript) {
	cases, err := lang.ReadJUnit(data)
	t.finished = err == nil && bytes.Contains(data, []byte("<testsuites"))
	printed := bunErrors(console)
	for i, c := range cases {
		r := record{titles: append(c.Suites[min(1, len(c.Suites)):], c.Name), state: model.Passed}
		shown, endedRed := printed[strings.Join(r.titles, " > ")]
		comesAgain := i+1 < len(cases) && cases[i+1].Name == c.Name && cases[i+1].Line == c.Line
		if c.Failures != nil && c.Failures[0].Message == "" && comesAgain && !endedRed {
			continue // bun 1.3 has a record for each try.
		}
		r.line, _ = strconv.Atoi(c.Line)
		if c.Failures != nil {
			t.failed = true
			text := relativeFrame.ReplaceAllString(c.Failures[0].Text, "${1}"+strings.ReplaceAll(dir, "$", "$$")+"/$2")
			r.output = cmp.Or(text, shown, c.Failures[0].Type+": "+c.Failures[0].Message)
			r.state = failure(r.output)
		} else if c.Skips != nil {
			r.state = model.Skipped
		}
		// An error while loading, or in a hook for a whole group, is reported as a test with no line.
		if c.Failures != nil && r.line == 0 && (c.Name == "(unhandled error)" || c.Name == "(unnamed)") {
			t.loadError = r.output
			continue
		}
		t.records = append(t.records, r)
	}
	return t
}

// bunErrors returns the errors that bun printed, by the names of the tests that ended red. Its report does not tell a
// hook's time-out from a test's, and in version 1.3 has no messages and calls every error an AssertionError.
func bunErrors(console string) map[string]string {
	printed := map[string]string{}
	for _, match := range bunResult.FindAllStringSubmatch(console, -1) {
		before, result, name, remark := match[1], match[2], match[3], match[4]
		last := bunError.FindStringSubmatch("\n" + before)
		switch {
		case result != "fail":
		case strings.Contains(remark, "timed out"):
			printed[name] += "TimeoutError: " + remark + "\n"
		case last != nil:
			printed[name] += strings.Replace(last[1], "error", "Error", 1) + last[2]
		default:
			printed[name] += "" // It ended red all the same.
		}
	}
	return printed
}
