package review

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// An oldForm is a test of the base, run on the subject's source.
type oldForm struct {
	model.Run
	project *trial.Project // The subject, with the base's test side.
	ported  bool           // Its names and calls have the form that the subject's source needs.
	movedTo *model.Test    // The test that stands for it there, if that has another id.

	oldSettings bool // It has the base's runner settings too.
	isDoubted   bool // Its port is red, but may not have the old inputs.
	isSame      bool // Nothing that it is made of has changed, so the run is that of its present form.
}

// runOldForms runs the base's tests on the subject's source. Those that do not build get its generated mocks, and
// are ported to its new names and signatures. If that is not enough, they run without the test-side code that still
// does not build.
func (r *review) runOldForms(ctx context.Context, tests []model.Test) (map[string]oldForm, error) {
	forms := map[string]oldForm{}
	if len(r.change.TestSide) == 0 {
		for id, record := range r.now {
			forms[id] = oldForm{Run: record.Baseline(), project: r.change.Now}
		}
		return forms, nil
	}
	overlay, err := r.ofBase(r.change.TestSide)
	if err != nil {
		return nil, err
	}
	if err := r.change.Read(ctx, tests, nil); err != nil {
		return nil, err
	}
	project, ported := r.Project(r.subject, overlay...), false
	run := func(tests []model.Test) error {
		how := session.Manner{Lacks: r.tripsOverLostName, Like: r.now}
		if ported {
			how.Lacks = r.tripsOverAnyName
		}
		results, err := r.RunGroups(ctx, project, tests, how)
		for id, record := range results {
			forms[id] = oldForm{Run: record.Baseline(), project: project, ported: ported}
		}
		return err
	}
	loaders, err := r.loadersOfNewTests(ctx)
	if err != nil {
		return nil, err
	}
	var differing []model.Test
	for _, group := range session.Groups(r.change.Before, tests) {
		if (loaders[group[0].Group] || r.mayDiffer(group)) && !r.standsForOldForm(ctx, project, group) {
			differing = append(differing, group...)
			continue
		}
		for _, test := range group {
			forms[test.ID()] = oldForm{Run: r.now.Run(test.ID()), project: project, isSame: true}
		}
	}
	if err := run(differing); err != nil {
		return nil, err
	}
	if err := r.buildWithOldSettings(ctx, forms); err != nil {
		return nil, err
	}
	defer r.countOldForms(forms)
	unbuilt := lang.Where(tests, func(test model.Test) bool { return forms[test.ID()].Unbuilt() })
	if len(unbuilt) > 0 && slices.ContainsFunc(overlay, r.isGeneratedMock) {
		overlay = slices.DeleteFunc(slices.Clone(overlay), r.isGeneratedMock)
		project = r.Project(r.subject, overlay...)
		if err := run(unbuilt); err != nil {
			return nil, err
		}
	}
	outdated := lang.Where(tests, func(test model.Test) bool { return r.isOutdated(test, forms[test.ID()].Run) })
	if len(outdated) == 0 {
		return forms, nil
	}
	porting, err := r.port(ctx, outdated, forms)
	files := slices.DeleteFunc(porting.Files, r.isGeneratedMock)
	if err == nil && len(files) > 0 {
		overlay = laidOver(overlay, files)
		project, ported = r.Project(r.subject, overlay...), true
		err = run(outdated)
	}
	if err != nil {
		return nil, err
	}
	stuck := lang.Where(porting.Stuck, func(test model.Test) bool { return !forms[test.ID()].Passed() })
	isRed := func(test model.Test) bool { return forms[test.ID()].Result.Red() }
	doubted := lang.Where(slices.Concat(porting.Lossy, porting.Guessed), isRed)
	stuck = slices.Concat(stuck, porting.Lossy, doubted)
	for _, test := range stuck {
		form := forms[test.ID()]
		form.isDoubted = slices.ContainsFunc(doubted, func(other model.Test) bool { return other.ID() == test.ID() })
		form.Result = report.ResultBuildError
		forms[test.ID()] = form
	}
	files, kept, err := r.prune(ctx, project, lang.Where(tests, func(test model.Test) bool {
		isStuck := slices.ContainsFunc(stuck, func(other model.Test) bool { return other.ID() == test.ID() })
		return forms[test.ID()].Unbuilt() && !isStuck
	}))
	if err != nil || len(files) == 0 {
		return forms, err
	}
	project = r.Project(r.subject, laidOver(overlay, files)...)
	return forms, run(kept)
}

