package langtest

import (
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// A pastHazard is a fix to a base in which fee(2) is 4, what became of the project after it, and what undoing it shows.
type pastHazard struct {
	name       string
	fix, later func(d dialect, tests string) files
	want       report.PastStatus // Empty if the commit is passed over.
}

func onlyCommented(d dialect, _ string) files {
	return files{d.source: fee(d, "fee", "weight * 2") + d.comment + "In cents.\n"}
}

var pastHazards = []pastHazard{
	{name: "a test notices", fix: priced("weight * 3", "fee(2) == 6"), want: report.PastGuarded},
	{name: "no test notices", fix: priced("weight + 2", "fee(2) == 4"), want: report.PastUnguarded},
	{name: "the tests only miss a name", fix: twoFunctions, want: report.PastOutdated},
	{name: "only a comment changed", fix: onlyCommented},
	{
		name: "the code has moved on", want: report.PastOutdated,
		fix: priced("weight + 2", "fee(2) == 4"), later: priced("weight * weight", "fee(2) == 4"),
	},
	{name: "the test that runs it is red", fix: priced("weight + 2", "fee(2) == 5"), want: report.PastInconclusive},
}

func TestPastHazards(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		for _, h := range pastHazards {
			tests := d.testFile("shop")
			repo := d.repo(t, sound(d, tests))
			repo.CommitAs(t, "Fix the fee", h.fix(d, tests))
			if h.later != nil {
				repo.Commit(t, h.later(d, tests))
			}
			r, err := probe.History(t.Context(), probe.HistoryOptions{Options: briefly(repo)})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, fix := range r.History {
				got = append(got, string(fix.Status))
			}
			if strings.Join(got, " ") != string(h.want) {
				t.Errorf("%s: the fix is %q, want %q; findings: %v", h.name, got, h.want, r.Findings)
			}
		}
	})
}
