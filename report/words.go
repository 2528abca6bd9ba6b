package report

// A Verdict says what the evidence shows about a guard.
type Verdict string

// The verdicts.
const (
	Proven       Verdict = "proven"       // Green, red under the defect, green again.
	Blind        Verdict = "blind"        // Stayed green under a named defect.
	Vacuous      Verdict = "vacuous"      // Nothing that it checks can go wrong.
	Failing      Verdict = "failing"      // Red on the clean subject.
	Flaky        Verdict = "flaky"        // Different results on clean bytes.
	Inconclusive Verdict = "inconclusive" // The experiment was not sound.
	Waived       Verdict = "waived"       // Excused, with a written reason.
)

// A Reason refines a verdict.
type Reason string

// The reasons for a proven guard.
const (
	NewCode      Reason = "new-code"     // It shows no earlier defect.
	Intermittent Reason = "intermittent" // It was red in only some runs under the defect, and in no clean one.
)

// The reasons for a blind guard.
const (
	Survived   Reason = "survived"
	NotReached Reason = "not-reached"
)

// The reasons for a vacuous guard.
const (
	NoAssertion        Reason = "no-assertion"
	AssertionNeverRuns Reason = "assertion-never-runs"
	ReachesNoCode      Reason = "reaches-no-code"
	Insensitive        Reason = "insensitive"
	ResultDiscarded    Reason = "result-discarded"
)

// The reasons for an inconclusive guard.
const (
	NotLanded   Reason = "not-landed"
	BuildError  Reason = "build-error"
	NotLoaded   Reason = "not-loaded"
	NotFound    Reason = "not-found"
	Skipped     Reason = "skipped"
	WrongReason Reason = "wrong-reason"
	Unstable    Reason = "unstable"
	Stale       Reason = "stale"
	CrashOnly   Reason = "crash-only"
	External    Reason = "external"
	Confined    Reason = "confined"
	Budget      Reason = "budget"
	NoWitness   Reason = "no-witness"
	Unwatched   Reason = "unwatched"
	Unsupported Reason = "unsupported"
	TooSlow     Reason = "too-slow"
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
	AssertionFired    AssertionStatus = "fired"    // It has a witness.
	AssertionMasked   AssertionStatus = "masked"   // It fires once an earlier fatal check is let through.
	AssertionSetup    AssertionStatus = "setup"    // It checks only a call outside the guarded code.
	AssertionDead     AssertionStatus = "dead"     // There is firm evidence that it can't fire.
	AssertionUnproven AssertionStatus = "unproven" // No defect fired it, and nothing shows that none could.
	AssertionWaived   AssertionStatus = "waived"   // It did not fire, and is excused.

	AssertionNeverChecked AssertionStatus = "never-checked" // The test passes without evaluating it.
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
	KindBlind         Kind = "blind"
	KindVacuous       Kind = "vacuous"
	KindFailing       Kind = "failing"
	KindFlaky         Kind = "flaky"
	KindInconclusive  Kind = "inconclusive"
	KindUnguardedCode Kind = "unguarded-code"
	KindNoTest        Kind = "no-test"
	KindStaleWaiver   Kind = "stale-waiver"

	KindDeadAssertion     Kind = "dead-assertion"
	KindUnprovenAssertion Kind = "unproven-assertion"
	KindDuplicateCase     Kind = "duplicate-case"
	KindWeakTest          Kind = "weak-test"
	KindNeverChecked      Kind = "never-checked"
	KindTestNeverRuns     Kind = "test-never-runs"

	KindExpectationChanged Kind = "expectation-changed"
	KindTestRemoved        Kind = "test-removed"
	KindTestDisabled       Kind = "test-disabled"
	KindTestWeakened       Kind = "test-weakened"
	KindTestRewritten      Kind = "test-rewritten"
	KindGuardChanged       Kind = "guard-changed"
	KindAcceptanceFailed   Kind = "acceptance-failed"
	KindGateDisabled       Kind = "gate-disabled"
	KindGateChanged        Kind = "gate-changed"
	KindTestAwareCode      Kind = "test-aware-code"
)
