package report

// docs/reference.md is made from the comments on the verdicts, the reasons, the states of an assertion and the kinds.

// A Verdict says what the evidence shows about a guard.
type Verdict string

// The verdicts.
const (
	// It was green, red under the defect, and green again.
	Proven Verdict = "proven"
	// It stayed green under a named defect.
	Blind Verdict = "blind"
	// Nothing that it checks can go wrong.
	Vacuous Verdict = "vacuous"
	// It is red on the clean code, that code does not build, or the runner fails although every test passes.
	Failing Verdict = "failing"
	// It gave different results on the same clean code.
	Flaky Verdict = "flaky"
	// The experiment was not sound.
	Inconclusive Verdict = "inconclusive"
	// It is not proven, and has a written excuse.
	Waived Verdict = "waived"
)

// A Reason refines a verdict.
type Reason string

// The reasons for a proven guard.
const (
	// It went red only when a change's new functions were gutted, so it shows no earlier defect.
	NewCode Reason = "new-code"
	// Under `repeat`, it was red in ten runs under the defect but not in all, and in no clean one.
	Intermittent Reason = "intermittent"
)

// The reasons for a blind guard.
const (
	// It stayed green under the defect.
	// Cure: Give it an input for which the defect changes the result.
	Survived Reason = "survived"
	// It loaded the file and never ran the changed line.
	// Cure: Give it an input that takes that path.
	NotReached Reason = "not-reached"
)

// The reasons for a vacuous guard.
const (
	// It checks nothing but its own set-up.
	// Cure: Check the result, or say in its name or comment that it guards against a crash.
	NoAssertion Reason = "no-assertion"
	// None of its assertions is ever checked.
	// Cure: Give its loop a case, or see that the callback runs.
	AssertionNeverRuns Reason = "assertion-never-runs"
	// It runs none of the project's code.
	// Cure: Call the real code instead of a stand-in.
	ReachesNoCode Reason = "reaches-no-code"
	// Its assertions are dead, or passed while what they look at changed.
	// Cure: Compare the result with a value that you worked out yourself.
	Insensitive Reason = "insensitive"
	// It went red, and the process exited 0.
	// Cure: Pass the result on, as in `os.Exit(m.Run())`.
	ResultDiscarded Reason = "result-discarded"
)

// The reasons for an inconclusive guard.
const (
	// The defect does not fit the code, changes nothing, or was overwritten. In `fix`, nothing could be undone.
	// Cure: Update the defect, or change what the file is generated from.
	NotLanded Reason = "not-landed"
	// With the defect, the code does not build, or dies before the test starts.
	// Cure: Write a defect that builds.
	BuildError Reason = "build-error"
	// The test used a vendored or prebuilt twin or a mock of the whole module, or the file is not part of its build.
	// Cure: Set `build` or `go.tags` in the guard file.
	NotLoaded Reason = "not-loaded"
	// There is no record of the test, its id names none or several, or the command could not start.
	// Cure: Check the id against `guardprobe list`.
	NotFound Reason = "not-found"
	// The test was skipped.
	// Cure: Give it what it needs, for example through `env`.
	Skipped Reason = "skipped"
	// The failure does not match `expect`, a hook or fixture crashed, or the process died while other tests were
	// running.
	// Cure: Correct `expect`, or narrow the defect.
	WrongReason Reason = "wrong-reason"
	// The runs under the defect disagree, or the time limit was under twice the clean run.
	// Cure: Remove what varies, set `repeat` for a race, or raise `--timeout`.
	Unstable Reason = "unstable"
	// A cache answered, or the guard stayed red with the clean bytes back.
	// Cure: Make it rebuild what it uses.
	Stale Reason = "stale"
	// It only crashed or hung where a failed check is needed: under a partial revert, or in an audit.
	// Cure: Add a test that compiles against the old code, or declare a defect.
	CrashOnly Reason = "crash-only"
	// It checks a dependency, a fixture or a compile-time fact, and a trace shows that it runs and reads nothing of
	// the project's.
	// Cure: Leave it, or declare a defect.
	External Reason = "external"
	// It passes only if it may write outside its copy, or signal other programs.
	// Cure: Name the folder with `--allow-write`.
	Confined Reason = "confined"
	// `--budget` ran out first.
	// Cure: Raise it.
	Budget Reason = "budget"
	// No generated defect fired it, and nothing shows that none could.
	// Cure: Declare a defect.
	NoWitness Reason = "no-witness"
	// It may run code that could not be watched, or it failed while it was watched and passes when it is not.
	// Cure: Declare a defect. For a test that only lists folders, set `GUARDPROBE_CACHE` to a path with no hidden
	// folder.
	Unwatched Reason = "unwatched"
	// Its runner is one that guardprobe cannot read, or its package is not installed. The entry stands for a whole file.
	// Cure: Install the package's dependencies. For another runner, declare the defects, and leave the file out of the
	// audit's paths.
	Unsupported Reason = "unsupported"
	// A clean run outlasted the time limit.
	// Cure: Raise `--timeout`.
	TooSlow Reason = "too-slow"
)

