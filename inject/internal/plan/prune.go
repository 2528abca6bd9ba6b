package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
)

// added returns the entries of a list that an earlier form of it lacks.
func added(old, now []string) []string {
	had := Words{}.Add(old...)
	return slices.DeleteFunc(slices.Clone(now), func(name string) bool { return had[strings.TrimPrefix(name, ".")] })
}

// NewExports returns the exports that the change added to a file.
func (v Versions) NewExports() []string { return added(v.Old.Exports, v.Now.Exports) }

// NewExports returns the exports that the change added, and what module gives for each new file, if anything.
func (c *Change) NewExports(module func(path string) string) []string {
	return c.collect(module, Versions.NewExports)
}

// NewNames is like [Change.NewExports], for all of [File.Names].
func (c *Change) NewNames(module func(path string) string) []string {
	return c.collect(module, func(v Versions) []string { return added(v.Old.Names, v.Now.Names) })
}

func (c *Change) collect(module func(path string) string, from func(Versions) []string) []string {
	var names []string
	for _, f := range c.Files {
		if name := module(f.After.Path); f.Before.Absent && name != "" {
			names = append(names, name)
		}
		names = append(names, from(f)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// FileLacks reports whether a file is new, or the change gave it an export. The name "*" is the module itself.
func (c *Change) FileLacks(file, name string) bool {
	return slices.ContainsFunc(c.Files, func(f Versions) bool {
		known := name != "*" && f.Readable && !slices.Contains(f.Old.Exports, "*")
		return f.After.Path == file && (f.Before.Absent || known && slices.Contains(f.NewExports(), name))
	})
}

// Lacks is [Change.FileLacks] for a file that may pass on the exports of others, or "" for one that is unknown.
// An export that only moved between changed files counts as new in its new file alone.
func (c *Change) Lacks(file, name string) bool {
	var exported, had bool
	for _, f := range c.Files {
		exported = exported || slices.Contains(f.Now.Exports, name)
		had = had || slices.Contains(f.Old.Exports, name) || f.After.Path == file && !f.Readable
	}
	return exported && !had && name != "*" || c.FileLacks(file, name)
}

// Narrow returns the edits that take the unwanted bindings out of a file's imports, and their local names.
// Spell returns the text of what is left of an import, and false if it can't be written.
func (f *File) Narrow(
	unwanted func(Import, Binding) bool, spell func(Import) (string, bool),
) (edits []inject.Edit, gone []string) {
	for _, imp := range f.Imports {
		left := imp
		left.Bindings = nil
		for _, b := range imp.Bindings {
			if unwanted(imp, b) {
				gone = append(gone, b.Local)
			} else {
				left.Bindings = append(left.Bindings, b)
			}
		}
		if len(left.Bindings) == len(imp.Bindings) && (len(imp.Bindings) > 0 || !unwanted(imp, Binding{Name: "*"})) {
			continue
		}
		if text, ok := spell(left); ok {
			edits = append(edits, f.Replace(imp.Span, text))
		}
	}
	return edits, gone
}

// A Suite is test-side declarations, some of which have to go because they can't be loaded beside the old source.
type Suite[D comparable] struct {
	Follows map[D][]D    // What has to go when a declaration goes.
	Vital   func(D) bool // It must not go. This may be nil.
	Gone    map[D]bool
}

// Remove takes away a declaration and all that follows it, or nothing if one of them is vital.
func (s Suite[D]) Remove(d D) bool {
	taken := map[D]bool{d: true}
	for queue := []D{d}; len(queue) > 0; queue = queue[1:] {
		if s.Vital != nil && s.Vital(queue[0]) {
			return false
		}
		for _, next := range s.Follows[queue[0]] {
			if !taken[next] {
				taken[next] = true
				queue = append(queue, next)
			}
		}
	}
	maps.Copy(s.Gone, taken)
	return true
}

// Prune returns the edits that let a test-side file load beside the old source. They narrow its imports, as in
// [File.Narrow], and remove what needs those names, or a new export as an attribute, while the file loads.
// It also returns the names of what it removed, and of the functions that use any of these, directly or not.
func (c *Change) Prune(
	f *File, unserved func(Import, Binding) bool, spell func(Import) (string, bool),
) (edits []inject.Edit, leftOut []string) {
	edits, lacking := f.Narrow(unserved, spell)
	had := Words{}
	for _, p := range c.Pairs {
		if p.Old != nil {
			had.Add(p.Old.Names...)
		}
	}
	for _, name := range c.NewExports(func(string) string { return "" }) {
		if !had[name] {
			lacking = append(lacking, "."+name)
		}
	}
	cut := needing(f.Decls, lacking, func(d *Decl) []string { return d.Loads })
	for _, d := range outermost(cut) {
		edits = slices.DeleteFunc(edits, func(e inject.Edit) bool { return d.Whole.Holds(e.Start) })
		edits = append(edits, f.Replace(d.Whole, f.Blank))
	}
	leftOut = slices.Clone(lacking)
	for _, d := range cut {
		leftOut = append(leftOut, d.Names...)
	}
	for _, d := range needing(f.Functions, leftOut, func(d *Decl) []string { return d.Words }) {
		leftOut = append(leftOut, d.Names...)
	}
	leftOut = slices.DeleteFunc(leftOut, func(name string) bool { return strings.HasPrefix(name, ".") })
	return edits, slices.Compact(slices.Sorted(slices.Values(leftOut)))
}

// needing returns the declarations that use one of some names, directly or through each other.
func needing(decls []*Decl, names []string, uses func(*Decl) []string) []*Decl {
	users := map[string][]*Decl{}
	for _, d := range decls {
		for _, word := range uses(d) {
			users[word] = append(users[word], d)
		}
	}
	suite := Suite[*Decl]{Follows: map[*Decl][]*Decl{}, Gone: map[*Decl]bool{}}
	for _, d := range decls {
		for _, name := range d.Names {
			suite.Follows[d] = append(suite.Follows[d], users[name]...)
		}
	}
	for _, name := range names {
		for _, d := range users[name] {
			suite.Remove(d)
		}
	}
	return slices.DeleteFunc(slices.Clone(decls), func(d *Decl) bool { return !suite.Gone[d] })
}
