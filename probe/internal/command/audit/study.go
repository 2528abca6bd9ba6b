package audit

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// A Study is a project made ready for generated defects: its tests are read, and their checks are watched.
type Study struct {
	Profiles []*model.Profile
	Fates    judge.Fates // Of the defects that it follows.

	session *session.Session
	project *trial.Project
	parts   map[lang.Language]*part
	lines   lang.Memo[string, []string]
	names   lang.Memo[model.Place, []string] // Those on each line.

	plain    bool // Write each defect to the copy, instead of switching it on.
	thorough bool // Give no assertion up while there is a defect to try.
	budget   budget

	mu sync.Mutex
	pursuit
	incomplete bool // Some test could not take part, so a defect that is uncaught may be one that it would catch.
}

// A part is one language's share of a study.
type part struct {
	audit     lang.Audit
	index     *outline.Index
	reader    *outline.Reader
	mutants   func() []*model.Mutant
	functions func() map[string]bool // The names of the guarded functions.
}

// Prepare reads some tests, and has their languages watch their checks. It passes over the tests of a language that
// cannot be audited.
func Prepare(ctx context.Context, s *session.Session, project *trial.Project, tests []model.Test) (*Study, error) {
	a := &Study{session: s, project: project, parts: map[lang.Language]*part{}, Fates: judge.Fates{}}
	a.pursuit = newPursuit()
	s.NoteConfinement()
	for _, language := range project.Languages() {
		own := slices.DeleteFunc(slices.Clone(tests), func(t model.Test) bool { return project.Owner(t.File) != language })
		if _, ok := language.(lang.Auditor); !ok || len(own) == 0 {
			continue
		}
		if err := s.Require(ctx, project, own[0]); err != nil {
			return nil, err
		}
		if err := project.With(ctx, func(w *trial.Worker) error { return a.addPart(ctx, w, language, own) }); err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *Study) addPart(ctx context.Context, w *trial.Worker, language lang.Language, tests []model.Test) error {
	audit, err := language.(lang.Auditor).Audit(ctx, &w.Copy, tests)
	if err != nil {
		return err
	}
	p := &part{index: outline.NewIndex(a.project.Tree, audit, a.project.SideOf), mutants: sync.OnceValue(audit.Mutants)}
	p.audit = audit
	p.functions = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, mutant := range p.mutants() {
			names[mutant.Function()] = names[mutant.Function()] || mutant.Operator().Name == model.Gut
		}
		return names
	})
	if err := p.index.Load(ctx, &w.Copy, outline.Files(audit.Tests())...); err != nil {
		return err
	}
	p.reader = outline.NewReader(p.index)
	a.Profiles = append(a.Profiles, p.reader.Profiles(audit.Tests())...)
	audit.Watch(p.reader.Points)
	a.project.UseAudit(language, audit)
	a.parts[language] = p
	return nil
}

// Uncollected returns what is written as a test in some files, and never runs. It reads the test side's files that the
// study has loaded: those of its tests, and all that these can see.
func (a *Study) Uncollected(ctx context.Context, wanted func(file string) bool) (found []model.Uncollected, err error) {
	for _, language := range a.project.Languages() {
		p := a.parts[language]
		if p == nil {
			continue
		}
		listed, err := a.project.Tests(ctx, language)
		if err != nil {
			return nil, err
		}
		files := lang.Where(a.project.Tree.Paths(), func(file string) bool {
			return p.index.File(file).Root != nil && a.project.SideOf(file) == model.TestSide && wanted(file)
		})
		found = append(found, p.reader.Uncollected(files, listed)...)
	}
	return found, nil
}

// Mutants returns the generated defects of the code that the tests may run.
func (a *Study) Mutants() (mutants []*model.Mutant) {
	for _, language := range a.project.Languages() {
		if p := a.parts[language]; p != nil {
			mutants = append(mutants, p.mutants()...)
		}
	}
	return mutants
}

// Reachable returns those, and the defects of the code that other tests are there to guard.
func (a *Study) Reachable() (mutants []*model.Mutant) {
	for _, language := range a.project.Languages() {
		p := a.parts[language]
		if p == nil {
			continue
		}
		reachable := p.mutants
		if wide, ok := p.audit.(lang.WideAudit); ok {
			reachable = wide.Reachable
		}
		mutants = append(mutants, reachable()...)
	}
	return mutants
}

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

// words returns the names on a line of the guarded code.
func (a *Study) words(place model.Place) []string {
	lines, _ := a.lines.Get(place.File, func() ([]string, error) {
		data, err := a.project.Tree.ReadFile(place.File)
		return strings.Split(string(data), "\n"), err
	})
	if place.Line < 1 || place.Line > len(lines) {
		return nil
	}
	return a.names.Value(place, func() []string { return identifier.FindAllString(lines[place.Line-1], -1) })
}