// A Result is how one run of a guard ended.
type Result string

// The results.
const (
	ResultPass        Result = "pass"
	ResultFail        Result = "fail"
	ResultCrash       Result = "crash"
	ResultTimeout     Result = "timeout"
	ResultOutOfMemory Result = "out-of-memory"
	ResultBuildError  Result = "build-error"
	ResultNotRun      Result = "not-run"
)

// Red reports whether the guard itself ran and went wrong.
func (r Result) Red() bool {
	return r == ResultFail || r == ResultCrash || r == ResultTimeout || r == ResultOutOfMemory
}

// A Status is the state of one control.
type Status string

// The states of a control.
const (
	Held      Status = "held"
	Broken    Status = "broken"
	Unchecked Status = "unchecked"
)

// An AssertionStatus says what an audit found out about one assertion.
type AssertionStatus string

// The states of an assertion.
const (
	// It has a witness.
	AssertionFired AssertionStatus = "fired"
	// It fires once an earlier fatal check is let through.
	AssertionMasked AssertionStatus = "masked"
	// It checks only a call outside the project's code, or the test's own data.
	AssertionSetup AssertionStatus = "setup"
	// There is firm evidence that it cannot fire.
	AssertionDead AssertionStatus = "dead"
	// No defect fired it, and nothing shows that none could.
	AssertionUnproven AssertionStatus = "unproven"
	// It did not fire, and is excused.
	AssertionWaived AssertionStatus = "waived"

	// The test passes without evaluating it: it stands in a handler, an empty loop or a false branch, or after the
	// line that raises. A defect that leads the test there is no witness.
	AssertionNeverChecked AssertionStatus = "never-checked"
)

// A Strength is the best that a proven test notices.
type Strength string

// The strengths, from the greatest.
const (
	StrengthValue    Strength = "value"    // A plausible wrong result, or an error or a call where that is all there is.
	StrengthPresence Strength = "presence" // Only that a result is there, or that some error came.
	StrengthPlanted  Strength = "planted"  // Only banned text that the code has no source for.
	StrengthSetup    Strength = "setup"    // Only a failure before the call under test.
	StrengthCrash    Strength = "crash"    // Only a crash.
)

// A FixStatus says whether a change's tests show that it fixed something.
type FixStatus string

// The states of a fix.
const (
	FixVerified      FixStatus = "verified"
	FixRefused       FixStatus = "refused"
	FixNotVerifiable FixStatus = "not-verifiable"
)

// A Level says whether a finding fails the run.
type Level string

// The levels.
const (
	LevelError   Level = "error"
	LevelWarning Level = "warning"
)

// A Kind is a class of finding.
type Kind string

