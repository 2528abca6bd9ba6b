package review

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// mostHalvings bounds the search between a move that both forms of a test allow, and one that both notice.
const mostHalvings = 6

// A lossCheck asks whether one suspect's old form catches a defect that is caught no longer. Any test may stand in for
// an edited one, but only one that the change added or edited stands in for one that it removed.
type lossCheck struct {
	*review
	suspect
	heirs [][]*model.Record // The green tests that may stand in, group by group. Nil until they are needed.
	doubt string            // Why some defect could not be settled.
}

// settleCatches reports the tests whose catches are lost.
func (r *review) settleCatches(ctx context.Context, all catches, byTouched, byAny judge.Fates) error {
	for i, s := range r.suspects {
		fates := byAny
		if s.Now == nil {
			fates = byTouched
		}
		if s.Now == nil && !s.OthersCame {
			r.Report.RemovedAlone(s.History)
			continue
		}
		open := lang.Where(all, func(c *catch) bool { return c.suspect == i && fates[c.now] != judge.Caught })
		lost, err := borneOut(ctx, s.project, open)
		if err != nil {
			return err
		}
		if err := (&lossCheck{review: r, suspect: s}).settle(ctx, lost); err != nil {
			return err
		}
	}
	return nil
}

// settle reports the first defect that turns out to be lost: one of those given, or a small move of a result.
func (l *lossCheck) settle(ctx context.Context, lost []model.Candidate) error {
	for i, candidate := range lost {
		if i == mostWritten && !l.budget.Limited() {
			l.doubt = "too many of its defects need a build each. With --budget, as many get one as the time allows"
			break
		}
		if found, err := l.confirm(ctx, candidate); err != nil || found {
			return err
		}
	}
	if found, err := l.tryNudges(ctx); err != nil || found {
		return err
	}
	if l.doubt != "" {
		l.Report.Unmeasured(l.Old, l.doubt)
	}
	return nil
}

// tryNudges looks for a defect sized between an old tolerance or bound and a new one.
func (l *lossCheck) tryNudges(ctx context.Context) (found bool, err error) {
	reading := l.change.Reading(l.Old.File)
	successors := lang.Where(l.chosen, func(test model.Test) bool { return test.Group == l.Old.Group })
	if l.Now != nil {
		successors = []model.Test{*l.Now}
	}
	if reading == nil || len(successors) == 0 {
		return false, nil
	}
	for _, reach := range l.reaches {
		leads := lang.Where(reach.leads, func(lead model.Lead) bool { return l.change.Reading(lead.File) == reading })
		var files []model.Test
		for _, lead := range leads[:min(len(leads), mostWritten)] {
			files = append(files, model.Test{File: lead.File})
		}
		if err := l.change.Read(ctx, nil, files); err != nil {
			return false, err
		}
		whole := *reach.profile
		whole.Test = l.Old // The edit is read in the base's own text, which a port has moved.
		for _, nudge := range reading.Nudges(&whole, successors, leads) {
			if found, err := l.climb(ctx, nudge, successors); err != nil || found {
				return found, err
			}
		}
	}
	return false, nil
}

// climb tries ever larger moves of one result, until the new form notices one or the old form alone does. If both
// allowed the move before that, it looks between the two.
func (l *lossCheck) climb(ctx context.Context, nudge outline.Nudge, successors []model.Test) (bool, error) {
	var allowed, noticed float64
	for i := range len(nudge.Amounts) + mostHalvings {
		amount, exists := outline.Halfway(allowed, noticed)
		if noticed == 0 && i < len(nudge.Amounts) {
			amount = nudge.Amounts[i]
		} else if !exists || allowed == 0 {
			break
		}
		candidate := model.Candidate{Mutant: nudge.By(amount), Written: true}
		fate, err := l.follow(ctx, l.now.Green(l.change.Now, successors), candidate)
		if err != nil || fate != judge.Survived && fate != judge.Caught {
			return false, err
		}
		if fate == judge.Caught {
			noticed = amount
			continue
		}
		old, err := under(ctx, l.project, &model.Record{Guard: model.Guard{Test: l.Old}}, candidate)
		if err != nil {
			return false, err
		}
		if old.Result == report.ResultFail {
			return l.confirm(ctx, candidate)
		}
		allowed = amount
	}
	return false, nil
}

// confirm makes sure of a loss with the defect written out, and reports it: the tests that should have taken over stay
// green, and the old form is proven by it.
func (l *lossCheck) confirm(ctx context.Context, candidate model.Candidate) (bool, error) {
	if err := l.findHeirs(ctx); err != nil {
		return false, err
	}
	fate, err := l.follow(ctx, l.heirs, candidate)
	if err != nil || fate == judge.Caught {
		return false, err
	}
	clean, err := baselineOf(ctx, l.project, model.Guard{Test: l.Old, Confined: true})
	if err != nil || !clean.Sound() {
		l.doubt = "it gives no steady result on the new source"
		return false, err
	}
	defect := written(candidate)
	defect.AssertionOnly = true
	err = l.project.With(ctx, func(w *trial.Worker) error {
		return w.Try(ctx, clean, trial.Attempt{Defect: defect, Effort: model.Patient})
	})
	switch c := judge.Declared(clean); {
	case err != nil:
		return false, err
	case c.Verdict == report.Flaky || c.Reason == report.Unstable:
		l.doubt = "it gives no steady result under a defect"
	case c.Verdict == report.Proven && fate == judge.Unknown:
		l.doubt = "the tests that should take its place give no steady result under a defect"
	case c.Verdict == report.Proven:
		l.Report.Lost(l.project.Tree, l.History, candidate)
		return true, nil
	}
	return false, nil
}

func (l *lossCheck) findHeirs(ctx context.Context) error {
	if l.heirs != nil {
		return nil
	}
	tests := slices.DeleteFunc(slices.Clone(l.affected), func(test model.Test) bool {
		return l.Now == nil && !l.touched[test.TopID()]
	})
	green, err := l.RunGroups(ctx, l.change.Now, tests, session.Manner{Confined: true})
	l.heirs = green.Green(l.change.Now, tests)
	return err
}

func (l *lossCheck) follow(ctx context.Context, groups [][]*model.Record, c model.Candidate) (judge.Fate, error) {
	var fate judge.Fate
	err := l.change.Now.With(ctx, func(w *trial.Worker) (err error) {
		fate, err = session.Follow(ctx, w, groups, written(c))
		return err
	})
	return fate, err
}
