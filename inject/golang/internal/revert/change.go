// Package revert undoes a change to Go source as far as its tests allow. It lists declarations for the
// shared plan, mends what the plan puts together, and has the types judge the result.
package revert

import (
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/manifest"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// A Change is the source-side difference between two trees, and the folder of the tests that judge it.
type Change struct {
	Subject, Base inject.Tree
	Source        []string
	Package       string
}

// OldFiles returns the state of each source file in the whole revert.
func (c Change) OldFiles() ([]inject.File, error) { return c.oldFiles(false) }

func (c Change) oldFiles(dropNewModules bool) ([]inject.File, error) {
	manifests := manifest.Reverter{Subject: c.Subject, Base: c.Base, Source: c.Source, DropNew: dropNewModules}
	files, err := plan.ReadAll(c.Base, slices.Compact(slices.Sorted(slices.Values(c.Source))))
	for i, f := range files {
		if err == nil && manifest.Is(f.Path) {
			files[i], err = manifests.Old(f)
		}
	}
	return files, err
}

// onlyAddsTo reports whether every changed Go file in a folder is new.
func (c Change) onlyAddsTo(dir string) bool {
	return !slices.ContainsFunc(c.Source, func(name string) bool {
		_, existed := c.Base.Mode(name)
		return existed && path.Ext(name) == ".go" && path.Dir(name) == dir
	})
}

// A comparison is the plan's view of a change, with the Go files behind it.
type comparison struct {
	*plan.Change
	wanted   func(name string, old bool) bool
	old, now []*source.File
	names    map[string]string // Package names by import path.
}

// Compare pairs the declarations of all the changed Go files, without asking the go command.
func (c Change) Compare() (*plan.Change, error) {
	m, err := c.compare(func(string, bool) bool { return true }, map[string]string{})
	return m.Change, err
}

func (c Change) compare(wanted func(name string, old bool) bool, names map[string]string) (m *comparison, err error) {
	m = &comparison{wanted: wanted, names: names}
	golang := plan.Language{IsCode: isCode, Outline: m.outline, Digests: digests, Gut: gut, Undo: m.undoPart}
	m.Change, err = plan.Compare(golang, c.Base, c.Subject, c.Source)
	return m, err
}

func isCode(f inject.File) bool { return source.IsGo(f) && !manifest.Is(f.Path) }

func digests(files []inject.File) ([]string, error) {
	all := make([]string, len(files))
	for i, f := range files {
		if _, err := source.Parse(f.Path, f.Data); err == nil {
			all[i] = source.Tokens(string(f.Data))
		}
	}
	return all, nil
}

func gut(funcs []*plan.Decl) ([]inject.Edit, error) {
	var decls []*source.Decl
	for _, d := range funcs {
		decls = append(decls, syntax(d))
	}
	return decls[0].File.Gut(decls...)
}

// undoPart adds to a part what it needs to build: the old imports, and a use of each variable that it leaves unread.
func (m *comparison) undoPart(part plan.Part) ([]inject.File, error) {
	ds, f := m.newDrafts(), syntax(part.Pair.Now).File
	draft, words := ds.of(f), plan.Words{}
	for _, hunk := range part.Hunks {
		draft.edits = append(draft.edits, hunk)
		words.Add(text.Words(hunk.Text)...)
	}
	for _, imp := range syntax(part.Pair.Old).File.Imports(m.names) {
		namesake := func(other source.Import) bool { return other.Name == imp.Name }
		if imp.Name != "_" && words[imp.Name] && !slices.ContainsFunc(f.Imports(m.names), namesake) {
			draft.wanted = append(draft.wanted, imp)
		}
	}
	files, err := ds.undo(part.Undone)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(files, func(file inject.File) bool { return file.Path == f.Path })
	if f, err = source.Parse(f.Path, files[i].Data); err == nil {
		files[i].Data, err = f.Edited(f.KeepAlive())
	}
	return files, err
}
