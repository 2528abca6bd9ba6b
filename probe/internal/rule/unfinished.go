package rule

import "github.com/guardprobe/guardprobe/probe/internal/model"

var unfinished = &Rule{
	ID: "unfinished",
	Explanation: "The statement was meant to assert, and does not: a matcher is missing or never called, a comparison " +
		"stands alone, or a mock makes up the attribute that looks like a check.",
	Cure: "Write the whole assertion. If it has a matcher, that must exist and be called.",
	Fixtures: map[string]string{
		"python": "double(2) == 4",
		"js":     "expect(double(2)).toBeDefined;",
	},
	Propose: func(check *model.Check) string {
		if check.Form != model.Unfinished {
			return ""
		}
		return check.Node.Claim.Flaw
	},
}
