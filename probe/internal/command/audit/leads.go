package audit

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/outline"
	"github.com/guardprobe/guardprobe/probe/internal/search"
	"github.com/guardprobe/guardprobe/probe/internal/trial"
)

// findLeads takes the defects in the code that a test ran, in the files that it read, and in code that it may have run
// unseen.
func (a *Study) findLeads(ctx context.Context, w *trial.Worker, start *Start) error {
	profile, trace, c := start.Guard.Profile, start.Baseline().Trace, &start.coverage
	p := a.parts[a.project.Owner(profile.File)]
	if err := p.index.Load(ctx, &w.Copy, reachedFiles(trace)...); err != nil {
		return err
	}
	start.loaded = a.noteLoaded(trace.Reached)
	inCode := p.index.Leads(profile, trace.Reached)
	c.FirstCall, c.Unwatched = search.FirstCall(inCode), trace.Unwatched
	c.RunsCode = slices.ContainsFunc(trace.Reached, func(reach model.Reach) bool { return !reach.Loading }) ||
		slices.ContainsFunc(inCode, func(lead model.Lead) bool { return lead.Direct || lead.Used > 0 })
	opened := lang.Where(slices.Compact(slices.Sorted(slices.Values(trace.Opened))), a.isGuardedFile)
	if trace.Outward {
		more, err := a.openedByChildren(ctx, w, start)
		if err != nil {
			return err
		}
		opened = append(opened, lang.Where(more, func(file string) bool { return !slices.Contains(opened, file) })...)
	}
	inData, left := outline.DataLeads(a.project.Tree, opened, profile.Literals, a.isCode)
	start.Leads = slices.Concat(inCode, inData, p.unwatchedLeads(profile, trace.Reached, c.Unwatched))
	c.RunsCode = c.RunsCode || len(opened) > 0
	c.Refusals = p.index.Refusals(profile, trace.Reached)
	c.Unsourced = p.index.Unsourced(profile, slices.Concat(reachedFiles(trace), opened, trace.Opened))
	c.Slips = p.index.SlipsInCode(profile, trace, reachedFiles(trace), opened)
	c.FoundFiles = profile.Scan != nil && slices.ContainsFunc(a.project.Tree.Paths(), func(file string) bool {
		return file != profile.File && (slices.Contains(trace.Opened, file) || slices.Contains(trace.Opened, path.Dir(file)))
	})
	if !c.RunsCode {
		listed := a.filesIn(trace.Opened)
		start.Leads = append(start.Leads, outline.Removals(slices.Concat(a.namedFiles(profile), listed))...)
		c.InHiddenFolder = len(listed) > 0 && w.InHiddenFolder()
		c.Misses = p.namesFunction(profile) || slices.ContainsFunc(profile.Imports, a.isData)
	}
	c.Leads, c.Left = len(start.Leads)+left, left
	return nil
}

// openedByChildren returns the guarded files that the programs which a test starts may have read, those that it names
// first. The runner opens the test's own language too, so such code counts only if none was seen to run.
func (a *Study) openedByChildren(ctx context.Context, w *trial.Worker, start *Start) ([]string, error) {
	opened, whole, err := w.Opens(ctx, start.Record)
	c, named := &start.coverage, a.namedFiles(start.Guard.Profile)
	c.Untraced = !whole && !c.RunsCode
	if !whole {
		opened = append(opened, named...)
	}
	var first, rest []string
	for _, file := range lang.Where(slices.Compact(slices.Sorted(slices.Values(opened))), a.isGuardedFile) {
		isOwn := a.project.Owner(file) == a.project.Owner(start.Guard.File)
		if isOwn && c.RunsCode {
			continue
		}
		if isOwn && !slices.Contains(c.Unwatched, file) {
			c.Unwatched = append(slices.Clip(c.Unwatched), file)
		}
		if slices.Contains(named, file) {
			first = append(first, file)
		} else {
			rest = append(rest, file)
		}
	}
	return append(first, rest...), err
}

func (a *Study) isCode(file string) bool { return a.project.Owner(file) != nil }

func (a *Study) isFile(file string) bool {
	mode, exists := a.project.Tree.Mode(file)
	return exists && mode.IsRegular()
}

func (a *Study) isData(file string) bool { return a.isFile(file) && !a.isCode(file) }

func (a *Study) isGuardedFile(file string) bool {
	return a.isFile(file) && a.project.SideOf(file) != model.TestSide
}

// namedFiles returns the guarded files whose paths a test spells.
func (a *Study) namedFiles(profile *model.Profile) []string {
	return lang.Where(outline.NamedFiles(a.project.Tree, profile), a.isGuardedFile)
}

// filesIn returns the guarded files that stand in those of some paths that are folders.
func (a *Study) filesIn(paths []string) []string {
	return lang.Where(a.project.Tree.Paths(), func(file string) bool {
		return slices.Contains(paths, path.Dir(file)) && a.isGuardedFile(file)
	})
}

func reachedFiles(trace model.Trace) []string {
	files := map[string]bool{}
	for _, reach := range trace.Reached {
		files[reach.File] = true
	}
	return slices.Sorted(maps.Keys(files))
}

// namesFunction reports whether a test calls a guarded function by its name, or puts a stand-in in its place.
func (p *part) namesFunction(profile *model.Profile) bool {
	names := slices.AppendSeq(slices.Clone(profile.Replaces), maps.Keys(profile.Calls))
	return slices.ContainsFunc(names, func(name string) bool { return name != "" && p.functions()[name] })
}

// unwatchedLeads returns the telling defects of files that no switch reaches. They are written to the copy.
func (p *part) unwatchedLeads(profile *model.Profile, reached []model.Reach, files []string) (leads []model.Lead) {
	if len(files) == 0 {
		return nil
	}
	switched := map[*model.Mutant]bool{}
	for _, reach := range reached {
		switched[reach.Mutant] = !reach.Loading || reach.Written
	}
	for _, mutant := range p.mutants() {
		if mutant.Rank <= model.RankTelling && !switched[mutant] && slices.Contains(files, mutant.File) {
			direct := profile.Names[mutant.Function()]
			leads = append(leads, model.Lead{Mutant: mutant, Written: true, Reserve: true, Direct: direct})
		}
	}
	return leads
}
