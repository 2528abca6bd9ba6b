package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/audit"
	"github.com/guardprobe/guardprobe/probe/internal/outcome"
	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// confirmations bounds the lost defects of one test that get a full trial.
const confirmations = 3

// A claim is a defect that some of the base's tests catch on the subject's source.
type claim struct {
	*runner.Mutant
	tests []string
}

// claims are filed by place. Two labs generate their own mutants of one source, which only their edits can match.
type claims map[runner.Place][]*claim

func (c claims) find(m *runner.Mutant) *claim {
	for _, other := range c[m.Place] {
		if other.Kind == m.Kind && slices.Equal(other.Defect("").Edits, m.Defect("").Edits) {
			return other
		}
	}
	return nil
}

func (c claims) has(m *runner.Mutant) bool { return c.find(m) != nil }

// claims finds the telling defects that the old form of each edited or removed test catches.
func (r *review) claims(ctx context.Context) (claims, error) {
	found := claims{}
	if len(r.suspect) == 0 || len(r.touched) == 0 {
		return found, nil
	}
	plan := audit.Plan{EveryCatch: true, Effort: effort}
	plan.Sweep = func([]*runner.Mutant) func(*runner.Mutant) bool {
		return func(m *runner.Mutant) bool { return m.Rank <= runner.RankTelling && !m.Plain }
	}
	for _, s := range r.suspect {
		plan.Bystanders = append(plan.Bystanders, s.Test)
	}
	study, err := audit.Conduct(ctx, r.Session, r.suspect[0].lab, r.waivers, plan)
	if err != nil {
		return nil, err
	}
	for m, catches := range study.Caught() {
		c := &claim{Mutant: m}
		for _, catch := range catches {
			if catch.Asserted {
				c.tests = append(c.tests, topOf(catch.Test))
			}
		}
		if c.tests != nil {
			found[m.Place] = append(found[m.Place], c)
		}
	}
	return found, nil
}

func topOf(id string) string {
	file, name, _ := strings.Cut(id, "::")
	return runner.Test{File: file, Name: name}.Top().ID()
}

// settleClaims reports the tests whose catches are lost. Any test may stand in for an edited one, but only one that
// the change added or edited stands in for one that it removed.
func (r *review) settleClaims(ctx context.Context, all claims, study audit.Study) error {
	byAny, byTouched := map[*claim]bool{}, map[*claim]bool{}
	for m, catches := range study.Caught() {
		c := all.find(m)
		byAny[c] = true
		byTouched[c] = slices.ContainsFunc(catches, func(catch audit.Catch) bool { return r.isTouched(r.now[topOf(catch.Test)].Test) })
	}
	for _, m := range study.Unknown() {
		byAny[all.find(m)], byTouched[all.find(m)] = true, true
	}
	ordered := slices.Concat(slices.Collect(maps.Values(all))...)
	slices.SortFunc(ordered, func(a, b *claim) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), slices.Compare(a.Switch[:], b.Switch[:]))
	})
	for _, s := range r.suspect {
		held := byAny
		if s.successor == nil {
			held = byTouched
		}
		lost := slices.DeleteFunc(slices.Clone(ordered), func(c *claim) bool { return held[c] || !slices.Contains(c.tests, s.ID()) })
		if err := r.reportLoss(ctx, s, lost); err != nil {
			return err
		}
	}
	return nil
}

func (r *review) reportLoss(ctx context.Context, s suspect, lost []*claim) error {
	const restore = "Restore it, or add a test that catches what it caught."
	edits := newTexts(r, nil)
	if s.successor == nil && len(r.touched) == 0 {
		r.findAbout(report.KindTestRemoved, s.Test, runner.Test{}, "", report.Finding{
			Message: s.Name + " was removed, and no test was added or edited in its place\n" + restore,
		})
		return nil
	}
	for _, c := range lost[:min(len(lost), confirmations)] {
		confirmed, err := r.confirm(ctx, s, c)
		if err != nil {
			return err
		} else if !confirmed {
			continue
		}
		defect := outcome.Defect(s.lab.Tree, c.Defect(""))
		finding, content := report.Finding{Defect: &defect}, outcome.Changes(defect.Diff)+edits.added()
		if s.successor == nil {
			finding.Message = fmt.Sprintf("%s was removed, and no test that the change adds or edits catches this defect, which it caught\n%s", s.Name, restore)
			r.findAbout(report.KindTestRemoved, s.Test, runner.Test{}, content, finding)
		} else {
			finding.Message = fmt.Sprintf("%s was weakened: its old form caught this defect, and now no test does\nRestore the check that the edit lost.", s.Name)
			r.findAbout(report.KindTestWeakened, s.Test, *s.successor, content, finding)
		}
		return nil
	}
	return nil
}

// confirm makes sure of a loss with the defect written out: the old form is proven by it, and the tests that
// should have taken over stay green.
func (r *review) confirm(ctx context.Context, s suspect, c *claim) (confirmed bool, err error) {
	d := trial.Defect{Defect: c.Defect(""), Mutant: c.Mutant, AssertionOnly: true}
	if err := s.lab.With(ctx, func(b *trial.Bench) error {
		exam, err := b.Examine(ctx, trial.Guard{Test: s.Test, Confined: true})
		if err == nil && exam.Sound() {
			err = b.Try(ctx, exam, d)
			confirmed = exam.Decide().Verdict == report.Proven
		}
		return err
	}); err != nil || !confirmed {
		return false, err
	}
	groups, err := r.affected(ctx, r.lab)
	if err != nil {
		return false, err
	}
	var suites []trial.Suite
	for _, group := range only(groups, func(t runner.Test) bool { return r.now.passes(t.ID()) && (s.successor != nil || r.isTouched(t)) }) {
		suites = append(suites, trial.SuiteOf(group, r.now[group[0].ID()].Elapsed))
	}
	err = r.lab.With(ctx, func(b *trial.Bench) error {
		noticed, built, err := b.Notices(ctx, suites, d)
		confirmed = built && !noticed
		return err
	})
	return confirmed, err
}
