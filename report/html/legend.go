package html

import (
	"slices"

	"github.com/guardprobe/guardprobe/report"
)

// An entry explains one word of the page.
type entry struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"`
}

type legend struct {
	Controls   []entry `json:"controls"`
	Assertions []entry `json:"assertions"`
	Operators  []entry `json:"operators"`
}

var controls = []entry{
	{"baseline", "The test has its own pass record on clean code"},
	{"landed", "The copy's bytes changed as intended, and still stood after the runs"},
	{"fresh", "No cache could answer for the old bytes"},
	{"own-code", "The process used the changed file in the copy"},
	{"reached", "The changed line ran"},
	{"restored", "With the clean bytes back, the guard is green again"},
}

var assertions = []entry{
	{string(report.AssertionDead), "It cannot fire."},
	{string(report.AssertionNeverChecked), "The test passes without evaluating it."},
	{string(report.AssertionUnproven), "No defect fired it, and nothing shows that none could."},
	{string(report.AssertionFired), "A defect fired it."},
	{string(report.AssertionMasked), "It fires once an earlier fatal check is let through."},
	{string(report.AssertionSetup), "It checks only a call outside the guarded code."},
	{string(report.AssertionWaived), "It did not fire, and is waived."},
}

// operators repeats the engine's catalogue, which this package may not import. A test keeps the two alike.
var operators = []entry{
	{"gut", "A function returns at once, with zero values"},
	{"error-forced", "A function gives an error"},
	{"method-stubbed", "A method that the test calls on a declared object, such as a schema, does nothing"},
	{"panic", "A function panics"},
	{"file-emptied", "A file that the test reads is empty"},
	{"file-removed", "A file that the test names or lists is gone"},
	{"return-changed", "A result is near, far, zero or not zero"},
	{"value-changed", "A value, or one of its elements, is wrong"},
	{"fields-changed", "Fields of a result or a receiver are wrong"},
	{"constant-changed", "A constant is another"},
	{"condition-negated", "A condition is negated"},
	{"condition-fixed", "A condition is always true, or always false"},
	{"logic-swapped", "And becomes or, and the reverse"},
	{"boundary-moved", "< becomes <=, or an index or a loop moves by one"},
	{"arithmetic-swapped", "+ becomes -, and the like"},
	{"error-swallowed", "An error is not passed on"},
	{"error-replaced", "An error is of another class"},
	{"error-escapes", "A handled error is passed on"},
	{"statement-dropped", "A statement or a JSX element is left out"},
	{"declaration-changed", "A decorator, base or type is lost"},
	{"call-added", "A function is called once more"},
	{"call-unwrapped", "A call gives way to its argument: no copy, no escaping"},
	{"argument-overwritten", "An argument, or the caller's data in it, is changed"},
	{"order-reversed", "Arguments, results, text or elements are reversed"},
	{"text-changed", "A word of a file that the test reads is another"},
	{"line-dropped", "A line of a file that the test reads is left out"},
	{"text-planted", "A file that the test reads has a text that the test spells out"},
}

// legendOf explains the operators that a report names, and no others.
func legendOf(r *report.Report) legend {
	named := map[string]bool{}
	for _, g := range r.Guards {
		for _, t := range g.Trials {
			named[t.Defect.Operator] = true
		}
	}
	for _, f := range r.Findings {
		if f.Defect != nil {
			named[f.Defect.Operator] = true
		}
	}
	unnamed := func(e entry) bool { return !named[e.Name] }
	return legend{controls, assertions, slices.DeleteFunc(slices.Clone(operators), unnamed)}
}
