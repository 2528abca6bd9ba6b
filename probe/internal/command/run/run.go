// Package run tries the guards of the guard file against their declared defects.
package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// Declared are some guards of a guard file.
type Declared struct {
	Guards  []guardfile.Guard
	Patches map[string][]byte // Those of their patches that are to be read from here, not from the tree.

	// An edit to the test side that is not declared as one is an error. Other commands than run may have no way to mend
	// the guard file, and only discount such a proof.
	strict bool
}

// A Plan is one declared guard, ready to be tried.
type Plan struct {
	Guard   model.Guard
	Defects []model.Defect
	Problem error       // Its test was not found.
	Place   model.Place // Where it is declared.
}

// Run tries the named guards, or all of them, on the working tree.
func Run(ctx context.Context, s *session.Session, names []string) error {
	if !s.HasGuards {
		return fmt.Errorf("there is no %s in %s; write one with `guardprobe init`, or try `guardprobe fix`, which needs none",
			guardfile.Name, s.Repo.Root)
	}
	guards, err := choose(s.Settings.Guards, names)
	if err != nil {
		return err
	}
	if len(guards) == 0 {
		s.Report.Note("%s declares no guards. Add one, or let `guardprobe fix --save` add it.", s.GuardFileName())
	}
	guards = slices.DeleteFunc(slices.Clone(guards), func(g guardfile.Guard) bool { return !s.InShard(g.Name) })
	subject, err := s.Repo.WorkingTree(ctx)
	if err != nil {
		return err
	}
	s.Measure("the working tree", subject)
	project := s.Project(subject)
	waivers, err := s.Waivers(ctx, project)
	if err != nil {
		return err
	}
	plans, err := Declared{Guards: guards, strict: true}.Plans(ctx, s, project)
	if err != nil {
		return err
	}
	_, err = Try(ctx, s, project, plans, waivers)
	return err
}

// choose picks guards by name, or by the test that they name.
func choose(guards []guardfile.Guard, names []string) ([]guardfile.Guard, error) {
	if len(names) == 0 {
		return guards, nil
	}
	named := func(g guardfile.Guard, name string) bool {
		return g.Name == name || g.Test != "" && (g.Test == name || strings.HasSuffix(g.Test, "::"+name))
	}
	var known []string
	for _, g := range guards {
		known = append(known, g.Name)
	}
	for _, name := range names {
		if !slices.ContainsFunc(guards, func(g guardfile.Guard) bool { return named(g, name) }) {
			nearest := strings.Join(inject.Nearest(known, name), ", ")
			return nil, fmt.Errorf("the guard file has no guard named %q; the nearest are: %s", name, nearest)
		}
	}
	return slices.DeleteFunc(slices.Clone(guards), func(g guardfile.Guard) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return named(g, name) })
	}), nil
}

// Plans finds each guard's test and makes its defects. A mistake in the guard file is an error before anything runs.
func (d Declared) Plans(ctx context.Context, s *session.Session, project *trial.Project) (plans []Plan, err error) {
	for _, g := range d.Guards {
		plan := Plan{
			Guard: model.Guard{Test: model.Test{Name: g.Name, Command: g.Run}, Title: g.Name, Expect: g.Expect, Env: g.Env},
			Place: model.Place{File: s.GuardFileName(), Line: g.Line},
		}
		plan.Guard.Repeat = g.Repeat
		if g.Test != "" {
			if err := plan.findTest(ctx, s, project, g.Test); err != nil {
				return nil, err
			}
		}
		for _, declared := range g.Defects {
			defect, err := maker{s, project, d.Patches, plan.Guard, declared.TestSide}.defect(ctx, declared)
			if err == nil && d.strict && !declared.TestSide && breaksHelper(project, plan.Guard, defect) {
				err = fmt.Errorf("the defect changes %s, which is on the test side, and breaking a helper turns any test "+
					"red; break the guarded code, or add `test-side: true` if the test guards that file", declared.File)
			}
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", s.GuardFileName(), declared.Line, err)
			}
			plan.Defects = append(plan.Defects, defect)
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

// breaksHelper reports a defect on the test side of a test whose language can be read. In any other, such as Rust, a
// file of the guarded code is on that side as soon as it holds a test.
func breaksHelper(project *trial.Project, guard model.Guard, defect model.Defect) bool {
	_, canRead := project.Owner(guard.File).(lang.Frontend)
	return guard.File != "" && canRead && project.EditsTests(defect)
}

func (p *Plan) findTest(ctx context.Context, s *session.Session, project *trial.Project, id string) error {
	test, err := project.Resolve(ctx, id, nil)
	if _, missing := errors.AsType[*trial.NoSuchTest](err); missing {
		p.Guard.Test, p.Problem = model.Test{Name: id}, err
		return nil
	} else if err != nil {
		return err
	}
	p.Guard.Test = test
	return s.Require(ctx, project, test)
}

// Try tries some plans, and reports and returns their cases.
func Try(
	ctx context.Context, s *session.Session, project *trial.Project, plans []Plan, waivers *session.Waivers,
) ([]judge.Case, error) {
	s.Expect(len(plans))
	cases := make([]judge.Case, len(plans))
	return cases, project.Each(ctx, len(plans), func(ctx context.Context, w *trial.Worker, i int) error {
		plan := plans[i]
		record, err := plan.Try(ctx, w)
		if err != nil {
			return err
		}
		cases[i] = judge.Declared(record)
		policy := judge.Policy{Required: true, Waiver: waivers.Reason(plan.Guard), Place: plan.Place}
		s.Report.Record(project.Tree, cases[i], policy)
		s.Done(plan.Guard.Title)
		return nil
	})
}

// Try tries the guard against each of its defects.
func (p Plan) Try(ctx context.Context, w *trial.Worker) (*model.Record, error) {
	if p.Problem != nil {
		return &model.Record{Guard: p.Guard, Problem: p.Problem}, nil
	}
	record, err := w.Baseline(ctx, p.Guard)
	if err != nil || !record.Sound() {
		return record, err
	}
	for _, defect := range p.Defects {
		if err := w.Try(ctx, record, trial.Attempt{Defect: defect}); err != nil {
			return nil, err
		}
	}
	return record, nil
}

// EditsTests reports whether one of a guard's defects changes the test side. Breaking a helper turns any test red, so
// such a guard's proof says nothing about the test in an audit.
func EditsTests(project *trial.Project, c judge.Case) bool {
	return slices.ContainsFunc(c.Standing, func(t model.Trial) bool { return project.EditsTests(t.Defect) })
}
