// Package toy is a whole language that starts no process. The core's tests run on it, and it is the smallest example
// of the contract. A .code file has lines such as "fee = 7", and a .checks file has tests:
//
//	test heavy
//	fee == 7
//	tax > 0
//
// A test stops at its first failed check, crashes over a name that no .code file has, and is skipped at a line "skip".
// All tests fail while there is a file tests/fail, which stands for a broken helper.
package toy

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/report"
)

// A Language is the toy language in one project.
type Language struct{ lang.Project }

// New returns the language.
func New(project lang.Project) lang.Language { return &Language{project} }

// Owns reports whether a file is code or checks.
func (l *Language) Owns(file string) bool { return l.Side(file) != model.Unknown }

// Side goes by the extension.
func (l *Language) Side(file string) model.Side {
	return map[string]model.Side{".code": model.SourceSide, ".checks": model.TestSide}[path.Ext(file)]
}

// Prepare has nothing to do.
func (l *Language) Prepare(context.Context, *lang.Copy) (lang.Adaptation, error) {
	return lang.Adaptation{}, nil
}

// Tools names none.
func (l *Language) Tools(context.Context, *lang.Copy) ([]report.Tool, error) { return nil, nil }

// Within finds nothing, since a test has no parts.
func (l *Language) Within(model.Test, string) (model.Test, bool) { return model.Test{}, false }

// List returns every test. Each file is a group.
func (l *Language) List(context.Context, *lang.Copy) (tests []model.Test, _ error) {
	for _, file := range l.Tree.Paths() {
		if l.Side(file) != model.TestSide {
			continue
		}
		for _, n := range parse(l.Tree, file).Root.Kids {
			test := model.Test{File: file, Name: n.Text, Line: n.Line, Group: file}
			test.Bodies = []model.Position{{File: file, Offset: n.Start}}
			test.Heads = []model.Place{n.Place()}
			tests = append(tests, test)
		}
	}
	return tests, nil
}

// Affected returns every test, since each can use any name.
func (l *Language) Affected(ctx context.Context, c *lang.Copy, _ []string) ([]model.Test, error) {
	return l.List(ctx, c)
}

// Outline parses some files.
func (l *Language) Outline(_ context.Context, _ *lang.Copy, tree lang.Tree, paths []string) ([]*model.File, error) {
	var files []*model.File
	for _, file := range paths {
		files = append(files, parse(tree, file))
	}
	return files, nil
}

// Run runs tests with nothing watched.
func (l *Language) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	return (&audit{Language: l}).Run(ctx, c, req)
}

// Audit gives each number of the code two mutants: one more, and zero.
func (l *Language) Audit(_ context.Context, _ *lang.Copy, tests []model.Test) (lang.Audit, error) {
	a := &audit{Language: l, tests: tests, points: map[model.Place]int{}}
	numbers := definitions(l.Tree)
	for _, name := range slices.Sorted(maps.Keys(numbers)) {
		n := numbers[name]
		for rank, wrong := range []int{number(n) + 1, 0} {
			edit := inject.Edit{File: n.File.Path, Start: n.Start, End: n.End, Text: strconv.Itoa(wrong)}
			mutant := &model.Mutant{Place: n.Place(), Kind: "return-changed", Rank: rank, Scope: name, Handle: wrong}
			mutant.Defect = func(model.Payload) inject.Defect {
				return inject.Defect{Kind: mutant.Kind, Edits: []inject.Edit{edit}}
			}
			a.mutants = append(a.mutants, mutant)
		}
	}
	return a, nil
}
