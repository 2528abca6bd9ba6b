package html

import (
	"slices"

	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// headline answers the question that the command asks. Where the evidence does not, it says what the exit code means.
func headline(r *report.Report) string {
	unguarded := 0
	for _, fix := range r.History {
		if fix.Status == report.PastUnguarded {
			unguarded++
		}
	}
	proven := func(g report.Guard) bool { return g.Verdict == report.Proven }
	missed := func(f report.Finding) bool { return f.Kind == report.KindBlind || f.Kind == report.KindUnguardedCode }
	switch {
	case r.Exit == report.ExitInterrupted:
	case unguarded > 0:
		return text.Count(unguarded, "past bug") + " could come back unnoticed"
	case r.Command == "try" && slices.ContainsFunc(r.Guards, proven):
		return "the defect is caught"
	case r.Command == "try" && !r.Unverified && slices.ContainsFunc(r.Findings, missed):
		return "the defect is not caught"
	}
	return text.Outcome(r)
}

// tone returns the class that colours the headline. A bug that could come back is not shown in green.
func tone(r *report.Report) string {
	unguarded := func(fix report.PastFix) bool { return fix.Status == report.PastUnguarded }
	switch {
	case r.Exit == report.ExitFindings:
		return "bad"
	case r.Exit == report.ExitVerified && !slices.ContainsFunc(r.History, unguarded):
		return "good"
	}
	return "doubt"
}
