package outline

import (
	"maps"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Pairing is a test of the base, and what has become of it.
type Pairing struct {
	Old, Now model.Test
}

// Port returns the base's test-side files as they would read after a rename or a change of signature: their names and
// calls take the form that the edited tests give them, and all else stays. Rows, expected values and tolerances are
// the old ones. gone is what the guarded code has lost, and added what it has gained.
func (d Diff) Port(pairings []Pairing, gone, added Lack) (files []inject.File) {
	p := porter{gone: gone, added: added, renamed: map[string]string{}, calls: map[*model.Node]*model.Node{}}
	for _, pairing := range pairings {
		p.learn(d.Base.closure(pairing.Old).all(), d.Now.closure(pairing.Now).all())
	}
	p.learnFromSource()
	for _, path := range d.Code {
		file := d.Base.File(path)
		edits := p.edits(file.Root, d.Now.File(path))
		if ported, err := (inject.Defect{Edits: edits}).Apply(d.Base.tree); err == nil {
			files = append(files, ported...)
		}
	}
	return files
}

// A porter holds what it has learned about the new forms.
type porter struct {
	gone, added Lack
	renamed     map[string]string
	calls       map[*model.Node]*model.Node // For a call whose arguments changed shape, its counterpart.
}

// learn pairs, in the order of the text, the lost names of a test's old form with the new names of its new form.
// Then it pairs the calls of each function that is now called differently.
func (p porter) learn(old, now []*model.Node) {
	named := func(names map[string]bool) func(*model.Node) bool {
		return func(n *model.Node) bool { return isNaming(n) && names[n.Text] }
	}
	lost := texts(collect(old, named(p.gone.Names)))
	gained := texts(collect(now, named(p.added.Names)))
	if len(lost) == len(gained) {
		for i, name := range lost {
			p.renamed[name] = gained[i]
		}
	}
	calling := func(name string) func(*model.Node) bool {
		return func(n *model.Node) bool { return n.Called() == name }
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(p.gone.Reshaped)), lost) {
		before, after := collect(old, calling(name)), collect(now, calling(p.newName(name)))
		for i, call := range before[:min(len(before), len(after))] {
			if p.gone.Reshaped[name] || len(call.All(model.Value)) != len(after[i].All(model.Value)) {
				p.calls[call] = after[i]
			}
		}
	}
}

// learnFromSource takes a lost name for renamed if the source has, at its place among the declarations, a new name.
func (p porter) learnFromSource() {
	declarations := func(lack Lack, file string) []*model.Node {
		return collect([]*model.Node{lack.has.File(file).Root}, func(n *model.Node) bool {
			return n.Is(model.Declares) && n.Around(model.Function) == nil
		})
	}
	for _, file := range p.gone.files {
		before, after := declarations(p.gone, file), declarations(p.added, file)
		if len(before) != len(after) {
			continue
		}
		for i, old := range before {
			now := after[i]
			if p.gone.Names[old.Text] && p.added.Names[now.Text] && old.Kind == now.Kind && p.renamed[old.Text] == "" {
				p.renamed[old.Text] = now.Text
			}
		}
	}
}

func (p porter) newName(name string) string {
	if renamed, ok := p.renamed[name]; ok {
		return renamed
	}
	return name
}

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

// edits ports one file. now is its new form.
func (p porter) edits(root *model.Node, now *model.File) (edits []inject.Edit) {
	replace := func(start, end int, text string) {
		edit := inject.Edit{File: root.File.Path, Start: start, End: end, Text: text}
		if !slices.ContainsFunc(edits, func(other inject.Edit) bool { return other.Start < end && start < other.End }) {
			edits = append(edits, edit)
		}
	}
	root.Walk(func(n *model.Node) bool {
		if counterpart := p.calls[n]; counterpart != nil {
			replace(n.Start, n.End, string(counterpart.File.Data[counterpart.Start:counterpart.End]))
			return false
		}
		if n.Kind == model.Import && (p.renamed[n.Member] != "" || p.gone.lacksExport(n.Home, n.Member)) {
			if counterpart := p.importIn(now, n); counterpart != nil {
				replace(n.Start, n.End, string(now.Data[counterpart.Start:counterpart.End]))
			}
		}
		if renamed := p.renamed[n.Text]; renamed != "" && isNaming(n) && n.End > n.Start {
			start := n.End - len(n.Text)
			if n.Kind == model.Pair {
				start = n.Start
			}
			if start >= 0 && string(root.File.Data[start:min(start+len(n.Text), n.End)]) == n.Text {
				replace(start, start+len(n.Text), renamed)
			}
		}
		return true
	})
	return edits
}

// importIn returns the import of a file's new form that binds what an old import bound.
func (p porter) importIn(now *model.File, old *model.Node) *model.Node {
	imports := collect([]*model.Node{now.Root}, func(n *model.Node) bool {
		return n.Kind == model.Import && n.Text == p.newName(old.Text)
	})
	if len(imports) == 0 {
		return nil
	}
	return imports[0]
}
