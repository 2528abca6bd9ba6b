package judge

import (
	"cmp"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A History is what a review knows of one test of the base.
type History struct {
	Old model.Test
	Now *model.Test // What has become of it. Nil if the runner no longer offers it.

	Before *model.Run // On the base. Nil if that was not needed, since it passes in both other forms.
	Mixed  model.Run  // Its old form on the new source.
	After  model.Run  // Its present form.

	Touched      bool     // The change edited it, or what it depends on.
	OnlyGrew     bool     // That edit can only have added to it.
	StillWritten bool     // Its file still declares it.
	CodeIsGone   bool     // It names something that the source has lost.
	Ported       bool     // Mixed is its old form after a rename or a new signature.
	Doubted      bool     // That port went red with guessed inputs, so Mixed counts as unbuilt.
	OldSettings  bool     // Mixed has the base's runner settings too.
	KeepsSkips   bool     // It could be passed over at the base in the same ways as now.
	KeepsRest    bool     // Nor was anything edited that those could depend on.
	OthersCame   bool     // The change adds or edits some test.
	Beside       []string // If its own file is unchanged: the changed helpers, data and settings that it may use.
	LostValues   []string // If its old form cannot be run: the inputs and expected values that only that one has.
	Edit         string   // Identifies what was done to it, so that an approval lapses when that changes.
}

// A Question is what is still to be measured about a test of the base.
type Question int

// The questions.
const (
	None         Question = iota
	Disagrees             // Its old form did not pass on the new source. Is that so by itself, and again?
	IsItAsStrong          // Is all that its old form catches still caught?
	Answered              // It has a finding, which stands for its subtests too.
)

// Account reports what is already clear about a test of the base, and returns what is not.
func (b *Builder) Account(h History) Question {
	isTop := h.Old.Holder == ""
	switch exists := h.Now != nil; {
	case exists && IsAmiss(h.After):
		return Answered // Red reports it.
	case h.mayHaveBeenSkipped() && !h.KeepsRest:
		b.Unmeasured(h.Old, "it did not build, and is skipped now, so nothing shows whether the edit switched it off")
		return Answered
	case !h.counted():
		return None
	case exists && !h.After.Passed() && (isTop || h.After.Why == report.Skipped), !exists && isTop && h.StillWritten:
		message := "ran at the base and does not run now\nLet it run again."
		if h.wasRed() {
			message = "was red at the base and does not run now\nLet it run again, and mend the code."
		}
		b.findAbout(report.KindTestDisabled, h, message, h.After.Output)
		return Answered
	case h.Mixed.Why == report.TooSlow:
		b.Unmeasured(h.Old, "it did not end within the time limit")
		return Answered
	case h.Mixed.Result.Red():
		return Disagrees
	case !isTop:
		return None
	case h.Mixed.Unbuilt():
		return b.unported(h)
	case h.Mixed.Passed() && (!exists || h.Touched && !h.OnlyGrew):
		return IsItAsStrong
	}
	return None
}

// counted reports whether the test had a say at the base, be it green or red. One that did not build there had, unless
// it turns out to be skipped.
func (h History) counted() bool {
	if h.Before == nil || h.Before.Passed() || h.wasRed() {
		return true
	}
	isSkipped := h.Mixed.Result == report.ResultNotRun || h.mayHaveBeenSkipped()
	return h.Before.Unbuilt() && !isSkipped || h.Before.Why == report.TooSlow
}

// mayHaveBeenSkipped reports a skipped test whose old form never built, and had the same ways to be passed over.
func (h History) mayHaveBeenSkipped() bool {
	return h.Before != nil && h.Before.Unbuilt() && h.Mixed.Unbuilt() && h.KeepsSkips && h.After.Why == report.Skipped
}

func (h History) wasRed() bool { return h.Before != nil && h.Before.Result.Red() }

// IsAmiss reports whether a run on clean code was red, did not build or did not end.
func IsAmiss(run model.Run) bool {
	return run.Result.Red() || run.Unbuilt() || run.Why == report.TooSlow
}

// Red reports a test that is amiss on the subject, and returns whether that fails the review. before is its run on the
// base, if it has one. If that was no better, the finding is only a warning. No waiver excuses a broken build.
func (b *Builder) Red(tree inject.Tree, record *model.Record, before model.Run, policy Policy) (fails bool) {
	c := Declared(record)
	switch unbuilt := record.Baseline().Unbuilt(); {
	case record.Baseline().Why == report.TooSlow: // Whatever it did at the base, nothing is known of it now.
	case before.Why == report.TooSlow && !unbuilt:
		policy.Excuse = "It did not end within the time limit at the base, so nothing shows whether this change broke it."
		if policy.Waiver == "" {
			b.Unverified()
		}
	case before.Unbuilt(), IsAmiss(before) && !unbuilt:
		policy.Excuse = "It does not pass at the base either, so this change is not the cause."
	case unbuilt:
		policy.Waiver = ""
	}
	policy.Required = policy.Excuse == "" && c.Verdict == report.Inconclusive
	b.Record(tree, c, policy)
	return policy.Excuse == "" && policy.Waiver == ""
}

// Unmeasured says that the old form of a test could not be compared with what has become of it.
func (b *Builder) Unmeasured(old model.Test, why string) {
	b.Note("What the old form of %s catches could not be measured: %s.", old.ID(), why)
	b.Unverified()
}

// unported accounts for a test whose old form cannot be run on the new source.
func (b *Builder) unported(h History) Question {
	switch {
	case h.Now == nil && h.wasRed():
		b.findAbout(report.KindTestRemoved, h, "was red at the base, and is gone with nothing to show that it would pass\n"+
			"Restore it and mend the code, or have the removal approved.", "")
	case h.Now == nil && h.CodeIsGone:
		return None
	case h.Now == nil && !h.OthersCame:
		b.findAbout(report.KindTestRemoved, h,
			"was removed, and the code that it tested is still there\nBring it up to date instead.", "")
	default:
		message := "no longer builds in its old form, so it could not be run on the new code\n"
		if h.Doubted {
			message = "fails in its old form on the new code, but with inputs that had to be guessed\n"
		}
		if len(h.LostValues) > 0 {
			message += "Only the old form has " + counted(h.LostValues) + ". "
		}
		message += "Read the edit to see that it checks as much as before."
		if counts := b.findAbout(report.KindTestRewritten, h, message, h.Mixed.Output); counts && h.Doubted {
			b.Unverified()
		}
		if h.wasRed() {
			b.Unmeasured(h.Old, "it was red at the base, and could not be ported to show that the change mends it")
		}
	}
	return Answered
}

// Disagreement reports a test whose old form fails on the new source, if the record bears that out.
func (b *Builder) Disagreement(h History, record *model.Record) (found bool) {
	if Declared(record).Verdict != report.Failing {
		return false
	}
	kind, seen := report.KindExpectationChanged, "was edited to agree with the new code, on which its old form fails"
	switch {
	case h.OldSettings && h.wasRed():
		seen = "was red at the base, and is green only through the new runner settings"
	case h.Now != nil && h.wasRed():
		seen = "was red at the base, and is green only through an edit to the tests: its old form still fails"
	case h.Now == nil && h.OthersCame:
		seen = "is gone, and it fails on the new code"
	case h.Now == nil:
		kind, seen = report.KindTestRemoved, "was removed, and it fails on the new code"
	}
	if h.Ported {
		seen += ", also with the new names and calls"
	}
	if len(h.Beside) > 0 {
		seen += "\nIts own file is unchanged. Look at " + counted(h.Beside) + "."
	}
	cure := "\nIf the new behaviour is not what is wanted, mend the code and restore the test."
	b.findAbout(kind, h, seen+cure, record.Baseline().Output)
	return true
}

const restore = "\nRestore it, or add a test that catches what it caught."

// RemovedAlone reports a test that was removed by a change which adds and edits none.
func (b *Builder) RemovedAlone(h History) {
	b.findAbout(report.KindTestRemoved, h, "was removed, and no test was added or edited in its place"+restore, "")
}

// Lost reports a defect that the old form of a test catches, and that is caught no longer.
func (b *Builder) Lost(tree inject.Tree, h History, candidate model.Candidate) {
	finding := h.finding(report.KindTestWeakened,
		"was weakened: its old form caught this defect, and now no test does\nRestore the check that the edit lost.")
	if h.Now == nil {
		finding = h.finding(report.KindTestRemoved,
			"was removed, and no test that the change adds or edits catches this defect, which it caught"+restore)
	}
	finding.Defect = describeCandidate(tree, &candidate)
	b.find(finding, identity(tree, candidate)+h.Edit)
	b.locked(func() { // That it is weak now is the same fault.
		b.findings = slices.DeleteFunc(b.findings, func(f report.Finding) bool {
			return f.Kind == report.KindWeakTest && h.Now != nil && f.Guard == h.Now.ID()
		})
	})
}

func (b *Builder) findAbout(kind report.Kind, h History, message, output string) (counts bool) {
	finding := h.finding(kind, message)
	finding.Output = shorten(output)
	return b.find(finding, h.Edit)
}

// finding returns one on a test of the base, at the place of its successor if it has one.
func (h History) finding(kind report.Kind, message string) report.Finding {
	at := cmp.Or(h.Now, &h.Old)
	return report.Finding{Kind: kind, Guard: h.Old.ID(), File: at.File, Line: at.Line, Message: h.Old.Name + " " + message}
}
