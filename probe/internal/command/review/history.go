package review

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// A suspect is a test of the base that passes on the subject's source, and that the change edited or removed.
type suspect struct {
	judge.History
	project *trial.Project // Where its old form runs.
	reaches []reach        // Of that form, and of those of its parts that run by themselves.
}

// compareWithBase runs the base's tests on the subject's source, and accounts for each that does not simply pass.
func (r *review) compareWithBase(ctx context.Context) error {
	forms, err := r.runOldForms(ctx, r.old)
	if err != nil {
		return err
	}
	if err := r.undoSettings(ctx, forms); err != nil {
		return err
	}
	if err := r.undoData(ctx, forms); err != nil {
		return err
	}
	if err := r.restoreValues(ctx, forms); err != nil {
		return err
	}
	r.forms = forms
	doubtful := slices.DeleteFunc(slices.Clone(r.old), func(test model.Test) bool {
		return r.now.Run(test.ID()).Passed() && forms[test.ID()].Passed()
	})
	r.before, err = r.RunGroups(ctx, r.change.Before, doubtful, session.Manner{})
	if err != nil {
		return err
	}
	answered := map[string]bool{} // The finding on a test stands for its subtests too.
	for _, test := range r.old {
		if answered[test.TopID()] {
			continue
		}
		h, err := r.historyOf(ctx, test, forms[test.ID()], r.before[test.ID()])
		if err != nil {
			return err
		}
		answered[test.TopID()], err = r.account(ctx, h, forms[test.ID()])
		if err != nil {
			return err
		}
	}
	return r.reportRed(ctx)
}

// successor returns what has become of a test: itself, or the one of its name that moved. That is in a file beside it
// or of its name, or is unchanged but for its values.
func (r *review) successor(test model.Test) *model.Test {
	if record := r.now[test.ID()]; record != nil {
		return &record.Guard.Test
	}
	for _, now := range r.affected {
		if now.Name != test.Name || r.atBase[now.ID()] {
			continue
		}
		isNear := path.Dir(now.File) == path.Dir(test.File) || path.Base(now.File) == path.Base(test.File)
		reading := r.change.Reading(test.File)
		if isNear || !r.touched[now.TopID()] || reading != nil && reading.AlikeButForValues(test, now) {
			return &now
		}
	}
	return nil
}

// historyOf gathers what is known of a test of the base. before is nil if it was not run there.
func (r *review) historyOf(
	ctx context.Context,
	test model.Test,
	form oldForm,
	before *model.Record,
) (judge.History, error) {
	h := judge.History{Old: test, Now: r.successor(test), Mixed: form.Run, OthersCame: len(r.chosen) > 0}
	if before != nil {
		h.Before, h.Beside = new(before.Baseline()), r.editsBeside(test, form)
	}
	present := r.chosen // Whatever the change adds may have taken the place of a test that is gone.
	if h.Now != nil {
		h.After, h.Touched = r.now.Run(h.Now.ID()), r.touched[h.Now.TopID()]
		present = []model.Test{*h.Now}
	}
	if h.After.Result.Red() && h.Mixed.Result.Red() && len(r.change.TestSide) > 0 {
		record, err := r.examine(ctx, *h.Now) // Other tests that the change edits may make it green among them.
		if err != nil {
			return h, err
		}
		if record.Sound() && record.Guard.Company > model.Group {
			h.After = record.Baseline()
		}
	}
	if before == nil && !h.Touched && (len(r.change.TestSide) == 0 || form.isSame || test.Holder != "") {
		return h, nil
	}
	err := r.change.Read(ctx, []model.Test{test}, present)
	reading := r.change.Reading(test.File)
	if err != nil || reading == nil {
		return h, err
	}
	h.Touched = h.Touched || h.Now != nil && reading.LostPart(test, *h.Now)
	if before == nil && !h.Touched {
		return h, nil
	}
	h.KeepsSkips = h.Now != nil && reading.KeepsSkips(test, *h.Now)
	h.KeepsRest = h.KeepsSkips && reading.OnlyInImports(test, *h.Now)
	if h.Now != nil && test.Holder == "" && h.After.Result != report.ResultNotRun {
		stopsStarting := h.Touched && h.After.Unbuilt() && !r.before.Run(test.ID()).Unbuilt()
		if stopsStarting || reading.GainsSkip(test, *h.Now) {
			r.skippers = append(r.skippers, *h.Now)
		}
	}
	h.CodeIsGone = reading.Gone.NeededBy(reading.Base, test, reading.Added)
	h.Ported, h.Doubted, h.OldSettings = form.ported, form.isDoubted, form.oldSettings
	h.StillWritten = h.Now == nil && reading.StillWritten(test) && !r.runsUnderAnotherName(reading, test)
	h.OnlyGrew = h.Now != nil && reading.OnlyGrew(test, *h.Now)
	if form.ported && h.Now != nil && h.Mixed.Passed() {
		if h.OnlyGrew, err = r.onlyPorted(ctx, form.project, test, *h.Now); err != nil {
			return h, err
		}
	}
	if data := reading.DataBeside(test); h.OnlyGrew && h.Touched && h.Mixed.Passed() && test.Holder == "" && len(data) > 0 {
		reads, err := r.mayRead(ctx, form.project, test, data)
		if err != nil {
			return h, err
		}
		h.OnlyGrew = !reads
	}
	if h.Mixed.Unbuilt() {
		pairing := outline.Pairing{Old: test, Now: *cmp.Or(h.Now, &model.Test{})}
		h.LostValues = reading.LostValues(pairing, reading.Gone)
	}
	h.Edit = reading.Base.Fingerprint(test)
	for _, now := range present {
		h.Edit += reading.Now.Fingerprint(now)
	}
	return h, ctx.Err()
}

