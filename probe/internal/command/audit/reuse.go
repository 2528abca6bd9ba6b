package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/command/audit/kept"
	"github.com/guardprobe/guardprobe/probe/internal/command/session"
	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/scratch"
)

// A reuse takes the results that still hold from earlier audits, and keeps this one's. The zero reuse does neither.
type reuse struct {
	session *session.Session
	project *trial.Project
	store   kept.Store
	world   *kept.World
	groups  []*keptGroup
	ledgers map[lang.Language]*kept.Ledger
	reused  map[string]bool // By the id of a top-level test.
}

// A keptGroup is a group of tests whose ingredients are known.
type keptGroup struct {
	kept.Record // With only the families that hold.
	key         string
	tests       []model.Test
	files       []string
	ledger      *kept.Ledger // Nil if each test's own run shows its inputs.
}

// openReuse reports the results of those of some tests that need not be measured again.
func openReuse(
	ctx context.Context, s *session.Session, project *trial.Project, tests []model.Test, opts Options,
) (*reuse, error) {
	r := &reuse{session: s, project: project, world: &kept.World{Project: project.Project}, reused: map[string]bool{}}
	if !opts.Reuse {
		return r, nil
	}
	cache, err := s.Repo.CacheDir()
	terms, trouble := r.terms(opts)
	if err := cmp.Or(err, trouble); err != nil {
		s.Report.Note("No result is reused or kept, since %v.", err)
		return r, nil
	}
	r.store = kept.Store(filepath.Join(cache, "results"))
	r.ledgers = map[lang.Language]*kept.Ledger{}
	groups := session.Groups(project, tests)
	for _, language := range project.Languages() {
		own := lang.Where(groups, func(group []model.Test) bool { return project.Owner(group[0].File) == language })
		if err := r.recall(ctx, language, own, terms); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// terms sums up all but a test's own ingredients and inputs that its result depends on. This very program is part of
// that, since two builds may have one version.
func (r *reuse) terms(opts Options) (string, error) {
	settings, limits := *r.session.Settings, r.session.Pool.Limits
	if settings.Build != "" {
		return "", errors.New("the guard file's build command may depend on anything")
	}
	settings.Guards, settings.FailOn, limits.Jobs = nil, nil, 0
	program, err := os.Executable()
	build := r.world.Digest(kept.Contents(program))
	if err != nil || build == "" {
		return "", errors.New("guardprobe cannot read its own program, to tell it from other builds")
	}
	terms, err := json.Marshal([]any{
		build, settings, limits, opts.Plain, opts.Budget > 0, len(opts.Tests) > 0,
		r.session.Report.Header.Sandboxed, scratch.CanConfine() == nil, os.Getuid() == 0,
	})
	return string(terms), err
}

func (r *reuse) recall(ctx context.Context, language lang.Language, groups [][]model.Test, terms string) error {
	if len(groups) == 0 {
		return nil
	}
	if err := r.session.Require(ctx, r.project, groups[0][0]); err != nil {
		return err
	}
	var names []string
	for _, group := range groups {
		names = append(names, group[0].Group)
	}
	all, err := trial.Ask(ctx, r.project, func(ctx context.Context, c *lang.Copy) (map[string]lang.Ingredients, error) {
		switch language := language.(type) {
		case lang.Itemizer:
			return language.Ingredients(ctx, c, names)
		case lang.Loader:
			return r.footings(ctx, c, language, groups)
		}
		return nil, nil
	})
	if err != nil {
		r.session.Report.Note("No result is reused or kept, since the tests' builds cannot be listed: %v", err)
		return ctx.Err()
	}
	for _, group := range groups {
		gathers := slices.ContainsFunc(group, func(test model.Test) bool { return test.Gathers })
		if ingredients, known := all[group[0].Group]; known && !gathers {
			r.recallGroup(group, ingredients, terms, r.ledgers[language])
		}
	}
	return nil
}

func (r *reuse) recallGroup(tests []model.Test, ingredients lang.Ingredients, terms string, ledger *kept.Ledger) {
	scope := []string{terms, ingredients.Rest}
	for _, test := range tests {
		scope = append(scope, test.ID())
	}
	files := slices.Compact(slices.Sorted(slices.Values(slices.Concat(ingredients.Files, outline.Files(tests)))))
	g := &keptGroup{key: r.world.Digest(kept.Contents(files...), scope...), tests: tests, files: files, ledger: ledger}
	if g.key == "" {
		return
	}
	g.Record = r.store.Load(g.key)
	if ledger != nil && g.Digest != r.world.Digest(g.Inputs) {
		if names := g.Changed(); names != nil {
			r.session.Report.Note("Some tests are measured again, since the environment differs in %s.",
				strings.Join(names, ", "))
		}
		g.Record = kept.Record{}
	}
	g.Families = lang.Where(g.Families, func(f kept.Family) bool { return f.Digest == r.world.Digest(f.Inputs) })
	for _, family := range g.Families {
		r.session.Report.Reuse(family.Result)
		for _, id := range family.Tests {
			r.reused[id] = true
		}
	}
	r.groups = append(r.groups, g)
}

// unmeasured returns those of some tests that have no result yet.
func (r *reuse) unmeasured(tests []model.Test) []model.Test {
	return lang.Where(tests, func(test model.Test) bool { return !r.reused[test.TopID()] })
}

// uncollected returns what never runs in the groups that have a record, whose files the study may not have read.
func (r *reuse) uncollected(wanted func(file string) bool) (found []model.Uncollected) {
	for _, g := range r.groups {
		found = append(found, lang.Where(g.Suspects, func(suspect model.Uncollected) bool {
			return wanted(suspect.File) && outline.NeverRuns(r.project.Tree, r.project.SideOf, suspect)
		})...)
	}
	return found
}

// keep stores the results that have been measured and reported, as far as they last.
func (r *reuse) keep(ctx context.Context, study *Study, audited []judge.AuditedTest) error {
	if r.store == "" {
		return nil
	}
	defer r.store.Trim()
	results := r.session.Report.Results()
	for _, g := range r.groups {
		language := r.project.Owner(g.tests[0].File)
		own := lang.Where(audited, func(test judge.AuditedTest) bool {
			return test.Guard.Group == g.tests[0].Group && r.project.Owner(test.Guard.File) == language
		})
		if len(own) == 0 {
			continue
		}
		listed, err := r.project.Tests(ctx, language)
		if err != nil {
			return err
		}
		if g.ledger != nil {
			g.files = study.parts[language].withHelpers(g.files, r.project.SideOf)
		}
		listed = lang.Where(listed, func(test model.Test) bool { return slices.Contains(g.files, test.File) })
		g.Suspects = study.parts[language].reader.Suspects(g.files, listed)
		before := len(g.Families)
		for _, members := range families(own) {
			if family, lasts := r.familyOf(g, members, results); lasts {
				g.Families = append(g.Families, family)
			}
		}
		if len(g.Families) == before || g.ledger != nil && !r.settle(g) {
			continue
		}
		if err := r.store.Save(g.key, g.Record); err != nil {
			r.session.Report.Note("The results could not be kept for --reuse: %v", err)
			return nil
		}
	}
	return nil
}

// familyOf returns what there is to keep of some tests, and whether all of it lasts. A place outside their group may be
// one that other groups' tests have too.
func (r *reuse) familyOf(
	g *keptGroup, members []judge.AuditedTest, results map[string]judge.Result,
) (f kept.Family, lasts bool) {
	for _, test := range members {
		result := results[test.Guard.ID()]
		isElsewhere := func(at model.Place) bool {
			return at.File != test.Guard.File && path.Dir(at.File) != test.Guard.Group
		}
		isSeen := g.ledger != nil || test.Waiver != "" || test.Baseline().AllInputs
		isSeen = isSeen && len(test.Baseline().Unlisted) == 0 // Only a run shows those again.
		if len(result.Entries) != 1 || !isSeen || slices.ContainsFunc(places(test), isElsewhere) ||
			!test.Lasts(result.Entries[0].Verdict, len(r.session.Settings.Guards) > 0) {
			return kept.Family{}, false
		}
		f.Tests = append(f.Tests, test.Guard.TopID())
		f.Entries = append(f.Entries, result.Entries...)
		f.Findings = append(f.Findings, result.Findings...)
		f.Inputs = append(f.Inputs, test.Baseline().Inputs...)
	}
	f.Inputs = kept.Sorted(f.Inputs)
	f.Digest = r.world.Digest(f.Inputs)
	return f, f.Digest != ""
}

// places returns those at which a test may get a finding that is reported for only one of the tests that have it.
func places(test judge.AuditedTest) (all []model.Place) {
	for _, check := range test.Guard.Profile.Checks {
		all = append(all, check.Place)
	}
	for _, rows := range test.Guard.Profile.Duplicates {
		all = append(all, rows[1])
	}
	return all
}

// families sorts some tests into those that share a top-level test or a place, directly or through others.
func families(tests []judge.AuditedTest) (all [][]judge.AuditedTest) {
	ties, sharers := make([][]string, len(tests)), map[string][]int{}
	for i, test := range tests {
		ties[i] = []string{test.Guard.TopID()}
		for _, at := range places(test) {
			ties[i] = append(ties[i], fmt.Sprint(at))
		}
		for _, tie := range ties[i] {
			sharers[tie] = append(sharers[tie], i)
		}
	}
	taken := make([]bool, len(tests))
	for first := range tests {
		var family []judge.AuditedTest
		for queue := []int{first}; len(queue) > 0; queue = queue[1:] {
			if i := queue[0]; !taken[i] {
				taken[i], family = true, append(family, tests[i])
				for _, tie := range ties[i] {
					queue = append(queue, sharers[tie]...)
					delete(sharers, tie)
				}
			}
		}
		if family != nil {
			all = append(all, family)
		}
	}
	return all
}
