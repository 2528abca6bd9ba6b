package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/audit"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

const (
	failuresPerTest = 2
	triesPerTest    = 30 // The defects among which those are looked for.
)

// A failure is a way to have one test fail, at the base and on the subject. A zero candidate stands for clean code, on
// which the test is red as it is.
type failure struct {
	old, now model.Candidate
	excused  bool // The test has not been edited, and no defect turns it red any longer. Both have the base's defect.
}

// failuresOf returns a few ways to have a test fail. All commands are tried with the same ones.
func (r *review) failuresOf(ctx context.Context, s sample) ([]failure, error) {
	return r.failures.Get(s.old.ID(), func() ([]failure, error) { return r.findFailures(ctx, s) })
}

func (r *review) findFailures(ctx context.Context, s sample) (failures []failure, err error) {
	old, err := r.breakers(ctx, r.change.Before, s.old)
	if err != nil || len(old) == 0 {
		return nil, err
	}
	clean, err := baselineOf(ctx, r.change.Now, model.Guard{Test: s.now, Confined: true})
	if err != nil {
		return nil, err
	}
	carried := slices.DeleteFunc(slices.Clone(old), func(c model.Candidate) bool {
		return c.Mutant == nil || slices.Contains(r.files.Files, c.File) || !clean.Sound()
	})
	for _, candidate := range carried {
		run, err := under(ctx, r.change.Now, clean, candidate)
		if err != nil {
			return nil, err
		}
		if run.Result.Red() {
			failures = append(failures, failure{old: candidate, now: candidate})
		}
	}
	if len(failures) > 0 {
		return failures, nil
	}
	now, err := r.breakers(ctx, r.change.Now, s.now)
	for _, candidate := range now {
		failures = append(failures, failure{old: old[0], now: candidate})
	}
	if len(now) == 0 && len(carried) > 0 && !r.edited[s.now.ID()] {
		failures = append(failures, failure{old: carried[0], now: carried[0], excused: true})
	}
	return failures, err
}

// breakers returns a few defects that fire one of a test's assertions, or the zero candidate if it fails without one.
// Plausible ones come first, since a linter objects to few of those.
func (r *review) breakers(ctx context.Context, p *trial.Project, test model.Test) (found []model.Candidate, err error) {
	clean, err := baseline(ctx, p, test)
	switch {
	case err != nil:
		return nil, err
	case judge.Declared(clean).Verdict == report.Failing:
		return []model.Candidate{{}}, nil
	case !clean.Sound():
		return nil, nil
	}
	own := r.Project(r.base) // A project has one study at a time.
	if p == r.change.Now {
		own = r.Project(r.subject)
	}
	study, err := audit.Prepare(ctx, r.Session, own, []model.Test{test})
	if err != nil || len(study.Profiles) == 0 {
		return nil, err
	}
	err = own.With(ctx, func(w *trial.Worker) error {
		start, err := study.Begin(ctx, w, study.Profiles[0])
		if err != nil {
			return err
		}
		leads := slices.DeleteFunc(nearestFirst(start.Leads), func(lead model.Lead) bool { return lead.Rank == model.RankPanic })
		leads = leads[:min(len(leads), triesPerTest)]
		slices.SortStableFunc(leads, func(a, b model.Lead) int { return cmp.Compare(grossness(a), grossness(b)) })
		for _, lead := range leads {
			candidate := model.Candidate{Mutant: lead.Mutant, Written: lead.Written}
			if err := w.Screen(ctx, start.Record, trial.Screen{Candidate: candidate}); err != nil {
				return err
			}
			if screenings := start.Screenings(); screenings[len(screenings)-1].Result == report.ResultFail {
				found = append(found, candidate)
			}
			if len(found) == failuresPerTest {
				break
			}
		}
		return nil
	})
	return found, err
}

func grossness(lead model.Lead) int {
	if lead.Operator().Class == model.Plausible {
		return 0
	}
	return 1
}

// bearsOut reports whether a full trial shows that the test does fail under a failure's defect, as the plain runner
// runs it. A runner that exits 0 all the same is no objection.
func (r *review) bearsOut(ctx context.Context, s sample, f failure) (bool, error) {
	project, test, candidate := r.change.Now, s.now, f.now
	if f.excused {
		project, test = r.change.Before, s.old
	}
	if candidate.Mutant == nil {
		return true, nil // Its baseline has shown that.
	}
	clean, err := baselineOf(ctx, project, model.Guard{Test: test, Confined: true})
	if err != nil || !clean.Sound() {
		return false, err
	}
	c, err := tried(ctx, project, clean, candidate)
	return c.Verdict == report.Proven || c.Reason == report.ResultDiscarded, err
}
