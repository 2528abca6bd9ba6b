package session

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// Tests lists the tests that the working tree's runners would run.
func (s *Session) Tests(ctx context.Context) ([]model.Test, error) {
	subject, err := s.Repo.WorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	project := s.Project(subject)
	tests, err := project.Tests(ctx, project.Languages()...)
	if err != nil {
		return nil, err
	}
	return Included(tests), nil
}

// Included leaves out the tests that the runners' settings leave out, and those that only run others.
func Included(tests []model.Test) []model.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(test model.Test) bool { return test.Excluded != "" || test.Gathers })
}

// Require checks that the programs which run some tests are installed, and names them in the report.
func (s *Session) Require(ctx context.Context, project *trial.Project, tests ...model.Test) error {
	for _, test := range tests {
		language := project.Owner(test.File)
		if language == nil {
			continue
		}
		tools, err := project.Tools(ctx, language)
		if err != nil {
			return err
		}
		s.Report.Runners(tools...)
	}
	return nil
}

// Named resolves the ids that the user gave, among the files that pass a filter. One that names no test is an error.
func Named(ctx context.Context, project *trial.Project, ids []string, among func(string) bool) ([]model.Test, error) {
	var tests []model.Test
	for _, id := range ids {
		test, err := project.Resolve(ctx, id, among)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(tests, func(other model.Test) bool { return other.ID() == test.ID() }) {
			tests = append(tests, test)
		}
	}
	return tests, nil
}

// Affected returns the tests that a change to these files could affect, the likeliest first.
func Affected(ctx context.Context, project *trial.Project, files []string) ([]model.Test, error) {
	tests, err := AffectedOrLeftOut(ctx, project, files)
	return Included(tests), err
}

// AffectedOrLeftOut is Affected, with the tests that are not run too.
func AffectedOrLeftOut(ctx context.Context, project *trial.Project, files []string) (tests []model.Test, err error) {
	for _, language := range project.Languages() {
		affected, err := affectedIn(ctx, project, language, files)
		if err != nil {
			return nil, err
		}
		tests = append(tests, affected...)
	}
	return tests, nil
}

func affectedIn(ctx context.Context, p *trial.Project, language lang.Language, files []string) ([]model.Test, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		owner := p.Owner(file)
		return owner != nil && owner != language || owner == nil && isForeign(p, language, file)
	})
	frontend, ok := language.(lang.Frontend)
	if !ok || len(files) == 0 {
		return nil, nil
	}
	return trial.Ask(ctx, p, func(ctx context.Context, c *lang.Copy) ([]model.Test, error) {
		return frontend.Affected(ctx, c, files)
	})
}

// Groups sorts tests into the groups that can run in one process, and keeps their order.
func Groups(project *trial.Project, tests []model.Test) (groups [][]model.Test) {
	type key struct {
		language lang.Language
		group    string
	}
	index := map[key]int{}
	for _, test := range tests {
		k := key{project.Owner(test.File), test.Group}
		if _, known := index[k]; !known {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], test)
	}
	return groups
}
