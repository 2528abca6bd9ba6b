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
	tests    []model.Test
	mutants  map[string][]*model.Mutant // By file. One that cannot be changed has no entry.
	points   []*model.Point
	watched  json.RawMessage            // The points, as the Python side takes them.
	digest   [sha256.Size]byte          // Of those. A host serves any audit with the same.
	cold     sync.Map                   // The fork points that can't be used under one mutant.
	endings  sync.Map                   // Of red runs, by standIn.
	agrees   lang.Memo[agreement, bool] // Whether tests end in a stocked or a primed host as they should.
	primings sync.Map                   // By the standIn of clean code.
	spoiled  sync.Map                   // The folders in which a hook for the session's end was seen to spoil a host.
	hosts    sync.Map                   // What is known of each fork point that was tried.
}

// Audit generates the defects.
func (l *language) Audit(ctx context.Context, c *lang.Copy, tests []model.Test) (lang.Audit, error) {
	a := &audit{language: l, tests: tests, mutants: map[string][]*model.Mutant{}}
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
	if edit.Kind == model.FieldsChanged {
		return settingOf(file, edit)
	}
	if edit.Kind == model.MethodStubbed {
		return stubOf(file, edit)
	}
	return &model.Mutant{
		Place:  model.Place{File: file, Line: edit.Line},
		Kind:   edit.Kind,
		Rank:   edit.Rank,
		Scope:  edit.Scope,
		Text:   edit.Slot != "",
		Number: edit.Slot != "" && edit.Kind != model.ErrorForced,
		Typed:  edit.Sort != "",
		Handle: edit,
		Defect: func(payload model.Payload) inject.Defect {
			change := edit.Edit(file, payloadPrefixes[payload.Kind]+payload.Value)
			return inject.Defect{Kind: edit.Kind, Edits: []inject.Edit{change}}
		},
	}
}

var fieldValues = map[model.PayloadKind]string{model.FilledPayload: `"~"`, model.ClearedPayload: "False"}

// settingOf returns the mutant that gives a declaration's call one more keyword. Libraries mostly keep such an argument
// in a field of the same name.
func settingOf(file string, edit *python.Mutant) *model.Mutant {
	return &model.Mutant{
		Place:  model.Place{File: file, Line: edit.Line},
		Kind:   edit.Kind,
		Rank:   edit.Rank,
		Scope:  edit.Scope,
		Typed:  true,
		Handle: edit,
		Sets:   func(field string) bool { return !strings.Contains(edit.Slot, field+"=") },
		Defect: func(payload model.Payload) inject.Defect {
			change := edit.Edit(file, "")
			if value, ok := fieldValues[payload.Kind]; ok {
				change.Text = strings.Replace(edit.Slot, "\x00", payload.Value+"="+value, 1)
			}
			return inject.Defect{Kind: edit.Kind, Edits: []inject.Edit{change}}
		},
	}
}

// stubOf returns the mutant that replaces a method of a declared object.
func stubOf(file string, edit *python.Mutant) *model.Mutant {
	stub := settingOf(file, edit)
	stub.Sets = func(string) bool { return true }
	stub.Defect = func(payload model.Payload) inject.Defect {
		change := edit.Edit(file, "")
		change.Text = strings.Replace(edit.Slot, "\x00", cmp.Or(payload.Value, "other"), 1)
		return inject.Defect{Kind: edit.Kind, Edits: []inject.Edit{change}}
	}
	return stub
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

// Watch keeps the points, for the Python side to wrap as it compiles their files.
func (a *audit) Watch(points []*model.Point) {
	a.points = points
	a.watched, _ = json.Marshal(lang.Sites(points)) // Strings and numbers always encode.
	a.digest = sha256.Sum256(a.watched)
}
