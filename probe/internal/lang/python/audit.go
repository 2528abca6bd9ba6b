package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// An audit runs tests with their lines recorded, or with a defect switched on.
type audit struct {
	*language
	number     int64 // Keeps its points apart from those of other audits in the same copies.
	tests      []model.Test
	mutants    map[string][]*model.Mutant // By file. One that cannot be changed has no entry.
	points     []*model.Point
	reader     reader
	coroutines map[string]bool

	written lang.Memo[[2]string, string] // For each copy and kind of run, the folder with the points.
	cold    sync.Map                     // Holds each coldRun that was found.
}

var audits atomic.Int64 // How many have been made.

// Audit generates the defects. A test that only times code is no guard, and is left out.
func (l *language) Audit(ctx context.Context, c *lang.Copy, tests []model.Test) (lang.Audit, error) {
	a := &audit{language: l, mutants: map[string][]*model.Mutant{}, reader: reader{sideOf: l.SideOf}}
	a.number = audits.Add(1)
	a.coroutines = findCoroutines(l.Tree)
	for _, test := range tests {
		listed, err := l.listing(ctx, c, l.layout().home(test.File))
		if err != nil {
			return nil, err
		}
		if !listed.benchmarks[test.TopID()] {
			a.tests = append(a.tests, test)
		}
	}
	if len(tests) == 0 {
		return a, nil
	}
	edits, err := python.Mutants(ctx, l.parser(c, tests[0].File), l.Tree, l.code(model.SourceSide))
	for file, found := range edits {
		a.mutants[file] = make([]*model.Mutant, len(found))
		for i := range found {
			a.mutants[file][i] = mutantOf(file, &found[i])
		}
	}
	return a, err
}

var payloadPrefixes = map[model.PayloadKind]string{
	model.NumberPayload: python.PayloadValue,
	model.ErrorPayload:  python.PayloadRaise,
}

func mutantOf(file string, edit *python.Mutant) *model.Mutant {
	return &model.Mutant{
		Place:  model.Place{File: file, Line: edit.Line},
		Kind:   edit.Kind,
		Rank:   edit.Rank,
		Scope:  edit.Scope,
		Text:   edit.Slot != "",
		Number: edit.Slot != "" && edit.Kind != model.ErrorForced,
		Handle: edit,
		Defect: func(payload model.Payload) inject.Defect {
			change := edit.Edit(file, payloadPrefixes[payload.Kind]+payload.Value)
			return inject.Defect{Kind: edit.Kind, Edits: []inject.Edit{change}}
		},
	}
}

// Tests returns the audited tests. The rows of one are audited together.
func (a *audit) Tests() []model.Test { return a.tests }

// Mutants leaves out the scripts around a project, which nobody expects its tests to run.
func (a *audit) Mutants() (mutants []*model.Mutant) {
	for _, file := range slices.Sorted(maps.Keys(a.mutants)) {
		isScript := slices.Contains(notPackages, strings.TrimSuffix(path.Base(file), ".py"))
		if !isScript && !lang.InFolder(file, "docs", "doc", "examples", "scripts", "build", "vendor") {
			mutants = append(mutants, a.mutants[file]...)
		}
	}
	return mutants
}

var definedName = regexp.MustCompile(`(?m)^[ \t]*(@.*\n[ \t]*)?(async )?def (\w+)`)

// Outline adds that a call is always true if the project gives its name only to undecorated async functions.
func (a *audit) Outline(ctx context.Context, c *lang.Copy, tree lang.Tree, paths []string) ([]*model.File, error) {
	files, err := a.language.Outline(ctx, c, tree, paths)
	for _, file := range files {
		file.Root.Walk(func(n *model.Node) bool {
			if a.coroutines[n.Called()] {
				n.Facts = append(n.Facts, model.Truthy)
			}
			return true
		})
	}
	return files, err
}

func findCoroutines(tree lang.Tree) map[string]bool {
	async := map[string]bool{}
	for _, file := range tree.Paths() {
		if !isOwnCode(file) {
			continue
		}
		data, _ := tree.ReadFile(file)
		for _, match := range definedName.FindAllSubmatch(data, -1) {
			always, seen := async[string(match[3])]
			async[string(match[3])] = (always || !seen) && match[1] == nil && match[2] != nil
		}
	}
	return async
}

// Watch keeps the points, and notes the lines at which any exception is the test's own failure: where it raises one,
// and where it hands something to a library.
func (a *audit) Watch(points []*model.Point) {
	a.points = points
	a.reader.points = map[model.Place]*model.Point{}
	for _, point := range points {
		n := point.Node
		if point.Kind == model.RaisePoint || point.Kind == model.CheckPoint && n.Claim == nil && callsImport(n) {
			for line := n.Line; line <= n.EndLine; line++ {
				a.reader.points[model.Place{File: n.File.Path, Line: line}] = point
			}
		}
	}
}

func callsImport(call *model.Node) bool {
	root := call.Root()
	if root == nil || root.Symbol == nil {
		return false
	}
	return root.Symbol.Writes[0].Has(model.Import) && root.Symbol.Writes[0].Home == ""
}

// writePoints returns a folder that has a file of points at the path of each watched file. Gates need none, since the
// trace of lines shows them.
func (a *audit) writePoints(c *lang.Copy, observe bool) (string, error) {
	variant := map[bool]string{false: "checks", true: "values"}[observe]
	return a.written.Get([2]string{c.Store, variant}, func() (string, error) {
		dir := filepath.Join(shimHome(c), "points", fmt.Sprint(a.number), variant)
		if err := os.RemoveAll(dir); err != nil {
			return "", err
		}
		for file, points := range lang.ByFile(a.points) {
			wrapped := [][]any{}
			for _, point := range points {
				n := point.Node
				if point.Kind != model.ValuePoint {
					n = n.Statement()
				}
				if point.Kind != model.GatePoint && (observe || point.Kind != model.ValuePoint) {
					wrapped = append(wrapped, []any{point.ID, point.Kind, n.Start, n.End})
				}
			}
			data, err := json.Marshal(wrapped)
			if err = errors.Join(err, c.WriteFile(filepath.Join(dir, file.Path), data)); err != nil {
				return "", err
			}
		}
		return dir, nil
	})
}
