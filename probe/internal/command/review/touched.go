package review

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/command/audit"
	"github.com/guardprobe/guardprobe/probe/internal/command/fix"
	"github.com/guardprobe/guardprobe/probe/internal/command/run"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

const (
	triedPerFunction    = 8 // Defects on a function's changed lines.
	reportedPerFunction = 2
)

// judgeTouched tries the new and edited tests on the old source and audits them, follows defects on the changed
// lines, and checks that what the base's tests caught is still caught.
func (r *review) judgeTouched(ctx context.Context) error {
	undone, err := r.tryOldSource(ctx)
	if err != nil {
		return err
	}
	catches, err := r.catches(ctx)
	if err != nil {
		return err
	}
	changed := r.changedLines(r.change.Code)
	loaders, err := r.loadersOf(ctx, changed, catches)
	if err != nil {
		return err
	}
	isChosen, isLoaded := map[string]bool{}, map[string]bool{}
	for _, test := range r.chosen {
		isChosen[test.TopID()], isLoaded[test.File] = true, true
	}
	tests := slices.Clone(r.chosen)
	for _, test := range r.affected {
		mayCatch := loaders[test.TopID()] && r.now.IsGreen(test.ID())
		isRead := slices.Contains(r.change.TestSide, test.File) && !isLoaded[test.File]
		isLoaded[test.File] = true // One test brings its file in, which may hold another that never runs.
		if (mayCatch || isRead) && !isChosen[test.TopID()] && (test.Holder == "" || r.now[test.TopID()] == nil) {
			tests = append(tests, test)
		}
	}
	study, err := audit.Prepare(ctx, r.Session, r.change.Now, tests)
	if err != nil {
		return err
	}
	telling := onChangedLines(study.Mutants(), changed)
	if err := study.Sample(ctx, telling, reportedPerFunction); err != nil {
		return err
	}
	kept := catches.match(study.Reachable())
	study.Follow(kept)
	for _, c := range catches {
		if heir := r.suspects[c.suspect].Now; heir != nil && c.untried == nil {
			study.Expect(c.now, heir.TopID())
		}
	}
	var judged, others []*model.Profile
	for _, profile := range study.Profiles {
		if slices.ContainsFunc(r.asked, profile.IsWithin) {
			judged = append(judged, profile)
		} else {
			others = append(others, profile)
		}
	}
	audited, err := study.Search(ctx, judged, r.waivers)
	r.recordTouched(audited, undone)
	if err == nil {
		err = r.reportUncollected(ctx, study)
	}
	if err == nil {
		err = study.Sweep(ctx)
	}
	if err == nil {
		err = study.Recheck(ctx, kept)
	}
	byTouched := maps.Clone(study.Fates)
	if err == nil {
		err = study.SweepWith(ctx, others)
	}
	if err == nil {
		err = study.Recheck(ctx, lang.Where(kept, func(m *model.Mutant) bool { return byTouched[m] != judge.Caught }))
	}
	if err == nil {
		err = study.ConfirmSample(ctx)
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(r.affected, r.turnedRed) { // What only that test runs would seem to be run by none.
		telling = lang.Where(telling, func(m *model.Mutant) bool { return study.Fates[m] >= judge.Survived })
	}
	r.Report.Unguarded(r.change.Now.Tree, study.Fates, telling, reportedPerFunction)
	return r.settleCatches(ctx, catches, byTouched, study.Fates)
}

// loadersOf returns the ids of the tests that could load a changed line or the defect of a catch. A test that is
// affected only by some other file has no chance at those defects.
func (r *review) loadersOf(ctx context.Context, changed map[model.Place]bool, all catches) (map[string]bool, error) {
	files := map[string]bool{}
	for place := range changed {
		files[place.File] = true
	}
	for _, c := range all {
		files[c.old.File] = true
	}
	tests, err := session.Affected(ctx, r.change.Now, slices.Sorted(maps.Keys(files)))
	ids := map[string]bool{}
	for _, test := range tests {
		ids[test.TopID()] = true
	}
	return ids, err
}

func (r *review) turnedRed(test model.Test) bool {
	return judge.IsAmiss(r.now.Run(test.ID())) && !judge.IsAmiss(r.before.Run(test.ID()))
}

// tryOldSource does what fix does. Only a clear result is kept: a change need not be a fix.
func (r *review) tryOldSource(ctx context.Context) ([]judge.Case, error) {
	tests := slices.DeleteFunc(slices.Clone(r.asked), func(test model.Test) bool {
		return len(r.change.Code) == 0 || !r.now.IsGreen(r.listed(test).ID()) || !r.asksAnew(test)
	})
	r.Expect(len(tests))
	cases := make([]judge.Case, len(tests))
	err := r.change.Now.Each(ctx, len(tests), func(ctx context.Context, w *trial.Worker, i int) (err error) {
		cases[i], err = fix.UndoBriefly(ctx, w, r.change, tests[i])
		r.Done(tests[i].Name)
		return err
	})
	changesCode := slices.ContainsFunc(r.change.Code, r.change.IsCode) // Else an edited test has nothing to be blind to.
	unclear := func(c judge.Case) bool {
		return c.Verdict != report.Proven && (c.Verdict != report.Blind || !changesCode)
	}
	return slices.DeleteFunc(cases, unclear), err
}

// asksAnew reports whether a test is new, or was edited in a way that may be meant to guard the change.
func (r *review) asksAnew(test model.Test) bool {
	reading := r.change.Reading(test.File)
	old := lang.Where(r.old, func(old model.Test) bool { return old.ID() == r.listed(test).ID() })
	if len(old) > 0 && old[0].ID() != test.ID() {
		members, _ := r.change.Members(old[0], r.listed(test))
		old = lang.Where(members, func(old model.Test) bool { return old.ID() == test.ID() })
	}
	return len(old) == 0 || reading == nil ||
		reading.AsksAnew(outline.Pairing{Old: old[0], Now: test}, reading.Gone, reading.Added)
}

// listed returns one of the subject's tests, or for a member of a suite the test that runs it.
func (r *review) listed(test model.Test) model.Test {
	if head := r.now[test.TopID()]; r.now[test.ID()] == nil && head != nil {
		return head.Guard.Test
	}
	return test
}

// recordTouched reports the touched tests, each with one entry. A witness from the old source or from the guard file
// joins the evidence of the test's audit.
func (r *review) recordTouched(audited []judge.AuditedTest, undone []judge.Case) {
	entered := maps.Clone(r.entered)
	declared := slices.DeleteFunc(slices.Clone(r.declared), func(c judge.Case) bool {
		return run.EditsTests(r.change.Now, c)
	})
	for i, test := range audited {
		proofs := slices.Concat(undone, declared)
		if coverage, _ := test.Coverage(); coverage.Wavers {
			proofs = declared
		}
		for _, c := range proofs {
			if witness, ok := c.Witness(); ok && c.Guard.ID() == test.Guard.ID() && test.Sound() {
				test.AddTrial(witness)
			}
		}
		_, audited[i].Existed = r.base.Mode(test.Guard.File)
		audited[i].New = !r.atBase[test.Guard.TopID()]
		audited[i].FindingsOnly = r.entered[test.Guard.ID()]
		entered[test.Guard.ID()] = true
		r.Report.WarnIfExternal(test)
	}
	r.Report.RecordAudit(r.change.Now.Tree, audited)
	for _, c := range undone {
		policy := judge.Policy{Undone: true, Waiver: r.waivers.Reason(c.Guard), FindingOnly: entered[c.Guard.ID()]}
		r.Report.Record(r.change.Now.Tree, c, policy)
	}
}

// reportUncollected reports what the changed files have written as a test, and never runs.
func (r *review) reportUncollected(ctx context.Context, study *audit.Study) error {
	found, err := study.Uncollected(ctx, func(file string) bool { return slices.Contains(r.change.TestSide, file) })
	changed := r.changedLines(r.change.TestSide)
	for i, test := range found {
		found[i].Inherited = !changed[test.Place] && !changed[model.Place{File: test.File, Line: test.ShadowedAt}]
	}
	r.Report.Uncollected(found)
	return err
}

// onChangedLines picks a few telling defects for each function: the best of each changed line first.
func onChangedLines(mutants []*model.Mutant, changed map[model.Place]bool) (picked []*model.Mutant) {
	mutants = slices.DeleteFunc(slices.Clone(mutants), func(m *model.Mutant) bool {
		return m.Rank > model.RankTelling || !changed[m.Place]
	})
	slices.SortStableFunc(mutants, func(a, b *model.Mutant) int { return cmp.Compare(a.Rank, b.Rank) })
	turn, onLine := map[*model.Mutant]int{}, map[model.Place]int{}
	for _, m := range mutants {
		turn[m] = onLine[m.Place]
		onLine[m.Place]++
	}
	slices.SortStableFunc(mutants, func(a, b *model.Mutant) int { return cmp.Compare(turn[a], turn[b]) })
	inFunction := map[[2]string]int{}
	for _, m := range mutants {
		function := [2]string{m.File, m.Scope}
		if !m.Typed { // Few of those will turn out to suit.
			inFunction[function]++
		}
		if m.Typed || inFunction[function] <= triedPerFunction {
			picked = append(picked, m)
		}
	}
	return picked
}

// changedLines returns the lines of code, in some of the subject's files, that the base lacks.
func (r *review) changedLines(files []string) map[model.Place]bool {
	changed := map[model.Place]bool{}
	for _, file := range files {
		old, _ := inject.Read(r.base, file)
		data, err := r.subject.ReadFile(file)
		if err != nil || r.change.Now.Owner(file) == nil {
			continue
		}
		edits, _ := inject.Rewrite(r.subject, old)
		for _, e := range edits {
			if e.Delete {
				e.End = len(data)
			}
			first := 1 + bytes.Count(data[:e.Start], []byte("\n"))
			for n := range bytes.Count(data[e.Start:e.End], []byte("\n")) {
				changed[model.Place{File: file, Line: first + n}] = true
			}
		}
	}
	return changed
}