// editsBeside returns the changed files without tests that may have changed a test whose own file is as it was.
func (r *review) editsBeside(test model.Test, form oldForm) []string {
	if slices.Contains(r.change.TestSide, test.File) {
		return nil
	}
	files := slices.DeleteFunc(slices.Clone(r.change.TestSide), func(file string) bool {
		return slices.ContainsFunc(r.affected, func(other model.Test) bool { return other.File == file })
	})
	if form.oldSettings {
		files = append(files, r.files.Settings(test.File)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// runsUnderAnotherName reports whether a test that is gone by its id lives on in another class or group of its file.
func (r *review) runsUnderAnotherName(reading *session.Reading, test model.Test) bool {
	return slices.ContainsFunc(r.affected, func(now model.Test) bool {
		return now.File == test.File && !r.atBase[now.ID()] && reading.SameTitle(test, now)
	})
}

// account measures what the judge still needs to know of a test, and returns whether that has a finding.
func (r *review) account(ctx context.Context, h judge.History, form oldForm) (answered bool, err error) {
	mixed := form.project
	switch r.Report.Account(h) {
	case judge.Disagrees:
		if r.onlyRetargets(h) {
			return true, nil
		}
		if excused, err := r.onlyReadsOtherTests(ctx, h); err != nil || excused {
			return false, err
		}
		record, err := baseline(ctx, mixed, *cmp.Or(form.movedTo, &h.Old))
		if err != nil || r.Report.Disagreement(h, record) {
			return true, err
		}
		if !record.Sound() || form.movedTo != nil {
			r.Report.Unmeasured(h.Old, "it gives no steady result on the new source")
		} else if h.Old.Holder == "" && (h.Now == nil || h.Touched) {
			r.suspects = append(r.suspects, suspect{History: h, project: mixed})
		}
	case judge.IsItAsStrong:
		r.suspects = append(r.suspects, suspect{History: h, project: mixed})
	case judge.Answered:
		return true, nil
	}
	return false, nil
}

// onlyRetargets reports a test that passed at the base, and whose only edit has a patch follow an import.
func (r *review) onlyRetargets(h judge.History) bool {
	reading := r.change.Reading(h.Old.File)
	wasSound := h.Before != nil && h.Before.Passed() && !h.OldSettings
	return wasSound && reading != nil && h.Now != nil && reading.OnlyRetargets(h.Old, *h.Now)
}

// onlyReadsOtherTests reports whether a test that the change did not touch is red only beside the old source of other
// tests. That source is not its expectation. It runs alone, so that no other test can pave its way.
func (r *review) onlyReadsOtherTests(ctx context.Context, h judge.History) (bool, error) {
	if h.Now == nil || h.Touched || h.OldSettings {
		return false, nil
	}
	holdTests := map[string]bool{}
	for _, test := range slices.Concat(r.old, r.affected) {
		holdTests[test.File] = test.File != h.Old.File
	}
	overlay, err := r.ofBase(lang.Where(r.change.TestSide, func(file string) bool { return !holdTests[file] }))
	if err != nil || len(overlay) == len(r.change.TestSide) {
		return false, err
	}
	record, err := baseline(ctx, r.Project(r.subject, overlay...), h.Old)
	return err == nil && record.Sound() && record.Guard.Company == model.Nobody, err
}
