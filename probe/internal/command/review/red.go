package review

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// reportRed reports the affected tests that are amiss on the subject. A finding on a test stands for its subtests, and
// an error that keeps several tests from building is reported once.
func (r *review) reportRed(ctx context.Context) error {
	told, buildErrors := map[string]bool{}, map[string]bool{}
	for _, test := range r.affected {
		run := r.now.Run(test.ID())
		if !judge.IsAmiss(run) || told[test.TopID()] || run.Unbuilt() && buildErrors[run.Output] {
			continue
		}
		told[test.TopID()] = true
		record, err := r.examineRed(ctx, test)
		if err != nil {
			return err
		}
		if record == nil {
			continue
		}
		policy := judge.Policy{Waiver: r.waivers.Reason(record.Guard), FindingOnly: r.entered[test.ID()]}
		r.entered[test.ID()] = true
		fails := r.Report.Red(r.change.Now.Tree, record, r.before.Run(test.ID()), policy)
		buildErrors[run.Output] = fails && run.Unbuilt()
	}
	return nil
}

// examineRed returns the record by which a test that was amiss in its group is judged. It is nil if that was not borne
// out, or if the test's own audit will show it.
func (r *review) examineRed(ctx context.Context, test model.Test) (*model.Record, error) {
	alone, err := r.examine(ctx, test)
	if err != nil {
		return nil, err
	}
	isAudited := slices.ContainsFunc(r.chosen, func(chosen model.Test) bool { return chosen.TopID() == test.TopID() })
	switch {
	case alone.Sound() && alone.Guard.Company >= model.Group, !alone.Sound() && isAudited:
		return nil, nil
	case !alone.Sound():
		return alone, nil
	}
	// It is green alone, so it is judged by two runs among its neighbours, with nothing else running.
	among := &model.Record{Guard: alone.Guard}
	if first := r.now.Run(test.ID()); !first.Crowded {
		among.AddClean(first)
	}
	for len(among.Clean()) < 2 {
		again, err := r.RunGroups(ctx, r.change.Now, []model.Test{test}, session.Manner{})
		if err != nil {
			return nil, err
		}
		among.AddClean(again.Run(test.ID()))
	}
	if among.Sound() {
		return nil, nil
	}
	return among, nil
}

// examine runs a test of the subject with care, once.
func (r *review) examine(ctx context.Context, test model.Test) (record *model.Record, err error) {
	if r.examined[test.ID()] == nil {
		r.examined[test.ID()], err = baseline(ctx, r.change.Now, test)
	}
	return r.examined[test.ID()], err
}
