package review

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// mayRead is false only if a run of a test shows that it asks for none of some files, nor for a folder above one that
// has come or gone, and if it is not built from any.
func (r *review) mayRead(ctx context.Context, project *trial.Project, test model.Test, files []string) (bool, error) {
	for _, p := range []*trial.Project{project, r.change.Now} {
		ingredients, err := r.ingredientsOf(ctx, p, test)
		isIngredient := func(file string) bool { return slices.Contains(ingredients, file) }
		if err != nil || ingredients == nil || slices.ContainsFunc(files, isIngredient) {
			return true, ctx.Err()
		}
	}
	var run model.Run
	err := project.With(ctx, func(w *trial.Worker) (err error) {
		run, err = w.Inputs(ctx, test)
		return err
	})
	if err != nil || !run.Passed() || !run.AllInputs {
		return true, err
	}
	return slices.ContainsFunc(run.Inputs, func(input model.Input) bool {
		isAskedFor := func(file string) bool {
			_, was := r.base.Mode(file)
			_, is := r.subject.Mode(file)
			return file == input.Name || was != is && slices.Contains(lang.Upward(file), input.Name)
		}
		return input.Kind != model.Variable && slices.ContainsFunc(files, isAskedFor)
	}), nil
}

// A build is a group of tests in one project.
type build struct {
	project *trial.Project
	group   string
}

// ingredientsOf returns the files that a test is built from, or nil if its language cannot tell.
func (r *review) ingredientsOf(ctx context.Context, project *trial.Project, test model.Test) ([]string, error) {
	itemizer, ok := project.Owner(test.File).(lang.Itemizer)
	if !ok {
		return nil, nil
	}
	return r.ingredients.Get(build{project, test.Group}, func() ([]string, error) {
		return trial.Ask(ctx, project, func(ctx context.Context, c *lang.Copy) ([]string, error) {
			all, err := itemizer.Ingredients(ctx, c, []string{test.Group})
			return all[test.Group].Files, err
		})
	})
}
