package outline

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Pairing is a test of the base, and what has become of it. Now is zero if it is gone.
type Pairing struct {
	Old, Now model.Test

	// If the old form tripped over some names on the subject's source: those, and where, if that is known.
	Missed []string
	At     model.Place

	Missing []string // The names that its error complains of, whatever the cause.
}

// A Porting is the base's test side, ported.
type Porting struct {
	Files []inject.File
	Stuck []model.Test // Each has a call whose new form needs something that it does not have.
	Lossy []model.Test // Each has lost an input on the way, so that its result shows nothing.

	// Guessed have an old input in a place that may mean something else, and expect what they did. Their failing shows
	// nothing.
	Guessed []model.Test
}

// Port returns the base's test-side files as they would read after a rename or a change of signature: their names and
// calls take the form that the edited tests give them, and all else stays. Inputs, rows, expected values and tolerances
// are the old ones. gone is what the guarded code has lost, and added what it has gained.
func (d Diff) Port(pairings []Pairing, gone, added Lack) (result Porting) {
	p := porter{gone: gone, added: added, renamed: map[string]string{}, calls: map[*model.Node]portedCall{}}
	p.before, p.after = gone.signatures(), added.signatures()
	p.takers, p.widened = map[string]bool{}, map[*model.Node]*model.Node{}
	for _, path := range d.Code {
		p.edited = append(p.edited, d.Now.File(path).Root)
	}
	for _, pairing := range pairings {
		p.learnNames(d.Base.closure(pairing.Old).all(), d.Now.closure(pairing.Now).all())
		maps.Copy(p.widened, d.Widened(pairing))
		p.learnTakers(d.Base.closure(pairing.Old).all(), pairing)
		p.learnAwaitedMocks(d.Base.closure(pairing.Old).all(), d.Now.closure(pairing.Now).all())
	}
	p.learnFromSource()
	for _, pairing := range pairings {
		old := d.Base.closure(pairing.Old).all()
		if !p.learnCalls(old, d.Now.closure(pairing.Now).all()) {
			result.Stuck = append(result.Stuck, pairing.Old)
		}
		if len(collect(old, func(n *model.Node) bool { return p.calls[n].isLossy })) > 0 {
			result.Lossy = append(result.Lossy, pairing.Old)
		}
		isGuess := len(collect(old, func(n *model.Node) bool { return p.calls[n].isGuess })) > 0
		if isGuess && p.keepsOtherValues(old, d.Now.closure(pairing.Now).all()) {
			result.Guessed = append(result.Guessed, pairing.Old)
		}
	}
	for _, path := range d.Code {
		edits := p.edits(d.Base.File(path), d.Now.File(path))
		if ported, err := (inject.Defect{Edits: edits}).Apply(d.Base.tree); err == nil {
			result.Files = append(result.Files, ported...)
		}
	}
	return result
}

// A porter holds what it has learned about the new forms.
type porter struct {
	gone, added   Lack
	before, after map[string]signature
	edited        []*model.Node // The subject's changed test files.
	renamed       map[string]string
	calls         map[*model.Node]portedCall
	widened       map[*model.Node]*model.Node
	takers        map[string]bool // The functions that take a name of the source as a text.
}

