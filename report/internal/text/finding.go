package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/report"
)

// shownChanges is how many changed lines of a defect Body holds.
const shownChanges = 12

// Fails reports whether a finding makes the run fail.
func Fails(r *report.Report, f report.Finding) bool {
	return f.Counts() && (r.Strict || f.Level == report.LevelError)
}

// Ranked returns the findings with the most pressing first: errors, warnings, then those that do not count.
// A format that has to leave some out drops them from the end.
func Ranked(r *report.Report) []report.Finding {
	rank := func(f report.Finding) int {
		switch {
		case !f.Counts():
			return 2
		case f.Level != report.LevelError:
			return 1
		}
		return 0
	}
	return slices.SortedStableFunc(
		slices.Values(r.Findings),
		func(a, b report.Finding) int { return cmp.Or(rank(a)-rank(b), telling(r, a)-telling(r, b)) },
	)
}

// Standing says how a finding counts.
func Standing(f report.Finding) string {
	switch {
	case f.Approved:
		return "approved"
	case f.Known:
		return "known"
	case f.Level == report.LevelError:
		return "error"
	}
	return "warning"
}

// Parts splits a finding's message into its headline, the lines that lead up to the evidence, and the cure.
func Parts(f report.Finding) (headline string, middle []string, cure string) {
	lines := strings.Split(Lines(f.Message), "\n")
	if len(lines) == 1 {
		return lines[0], nil, ""
	}
	return lines[0], lines[1 : len(lines)-1], lines[len(lines)-1]
}

// Headline returns what was seen, in one printable line.
func Headline(f report.Finding) string {
	headline, _, _ := Parts(f)
	return headline
}

// Body returns a finding's message, with its defect before the cure, in printable lines.
func Body(f report.Finding) string {
	headline, middle, cure := Parts(f)
	lines := append([]string{headline}, middle...)
	if f.Defect != nil {
		lines = append(lines, Brief(f.Defect.Diff)...)
	}
	return strings.TrimSpace(strings.Join(append(lines, cure), "\n"))
}

// Brief returns the first changes of a diff in printable lines, each run under its place.
func Brief(diff string) []string {
	var lines []string
	changes := Changes(diff)
	for _, c := range changes[:min(len(changes), shownChanges)] {
		if c.Place != "" {
			lines = append(lines, "@@ "+Printable(c.Place))
		}
		lines = append(lines, string(c.Sign)+" "+Printable(c.Text))
	}
	if more := len(changes) - shownChanges; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %s", Count(more, "more changed line")))
	}
	return lines
}

// Cut shortens a text to about limit bytes, between two characters.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

// Outcome says in a word or two what the exit code means.
func Outcome(r *report.Report) string {
	switch r.Exit {
	case report.ExitVerified:
		return "verified"
	case report.ExitFindings:
		return "needs attention"
	case report.ExitInterrupted:
		return "interrupted"
	}
	return "not verified"
}

// Label names a guard by its id, and by its name in the guard file where that says more.
func Label(g report.Guard) string {
	if strings.HasSuffix(g.ID, g.Name) {
		return g.ID
	}
	return g.ID + " (" + g.Name + ")"
}

// OnSubject reports whether a guard's line is known to count in the subject's text. A review also runs the tests
// of the base and of the acceptance tree, and audits only the subject's.
func OnSubject(r *report.Report, g report.Guard) bool {
	return r.Command != "review" || len(g.Assertions) > 0
}
