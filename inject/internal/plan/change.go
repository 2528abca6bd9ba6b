package plan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// A Language is what the plan asks of one. With Gut and Undo left out, the outlines say how to edit.
type Language struct {
	// IsCode reports whether a file is to be outlined.
	IsCode func(inject.File) bool
	// Outline returns an outline for each file. Those of the base come first, and old says how many they are.
	Outline func(files []inject.File, old int) ([]*File, error)
	// Digests returns for each file what [Decl.Digest] is for a declaration, or "" if it does not parse.
	Digests func([]inject.File) ([]string, error)
	// Gut guts some functions of one file.
	Gut func([]*Decl) ([]inject.Edit, error)
	// Undo returns the files in which a part is undone.
	Undo func(Part) ([]inject.File, error)
	// OldImports returns the imports that a file needs for old text with these words. It may be nil.
	OldImports func(f Versions, words Words) string
}

// Versions are the two forms of a changed file.
type Versions struct {
	Before, After inject.File
	Old, Now      *File
	Readable      bool // It is code, and each form is absent or parses.
}

// A Change is the changed files of the guarded code, with their declarations paired.
type Change struct {
	Language
	Subject   inject.Tree
	Files     []Versions
	Pairs     []*Pair
	functions []*Pair
	bound     map[[2]string]bool // The subject's names, with their scopes.
}

// Compare reads both forms of the changed files.
func Compare(l Language, base, subject inject.Tree, paths []string) (*Change, error) {
	c := &Change{Language: l, Subject: subject, bound: map[[2]string]bool{}}
	var before, after []inject.File
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		was, errWas := inject.Read(base, path)
		is, errIs := inject.Read(subject, path)
		if err := errors.Join(errWas, errIs); err != nil {
			return nil, err
		}
		before, after = append(before, was), append(after, is)
	}
	outlines, err := l.Read(before, after)
	if err != nil {
		return nil, err
	}
	var old, now File
	for i := range before {
		v := Versions{Before: before[i], After: after[i], Old: outlines[i], Now: outlines[len(before)+i]}
		v.Readable = (l.IsCode(v.Before) || l.IsCode(v.After)) && v.Old.Error == "" && v.Now.Error == ""
		c.Files = append(c.Files, v)
		if v.Readable {
			old.Decls, old.Functions = append(old.Decls, v.Old.Decls...), append(old.Functions, v.Old.Functions...)
			now.Decls, now.Functions = append(now.Decls, v.Now.Decls...), append(now.Functions, v.Now.Functions...)
		}
		for _, name := range v.Now.Taken() {
			c.bound[[2]string{v.Now.Scope, name}] = true
		}
	}
	c.Pairs, c.functions = match(old.Decls, now.Decls), match(old.Functions, now.Functions)
	return c, nil
}

// Read returns the outlines of some files of the base, and then those of some of the subject.
func (l Language) Read(before, after []inject.File) ([]*File, error) {
	notCode := func(f inject.File) bool { return !l.IsCode(f) }
	old := slices.DeleteFunc(slices.Clone(before), notCode)
	code := slices.Concat(old, slices.DeleteFunc(slices.Clone(after), notCode))
	var outlined, all []*File
	if len(code) > 0 {
		var err error
		if outlined, err = l.Outline(code, len(old)); err != nil {
			return nil, err
		}
	}
	for _, f := range slices.Concat(before, after) {
		outline := &File{}
		if l.IsCode(f) {
			outline, outlined = outlined[0], outlined[1:]
		}
		outline.File = text.File{Path: f.Path, Data: f.Data}
		outline.Scope = cmp.Or(outline.Scope, f.Path)
		for _, d := range slices.Concat(outline.Decls, outline.Functions) {
			d.File = outline
		}
		all = append(all, outline)
	}
	return all, nil
}

// Binds reports whether the subject's changed files take a name in a scope.
func (c *Change) Binds(scope, name string) bool { return c.bound[[2]string{scope, name}] }

// OldFiles returns the defect that puts some files back whole.
func OldFiles(base, subject inject.Tree, paths []string) (inject.Defect, error) {
	files, err := ReadAll(base, paths)
	if err != nil {
		return inject.Defect{}, err
	}
	return Rewrite("revert", subject, files)
}

// ReadAll returns the state of each path in a tree.
func ReadAll(tree inject.Tree, paths []string) ([]inject.File, error) {
	var files []inject.File
	for _, path := range paths {
		f, err := inject.Read(tree, path)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

// Applied returns the files that a defect changes, as they are without it and with it.
func Applied(tree inject.Tree, d inject.Defect) (before, after []inject.File, err error) {
	after, err = d.Apply(tree)
	for _, f := range after {
		was, failure := inject.Read(tree, f.Path)
		before, err = append(before, was), errors.Join(err, failure)
	}
	return before, after, err
}

// Rewrite returns the defect that turns a tree's files into the given states.
func Rewrite(kind string, tree inject.Tree, files []inject.File) (inject.Defect, error) {
	edits, err := inject.Rewrite(tree, files...)
	return inject.Defect{Kind: kind, Edits: edits}, err
}

// Words is a set of names that some code uses.
type Words map[string]bool

// Add adds names, with no regard to whether they are attributes.
func (w Words) Add(names ...string) Words {
	for _, name := range names {
		w[strings.TrimPrefix(name, ".")] = true
	}
	return w
}

// Any reports whether one of some names is in the set.
func (w Words) Any(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return w[name] })
}
