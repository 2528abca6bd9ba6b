// Package text holds the wording that the report's formats share.
package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/guardprobe/guardprobe/report"
)

// Printable spells out the characters that could move the cursor, recolour a terminal or reorder a line.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range s {
		if r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Place returns file:line, or the file alone if the line is not known.
func Place(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// Tree names a subject or a base.
func Tree(t report.Tree) string {
	short := t.Commit[:min(len(t.Commit), 7)]
	switch {
	case t.Dirty || short == "":
		return cmp.Or(t.Name, "the working tree")
	case strings.HasPrefix(t.Commit, t.Name):
		return short
	}
	return strings.TrimSpace(t.Name + " (" + short + ")")
}

// Verdict returns a guard's verdict with its reason.
func Verdict(g report.Guard) string {
	if g.Reason == "" {
		return string(g.Verdict)
	}
	return fmt.Sprintf("%s (%s)", g.Verdict, g.Reason)
}

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Tally sums up the verdicts in one line.
func Tally(r *report.Report) string {
	counts := map[string]int{}
	for _, g := range r.Guards {
		if g.Reason == report.Skipped || g.Reason == report.External {
			counts[string(g.Reason)]++
		} else {
			counts[string(g.Verdict)]++
		}
	}
	var parts []string
	for _, word := range strings.Fields("proven blind vacuous failing flaky inconclusive external skipped waived") {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	noun := "test"
	if r.Command == "run" {
		noun = "guard"
	}
	tally := strings.TrimSuffix(Count(len(r.Guards), noun)+": "+strings.Join(parts, ", "), ": ") + "."
	if len(r.Guards) == 0 && len(r.History) > 0 {
		tally = "No test was shown to guard a past fix."
	}
	tally += strengthTally(r) + assertionTally(r) + reuseTally(r)
	if known := len(
		slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool { return !f.Known }),
	); known > 0 {
		tally += fmt.Sprintf(" %s known from the baseline.", Count(known, "finding"))
	}
	return fmt.Sprintf("%s %.1fs", tally, r.Totals.Seconds)
}

// Notices says what a test of some strength notices.
var Notices = map[report.Strength]string{
	report.StrengthValue:    "a wrong result",
	report.StrengthPresence: "only that a result or an error is there",
	report.StrengthPlanted:  "only text that the code has no source for",
	report.StrengthSetup:    "only a failure of its set-up",
	report.StrengthCrash:    "only a crash",
}

// strengthTally counts the proven tests that accept a wrong result, as a sentence after a space.
func strengthTally(r *report.Report) string {
	weak := 0
	for _, g := range r.Guards {
		if g.Strength != "" && g.Strength != report.StrengthValue && g.Strength != report.StrengthCrash {
			weak++
		}
	}
	if weak == 0 {
		return ""
	}
	return fmt.Sprintf(" Weak: %d of the proven.", weak)
}

// reuseTally counts the entries that an earlier audit measured, as a sentence after a space.
func reuseTally(r *report.Report) string {
	reused := len(slices.DeleteFunc(slices.Clone(r.Guards), func(g report.Guard) bool { return !g.Reused }))
	if reused == 0 {
		return ""
	}
	return fmt.Sprintf(" %s reused.", Count(reused, "result"))
}

// assertionTally says how many of the assertions that check the guarded code fired, as a sentence after a space.
func assertionTally(r *report.Report) string {
	counts, all := map[report.AssertionStatus]int{}, 0
	for _, g := range r.Guards {
		for _, a := range g.Assertions {
			counts[a.Status]++
			all++
		}
	}
	all -= counts[report.AssertionSetup] + counts[report.AssertionWaived]
	if all == 0 {
		return ""
	}
	tally := fmt.Sprintf(" %d of %s fired", counts[report.AssertionFired], Count(all, "assertion"))
	if masked := counts[report.AssertionMasked]; masked > 0 {
		tally += fmt.Sprintf(", and %d more would behind an earlier one", masked)
	}
	return tally + "."
}

// Closing says what the run comes to, where the tally does not.
func Closing(r *report.Report) string {
	switch {
	case r.Exit == report.ExitInterrupted:
		return "Interrupted. This is what was finished."
	case r.Fix != nil && r.Fix.Status == report.FixRefused:
		return "The fix is refused: a test fails with it."
	case r.OutOfTime && r.Exit == report.ExitNotVerified:
		return "Not verified: the budget ran out." + whatRan(r.Review)
	case r.Fix != nil && r.Fix.Status == report.FixNotVerifiable:
		return "The fix is not verifiable: no test was shown to catch the old behaviour."
	case r.Fix != nil && r.Exit == report.ExitNotVerified:
		return "The fix is verified, but not by every test that was named."
	case r.Fix != nil:
		return "The fix is verified."
	case r.Command == "review" && r.Exit == report.ExitVerified:
		return "The review passes." + whatRan(r.Review)
	case r.Command == "review" && r.Exit == report.ExitFindings:
		return "The review does not pass." + whatRan(r.Review)
	case r.Exit == report.ExitNotVerified:
		return "Not verified." + whatRan(r.Review)
	}
	return ""
}