// isGeneratedMock reports a file that the subject has as a mock which was generated from its code.
func (r *review) isGeneratedMock(file inject.File) bool {
	mocker, ok := r.change.Now.Owner(file.Path).(lang.Mocker)
	return ok && mocker.IsGeneratedMock(file.Path)
}

// standsForOldForm reports whether the subject's run of a group shows that its old form would run in the same way.
func (r *review) standsForOldForm(ctx context.Context, project *trial.Project, group []model.Test) bool {
	isTouched := func(test model.Test) bool { return r.touched[test.TopID()] }
	return !slices.ContainsFunc(group, isTouched) && r.runsAlike(ctx, project, group, r.change.TestSide)
}

// loadersOfNewTests returns the groups that could load a file of tests which the change adds.
func (r *review) loadersOfNewTests(ctx context.Context) (map[string]bool, error) {
	tests, err := session.Affected(ctx, r.change.Now, lang.Where(r.change.TestSide, r.isNewTestFile))
	groups := map[string]bool{}
	for _, test := range tests {
		groups[test.Group] = true
	}
	return groups, err
}

func (r *review) isNewTestFile(file string) bool {
	_, existed := r.base.Mode(file)
	return !existed && slices.ContainsFunc(r.affected, func(test model.Test) bool { return test.File == file })
}

// mayDiffer reports whether a group's old form needs a run. It needs none if it is green now, and the test side has
// changed only in files of other groups' tests, which its own files do not name.
func (r *review) mayDiffer(group []model.Test) bool {
	own := slices.Compact(slices.Sorted(slices.Values(outline.Files(group))))
	mayAct := func(file string) bool {
		stem, _, _ := strings.Cut(path.Base(file), ".")
		isIn := func(test model.Test) bool { return test.File == file }
		i := slices.IndexFunc(r.old, isIn)
		isShared := i < 0 && !r.isNewTestFile(file) || i >= 0 && r.old[i].Group == group[0].Group
		return isShared || slices.ContainsFunc(own, func(name string) bool {
			return name == file || strings.Contains(lang.Content(r.base, name), stem)
		})
	}
	return slices.ContainsFunc(r.change.TestSide, mayAct) || slices.ContainsFunc(group, func(test model.Test) bool {
		return r.touched[test.TopID()] || !r.now.IsGreen(test.ID()) && r.now.Run(test.ID()).Why != report.Skipped
	})
}

func (r *review) countOldForms(forms map[string]oldForm) {
	for _, test := range r.old {
		if form := forms[test.ID()]; test.Holder == "" && !form.isSame && (form.Passed() || form.Result.Red()) {
			r.Report.Header.Review.OldForms++
		}
	}
}

// isOutdated reports whether a test's old form may have got its result only through how it names or calls the source.
// Where nothing compiles it, a wrong call is a crash, a wrong result, or the right one by luck.
func (r *review) isOutdated(test model.Test, run model.Run) bool {
	reading := r.change.Reading(test.File)
	if reading == nil || run.Unbuilt() {
		return run.Unbuilt()
	}
	if now := r.now[test.ID()]; now != nil && r.touched[test.TopID()] {
		pairing := outline.Pairing{Old: test, Now: now.Guard.Test, Missing: run.Missing}
		if run.Passed() && reading.PassesAskew(pairing, reading.Gone, reading.Added) || len(reading.Widened(pairing)) > 0 {
			return true
		}
	}
	return run.Result.Red() && reading.CallsResigned(test, reading.Gone, reading.Added, run.Result == report.ResultFail)
}

// ofBase returns some files as the base has them.
func (r *review) ofBase(paths []string) (files []inject.File, err error) {
	for _, name := range paths {
		old, err := inject.Read(r.base, name)
		if err != nil {
			return nil, err
		}
		files = append(files, old)
	}
	return files, nil
}

