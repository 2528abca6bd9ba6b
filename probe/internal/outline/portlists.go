package outline

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// areListsOfOneSort reports two lists that differ only in their values, or in how many items of one shape they have.
// Lists of plain values may differ in their type too.
func areListsOfOneSort(a, b *model.Node) bool {
	if a.Kind != model.List || b.Kind != model.List {
		return false
	}
	items := slices.Concat(a.All(model.Value), b.All(model.Value))
	isOtherValue := func(item *model.Node) bool { return !areValuesOfOneSort(item, items[0]) }
	if !haveOneType(a, b) {
		areTyped := len(typeOfList(a)) == 1 && len(typeOfList(b)) == 1
		return areTyped && len(items) > 0 && !slices.ContainsFunc(items, isOtherValue)
	}
	isOdd := func(item *model.Node) bool {
		return item.Kind == model.Pair || !alike(item, items[0]) && isOtherValue(item)
	}
	return alike(a, b) || len(items) > 0 && !slices.ContainsFunc(items, isOdd)
}

func haveOneType(a, b *model.Node) bool { return slices.EqualFunc(typeOfList(a), typeOfList(b), alike) }

// typeOfList returns what a list spells besides its items.
func typeOfList(list *model.Node) []*model.Node {
	return lang.Where(list.Kids, func(kid *model.Node) bool { return kid.Role != model.Value })
}

// retyped returns an old list with the type of its new form.
func (c *callPorter) retyped(list, newForm *model.Node) string {
	if haveOneType(list, newForm) {
		return textOf(list)
	}
	newType, _ := c.spell(typeOfList(newForm)[0]) // Without it the port does not build.
	return newType + itemsOf(list)
}

// renamedList returns what a new call passes in place of an old list whose parameter is gone: its only list, if that
// is a new parameter's and the old call had no other. It is nil if there is none.
func renamedList(list, call *model.Node, was, is signature) *model.Node {
	oldLists := collect(arguments(list.Around(model.Call)), isSequence)
	newLists := collect(arguments(call), isSequence)
	if len(outermost(oldLists)) != 1 || len(outermost(newLists)) != 1 {
		return nil
	}
	for name, input := range is.inputsOf(call) {
		isNamesake := func(parameter string) bool { return strings.EqualFold(parameter, name) }
		if input == newLists[0] && list == oldLists[0] && !slices.ContainsFunc(was.parameters, isNamesake) {
			return input
		}
	}
	return nil
}

// isSequence reports a list that is no record and no map.
func isSequence(n *model.Node) bool {
	items := n.All(model.Value)
	return n.Kind == model.List && len(items) > 0 && items[0].Kind != model.Pair
}

// outermost returns the nodes that are in none of the others.
func outermost(nodes []*model.Node) []*model.Node {
	return lang.Where(nodes, func(n *model.Node) bool {
		return !slices.ContainsFunc(nodes, func(other *model.Node) bool { return other != n && n.Within(other) })
	})
}

// ported returns the result, and notes whether it has a list of the edited test in place of one of the old call's,
// with another length or without some value.
func (c *callPorter) ported(old *model.Node) portedCall {
	isValue := func(n *model.Node) bool { return n.Is(model.Number) || isText(n) }
	isKept := func(list *model.Node) bool { return strings.Contains(c.text, itemsOf(list)) }
	replaced := slices.DeleteFunc(collect(arguments(old), isSequence), isKept)
	lost := without(texts(collect(replaced, isValue)), texts(lang.Where(c.taken, isValue)))
	taken := lang.Where(c.taken, isSequence)
	hasOtherLength := func(list *model.Node) bool {
		isAsLong := func(other *model.Node) bool { return len(other.All(model.Value)) == len(list.All(model.Value)) }
		return !slices.ContainsFunc(taken, isAsLong)
	}
	c.isLossy = len(taken) > 0 && (len(lost) > 0 || slices.ContainsFunc(outermost(replaced), hasOtherLength))
	return c.portedCall
}

// keepsOtherValues reports whether a test's new form has each value that its old one has outside the ported calls.
func (p porter) keepsOtherValues(old, now []*model.Node) bool {
	isOutside := func(n *model.Node) bool {
		for outer := range n.Upward() {
			if _, isPorted := p.calls[outer]; isPorted {
				return false
			}
		}
		return n.Kind == model.Literal && isStatedValue(n)
	}
	kept := collect(now, func(n *model.Node) bool { return n.Kind == model.Literal })
	return len(without(texts(collect(old, isOutside)), texts(kept))) == 0
}

// itemsOf returns the text of a list after its type.
func itemsOf(list *model.Node) string {
	start := list.Start
	for _, part := range typeOfList(list) {
		start = max(start, part.End)
	}
	return string(list.File.Data[start:list.End])
}

// givesUpItem reports an old list that has an item which its new form lacks, and which the new call passes elsewhere.
func givesUpItem(list, newForm, call *model.Node) bool {
	return slices.ContainsFunc(list.All(model.Value), func(item *model.Node) bool {
		isAlike := func(n *model.Node) bool { return digest(n) == digest(item) }
		return len(list.All(model.Value)) > len(newForm.All(model.Value)) && !newForm.Holds(isAlike) &&
			len(collect(arguments(call), isAlike)) > 0
	})
}
