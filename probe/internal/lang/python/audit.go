package python

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// An audit runs tests with their lines recorded, or with a defect switched on.
type audit struct {
	*language
	tests   []model.Test
	mutants map[string][]*model.Mutant // By file. One that cannot be changed has no entry.
	points  []*model.Point
	watched json.RawMessage   // The points, as the Python side takes them.
	digest  [sha256.Size]byte // Of those. A host serves any audit with the same.
	cold    sync.Map          // The fork points that can't be used: at all, or under one mutant.
}

// Audit generates the defects.
func (l *language) Audit(ctx context.Context, c *lang.Copy, tests []model.Test) (lang.Audit, error) {
	a := &audit{language: l, tests: tests, mutants: map[string][]*model.Mutant{}}
	edits, err := python.Mutants(ctx, l.parser(c, tests[0].File), l.Tree, l.code(model.SourceSide))
	for file, found := range edits {
		a.mutants[file] = make([]*model.Mutant, len(found))
		for i := range found {
			a.mutants[file][i] = mutantOf(&found[i])
		}
	}
	return a, err
}

var payloadPrefixes = map[model.PayloadKind]string{
	model.NumberPayload: python.PayloadValue,
	model.ErrorPayload:  python.PayloadRaise,
}

func mutantOf(edit *python.Mutant) *model.Mutant {
	return &model.Mutant{
		Place:  model.Place{File: edit.File, Line: edit.Line},
		Kind:   edit.Kind,
		Rank:   edit.Rank,
		Scope:  edit.Scope,
		Text:   edit.Slot != "",
		Number: edit.Slot != "" && edit.Kind != model.ErrorForced,
		Handle: edit,
		Defect: func(payload model.Payload) inject.Defect {
			change := edit.Edit(edit.File, payloadPrefixes[payload.Kind]+payload.Value)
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

// A watched is a point as the Python side takes it.
type watched struct {
	ID         int
	Kind       model.PointKind
	Start, End int
	From, To   int    // The lines at which any exception is the test's own failure.
	Raises     string // The class of error that it raises, if it does.
}

// Watch keeps the points. Gates are not passed on, since the trace of lines shows them. Any exception is the test's own
// failure where it raises one, and where it hands something to a library.
func (a *audit) Watch(points []*model.Point) {
	byFile := map[string][]watched{}
	for _, point := range points {
		n, wrapped := point.Node, point.Node
		if point.Kind == model.GatePoint {
			continue
		} else if point.Kind != model.ValuePoint {
			wrapped = n.Statement()
		}
		w := watched{ID: point.ID, Kind: point.Kind, Start: wrapped.Start, End: wrapped.End, To: -1}
		if point.Kind == model.RaisePoint {
			w.From, w.To, w.Raises = n.Line, n.EndLine, cmp.Or(n.Kids[0].Called(), n.Kids[0].Text)
		} else if point.Kind == model.CheckPoint && n.Claim == nil && isLibrary(n.Root()) {
			w.From, w.To = n.Line, n.EndLine
		}
		byFile[n.File.Path] = append(byFile[n.File.Path], w)
	}
	a.points = points
	a.watched, _ = json.Marshal(byFile) // Strings and numbers always encode.
	a.digest = sha256.Sum256(a.watched)
}

// isLibrary reports whether a name, which may be nil, is imported from outside the repository.
func isLibrary(name *model.Node) bool {
	if name == nil || name.Symbol == nil {
		return false
	}
	return name.Symbol.Writes[0].Has(model.Import) && name.Symbol.Writes[0].Home == ""
}
