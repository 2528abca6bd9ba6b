package terminal

import (
	"slices"

	"github.com/guardprobe/guardprobe/report"
)

const shownProofs = 2

var waysToGoRed = map[report.Result]string{
	report.ResultFail:        "failed a check",
	report.ResultCrash:       "crashed",
	report.ResultTimeout:     "did not end",
	report.ResultOutOfMemory: "ran out of memory",
}

// firstProofs shows how the tests of a fix went red. Any red verifies it, and only a reader can tell whether that is
// the bug which it mends.
func (p *printer) firstProofs(r *report.Report) {
	shown := 0
	for _, g := range r.Guards {
		if r.Fix == nil || g.Verdict != report.Proven || g.Reason == report.NewCode || shown == shownProofs && !p.Verbose {
			continue
		}
		for _, trial := range slices.Backward(g.Trials) {
			if trial.Result.Red() {
				p.gap()
				p.line("With the change undone, %s %s. See that this is the bug.", g.ID, waysToGoRed[trial.Result])
				p.output(trial.Output)
				shown++
				break
			}
		}
	}
}
