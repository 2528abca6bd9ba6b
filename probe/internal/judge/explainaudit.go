package judge

import (
	"fmt"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
	"github.com/guardprobe/guardprobe/report"
)

const declareOne = "To prove it, declare a defect in the guard file."

// explainAudit is explain for an audited test. What was seen may have a second line.
func explainAudit(c Case) (seen, cure string) {
	if c.Trial >= 0 || !c.Sound() && c.Reason != report.Budget {
		return explain(c)
	}
	if c.Verdict == report.Vacuous {
		return explainVacuous(c)
	}
	switch coverage, _ := c.Coverage(); c.Reason {
	case report.External:
		return "checks something outside the project's code, which no generated defect can change", declareOne
	case report.Confined:
		return explainConfined(coverage)
	case report.Budget:
		return "was cut short by the budget", "Raise --budget."
	case report.CrashOnly:
		return "is inconclusive: the defects that it noticed only crashed it or kept it waiting", c.cureOfUnproven()
	case report.NoWitness:
		return "is inconclusive: no defect fired it, and nothing shows that none could\n" + c.tried(), c.cureOfUnproven()
	case report.Unwatched:
		return explainUnwatched(coverage)
	case report.Unstable:
		return "is inconclusive: it went red under a defect, and not again", "Remove what varies between its runs."
	}
	return explain(c)
}

func explainConfined(coverage model.Coverage) (seen, cure string) {
	if strings.Contains(strings.ToLower(coverage.Hindered), "cross-device link") {
		return "is inconclusive: it passes only if it may move a file to another folder",
			"Before Linux 5.19, Landlock refuses every such move. Use a later kernel, or --sandbox."
	}
	return "is inconclusive: it passes only if it may write outside its copy, or signal other programs",
		"Name the folder that it needs with --allow-write."
}

func explainUnwatched(coverage model.Coverage) (seen, cure string) {
	switch {
	case coverage.Obstacle == model.Watching:
		return "is inconclusive: it failed while it was watched, and passes when it is not", declareOne
	case coverage.Obstacle == model.CutTrace:
		return "is inconclusive: it passed, and then its process ended before it could tell what had run",
			"Make it pass without its neighbours, or mend what ends the process."
	case coverage.InHiddenFolder:
		return "is inconclusive: it looks for the project's files and reads none, and its copy lies under a hidden folder",
			"If it passes over hidden folders, set GUARDPROBE_CACHE to a path that has none."
	case len(coverage.Unwatched) == 0:
		return "is inconclusive: it starts a program, and this system does not show which files that reads", declareOne
	}
	return "is inconclusive: it may run code that could not be watched, and no plain defect fired it\n" +
		"That is " + counted(coverage.Unwatched) + ".", declareOne
}

// cureOfUnchecked says what keeps a test from the first of its assertions, and what to do about that.
func (c Case) cureOfUnchecked() string {
	for i, check := range c.Guard.Profile.Checks {
		if check.Gate != nil && c.Tally.NeverChecked(i) {
			why, cure := whyNeverChecked(check)
			return why + " " + cure
		}
	}
	return "Give its loop a case, or see that the callback or branch that holds the check is taken."
}

func explainVacuous(c Case) (seen, cure string) {
	green := ""
	if c.Example() != nil && c.Reason != report.ReachesNoCode {
		green = fmt.Sprintf("\nIt stayed green under %d runs with a defect, for example:", c.Tally.Survived)
	}
	for i, check := range c.Guard.Profile.Checks {
		if c.Tally.Dead(i) {
			return "cannot fail: " + check.Suspicion.Detail + green, rule.Of(check).Cure
		}
	}
	switch c.Reason {
	case report.NoAssertion:
		return "cannot fail: it checks nothing that the code returns or does" + green,
			"Check the result. If it only guards against a crash or a hang, say so in its name or the comment above it."
	case report.AssertionNeverRuns:
		return "cannot fail: none of its assertions ever runs" + green, c.cureOfUnchecked()
	case report.ReachesNoCode:
		return "cannot fail: it runs none of the project's code", "Call the real code instead of a stand-in for it."
	}
	if lost := c.lostFailure(); lost != "" {
		return "cannot fail: its " + lost + green, takeItOut
	}
	return "cannot fail: it passes whatever the code gives it" + green,
		"Compare the result with a value that you worked out yourself."
}
