package outline

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Refusals returns, for a test that expects some error, each clause by which the code raised one. It returns none
// if an error was also raised where no clause can be switched off.
func (x *Index) Refusals(p *model.Profile, reached []model.Reach) (refusals []model.Refusal) {
	if !slices.ContainsFunc(p.Checks, func(check *model.Check) bool { return check.Demand == model.SomeError }) {
		return nil
	}
	for _, reach := range reached {
		if reach.Loading || reach.Operator().Name != model.ErrorSwallowed {
			continue
		}
		statement := x.statementOf(reach.Mutant)
		if statement == nil || !raisesAfresh(statement) {
			continue
		}
		off := switchOff(statement, reached)
		if off == nil {
			return nil
		}
		if !slices.ContainsFunc(refusals, func(r model.Refusal) bool { return r.Off == off }) {
			refusals = append(refusals, model.Refusal{Off: off, Sequels: x.sequels(statement.Parent.Parent, reach, reached)})
		}
	}
	return refusals
}

// statementOf returns the innermost statement that a mutant changes, or nil.
func (x *Index) statementOf(m *model.Mutant) *model.Node {
	return x.innermost(m, func(n *model.Node) bool { return n.Parent.Has(model.Block) })
}

// innermost returns the innermost wanted node around a mutant, or nil.
func (x *Index) innermost(m *model.Mutant, wanted func(*model.Node) bool) (found *model.Node) {
	at := m.Defect(model.Payload{}).Edits[0].Start
	x.File(m.File).Root.Walk(func(n *model.Node) bool {
		holds := n.Start <= at && at < n.End
		if holds && wanted(n) && (found == nil || n.Within(found)) {
			found = n
		}
		return holds
	})
	return found
}

// raisesAfresh tells a statement that makes an error from one that passes another on, wrapped or as it is.
func raisesAfresh(statement *model.Node) bool {
	if statement.Kind != model.Raise && statement.Kind != model.Return || statement.Around(model.Catch) != nil {
		return false
	}
	if clause := statement.Around(model.If); clause != nil && clause.Kid(model.Condition).Holds(isError) {
		return false
	}
	last := statement.Kids[max(len(statement.Kids), 1)-1:]
	return statement.Kind == model.Raise || slices.ContainsFunc(last, func(n *model.Node) bool {
		return n.Kind != model.Call && (n.Kind != model.Name || n.Home != "") || n.Is(model.Useless) || n.Is(model.Makes)
	})
}

// switchOff returns the reached mutant that keeps the code out of the branch around a statement, or nil.
func switchOff(statement *model.Node, reached []model.Reach) *model.Mutant {
	clause := statement.Parent.Parent
	if !clause.Has(model.If) || statement.Parent.Role != model.Body || clause.Kid(model.Condition) == nil {
		return nil
	}
	condition := clause.Kid(model.Condition)
	for _, reach := range reached {
		if reach.File != statement.File.Path || reach.Line < clause.Line || reach.Line > condition.EndLine ||
			reach.Operator().Name != model.ConditionFixed {
			continue
		}
		defect := reach.Defect(model.Payload{})
		edit := defect.Edits[0]
		whole := clause.Start <= edit.Start && edit.Start <= condition.Start && condition.End <= edit.End
		if whole && strings.HasPrefix(strings.ToLower(strings.TrimLeft(edit.Text, "( ")), "false") {
			return reach.Mutant
		}
	}
	return nil
}
