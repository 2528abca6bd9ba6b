// Package report is the result model. Every command yields one Report, and every format is drawn from it.
package report

// Version is the version of the JSON format. Fields may be added within a version.
const Version = 1

// The exit codes. The first that applies is used.
const (
	// It was interrupted, and the report holds what was finished. A second interrupt ends it at once.
	ExitInterrupted = 130
	// It could not run, because of the usage, the guard file, the repository, a missing toolchain or a full disk.
	ExitCannotRun = 2
	// There is a finding of level error, or any finding with `--strict`. Approved and known findings do not count.
	ExitFindings = 1
	// It is not verified: no guard was measured, a declared or `--test` guard is neither proven nor waived, a fix is
	// not verifiable, a review left something unmeasured, or an audit left a test unmeasured that is not skipped,
	// external or known to the baseline.
	ExitNotVerified = 3
	// It is verified.
	ExitVerified = 0
)

// A Report is everything that one command found.
type Report struct {
	Version    int       `json:"version"`
	Command    string    `json:"command"`
	Exit       int       `json:"exit"`
	Subject    Tree      `json:"subject"`
	Base       *Tree     `json:"base,omitempty"`
	Producer   Tool      `json:"producer"`
	Runners    []Tool    `json:"runners"`
	Acceptance *Tree     `json:"acceptance,omitempty"` // Where a review's agreed examples came from.
	Approvals  []string  `json:"approvals,omitempty"`  // The ids of the findings that a person accepted.
	Shard      *Shard    `json:"shard,omitempty"`
	Strict     bool      `json:"strict,omitempty"` // Warnings fail the run too.
	Sandboxed  bool      `json:"sandboxed,omitempty"`
	Unverified bool      `json:"unverified,omitempty"` // Something that was asked for could not be shown.
	Fix        *Fix      `json:"fix,omitempty"`
	Review     *Review   `json:"review,omitempty"`
	History    []PastFix `json:"history,omitempty"`
	OutOfTime  bool      `json:"out-of-time,omitempty"` // The budget ended a review, a fix or a history early.
	Guards     []Guard   `json:"guards"`
	Findings   []Finding `json:"findings"`
	Totals     Totals    `json:"totals"`
	Notes      []string  `json:"notes,omitempty"` // What a reader should know about the run as a whole.

	// Sources holds the subject's text of the files that guards, assertions, findings and defects name, if it was asked for.
	Sources map[string]string `json:"sources,omitempty"`
}

// A Tree names a state of the repository. Commit and Tree are empty without git.
type Tree struct {
	Name   string `json:"name,omitempty"` // How it was chosen, such as "the working tree" or "HEAD".
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	Dirty  bool   `json:"dirty"`
}

// A Shard says which share of the guards a report holds.
type Shard struct {
	Index int    `json:"index"` // From 1.
	Count int    `json:"count"`
	Scope string `json:"scope"` // Equal for shards that divide the same guards.
}

// A Tool is a program that took part in the run.
type Tool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// A PastFix is a commit that history undid on today's code.
type PastFix struct {
	Commit  string     `json:"commit"`
	Subject string     `json:"subject"`
	Status  PastStatus `json:"status"`
	Guard   string     `json:"guard,omitempty"` // The test that was proven to notice.
}

// Fix is the outcome of undoing a change under its tests.
type Fix struct {
	Status   FixStatus `json:"status"`
	Carried  []string  `json:"carried"`  // Changed files that were kept as the subject has them.
	Reverted []string  `json:"reverted"` // Changed files that got the base's content back.
}

// Review says what a review ran.
type Review struct {
	Tests    []Selected `json:"tests"`           // The subject's tests that the change could affect.
	OldForms int        `json:"old-forms"`       // How many of the base's tests ran, as they were, on the new source.
	Gates    []string   `json:"gates,omitempty"` // The project's own test commands that were run, and count.
}

// Selected is a test that a review ran, with the reason.
type Selected struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// A Guard is a test or a command, with its verdict and the trials behind it.
type Guard struct {
	ID      string  `json:"id"`
	Name    string  `json:"name,omitempty"` // The name in the guard file.
	File    string  `json:"file,omitempty"`
	Line    int     `json:"line,omitempty"`
	Verdict Verdict `json:"verdict"`
	Reason  Reason  `json:"reason"`
	Detail  string  `json:"detail,omitempty"` // What was seen, in words.
	Output  string  `json:"output,omitempty"` // The output of a clean run that did not pass.
	Trials  []Trial `json:"trials"`

	Assertions []Assertion `json:"assertions,omitempty"` // Set by an audit.
	Strength   Strength    `json:"strength,omitempty"`   // Set by an audit that proved it, and could tell.
	Reused     bool        `json:"reused,omitempty"`     // An earlier audit measured it, on the same code and inputs.
}

// An Assertion is one way in which a test reports failure.
type Assertion struct {
	File    string          `json:"file"`
	Line    int             `json:"line"`
	Text    string          `json:"text,omitempty"` // Its source, on one line.
	Status  AssertionStatus `json:"status"`
	Witness *int            `json:"witness,omitempty"` // For one that fired: an index into the guard's trials.
	Detail  string          `json:"detail,omitempty"`  // Why it is dead, waived or never checked, or what was tried.
}

// A Trial is one guard run against one defect.
type Trial struct {
	Defect   Defect   `json:"defect"`
	Result   Result   `json:"result"`
	Output   string   `json:"output,omitempty"`
	Controls Controls `json:"controls"`

	// How often the guard ran under the defect, and on clean code before, between and after those runs.
	DefectRuns int `json:"defect-runs,omitempty"`
	CleanRuns  int `json:"clean-runs,omitempty"`
}

// A Defect is a change to the guarded code. Its diff applies to the subject with git apply.
type Defect struct {
	Kind string `json:"kind"`
	File string `json:"file,omitempty"` // Where the first change is.
	Line int    `json:"line,omitempty"`
	Diff string `json:"diff"`

	Operator string `json:"operator,omitempty"` // For a generated defect, its kind by the name that all languages share.
}

// Controls say whether a trial was a sound experiment.
type Controls struct {
	Baseline Status `json:"baseline"`
	Landed   Status `json:"landed"`
	Fresh    Status `json:"fresh"`
	OwnCode  Status `json:"own-code"`
	Reached  Status `json:"reached"`
	Restored Status `json:"restored"`
}

// A Finding is something that needs a person's attention.
type Finding struct {
	ID      string  `json:"id"` // Comes from the content, so it survives moved lines.
	Kind    Kind    `json:"kind"`
	Level   Level   `json:"level"`
	Guard   string  `json:"guard,omitempty"`
	File    string  `json:"file,omitempty"`
	Line    int     `json:"line,omitempty"`
	Message string  `json:"message"`          // What was seen on the first line, what to do next on the last.
	Defect  *Defect `json:"defect,omitempty"` // A defect that shows the problem.
	Output  string  `json:"output,omitempty"` // The output that shows the problem.

	// Either of these keeps it from failing the run.
	Approved bool `json:"approved,omitempty"` // A person accepted it.
	Known    bool `json:"known,omitempty"`    // The baseline has it.
}

// Counts reports whether the finding is neither approved nor known.
func (f Finding) Counts() bool { return !f.Approved && !f.Known }

// Totals sum up the run.
type Totals struct {
	Defects int     `json:"defects"` // The distinct defects that were run.
	Runs    int     `json:"runs"`    // How often a test process or command was started.
	Seconds float64 `json:"seconds"`
}
