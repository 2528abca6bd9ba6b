package mutate

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang/internal/source"
	"github.com/guardprobe/guardprobe/inject/internal/text"
)

// madeUp matches the names that variants declare, which no code of the user's is likely to have.
var madeUp = regexp.MustCompile(`\bgp(\d+|Err|I|J|V|Key|Entry|Errors)\b`)

// plainNames are what a person might call those. The results are numbered.
var plainNames = map[string][]string{
	"gp0": {"result", "res", "first"}, "gp1": {"second"}, "gp2": {"third"}, "gpI": {"i", "at"}, "gpJ": {"j", "end"},
	"gpV": {"v", "value"}, "gpKey": {"key", "k"}, "gpEntry": {"entry", "item"}, "gpErrors": {"stderrors"},
	"gpErr": {"err", "failure"},
}

// Readable returns the same defect as a person would write it, with plain names and in the file's layout.
// Its lines may move.
func (m Mutant) Readable(payload string) inject.Defect {
	f, v := m.file, m.file.simplified(m.site, *m.variant)
	edits := f.edits(m.site, &v, payload)
	names := f.plainNames(v.Start, edits, payload)
	for i, e := range edits {
		e.Text = madeUp.ReplaceAllStringFunc(e.Text, names)
		edits[i] = f.inLayout(e)
	}
	slices.SortStableFunc(edits, func(a, b inject.Edit) int { return a.Start - b.Start })
	var changed []byte
	at := 0
	for _, e := range edits {
		changed = append(append(changed, f.Data[at:e.Start]...), e.Text...)
		at = e.End
	}
	changed = append(changed, f.Data[at:]...)
	whole := inject.Edit{File: f.Path, End: len(f.Data), Text: f.formatted(changed, edits)}
	return inject.Defect{Kind: m.Kind, Edits: []inject.Edit{whole}}
}

// simplified returns a variant without what only the switchable file needs.
func (f *File) simplified(s *site, v variant) variant {
	for _, other := range v.simpler {
		variables, imports := f.orphans(&other, other.text)
		if variables == nil && imports == nil && f.canMend(s, &other) {
			v = other
			break
		}
	}
	inner, isBlock := strings.CutPrefix(v.text, "{ ")
	if isBlock && !bytes.Contains(f.Data, []byte("goto ")) { // A jump must not pass a declaration.
		v.text = strings.TrimSuffix(inner, " }")
	}
	return v
}

// plainNames returns the means to replace each made-up name by one that the code around an offset does not use.
func (f *File) plainNames(offset int, edits []inject.Edit, payload string) func(string) string {
	var taken []string
	for _, decl := range f.File.Decls {
		if f.span(decl).Holds(offset) {
			taken = text.Words(f.text(decl))
		}
	}
	own := slices.Concat(taken, text.Words(payload))
	for _, spec := range f.File.Imports {
		taken = append(taken, text.Words(f.text(spec))...)
	}
	for _, e := range edits {
		taken = append(taken, text.Words(e.Text)...)
	}
	isFree := func(name string) bool {
		return !slices.Contains(taken, name) && f.Package.Scope().Lookup(name) == nil
	}
	return func(name string) string {
		if i := slices.IndexFunc(plainNames[name], isFree); i >= 0 && !slices.Contains(own, name) {
			return plainNames[name][i]
		}
		return name
	}
}

// inLayout has a new import join the others, and a dropped statement take its lines along.
func (f *File) inLayout(e inject.Edit) inject.Edit {
	if spec, isImport := strings.CutPrefix(e.Text, "; import "); isImport && f.importGroup().IsValid() {
		e.Start = f.offset(f.importGroup()) + 1
		e.End, e.Text = e.Start, "\n\t"+spec+";"
	}
	before, after := bytes.TrimRight(f.Data[:e.Start], " \t"), bytes.TrimPrefix(f.Data[e.End:], []byte("\r"))
	if e.Text == "" && bytes.HasSuffix(before, []byte("\n")) && bytes.HasPrefix(after, []byte("\n")) {
		e.Start, e.End = len(before), len(f.Data)-len(after)+1
	}
	return e
}

// importGroup returns where the file's first list of imports opens, if it has one that may take another.
func (f *File) importGroup() token.Pos {
	for _, decl := range source.Nodes[*ast.GenDecl](f.File) {
		if decl.Tok == token.IMPORT && decl.Lparen.IsValid() && !strings.Contains(f.text(decl), `"C"`) {
			return decl.Lparen
		}
	}
	return token.NoPos
}

// formatted returns the file after some sorted edits as gofmt would leave it, unless that would change the rest of the
// file too.
func (f *File) formatted(changed []byte, edits []inject.Edit) string {
	head, tail := f.untouched(edits[0].Start, edits[len(edits)-1].End)
	tidy, err := format.Source(changed[head : len(changed)-tail])
	if err != nil || !f.isTidy() {
		return string(changed)
	}
	return string(changed[:head]) + string(tidy) + string(changed[len(changed)-tail:])
}

// untouched returns how many bytes before and after a stretch keep their layout, whatever becomes of it. Only functions
// of one line are aligned with their neighbours.
func (f *File) untouched(start, end int) (head, tail int) {
	for _, decl := range f.File.Decls {
		_, isFunction := decl.(*ast.FuncDecl)
		whole := f.span(decl)
		if isFunction && whole.Start <= start && end <= whole.End && strings.Contains(f.text(decl), "\n") {
			return whole.Start, len(f.Data) - whole.End
		}
	}
	return 0, 0
}

// isFormatted reports whether gofmt would leave the file as it is.
func (f *File) isFormatted() bool {
	clean, _ := format.Source(f.Data)
	return bytes.Equal(clean, f.Data)
}
