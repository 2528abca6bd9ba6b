package js

import (
	"context"
	"path"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/inject/js/mutate"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/watch"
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
	defects *catalog

	outlines sync.Map // The outlines of the test side, by path.
	points   []*model.Point
	hosts    lang.Memo[hostKey, *host]
	habits   lang.Memo[string, *habit] // By test file.
}

// Audit finds the sites of the defects in the code that the tests may load.
func (l *language) Audit(ctx context.Context, c *lang.Copy, tests []model.Test) (lang.Audit, error) {
	files, err := mutate.Files(ctx, l.parser(c), l.guardedCode(tests))
	return &audit{language: l, number: audits.Add(1), tests: tests, defects: newCatalog(files)}, err
}

func (l *language) guardedCode(tests []model.Test) (sources []js.Source) {
	files, everything := l.preloaded(), false
	for _, test := range slices.CompactFunc(slices.Clone(tests), func(a, b model.Test) bool { return a.File == b.File }) {
		closure, open := l.index.Closure(test.File)
		files = append(files, closure...)
		everything = everything || open
	}
	if everything {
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

// Mutants returns the defects of the code that the tests may load.
func (a *audit) Mutants() []*model.Mutant { return a.defects.all() }

// texts returns what loaders get in place of each file.
func (a *audit) texts(observe bool) map[string]watch.Text {
	texts := map[string]watch.Text{}
	for _, file := range a.defects.files {
		data, _ := a.Tree.ReadFile(file.Path)
		texts[file.Path] = watch.Text{Original: string(data), Switched: file.Switched}
	}
	points := lang.ByFile(a.points)
	for _, outline := range a.outlines.Range {
		file := outline.(*model.File)
		watched := watch.Instrument(file, points[file], observe)
		texts[file.Path] = watch.Text{Original: string(file.Data), Switched: watched, Test: true}
	}
	return texts
}
