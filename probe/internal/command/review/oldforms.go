package review

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// An oldForm is a test of the base, run on the subject's source.
type oldForm struct {
	model.Run
	project *trial.Project // The subject, with the base's test side.
	ported  bool           // Its names and calls have the form that the subject's source needs.
}

// runOldForms runs the base's tests on the subject's source. Those that do not build are ported to its new names and
// signatures. If that is not enough, they run without the test-side code that still does not build.
func (r *review) runOldForms(ctx context.Context, tests []model.Test) (map[string]oldForm, error) {
	forms := map[string]oldForm{}
	if len(r.change.TestSide) == 0 {
		for id, record := range r.now {
			forms[id] = oldForm{Run: record.Baseline(), project: r.change.Now}
		}
		return forms, nil
	}
	var overlay []inject.File
	for _, file := range r.change.TestSide {
		old, err := inject.Read(r.base, file)
		if err != nil {
			return nil, err
		}
		overlay = append(overlay, old)
	}
	if err := r.change.Read(ctx, tests, nil); err != nil {
		return nil, err
	}
	project, ported := r.Project(r.subject, overlay...), false
	run := func(tests []model.Test) error {
		results, err := r.RunGroups(ctx, project, tests, session.Manner{Lacks: r.tripsOverLostName})
		for id, record := range results {
			forms[id] = oldForm{Run: record.Baseline(), project: project, ported: ported}
		}
		return err
	}
	unbuilt := func() []model.Test {
		return slices.DeleteFunc(slices.Clone(tests), func(test model.Test) bool { return !forms[test.ID()].Unbuilt() })
	}
	if err := run(tests); err != nil || len(unbuilt()) == 0 {
		return forms, err
	}
	files, err := r.port(ctx, unbuilt())
	if err == nil && len(files) > 0 {
		overlay = laidOver(overlay, files)
		project, ported = r.Project(r.subject, overlay...), true
		err = run(unbuilt())
	}
	if err != nil {
		return nil, err
	}
	files, kept, err := r.prune(ctx, project, unbuilt())
	if err != nil || len(files) == 0 {
		return forms, err
	}
	project = r.Project(r.subject, laidOver(overlay, files)...)
	return forms, run(kept)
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
func (r *review) port(ctx context.Context, tests []model.Test) (files []inject.File, err error) {
	pairings := map[*session.Reading][]outline.Pairing{}
	var successors []model.Test
	for _, test := range tests {
		reading := r.change.Reading(test.File)
		pairs := pairings[reading]
		if now := r.successor(test); now != nil {
			pairs = append(pairs, outline.Pairing{Old: test, Now: *now})
			successors = append(successors, *now)
		}
		pairings[reading] = pairs
	}
	if err := r.change.Read(ctx, nil, successors); err != nil {
		return nil, err
	}
	for reading, pairs := range pairings {
		if reading != nil {
			files = append(files, reading.Port(pairs, reading.Gone, reading.Added)...)
		}
	}
	return files, nil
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
