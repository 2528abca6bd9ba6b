package judge

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A rowTally is what runs have shown of one row of a test.
type rowTally struct {
	fired   bool
	example *model.Candidate // A defect that it passed while a check failed in another row.
}

func (t *Tally) addRows(s model.Screening) {
	someFired := slices.Contains(s.RowEndings, model.Fired)
	for i, ending := range s.RowEndings {
		row := &t.rows[i]
		row.fired = row.fired || ending == model.Fired
		isGross := row.example != nil && row.example.Operator().Class == model.Gross
		if ending == model.Green && someFired && !isGross {
			row.example = new(s.Candidate)
		}
	}
}

// QuietRows returns the indexes of the rows in which no check has failed so far, if one has in another row. A test that
// bans values has none, since only some of those are planted.
func (t *Tally) QuietRows() (quiet []int) {
	profile := t.record.Guard.Profile
	bans := slices.ContainsFunc(profile.Checks, func(check *model.Check) bool { return check.Forbids })
	for i, row := range t.rows {
		if !row.fired {
			quiet = append(quiet, i)
		}
	}
	if bans || profile.CrashGuard || len(quiet) == len(t.rows) {
		return nil
	}
	return quiet
}

// findQuietRows reports the rows that got every defect in vain.
func (r auditReport) findQuietRows(c Case) {
	var names []string
	var example *model.Candidate
	for _, i := range c.Tally.QuietRows() {
		if seen := c.Tally.rows[i].example; seen != nil {
			names, example = append(names, strconv.Quote(c.Baseline().Rows[i])), seen
		}
	}
	if coverage, _ := c.Coverage(); !coverage.Sifted || example == nil {
		return
	}
	place := c.Guard.Profile.Place
	r.find(report.Finding{
		Kind:   report.KindWeakTest,
		Guard:  c.Guard.ID(),
		File:   place.File,
		Line:   place.Line,
		Defect: describeCandidate(r.tree, example),
		Message: fmt.Sprintf("no defect fails a check in some rows of %s: %s\n"+
			"Other rows went red under this defect, and these stayed green:\n"+
			"Follow the checks with the values of such a row, and see that they demand something.",
			c.Guard.Name, counted(names)),
	}, "rows")
}
