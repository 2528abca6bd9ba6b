package terminal

import (
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/report/internal/text"
)

// shownWarnings is how many of a review's warnings are shown without Verbose.
const shownWarnings = 5

// selected says, with Verbose, why each of a review's tests ran.
func (p *printer) selected(review *report.Review) {
	if review == nil || !p.Verbose {
		return
	}
	p.gap()
	for _, test := range review.Tests {
		p.line("ran %s: %s", test.ID, test.Why)
	}
}

// mostTelling returns the findings to print. Of a review's warnings those are the first few by rank, and it says how
// many it leaves out. Nothing that fails the run is left out.
func (p *printer) mostTelling(r *report.Report) (shown []report.Finding) {
	if r.Command != "review" {
		return r.Findings
	}
	warnings := 0
	for _, f := range text.Ranked(r) {
		isOptional := f.Counts() && !text.Fails(r, f) && !p.Verbose
		if isOptional {
			warnings++
		}
		if !isOptional || warnings <= shownWarnings {
			shown = append(shown, f)
		}
	}
	if warnings > shownWarnings {
		p.line("These are the %d most telling of %d warnings. -v shows them all.", shownWarnings, warnings)
	}
	return shown
}