// onlyPorted reports whether the edit of a test comes to no more than its port, and additions.
func (r *review) onlyPorted(ctx context.Context, project *trial.Project, old, now model.Test) (bool, error) {
	ported, err := project.Resolve(ctx, old.ID(), nil)
	outliner, readable := project.Owner(old.File).(lang.Outliner)
	if err != nil || !readable {
		return false, ctx.Err()
	}
	if r.portedIndexes[outliner] == nil {
		r.portedIndexes[outliner] = outline.NewIndex(project.Tree, outliner, project.SideOf)
	}
	diff := r.change.Reading(old.File).Diff
	diff.Base = r.portedIndexes[outliner]
	err = project.With(ctx, func(w *trial.Worker) error {
		return diff.Base.Load(ctx, &w.Copy, outline.Files([]model.Test{ported})...)
	})
	return err == nil && diff.OnlyGrew(ported, now), err
}

// tripsOverAnyName tells a ported test's failure over a name, which shows that the port was not whole. A member of
// nothing is no such name: the code may have stopped giving a result.
func (r *review) tripsOverAnyName(tests []model.Test) func(string, model.Place) bool {
	lost := r.tripsOverLostName(tests)
	return func(name string, at model.Place) bool {
		isAsked := at.File != "" && r.change.Before.SideOf(at.File) == model.TestSide
		return lost(name, at) || isAsked && !strings.HasPrefix(name, model.OwnerOf)
	}
}

func laidOver(under, over []inject.File) []inject.File {
	under = slices.DeleteFunc(slices.Clone(under), func(file inject.File) bool { return hasFile(over, file.Path) })
	return append(under, over...)
}

func hasFile(files []inject.File, path string) bool {
	return slices.ContainsFunc(files, func(file inject.File) bool { return file.Path == path })
}

// tripsOverLostName tells a failure over a name that the source has lost. Where names are looked up at run time, that
// is what a compile error is elsewhere.
func (r *review) tripsOverLostName(tests []model.Test) func(string, model.Place) bool {
	reading := r.change.Reading(tests[0].File)
	return func(name string, at model.Place) bool {
		return reading != nil && slices.ContainsFunc(tests, func(test model.Test) bool {
			return reading.Gone.Trips(reading.Base, test)(name, at)
		})
	}
}

// port returns the base's test-side files, with the names and calls that the successors of some tests use.
func (r *review) port(
	ctx context.Context, tests []model.Test, forms map[string]oldForm,
) (all outline.Porting, err error) {
	pairings := map[*session.Reading][]outline.Pairing{}
	var successors []model.Test
	for _, test := range tests {
		reading := r.change.Reading(test.File)
		form := forms[test.ID()]
		pairing := outline.Pairing{Old: test, Missed: form.Missed, Missing: form.Missing, At: form.At}
		if now := r.successor(test); now != nil {
			pairing.Now = *now
			successors = append(successors, *now)
		}
		pairings[reading] = append(pairings[reading], pairing)
	}
	if err := r.change.Read(ctx, nil, successors); err != nil {
		return all, err
	}
	for reading, pairs := range pairings {
		if reading != nil {
			part := reading.Port(pairs, reading.Gone, reading.Added)
			all.Files = append(all.Files, part.Files...)
			all.Stuck = append(all.Stuck, part.Stuck...)
			all.Lossy = append(all.Lossy, part.Lossy...)
			all.Guessed = append(all.Guessed, part.Guessed...)
		}
	}
	return all, nil
}

// prune asks each language to undo no source at all, which leaves just the removal of what does not build.
// It returns the files that result, and the tests that are left in them.
func (r *review) prune(
	ctx context.Context, project *trial.Project, tests []model.Test,
) (files []inject.File, kept []model.Test, err error) {
	err = project.With(ctx, func(w *trial.Worker) error {
		for _, test := range tests {
			reverter, ok := project.Owner(test.File).(lang.Reverter)
			reading := r.change.Reading(test.File)
			if !ok || reading == nil {
				continue
			}
			nothing := lang.Change{Base: r.subject, Lacks: reading.Gone.Names}
			reversal, failed := reverter.Undo(ctx, &w.Copy, nothing, test, lang.OldSource)
			changed, unusable := reversal.Apply(project.Tree)
			if failed == nil && unusable == nil && len(changed) > 0 {
				files = laidOver(changed, files)
				kept = append(kept, test)
			}
		}
		return ctx.Err()
	})
	return files, kept, err
}
