// Package audit asks of each test and each assertion whether some generated defect makes it fail.
package audit

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/guardfile"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// Options say which tests to audit, and how hard to try.
type Options struct {
	Paths, Tests []string
	Since        string
	Plain, All   bool
	Reuse        bool
	Budget       time.Duration
}

// Run audits the working tree and reports the results.
func Run(ctx context.Context, s *session.Session, opts Options) error {
	if opts.All && s.Sharded() {
		return errors.New("--all needs every test to tell what none of them guards; " +
			"leave out --shard, or divide the work by paths")
	}
	if opts.All && opts.Reuse {
		return errors.New("--all runs every test under every defect, so it can reuse nothing; leave out one of the two")
	}
	budget := newBudget(opts.Budget)
	subject, err := s.Repo.WorkingTree(ctx)
	if err != nil {
		return err
	}
	s.Measure("the working tree", subject)
	project, tests, err := choose(ctx, s, subject, opts)
	if err != nil {
		return err
	}
	if len(tests) == 0 {
		s.Report.Note("There is no test to audit. `guardprobe list` shows those that guardprobe sees in the repository.")
	}
	if len(opts.Tests) == 0 {
		tests = withoutUninstalled(tests)
		s.Report.LeftOut(tests)
		s.Report.Uncollected(outline.Misfiled(project.Tree, tests))
	}
	openers := firstOfEachFile(tests)
	tests = slices.DeleteFunc(tests, func(test model.Test) bool { return !s.InShard(test.TopID()) })
	someUnread := slices.ContainsFunc(tests, func(test model.Test) bool { return test.Unsupported != "" })
	if len(opts.Tests) == 0 {
		s.Report.Unsupported(tests)
		tests = session.Included(tests)
	}
	waivers, err := s.Waivers(ctx, project)
	if err != nil {
		return err
	}
	earlier, err := openReuse(ctx, s, project, tests, opts)
	if err != nil {
		return err
	}
	study, err := Prepare(ctx, s, project, earlier.unmeasured(tests))
	if err != nil {
		return err
	}
	defer earlier.follow(study)()
	study.plain, study.thorough, study.budget = opts.Plain, opts.All, budget
	if opts.All {
		study.Follow(study.Mutants())
	}
	audited, err := study.Search(ctx, study.Profiles, waivers)
	if err == nil {
		err = addDeclaredProofs(ctx, s, project, audited)
	}
	for i := range audited {
		audited[i].Named = len(opts.Tests) > 0
	}
	s.Report.RecordAudit(project.Tree, audited)
	if len(opts.Tests) == 0 {
		s.Report.Unlisted(recordsOf(audited, func(test model.Test) bool { return s.InShard(openers[test.File]) }))
	}
	if err == nil {
		err = earlier.keep(ctx, study, audited)
	}
	if err == nil && len(opts.Tests) == 0 {
		err = study.reportUncollected(ctx, opts, tests, earlier)
	}
	if err != nil || !opts.All {
		return err
	}
	return study.reportUnguarded(ctx, len(opts.Tests) > 0 || opts.Since != "" || someUnread)
}

// firstOfEachFile returns, by file, the id of its first test. That test's shard speaks for the file.
func firstOfEachFile(tests []model.Test) map[string]string {
	ids := map[string]string{}
	for _, test := range slices.Backward(tests) {
		ids[test.File] = test.TopID()
	}
	return ids
}

func recordsOf(audited []judge.AuditedTest, wanted func(model.Test) bool) (records []*model.Record) {
	for _, test := range audited {
		if wanted(test.Guard.Test) {
			records = append(records, test.Record)
		}
	}
	return records
}

// addDeclaredProofs tries each test that has no witness against the defects that the guard file declares for it.
func addDeclaredProofs(ctx context.Context, s *session.Session, p *trial.Project, audited []judge.AuditedTest) error {
	guards := slices.DeleteFunc(slices.Clone(s.Settings.Guards), func(g guardfile.Guard) bool { return g.Test == "" })
	unproven := slices.DeleteFunc(slices.Clone(audited), func(test judge.AuditedTest) bool {
		return len(guards) == 0 || !test.Sound() || judge.Audited(test.Record).Verdict == report.Proven
	})
	if len(unproven) == 0 {
		return nil
	}
	plans, err := run.Declared{Guards: guards}.Plans(ctx, s, p)
	if err != nil {
		return err
	}
	return p.Each(ctx, len(unproven), func(ctx context.Context, w *trial.Worker, i int) error {
		for _, plan := range plans {
			if plan.Guard.ID() != unproven[i].Guard.ID() {
				continue
			}
			record, err := plan.Try(ctx, w)
			if err != nil {
				return err
			}
			c := judge.Declared(record)
			if witness, ok := c.Witness(); ok && !run.EditsTests(p, c) {
				unproven[i].AddTrial(witness)
				break
			}
		}
		return nil
	})
}

// reportUncollected reports the tests that never run: under the paths, or with --since in the touched tests' files.
func (a *Study) reportUncollected(ctx context.Context, opts Options, tests []model.Test, earlier *reuse) error {
	roots, err := rootsOf(a.session, opts.Paths)
	if err != nil {
		return err
	}
	files := outline.Files(tests)
	wanted := func(file string) bool { return roots.hold(file) && (opts.Since == "" || slices.Contains(files, file)) }
	uncollected, err := a.Uncollected(ctx, wanted)
	uncollected = append(uncollected, earlier.uncollected(wanted)...)
	isNew := func(stray model.Uncollected) bool {
		return !slices.ContainsFunc(uncollected, func(known model.Uncollected) bool { return known.Place == stray.Place })
	}
	for _, language := range a.project.Languages() {
		if strayer, ok := language.(lang.Strayer); ok {
			uncollected = append(uncollected, lang.Where(strayer.Strays(wanted), isNew)...)
		}
	}
	a.session.Report.Uncollected(uncollected)
	return err
}

// reportUnguarded reports the code that no test guards. narrowed says that the user left some tests out.
func (a *Study) reportUnguarded(ctx context.Context, narrowed bool) error {
	if err := a.Sweep(ctx); err != nil {
		return err
	}
	if err := a.Confirm(ctx, a.Mutants()); err != nil {
		return err
	}
	if a.budget.spent() {
		a.session.Report.Note("The budget ran out, so unguarded code is not reported.")
		a.session.Report.Unverified()
		return nil
	}
	if narrowed || a.incomplete {
		a.session.Report.Note("Unguarded code is judged only by the tests that were measured. Others may guard it.")
	}
	a.session.Report.Unguarded(a.project.Tree, a.Fates, a.Mutants(), 0)
	return nil
}