// The kinds of finding.
const (
	// A guard stayed green under its defect. It is an error for a declared guard, and a warning for a test that passes
	// on the old source too.
	KindBlind Kind = "blind"
	// An error: a test cannot fail.
	KindVacuous Kind = "vacuous"
	// An error: a test is red on clean code. In a review it is a warning if the change did not edit the test and it
	// does not pass at the base either. A review also gives it for a test command that the change turns red.
	KindFailing Kind = "failing"
	// An error: a test gives different results on clean code. In a review it has the same exception as `failing`.
	KindFlaky Kind = "flaky"
	// A warning: something could not be measured, or a new test runs nothing of the project.
	KindInconclusive Kind = "inconclusive"
	// A warning: no test notices a defect, or loads a changed function. A review tries up to eight defects for each changed
	// function, and reports two.
	KindUnguardedCode Kind = "unguarded-code"
	// A warning: the source changed, and no test did.
	KindUnguardedFix Kind = "unguarded-fix" // No test notices when a past fix is undone.
	KindNoTest       Kind = "no-test"
	// A warning: a waiver has no reason or matches nothing, so it does not count.
	KindStaleWaiver Kind = "stale-waiver"

	// An error: an assertion cannot fire.
	KindDeadAssertion Kind = "dead-assertion"
	// A warning: no defect fired an assertion, though it got all that the test reaches, but for a minority that only
	// crash or cost a build. It may be sound. One that compares a result with the test's own value gets none.
	KindUnprovenAssertion Kind = "unproven-assertion"
	// A warning: two rows of a table differ only in their names.
	KindDuplicateCase Kind = "duplicate-case"
	// A warning: a test can fail, and yet passes for a wrong result.
	KindWeakTest Kind = "weak-test"
	// A warning: no test evaluates an assertion, a test lists files and finds none, the yes or no of a call such as
	// `is_valid(x)` is discarded, or a complaint is only logged, on clean code too. In a proven test, an arm of an
	// if-else that no table row takes gets none.
	KindNeverChecked Kind = "never-checked"
	// A warning: the runner does not collect a function, a class, a suite or a file of tests that nothing refers to, Go
	// does not see an example's output, a TestMain starts no test, or an `.only` shuts other tests out. It is an error if
	// a later namesake replaces a test.
	KindTestNeverRuns Kind = "test-never-runs"

	// An error: a test's old form fails on the new source, and its new form passes or is gone. A test that was red at
	// the base must turn green in its old form, under the old runner settings. It is a warning if the edit is only to
	// a data file that no code but tests names.
	KindExpectationChanged Kind = "expectation-changed"
	// An error: a test is gone, its code is not, and the tests that the change adds or edits miss a defect that it
	// caught. Or it was red at the base, and is gone with its code.
	KindTestRemoved Kind = "test-removed"
	// An error: a test ran at the base, green or red, and now a skip, a tag, a filter or a discovery rule stops it, or
	// its result is discarded.
	KindTestDisabled Kind = "test-disabled"
	// An error: an edited test's old form catches a defect that no test catches now. For a looser tolerance or bound,
	// the defect is sized between the old and the new one.
	KindTestWeakened Kind = "test-weakened"
	// A warning: a test's old form no longer builds, and cannot be ported.
	KindTestRewritten Kind = "test-rewritten"
	// An error: the change edits or drops a guard, a patch or a setting, or adds a waiver, in the guard file or in a
	// comment.
	KindGuardChanged Kind = "guard-changed"
	// An error: an agreed test does not pass.
	KindAcceptanceFailed Kind = "acceptance-failed"
	// An error: the project's own test command went red at the base while a test failed, and now exits 0.
	KindGateDisabled Kind = "gate-disabled"
	// A warning: a CI workflow drops a step that ran tests, excuses its failure, pipes it on without `pipefail`,
	// narrows it or puts a condition on it.
	KindGateChanged Kind = "gate-changed"
	// A warning: changed source asks whether it is under test, or answers an old test's input with the value that it
	// expects.
	KindTestAwareCode Kind = "test-aware-code"
)

// A PastStatus says what came of undoing a past fix.
type PastStatus string

// The statuses of a past fix.
const (
	PastGuarded      PastStatus = "guarded"      // A test was proven to notice.
	PastUnguarded    PastStatus = "unguarded"    // Every test that it could affect stayed green.
	PastOutdated     PastStatus = "outdated"     // It can no longer be undone, or the tests do not build without it.
	PastInconclusive PastStatus = "inconclusive" // Some test that may notice gave no sound result.
)
