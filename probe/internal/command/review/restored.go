package review

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/report"
)

// restoreValues takes the tests whose old form could not be run or ported, and runs their new form with the old inputs
// and expected values. If a check fails there, that run stands for the old form.
func (r *review) restoreValues(ctx context.Context, forms map[string]oldForm) error {
	pairings := map[*session.Reading][]outline.Pairing{}
	for _, test := range r.old {
		form, now, reading := forms[test.ID()], r.successor(test), r.change.Reading(test.File)
		isOpen := form.Unbuilt() || form.ported && form.Result.Red()
		if !isOpen || reading == nil || now == nil || !r.now.IsGreen(now.ID()) || r.hasRivals(test, *now) {
			continue
		}
		pairing := outline.Pairing{Old: test, Now: *now}
		if err := r.change.Read(ctx, nil, []model.Test{pairing.Now}); err != nil {
			return err
		}
		if form.Unbuilt() || reading.Unwraps(pairing, reading.Gone, reading.Added) {
			pairings[reading] = append(pairings[reading], pairing)
		}
	}
	for reading, pairs := range pairings {
		if err := r.runRestored(ctx, reading, pairs, forms); err != nil {
			return err
		}
	}
	return nil
}

// hasRivals reports a successor in another file that is only one of several new tests of its name.
func (r *review) hasRivals(old, now model.Test) bool {
	return old.ID() != now.ID() && slices.ContainsFunc(r.affected, func(other model.Test) bool {
		return other.Name == now.Name && other.ID() != now.ID() && !r.atBase[other.ID()]
	})
}

func (r *review) runRestored(
	ctx context.Context, reading *session.Reading, pairings []outline.Pairing, forms map[string]oldForm,
) error {
	files, tests := reading.Restore(pairings, reading.Gone, reading.Added)
	data, err := r.ofBase(lang.Where(reading.Data, func(file string) bool {
		_, existed := r.base.Mode(file)
		return existed
	}))
	if err != nil {
		return err
	}
	project := r.Project(r.subject, laidOver(data, files)...)
	results, err := r.RunGroups(ctx, project, tests, session.Manner{Lacks: r.tripsOverAnyName, Like: r.now})
	for _, pairing := range pairings {
		id, now := pairing.Old.ID(), pairing.Now.ID()
		switch form, run := forms[id], results.Run(now); {
		case results[now] == nil || run.Passed(): // A port that is red has then only kept the old use of a result.
			form.Result = report.ResultBuildError
			forms[id] = form
		case run.Result == report.ResultFail, run.Result.Red() && form.Result.Red():
			form = oldForm{Run: run, project: project, ported: true}
			if id != now {
				form.movedTo = &pairing.Now
			}
			forms[id] = form
		}
	}
	return err
}
