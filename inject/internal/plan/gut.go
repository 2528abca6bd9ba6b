package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
)

// GutNew returns the defect that guts the functions that the change added, or else those whose signature it changed.
// It spares those that no code calls by name, such as a program's entry.
func (c *Change) GutNew() (inject.Defect, error) {
	d := inject.Defect{Kind: "gut"}
	for _, wanted := range []func(*Pair) bool{func(p *Pair) bool { return p.Old == nil }, (*Pair).Reshaped} {
		for _, f := range c.Files {
			edits, err := c.gut(c.guttable(f.Now, func(p *Pair) bool { return wanted(p) && len(p.Now.Names) > 0 }))
			if err != nil {
				return d, err
			}
			d.Edits = append(d.Edits, edits...)
		}
		if len(d.Edits) > 0 {
			break
		}
	}
	return d, nil
}

// guttable returns the wanted functions of one of the subject's files.
func (c *Change) guttable(f *File, wanted func(*Pair) bool) []*Decl {
	var funcs []*Decl
	for _, p := range c.functions {
		if p.Now != nil && p.Now.File == f && p.Now.Gut != nil && wanted(p) {
			funcs = append(funcs, p.Now)
		}
	}
	return outermost(funcs)
}

// outermost leaves out the declarations that lie within an earlier one.
func outermost(decls []*Decl) []*Decl {
	var outer []*Decl
	for _, d := range decls {
		if len(outer) == 0 || !outer[len(outer)-1].Whole.Covers(d.Whole) {
			outer = append(outer, d)
		}
	}
	return outer
}

func (l Language) gut(funcs []*Decl) ([]inject.Edit, error) {
	if l.Gut != nil && len(funcs) > 0 {
		return l.Gut(funcs)
	}
	var edits []inject.Edit
	for _, d := range funcs {
		if d.Gut != nil {
			edits = append(edits, d.File.Replace(d.Gut.Span, d.Gut.Text))
		}
	}
	return edits, nil
}

// GutNamed returns the defect that guts one function. Its key names it, and so does any unique end of that.
func (l Language) GutNamed(tree inject.Tree, file, name string) (inject.Defect, error) {
	data, err := tree.ReadFile(file)
	if err != nil {
		return inject.Defect{}, err
	}
	l.IsCode = func(inject.File) bool { return true }
	outlines, err := l.Read(nil, []inject.File{{Path: file, Data: data}})
	if err != nil {
		return inject.Defect{}, err
	}
	f := outlines[0]
	if f.Error != "" {
		return inject.Defect{}, fmt.Errorf("cannot read %s: %s; mend it, or use edit or patch", file, f.Error)
	}
	var keys []string
	for _, d := range f.Functions {
		keys = append(keys, d.Key)
	}
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	found := []string{name}
	if !slices.Contains(keys, name) {
		other := func(key string) bool { return !strings.HasSuffix(key, "."+name) }
		found = slices.DeleteFunc(slices.Clone(keys), other)
	}
	switch {
	case len(found) == 0:
		return inject.Defect{}, NoFunction(file, name, keys)
	case len(found) > 1:
		choice := strings.Join(found, ", ")
		return inject.Defect{}, fmt.Errorf("%s names several functions of %s; use one of: %s", name, file, choice)
	}
	edits, err := l.gut(outermost(slices.DeleteFunc(f.Functions, func(d *Decl) bool { return d.Key != found[0] })))
	return inject.Defect{Kind: "gut", Edits: edits}, err
}

// NoFunction returns the error for a name that none of a file's functions has.
func NoFunction(file, name string, functions []string) error {
	if len(functions) == 0 {
		return fmt.Errorf("%s has no function %s; it declares no functions at all, so use edit or patch", file, name)
	}
	nearest := strings.Join(inject.Nearest(functions, name), ", ")
	return fmt.Errorf("%s has no function %s; the nearest are: %s", file, name, nearest)
}
