package review

import (
	"context"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// A suspect is a test of the base that passes on the subject's source, and that the change edited or removed.
type suspect struct {
	judge.History
	project *trial.Project // Where its old form runs.
}

// compareWithBase runs the base's tests on the subject's source, and accounts for each that does not simply pass.
func (r *review) compareWithBase(ctx context.Context) (err error) {
	r.old, err = r.affectedIn(ctx, r.change.Before)
	if err != nil {
		return err
	}
	r.atBase = map[string]bool{}
	for _, test := range r.old {
		r.atBase[test.ID()] = true
	}
	forms, err := r.runOldForms(ctx, r.old)
	if err != nil {
		return err
	}
	doubtful := slices.DeleteFunc(slices.Clone(r.old), func(test model.Test) bool {
		return r.now.Run(test.ID()).Passed() && forms[test.ID()].Passed()
	})
	before, err := r.RunGroups(ctx, r.change.Before, doubtful, session.Manner{})
	if err != nil {
		return err
	}
	answered := map[string]bool{} // The finding on a test stands for its subtests too.
	for _, test := range r.old {
		if answered[test.TopID()] {
			continue
		}
		h, err := r.historyOf(ctx, test, forms[test.ID()], before[test.ID()])
		if err != nil {
			return err
		}
		answered[test.TopID()], err = r.account(ctx, h, forms[test.ID()].project)
		if err != nil {
			return err
		}
	}
	return r.reportRed(ctx, before)
}

// successor returns what has become of a test: itself, or the one of its name that moved, either to a file
// beside it or unchanged.
func (r *review) successor(test model.Test) *model.Test {
	if record := r.now[test.ID()]; record != nil {
		return &record.Guard.Test
	}
	for _, now := range r.affected {
		isNear := path.Dir(now.File) == path.Dir(test.File) || path.Base(now.File) == path.Base(test.File)
		if now.Name == test.Name && (isNear || !r.touched[now.TopID()]) && !r.atBase[now.ID()] {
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
		h.Before = new(before.Baseline())
	}
	present := r.chosen // Whatever the change adds may have taken the place of a test that is gone.
	if h.Now != nil {
		h.After, h.Touched = r.now.Run(h.Now.ID()), r.touched[h.Now.TopID()]
		present = []model.Test{*h.Now}
	}
	if before == nil && !h.Touched {
		return h, nil
	}
	err := r.change.Read(ctx, []model.Test{test}, present)
	reading := r.change.Reading(test.File)
	if err != nil || reading == nil {
		return h, err
	}
	h.CodeIsGone = reading.Gone.UsedBy(reading.Base, test)
	h.Ported = form.ported && h.CodeIsGone
	h.StillWritten = h.Now == nil && reading.StillWritten(test) && !r.runsUnderAnotherName(reading, test)
	h.OnlyGrew = h.Now != nil && reading.OnlyGrew(test, *h.Now)
	h.Edit = reading.Base.Fingerprint(test)
	for _, now := range present {
		h.Edit += reading.Now.Fingerprint(now)
	}
	return h, nil
}

// runsUnderAnotherName reports whether a test that is gone by its id lives on in another class or group of its file.
func (r *review) runsUnderAnotherName(reading *session.Reading, test model.Test) bool {
	return slices.ContainsFunc(r.affected, func(now model.Test) bool {
		return now.File == test.File && !r.atBase[now.ID()] && reading.SameTitle(test, now)
	})
}

// account measures what the judge still needs to know of a test, and returns whether that has a finding.
// mixed is where its old form runs.
func (r *review) account(ctx context.Context, h judge.History, mixed *trial.Project) (answered bool, err error) {
	switch r.Report.Account(h) {
	case judge.Disagrees:
		record, err := baseline(ctx, mixed, h.Old)
		if err != nil || r.Report.Disagreement(h, record) {
			return true, err
		}
		if !record.Sound() {
			r.Report.Unmeasured(h.Old, "it gives no steady result on the new source")
		} else if h.Old.Holder == "" && (h.Now == nil || h.Touched) {
			r.suspects = append(r.suspects, suspect{h, mixed})
		}
	case judge.IsItAsStrong:
		r.suspects = append(r.suspects, suspect{h, mixed})
	case judge.Answered:
		return true, nil
	}
	return false, nil
}
