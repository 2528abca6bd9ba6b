package rule

import "github.com/guardprobe/guardprobe/probe/internal/model"

var onlyLogged = &Rule{
	ID: "only-logged",
	Explanation: "The test compares a result, and on a mismatch only prints, or builds an error and drops it. " +
		"For a printed line, a defect was seen to cause that mismatch while the test passed.",
	Cure: "Make the test fail when the check does.",
	Fixtures: map[string]string{
		"go":     "if got := Double(2); got != 4 {\n\tt.Logf(\"%d\", got)\n}",
		"python": "got = double(2)\nif got != 4:\n    print(got)",
		"js":     "const got = double(2);\nif (got !== 4) console.log(got);",
	},
	Propose: func(check *model.Check) string {
		switch {
		case check.Form != model.Logs:
			return ""
		case check.Node.Kid(model.Body).Kids[0].Is(model.Useless):
			return "it sees a mismatch, builds an error and discards it"
		}
		return "it sees a mismatch and only logs it"
	},
	// A line that is printed on clean code too is a note. An error that is built and dropped is always a fault.
	Stands: func(check *model.Check, seen Seen) bool {
		return check.Node.Kid(model.Body).Kids[0].Is(model.Useless) || seen.Lost && !seen.Staged
	},
}
