package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/pool"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/report"
)

// A Project is one tree that counts as clean, with the languages that can run it.
type Project struct {
	lang.Project
	Sides *outline.Sides

	pool     *Pool
	name     string // Keeps the states of projects apart that take turns in a copy.
	snapshot lang.Tree
	overlay  []inject.File
	shell    lang.Runner
	audits   map[lang.Language]lang.Audit

	tests    lang.Memo[lang.Language, []model.Test]
	tools    lang.Memo[lang.Language, []report.Tool]
	together lang.Memo[string, groupRun]
	unloaded sync.Map // For each group, the first unloaded.
	// neighbours is tests again, for a caller that holds a worker. Whoever is listing those may be waiting for one.
	neighbours lang.Memo[lang.Language, []model.Test]
}

// A Setup is all that a pool needs to know of a project.
type Setup struct {
	lang.Project               // Its Tree is a snapshot.
	Overlay      []inject.File // Files that take the place of the snapshot's.
	Languages    []func(lang.Project) lang.Language
	Shell        lang.Runner // Runs the guards that are commands.
}

// Open returns a project. A language's constructor returns nil for a project that does not use it.
func (p *Pool) Open(setup Setup) *Project {
	project := &Project{Project: setup.Project, pool: p, snapshot: setup.Tree, overlay: setup.Overlay, shell: setup.Shell}
	project.Tree = lang.Over(setup.Tree, setup.Overlay)
	project.Sides = &outline.Sides{Tree: project.Tree, Globs: setup.Settings.Tests}
	project.SideOf = project.Sides.Side
	project.audits = map[lang.Language]lang.Audit{}
	if n := p.projects.Add(1); n > 1 {
		project.name = fmt.Sprint(n, "-")
	}
	for _, open := range setup.Languages {
		if language := open(project.Project); language != nil {
			project.Sides.Languages = append(project.Sides.Languages, language)
		}
	}
	return project
}

// Languages returns the languages that the project uses.
func (p *Project) Languages() []lang.Language { return slices.Clone(p.Sides.Languages) }

// Owner returns the language whose code a file is, or nil.
func (p *Project) Owner(file string) lang.Language { return p.Sides.Owner(file) }

// EditsTests reports whether a defect changes a file of the test side.
func (p *Project) EditsTests(defect model.Defect) bool {
	return slices.ContainsFunc(defect.Edits, func(e inject.Edit) bool { return p.SideOf(e.File) == model.TestSide })
}

// UseAudit has an audit run those guards of a language that have a profile. No worker may be busy.
func (p *Project) UseAudit(language lang.Language, audit lang.Audit) { p.audits[language] = audit }

func (p *Project) runner(guard model.Guard) lang.Runner {
	switch {
	case guard.File == "":
		return p.shell
	case guard.Profile != nil:
		return p.audits[p.Owner(guard.File)]
	}
	return p.Owner(guard.File)
}

// With lends a worker that holds the project's clean tree.
func (p *Project) With(ctx context.Context, work func(*Worker) error) error {
	w, err := p.pool.borrow(ctx)
	if err != nil {
		return err
	}
	defer p.pool.giveBack(w)
	if w.project != p {
		w.project, w.used = p, true
	}
	if err := w.Reset(ctx); err != nil {
		return err
	}
	return work(w)
}

// Each does n pieces of work in order, as many at once as there are jobs. The first error ends the rest.
func (p *Project) Each(ctx context.Context, n int, work func(ctx context.Context, w *Worker, i int) error) error {
	workers := pool.New().WithMaxGoroutines(p.pool.Jobs).WithContext(ctx).WithCancelOnError().WithFirstError()
	for i := range n {
		workers.Go(func(ctx context.Context) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return p.With(ctx, func(w *Worker) error { return work(ctx, w, i) })
		})
	}
	return workers.Wait()
}

// Ask puts a question to a language that needs a clean copy to answer it.
func Ask[V any](ctx context.Context, p *Project, ask func(context.Context, *lang.Copy) (V, error)) (V, error) {
	var value V
	err := p.With(ctx, func(w *Worker) (err error) {
		value, err = ask(ctx, &w.Copy)
		return err
	})
	return value, err
}

// Tools returns the programs that run a language's tests, or an error that says what to install.
func (p *Project) Tools(ctx context.Context, language lang.Language) ([]report.Tool, error) {
	return p.tools.Get(language, func() ([]report.Tool, error) { return Ask(ctx, p, language.Tools) })
}

// Tests lists the tests of some languages, also those that the runners' settings leave out.
func (p *Project) Tests(ctx context.Context, languages ...lang.Language) (tests []model.Test, err error) {
	for _, language := range languages {
		listed, trouble := p.tests.Get(language, func() ([]model.Test, error) { return Ask(ctx, p, language.List) })
		tests = append(tests, listed...)
		err = errors.Join(err, trouble)
	}
	return tests, err
}

// Resolve finds the test that an id names, among those whose files pass a filter. A language that cannot be listed
// matters only if no other has the test.
func (p *Project) Resolve(ctx context.Context, id string, among func(file string) bool) (model.Test, error) {
	languages := p.Languages()
	if file, _, ok := strings.Cut(id, "::"); ok && p.Owner(file) != nil {
		languages = []lang.Language{p.Owner(file)}
	}
	tests, trouble := p.Tests(ctx, languages...)
	tests = slices.DeleteFunc(tests, func(t model.Test) bool {
		return p.Owner(t.File) == nil || among != nil && !among(t.File) // A test in a text file is only counted.
	})
	test, err := resolve(tests, id, p.Owner)
	if err != nil && trouble != nil {
		return test, trouble
	}
	return test, err
}
