package revert

import (
	"cmp"
	"go/ast"
	"maps"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// A draft is one file of the subject while old declarations are put into it.
type draft struct {
	*source.File
	change  *comparison
	undone  map[*source.Decl]*source.Decl
	back    []*source.Decl
	wanted  []source.Import
	dropped []source.Import
	edits   []inject.Edit
}

// drafts are the files that a revert touches, by path.
type drafts struct {
	*comparison
	files map[string]*draft
}

func (m *comparison) newDrafts() drafts { return drafts{m, map[string]*draft{}} }

func (ds drafts) of(f *source.File) *draft {
	if ds.files[f.Path] == nil {
		ds.files[f.Path] = &draft{File: f, change: ds.comparison, undone: map[*source.Decl]*source.Decl{}}
	}
	return ds.files[f.Path]
}

// undo gives changed declarations their old form, brings back removed ones, and returns every drafted file.
func (ds drafts) undo(pairs []*plan.Pair) ([]inject.File, error) {
	for _, p := range pairs {
		old, now := syntax(p.Old), syntax(p.Now)
		if now != nil {
			ds.of(now.File).undone[now] = old
			continue
		}
		home, err := ds.home(old.File)
		if err != nil {
			return nil, err
		}
		ds.of(home).back = append(ds.of(home).back, old)
	}
	var files []inject.File
	for _, name := range slices.Sorted(maps.Keys(ds.files)) {
		d := ds.files[name]
		if err := d.placeDeclarations(); err != nil {
			return nil, err
		}
		data, err := d.withMendedImports()
		if err != nil {
			return nil, err
		}
		files = append(files, inject.File{Path: name, Data: data})
	}
	return files, nil
}

// home returns the file that takes the declarations that were removed from an old file.
func (ds drafts) home(old *source.File) (*source.File, error) {
	for _, f := range ds.now {
		if f.Path == old.Path && packageOf(f) == packageOf(old) {
			return f, nil
		}
	}
	name := old.Path
	if _, exists := ds.Subject.Mode(name); exists {
		name = path.Join(path.Dir(name), "old"+path.Base(name))
	}
	return source.Parse(name, []byte(old.Header()))
}

// pairs returns the declarations that the subject has in this file.
func (d *draft) pairs() []*plan.Pair {
	return slices.DeleteFunc(slices.Clone(d.change.Pairs), func(p *plan.Pair) bool {
		return p.Now == nil || syntax(p.Now).File != d.File
	})
}

func (d *draft) placeDeclarations() error {
	recounted := map[*ast.GenDecl]int{} // For each group of constants that is touched, the first free place.
	shifted := map[*ast.GenDecl]bool{}  // Whether one of them goes back to another place.
	for now, old := range d.undone {
		if now.Counted {
			was := cmp.Or(old.Group, now.Group)
			recounted[now.Group] = max(recounted[now.Group], len(now.Group.Specs), len(was.Specs))
			shifted[now.Group] = shifted[now.Group] || old.Counted && old.Iota != now.Iota
		}
	}
	var grafts []*source.Decl
	for _, p := range d.pairs() {
		now := syntax(p.Now)
		old := d.undone[now]
		switch size, recount := recounted[now.Group]; {
		case old != nil && p.Extended():
			body := &source.Decl{File: old.File, Node: old.Func().Body, Span: p.Old.Body}
			d.edits = append(d.edits, d.Replace(p.Now.Body, d.adopt(body)))
		case old != nil && p.Old.Kind == p.Now.Kind:
			d.edits = append(d.edits, d.Replace(now.Span, d.adopt(old)))
		case old != nil:
			d.edits, grafts = append(d.edits, d.Cut(now.Outer)), append(grafts, old)
		case recount && p.Old == nil && shifted[now.Group]:
			// A new constant moves past the old ones, so that it shares a value with none of them.
			d.edits = append(d.edits, d.Replace(now.Span, now.Text(nil, size)))
			recounted[now.Group]++
		case recount:
			d.edits = append(d.edits, d.Replace(now.Span, now.Text(nil, now.Iota)))
		}
	}
	for _, old := range slices.Concat(grafts, d.back) {
		text, err := old.Graft(d.adopt(old))
		if err != nil {
			return err
		}
		d.edits = append(d.edits, d.Insert(len(d.Data), "\n"+text+"\n"))
	}
	return nil
}

// adopt returns an old declaration's text for this file, and notes the imports that it needs.
// An import whose name has another meaning here gets a new name.
func (d *draft) adopt(old *source.Decl) string {
	rename := map[string]string{}
	for _, imp := range old.File.Imports(d.change.names) {
		uses := func(id *ast.Ident) bool { return id.Name == imp.Name }
		if imp.Path == "C" || imp.Name != "." && !slices.ContainsFunc(old.Qualifiers(), uses) {
			continue
		}
		name := imp.Name
		for imp.Name != "." && d.clashes(imp) {
			imp.Name, imp.Aliased = imp.Name+"Old", true
		}
		rename[name] = imp.Name
		d.wanted = append(d.wanted, imp)
	}
	for _, imp := range old.File.Imports(d.change.names) {
		if servesDirectives(imp) && len(source.Directives(old.Doc)) > 0 {
			d.wanted = append(d.wanted, source.Import{Name: "_", Path: imp.Path, Aliased: true})
		}
	}
	return old.Text(rename, old.Iota)
}

// servesDirectives reports whether a directive may need the import though no code names it.
func servesDirectives(imp source.Import) bool { return imp.Path == "embed" || imp.Path == "unsafe" }

func (d *draft) clashes(imp source.Import) bool {
	if d.change.Binds(packageOf(d.File), imp.Name) || slices.ContainsFunc(d.wanted, imp.Rivals) {
		return true
	}
	stillUses := func(p *plan.Pair) bool {
		return d.undone[syntax(p.Now)] == nil && source.QualifierSet(syntax(p.Now).Node)[imp.Name]
	}
	return slices.ContainsFunc(d.Imports(d.change.names), imp.Rivals) && slices.ContainsFunc(d.pairs(), stillUses)
}

// withMendedImports applies the edits, then drops the imports that they left unused and adds those that they need.
func (d *draft) withMendedImports() ([]byte, error) {
	data, err := d.Edited(d.edits)
	if err != nil {
		return nil, err
	}
	f, err := source.Parse(d.Path, data)
	if err != nil {
		return nil, err
	}
	before, after := source.QualifierSet(d.AST), source.QualifierSet(f.AST)
	var edits []inject.Edit
	var have, missing []source.Import
	for _, imp := range f.Imports(d.change.names) {
		replaced := imp.Name != "_" && imp.Name != "." && slices.ContainsFunc(d.wanted, imp.Rivals)
		unused := before[imp.Name] && !after[imp.Name] && imp.Path != "C"
		switch {
		case unused && servesDirectives(imp):
			edits = append(edits, imp.Decl.Blank())
		case unused || replaced || holds(d.dropped, imp):
			edits = append(edits, f.Cut(imp.Decl.Outer))
			continue
		}
		have = append(have, imp)
	}
	for _, imp := range d.wanted {
		if !holds(have, imp) && (after[imp.Name] || imp.Name == "_" || imp.Name == ".") {
			have, missing = append(have, imp), append(missing, imp)
		}
	}
	if len(missing) > 0 {
		edit, err := f.AddImports(missing)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return f.Edited(edits)
}

// holds reports whether a list has an import. Any import of a package does for a blank one.
func holds(imports []source.Import, imp source.Import) bool {
	return slices.ContainsFunc(imports, func(o source.Import) bool {
		return o.Path == imp.Path && (o.Name == imp.Name || imp.Name == "_")
	})
}
