package review

import (
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// mayRead is false only if a run of a test shows that it asks for none of some files, and if it is not built from any.
func (r *review) mayRead(ctx context.Context, project *trial.Project, test model.Test, files []string) (bool, error) {
	if r.mayBeBuiltFrom(ctx, project, test, files) {
		return true, ctx.Err()
	}
	var runs []model.Run
	err := project.With(ctx, func(w *trial.Worker) (err error) {
		runs, err = w.Inputs(ctx, &model.Record{Guard: model.Guard{Test: test}})
		return err
	})
	return err != nil || !runs[0].Passed() || r.mayAskFor(runs[0].Trace, files), err
}

// changesData reports whether the change has a file that is no code, and so may act on any test.
func (r *review) changesData() bool {
	isData := func(file string) bool { return r.change.Now.Owner(file) == nil }
	return slices.ContainsFunc(slices.Concat(r.change.Code, r.change.TestSide), isData)
}

// runsAlike reports whether the subject's run of a group stands for one in a project that differs in some files: it
// was green, asked for none of them, and is built from none.
func (r *review) runsAlike(ctx context.Context, project *trial.Project, group []model.Test, files []string) bool {
	for _, test := range group {
		run := r.now.Run(test.ID())
		if !run.AllInputs || !r.now.IsGreen(test.ID()) && run.Why != report.Skipped {
			return false
		}
	}
	return !r.mayAskFor(r.now.Run(group[0].ID()).Trace, files) && !r.mayBeBuiltFrom(ctx, project, group[0], files)
}

// mayAskFor is false only if a run asked for none of some files, nor for a folder above one that has come or gone, nor
// for anything behind a link.
func (r *review) mayAskFor(trace model.Trace, files []string) bool {
	telling := map[string]bool{}
	for _, file := range files {
		telling[file] = true
		_, was := r.base.Mode(file)
		if _, is := r.subject.Mode(file); was != is {
			for _, folder := range lang.Upward(file) {
				telling[folder] = true
			}
		}
	}
	isLink := func(name string) bool {
		was, _ := r.base.Mode(name)
		is, _ := r.subject.Mode(name)
		return (was|is)&fs.ModeSymlink != 0
	}
	return !trace.AllInputs || slices.ContainsFunc(trace.Inputs, func(input model.Input) bool {
		inTree := input.Kind != model.Variable && !path.IsAbs(input.Name)
		return inTree && (telling[input.Name] || slices.ContainsFunc(lang.Upward(input.Name), isLink))
	})
}

// mayBeBuiltFrom is false only if a test is known to be built from none of some files, in a project and in the subject.
func (r *review) mayBeBuiltFrom(ctx context.Context, project *trial.Project, test model.Test, files []string) bool {
	return slices.ContainsFunc([]*trial.Project{r.change.Now, project}, func(p *trial.Project) bool {
		ingredients := r.ingredientsOf(ctx, p, test)
		isIngredient := func(file string) bool { return slices.Contains(ingredients, file) }
		return ingredients == nil || slices.ContainsFunc(files, isIngredient)
	})
}

// ingredientsOf returns the files that a test is built from, or nil if its language cannot tell. It asks for those of
// all affected groups at once.
func (r *review) ingredientsOf(ctx context.Context, project *trial.Project, test model.Test) []string {
	language := project.Owner(test.File)
	itemizer, ok := language.(lang.Itemizer)
	if !ok {
		return nil
	}
	all, err := r.ingredients.Get(language, func() (map[string]lang.Ingredients, error) {
		var groups []string
		for _, group := range session.Groups(project, slices.Concat(r.old, r.affected)) {
			if project.Owner(group[0].File) == language {
				groups = append(groups, group[0].Group)
			}
		}
		return trial.Ask(ctx, project, func(ctx context.Context, c *lang.Copy) (map[string]lang.Ingredients, error) {
			return itemizer.Ingredients(ctx, c, groups)
		})
	})
	if err != nil {
		return nil
	}
	return all[test.Group].Files
}
