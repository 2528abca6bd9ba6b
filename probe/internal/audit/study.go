package audit

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/session"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// A Plan says which tests get a verdict, and which defects are followed to their fate.
type Plan struct {
	Judged     []runner.Test
	Bystanders []runner.Test   // They only get a chance to catch the defects of the sweep that the judged ones miss.
	Existed    map[string]bool // The ids of judged tests that a base has too.
	// Proofs returns a test's exam against defects that were not generated, or nil. It is asked before an accusation.
	Proofs func(ctx context.Context, b *trial.Bench, id string) (*trial.Exam, error)

	// Sweep, if set, is shown the defects of the code beside the tests, and says which defects' fates are wanted.
	Sweep      func(beside []*runner.Mutant) func(*runner.Mutant) bool
	EveryCatch bool          // A defect goes on to the other tests after one has caught it.
	Effort     time.Duration // How long one test may run in the sweep. Zero is no limit.
}

// A Catch is a test that did not pass under a defect.
type Catch struct {
	Test     string
	Asserted bool // An assertion failed. Otherwise it crashed or hung.
}

// A Study is a finished plan.
type Study struct{ auditor *auditor }

// Conduct carries out a plan in a lab, and records the verdicts.
func Conduct(ctx context.Context, s *session.Session, lab *trial.Lab, waivers *session.Waivers, plan Plan) (Study, error) {
	a := newAuditor(s, lab, Options{})
	a.Plan, a.waivers = plan, waivers
	_, err := a.audit(ctx)
	return Study{a}, err
}

// Caught returns the defects that some test caught.
func (s Study) Caught() map[*runner.Mutant][]Catch { return maps.Clone(s.auditor.fates.catches) }

// Unknown returns the defects whose fate could not be settled.
func (s Study) Unknown() (mutants []*runner.Mutant) {
	for m, fate := range s.auditor.fates.of {
		if fate == unknown {
			mutants = append(mutants, m)
		}
	}
	return mutants
}

// ReportUnguarded reports those of these defects that no test caught, up to a number for each function.
func (s Study) ReportUnguarded(mutants []*runner.Mutant, most int) {
	reported := map[[2]string]int{}
	for _, m := range s.auditor.fates.unguarded(mutants) {
		if reported[[2]string{m.File, m.Scope}]++; reported[[2]string{m.File, m.Scope}] <= most {
			s.auditor.findUnguarded(m)
		}
	}
}

// audit works through the tests one group at a time, which bounds the memory that their reach takes.
// It returns the defects of the code beside them.
func (a *auditor) audit(ctx context.Context) (beside []*runner.Mutant, err error) {
	audits, err := a.prepare(ctx, slices.Concat(a.Judged, a.Bystanders))
	if err != nil {
		return nil, err
	}
	judged := map[string]bool{}
	for _, test := range a.Judged {
		judged[test.Top().ID()] = true
	}
	var first, second []*runner.Profile
	for _, prepared := range audits {
		for _, profile := range prepared.Profiles() {
			if len(a.Bystanders) == 0 || judged[profile.Top().ID()] {
				first = append(first, profile)
			} else {
				second = append(second, profile)
			}
		}
		if a.Sweep != nil {
			beside = append(beside, prepared.Mutants()...)
		}
	}
	if a.Sweep != nil {
		a.swept = a.Sweep(beside)
	}
	a.session.Expect(len(first))
	defer a.memory.save()
	if err := a.judge(ctx, first); err != nil {
		return nil, err
	}
	a.lastCall = true
	if err := a.judge(ctx, a.putOff); err != nil {
		return nil, err
	}
	for _, group := range groups(second) {
		if a.EveryCatch || slices.ContainsFunc(beside, func(m *runner.Mutant) bool { return a.undecided(candidate{Mutant: m}) }) {
			if err := a.auditGroup(ctx, group, false); err != nil {
				return nil, err
			}
		}
	}
	return beside, nil
}

func (a *auditor) judge(ctx context.Context, profiles []*runner.Profile) error {
	a.untaken = len(profiles)
	for _, group := range groups(profiles) {
		if err := a.auditGroup(ctx, group, true); err != nil {
			return err
		}
	}
	return nil
}

func groups(profiles []*runner.Profile) (groups [][]*runner.Profile) {
	type key struct {
		runner runner.Runner
		group  string
	}
	index := map[key]int{}
	for _, profile := range profiles {
		k := key{profile.Runner, profile.Group}
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], profile)
	}
	return groups
}

// auditGroup takes a large group in parts, and keeps each family in one.
func (a *auditor) auditGroup(ctx context.Context, profiles []*runner.Profile, judged bool) error {
	for among := a.companyOf(profiles); len(profiles) > 0; {
		n := min(len(profiles), largestBatch)
		for n < len(profiles) && profiles[n].Family != "" && profiles[n].Family == profiles[n-1].Family {
			n++
		}
		if err := a.auditPart(ctx, profiles[:n], judged, among); err != nil {
			return err
		}
		profiles = profiles[n:]
	}
	return nil
}

func (a *auditor) auditPart(ctx context.Context, profiles []*runner.Profile, judged bool, among company) error {
	s := &search{auditor: a, quests: make([]*quest, len(profiles)), text: newSourceText(a.lab.Tree)}
	if judged {
		s.shareEnds = a.takeShare(len(profiles))
	}
	err := a.lab.Each(ctx, len(profiles), func(ctx context.Context, b *trial.Bench, i int) (err error) {
		s.quests[i], err = a.begin(ctx, b, profiles[i], judged, among)
		return err
	})
	if err == nil {
		s.quests = slices.DeleteFunc(s.quests, func(q *quest) bool {
			if q.slow && !a.lastCall {
				a.putOff = append(a.putOff, q.Profile)
			}
			return q.slow && !a.lastCall
		})
		err = s.run(ctx)
	}
	for _, q := range s.quests {
		if judged && q != nil && (err == nil || q.proven) {
			if a.record(q); q.proven && q.anyOpen() && s.pastShare() {
				a.session.Outcome.Note("The budget went to verdicts first, so some assertions of proven tests had few defects tried.")
			}
		}
	}
	return err
}
