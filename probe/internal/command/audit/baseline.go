package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/search"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
	"github.com/guardprobe/guardprobe/report"
)

// A Start is what the clean runs show of a test, before any defect.
type Start struct {
	*model.Record
	Leads    []model.Lead
	coverage model.Coverage
}

// Obstacle returns what of guardprobe's own keeps the test from being tried, if anything.
func (s Start) Obstacle() model.Obstacle { return s.coverage.Obstacle }

// Begin takes a test's baseline, and finds the defects that could affect it. It has none if the baseline did not hold.
func (a *Study) Begin(ctx context.Context, w *trial.Worker, profile *model.Profile) (Start, error) {
	record, obstacle, err := baseline(ctx, w, profile)
	start := Start{Record: record, coverage: model.Coverage{Obstacle: obstacle}}
	if err != nil || !record.Sound() || obstacle != "" {
		return start, err
	}
	record.Guard.Plain = record.Guard.Plain || a.plain
	return start, a.findLeads(ctx, w, &start)
}

// baseline runs a test under the switch. If it is red there, it is run as its own runner would run it, then without
// the switch, and then without confinement, to find out what stands in its way.
func baseline(ctx context.Context, w *trial.Worker, profile *model.Profile) (*model.Record, model.Obstacle, error) {
	guard := model.Guard{Test: profile.Test, Profile: profile, Confined: true}
	record, err := w.Baseline(ctx, guard)
	if err != nil || judge.Declared(record).Verdict != report.Failing {
		return record, "", err
	}
	ordinary, err := w.Baseline(ctx, model.Guard{Test: profile.Test})
	if err != nil {
		return nil, "", err
	}
	ordinary.Guard.Profile = profile
	if !ordinary.Sound() {
		return ordinary, "", nil
	}
	guard.Plain, guard.Company, guard.Alone = true, ordinary.Guard.Company, ordinary.Guard.Alone
	record, err = w.Baseline(ctx, guard)
	if err != nil || record.Sound() {
		return record, "", err
	}
	guard.Confined = false
	record, err = w.Baseline(ctx, guard)
	if err == nil && record.Sound() {
		return ordinary, model.Confinement, nil
	}
	return ordinary, model.Watching, err
}

// findLeads takes the defects in the code that a test ran, in the files that it read, and in code that it may have run
// unseen.
func (a *Study) findLeads(ctx context.Context, w *trial.Worker, start *Start) error {
	profile, trace := start.Guard.Profile, start.Baseline().Trace
	p := a.parts[a.project.Owner(profile.File)]
	if err := p.index.Load(ctx, &w.Copy, reachedFiles(trace)...); err != nil {
		return err
	}
	isCode := func(file string) bool { return a.project.Owner(file) != nil }
	opened := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(trace.Opened))), func(file string) bool {
		mode, exists := a.project.Tree.Mode(file)
		return !exists || !mode.IsRegular() || a.project.SideOf(file) == model.TestSide
	})
	inCode := p.index.Leads(profile, trace.Reached)
	inData, left := outline.DataLeads(a.project.Tree, opened, profile.Literals, isCode)
	start.Leads = slices.Concat(inCode, inData, p.unwatchedLeads(profile, trace))

	c := &start.coverage
	c.Leads, c.Left = len(start.Leads)+left, left
	c.FirstCall = search.FirstCall(inCode)
	c.Unwatched = len(trace.Unwatched) > 0
	c.RunsCode = len(opened) > 0 ||
		slices.ContainsFunc(trace.Reached, func(reach model.Reach) bool { return !reach.Loading }) ||
		slices.ContainsFunc(inCode, func(lead model.Lead) bool { return lead.Direct })
	if !c.RunsCode {
		isData := func(file string) bool {
			mode, exists := a.project.Tree.Mode(file)
			return exists && mode.IsRegular() && !isCode(file)
		}
		callsFunction := slices.ContainsFunc(slices.Collect(maps.Keys(profile.Calls)), func(name string) bool {
			return p.functions()[name]
		})
		c.Misses = callsFunction || slices.ContainsFunc(profile.Imports, isData)
	}
	return nil
}

func reachedFiles(trace model.Trace) []string {
	files := map[string]bool{}
	for _, reach := range trace.Reached {
		files[reach.File] = true
	}
	return slices.Sorted(maps.Keys(files))
}

// unwatchedLeads returns the telling defects of the files that no switch reaches. They are written to the copy.
func (p *part) unwatchedLeads(profile *model.Profile, trace model.Trace) (leads []model.Lead) {
	if len(trace.Unwatched) == 0 {
		return nil
	}
	reached := map[*model.Mutant]bool{}
	for _, reach := range trace.Reached {
		reached[reach.Mutant] = true
	}
	for _, mutant := range p.mutants() {
		if mutant.Rank <= model.RankTelling && !reached[mutant] && slices.Contains(trace.Unwatched, mutant.File) {
			leads = append(
				leads,
				model.Lead{Mutant: mutant, Written: true, Reserve: true, Direct: profile.Names[mutant.Function()]},
			)
		}
	}
	return leads
}