// learnNames pairs, in the order of the text, the lost names of a test's old form with the new names of its new form.
func (p porter) learnNames(old, now []*model.Node) {
	named := func(names map[string]bool) func(*model.Node) bool {
		return func(n *model.Node) bool { return isNaming(n) && names[n.Text] }
	}
	lost := texts(collect(old, named(p.gone.Names)))
	gained := texts(collect(now, named(p.added.Names)))
	lost, gained = without(lost, gained), without(gained, lost) // Those that both have only moved.
	if len(lost) == len(gained) {
		for i, name := range lost {
			p.renamed[name] = gained[i]
		}
	}
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

// learnFromSource takes a lost name for renamed if the source has a new name at its place among the declarations, or
// a new function with its very body.
func (p porter) learnFromSource() {
	declarations := func(lack Lack, file string) []*model.Node {
		return collect([]*model.Node{lack.has.File(file).Root}, func(n *model.Node) bool {
			return n.Is(model.Declares) && n.Around(model.Function) == nil
		})
	}
	for _, file := range p.gone.files {
		before, after := declarations(p.gone, file), declarations(p.added, file)
		for i, old := range before {
			for j, now := range after {
				isOpen := p.gone.Names[old.Text] && p.added.Names[now.Text] && p.renamed[old.Text] == ""
				if isOpen && old.Kind == now.Kind && (i == j && len(before) == len(after) || sameBody(old, now)) {
					p.renamed[old.Text] = now.Text
				}
			}
		}
	}
}

func sameBody(a, b *model.Node) bool {
	return isOuterFunction(a) && isOuterFunction(b) && digest(a.Kid(model.Body)) == digest(b.Kid(model.Body))
}

// learnCalls finds the new form of each call of a function with a new signature, in the test's own new form or else in
// any edited test. It reports whether all that have one can take it.
func (p porter) learnCalls(old, now []*model.Node) (ok bool) {
	known, spelled := mentions(old...)
	for _, text := range spelled {
		known[strconv.Quote(text)] = true
	}
	position := map[string]int{}
	ok = true
	for _, call := range collect(old, func(n *model.Node) bool { return n.Called() != "" }) {
		name, newName := call.Called(), p.newName(call.Called())
		was, is := p.before[name], p.after[newName]
		calling := func(n *model.Node) bool { return n.Called() == newName }
		models := collect(now, calling)
		if len(models) == 0 {
			models = collect(p.edited, calling)
		}
		isSame := was.head == "" || is.head == "" || strings.Replace(was.head, name, newName, 1) == is.head
		if isSame || len(models) == 0 {
			continue
		}
		own := likest(call, models, position[name], was, is)
		ported, fits := portCall(call, own, was, is, known)
		// The call may have gone to another test.
		other := likest(call, slices.Concat(models, collect(p.edited, calling)), 0, was, is)
		isBetter := lostInputs(call, other) == 0 && misfit(call, other, was, is) < misfit(call, own, was, is)
		if moved, ok := portCall(call, other, was, is, known); ok && isBetter {
			ported, fits = moved, true
		}
		position[name]++
		if fits {
			p.calls[call] = ported
		}
		ok = ok && fits
	}
	return ok
}

func (p porter) newName(name string) string { return cmp.Or(p.renamed[name], name) }

func isNaming(n *model.Node) bool {
	local := n.Symbol != nil && importOf(n.Symbol) == nil
	return !local && (n.Kind == model.Name || n.Kind == model.Member || n.Kind == model.Pair)
}

func collect(pieces []*model.Node, wanted func(*model.Node) bool) (nodes []*model.Node) {
	for _, piece := range pieces {
		piece.Walk(func(n *model.Node) bool {
			if wanted(n) {
				nodes = append(nodes, n)
			}
			return true
		})
	}
	return nodes
}

// texts returns the nodes' texts, each once.
func texts(nodes []*model.Node) (all []string) {
	for _, n := range nodes {
		if !slices.Contains(all, n.Text) {
			all = append(all, n.Text)
		}
	}
	return all
}

// An editor collects the edits to one file. Of two that overlap, the first stands.
type editor struct {
	*model.File
	edits []inject.Edit
}

func (e *editor) replace(start, end int, text string) {
	edit := inject.Edit{File: e.Path, Start: start, End: end, Text: text}
	overlaps := func(other inject.Edit) bool { return other == edit || other.Start < end && start < other.End }
	if !slices.ContainsFunc(e.edits, overlaps) {
		e.edits = append(e.edits, edit)
	}
}

// edits ports one file. now is its new form.
func (p porter) edits(old, now *model.File) []inject.Edit {
	e := &editor{File: old}
	old.Root.Walk(func(n *model.Node) bool {
		if ported, ok := p.calls[n]; ok {
			e.call(n, ported)
			return false
		}
		if wider := p.widened[n]; wider != nil {
			e.replace(n.Start, n.Kid(model.Body).Start, headOf(wider))
		}
		if n.Kind == model.Import && (p.renamed[n.Member] != "" || p.gone.lacksExport(n.Home, n.Member)) {
			p.portImport(e, n, now)
		}
		if p.namesInText(n, now) {
			e.replace(n.Start, n.End, strconv.Quote(p.renamed[n.Text]))
		}
		if renamed := p.renamed[n.Text]; renamed != "" && isNaming(n) && n.End > n.Start {
			start := n.End - len(n.Text)
			if n.Kind == model.Pair {
				start = n.Start
			}
			if start >= 0 && string(old.Data[start:min(start+len(n.Text), n.End)]) == n.Text {
				e.replace(start, start+len(n.Text), renamed)
			}
		}
		return true
	})
	return e.edits
}

// call puts in a ported call, with all that it needs around it.
func (e *editor) call(old *model.Node, ported portedCall) {
	e.replace(old.Start, old.End, ported.text)
	if more := moreResults(old, ported.model); more != "" {
		targets := old.Parent.All(model.Target)
		e.replace(targets[0].Start, targets[len(targets)-1].End, more)
	}
	for _, imported := range ported.imports {
		e.addImport(imported)
	}
	if function := old.Around(model.Function); ported.awaits && function != nil {
		e.makeAsync(function, ported.model.Around(model.Function))
		e.awaitRejection(throwCheckOf(old))
	}
}
