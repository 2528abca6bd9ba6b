package js

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/inject/js/mutate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/watch"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// largestSource keeps bundles from getting defects.
const largestSource = 400 << 10

// notLogic names files that describe types or set up tools.
var notLogic = regexp.MustCompile(`\.d\.[cm]?ts$|\.min\.js$|^\.|` +
	`^(vite|babel|eslint|rollup|webpack|tsup|tsdown|prettier)\.config\.`)

// audits counts the audits of this process, which may share copies.
var audits atomic.Int64

// An audit is JavaScript's part of an audit.
type audit struct {
	*language
	number  int64
	tests   []model.Test
	sources []*mutate.File // In the order of their sites.

	outlines sync.Map // The outlines of the test side, by path.
	points   []*model.Point
	mutants  lang.Memo[[2]int, *model.Mutant] // By site and variant. Each is made when it is first asked for.
	hosts    lang.Memo[hostKey, *host]
	habits   warm.Habits

	// What runs have shown of a choice of tests.
	paces   lang.Memo[string, *atomic.Pointer[pace]]
	sharers lang.Memo[string, bool] // Whether they are green on packages that earlier runs have used.

	// And of a file.
	stuck      sync.Map // Under jest, the tear-down of a failed test did not end.
	timedWarm  sync.Map // Under node, its time limits leave out the start of a process.
	typeErrors lang.Memo[string, *transcript]
}

// Audit finds the sites of the defects in the code that the tests may load.
func (l *language) Audit(ctx context.Context, c *lang.Copy, tests []model.Test) (lang.Audit, error) {
	files, err := mutate.Files(ctx, l.parser(c), l.guardedCode(tests))
	return &audit{language: l, number: audits.Add(1), tests: tests, sources: files}, err
}

func (l *language) guardedCode(tests []model.Test) (sources []js.Source) {
	var files []string
	for _, test := range tests {
		files = append(files, test.File)
	}
	files, open := l.index.Closure(files...)
	files = append(files, l.preloaded()...)
	if open {
		files = append(files, slices.DeleteFunc(slices.Clone(l.Tree.Paths()), source.Foreign)...)
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if mode, _ := l.Tree.Mode(file); !mode.IsRegular() || !l.isLogic(file) {
			continue
		}
		if data, err := l.Tree.ReadFile(file); err == nil && len(data) <= largestSource {
			sources = append(sources, js.NewSource(file, data))
		}
	}
	return sources
}

func (l *language) isLogic(file string) bool {
	return l.Owns(file) && !l.isTestSide(file) && !notLogic.MatchString(path.Base(file))
}

// Outline keeps the outlines of the test side, which are instrumented whether or not they have points.
func (a *audit) Outline(ctx context.Context, c *lang.Copy, tree lang.Tree, paths []string) ([]*model.File, error) {
	files, err := a.language.Outline(ctx, c, tree, paths)
	for _, file := range files {
		if file.Root != nil && a.isTestSide(file.Path) {
			a.outlines.LoadOrStore(file.Path, file)
		}
	}
	return files, err
}

// Tests returns the audited tests. A test with rows or subtests is judged as one.
func (a *audit) Tests() []model.Test { return a.tests }

// Watch takes the points that runs are to report on.
func (a *audit) Watch(points []*model.Point) { a.points = points }

// Mutants returns the defects that suit any value, and the telling ones of those that suit only some.
func (a *audit) Mutants() (mutants []*model.Mutant) {
	for _, file := range a.sources {
		for i := range file.Sites {
			mutants = append(mutants, a.suiting(file.First+i, ^mutate.Types(0))...)
		}
	}
	return slices.DeleteFunc(mutants, func(m *model.Mutant) bool { return m.Typed && m.Rank > model.RankTelling })
}

// A handle switches a defect on.
type handle struct {
	mutate.Mutant
	site int
}

// suiting returns the defects of a site for values of some types. Those that work by chance are no witness, and are
// left out.
func (a *audit) suiting(number int, types mutate.Types) (mutants []*model.Mutant) {
	i := sort.Search(len(a.sources), func(i int) bool { return a.sources[i].First > number }) - 1
	if i < 0 || number >= a.sources[i].First+len(a.sources[i].Sites) {
		return nil
	}
	file, index := a.sources[i], number-a.sources[i].First
	untyped := file.Mutants(index, 0)
	for _, m := range slices.DeleteFunc(file.Mutants(index, types), func(m mutate.Mutant) bool { return m.Varies }) {
		mutants = append(mutants, a.mutants.Value([2]int{number, m.Variant}, func() *model.Mutant {
			var sets func(string) bool
			if m.Kind == model.MethodStubbed {
				sets = func(string) bool { return true }
			}
			return &model.Mutant{
				Sets:     sets,
				Place:    model.Place{File: file.Path, Line: file.Sites[index].Line},
				Kind:     m.Kind,
				Rank:     m.Rank,
				Scope:    cmp.Or(file.Sites[index].Scope, file.Path),
				Text:     m.Text,
				Number:   m.Number,
				Typed:    !slices.Contains(untyped, m),
				Handle:   handle{m, number},
				Defect:   func(payload model.Payload) inject.Defect { return m.Defect(payload.Value) },
				Readable: func(payload model.Payload) inject.Defect { return m.Readable(payload.Value) },
			}
		}))
	}
	return mutants
}

// texts returns what loaders get in place of each file.
func (a *audit) texts(observe bool) map[string]watch.Text {
	texts := map[string]watch.Text{}
	for _, file := range a.sources {
		texts[file.Path] = watch.Text{Original: lang.Content(a.Tree, file.Path), Switched: file.Switched}
	}
	points := lang.ByFile(a.points)
	for _, outline := range a.outlines.Range {
		file := outline.(*model.File)
		watched := watch.Instrument(file, points[file], observe)
		texts[file.Path] = watch.Text{Original: string(file.Data), Switched: watched, Test: true}
	}
	return texts
}
