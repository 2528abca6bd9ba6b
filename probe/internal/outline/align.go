package outline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// An aligner lays the new form of a test over its old one. It allows only two kinds of difference: what the guarded
// code's new names and signatures call for, and values that are spelled out.
type aligner struct {
	Diff
	gone, added   Lack
	before, after map[string]signature
}

// An alignment holds the differences that matter.
type alignment struct {
	values  [][2]*model.Node // An old value, and the one that stands in its place.
	grows   bool             // A table has gained a row.
	unwraps bool             // The test now takes a member of something that it used whole.
}

func (a alignment) and(b alignment) alignment {
	return alignment{slices.Concat(a.values, b.values), a.grows || b.grows, a.unwraps || b.unwraps}
}

// test aligns two tests, with all that they depend on. A declaration that only one of them has acts through the code
// that names it.
func (a aligner) test(pairing Pairing) (all alignment, ok bool) {
	old, now := a.Base.closure(pairing.Old), a.Now.closure(pairing.Now)
	if len(old.bodies) == 0 {
		return all, false
	}
	for _, piece := range now.all() {
		isNamesake := func(other *model.Node) bool { return nameOf(other) == nameOf(piece) }
		namesakes := slices.DeleteFunc(old.all(), func(other *model.Node) bool { return !isNamesake(other) })
		isKept := slices.ContainsFunc(namesakes, func(other *model.Node) bool { return digest(other) == digest(piece) })
		if nameOf(piece) == "" || len(namesakes) == 0 || isKept {
			continue
		}
		found, fits := a.nodes(namesakes[0], piece)
		if !fits || len(namesakes) > 1 {
			return all, false
		}
		all = all.and(found)
	}
	found, ok := a.lists(acting(old), acting(now))
	return all.and(found), ok
}

// nameOf returns the name by which a piece is used, or "" if it acts by standing there.
func nameOf(piece *model.Node) string {
	switch {
	case piece.Is(model.Hook), piece.Is(model.IsTest):
		return ""
	case piece.Kind == model.Assign:
		return strings.Join(texts(collect(piece.All(model.Target), isDeclaration)), ",")
	case piece.Kind == model.Function, piece.Kind == model.Class:
		return piece.Text
	}
	return ""
}

func acting(c closure) []*model.Node {
	return slices.DeleteFunc(c.all(), func(piece *model.Node) bool { return nameOf(piece) != "" })
}

func (a aligner) nodes(old, now *model.Node) (alignment, bool) {
	switch {
	case digest(old) == digest(now), a.hasMoved(old) && old.Kind == now.Kind, a.followsRename(old, now):
		return alignment{}, true
	case isSpelled(old) && isSpelled(now):
		isOfOneSort := old.Kind == now.Kind && old.Is(model.Text) == now.Is(model.Text)
		changed := alignment{values: [][2]*model.Node{{old, now}}, grows: len(now.Kids) > len(old.Kids)}
		return changed, isOfOneSort && (layout(old) == layout(now) || inCheck(now)) && !a.isHandedOver(now)
	case now.Kind == model.Member && old.Kind != model.Member && a.Now.comesFrom(now.Kids[0], a.isResigned):
		whole, fits := a.nodes(old, now.Kids[0])
		return whole.and(alignment{unwraps: true}), fits
	case old.Kind != now.Kind, old.Text != now.Text && (!a.gone.Names[old.Text] || !a.added.Names[now.Text]):
		return alignment{}, false
	}
	return a.lists(old.Kids, now.Kids)
}

// lists aligns two runs of nodes. It passes over a node only where the two do not fit otherwise.
func (a aligner) lists(old, now []*model.Node) (alignment, bool) {
	failed := map[[2]int]bool{}
	var from func(i, j int) (alignment, bool)
	from = func(i, j int) (alignment, bool) {
		if i == len(old) && j == len(now) || failed[[2]int{i, j}] {
			return alignment{}, !failed[[2]int{i, j}]
		}
		if i < len(old) && j < len(now) {
			if head, ok := a.nodes(old[i], now[j]); ok {
				if rest, ok := from(i+1, j+1); ok {
					return head.and(rest), true
				}
			}
		}
		if i < len(old) && a.mayGo(old[i]) {
			if rest, ok := from(i+1, j); ok {
				return rest, true
			}
		}
		if j < len(now) && a.mayCome(now[j]) {
			if rest, ok := from(i, j+1); ok {
				return rest.and(alignment{grows: isRow(now[j])}), true
			}
		}
		failed[[2]int{i, j}] = true
		return alignment{}, false
	}
	return from(0, 0)
}

// mayGo reports a node of the old form that had to go with the code. An argument that goes must hold no value. No row
// may go, since it may be the one that fails.
func (a aligner) mayGo(n *model.Node) bool {
	isLost := func(inner *model.Node) bool { return isNaming(inner) && a.gone.Names[inner.Text] || a.hasMoved(inner) }
	if n.Statement() == n && !n.Is(model.IsTest) && n.Holds(isLost) {
		return !n.Holds(hasClaim)
	}
	return n.Kind == model.Import || isParameter(n) || a.isArgument(n) && !n.Holds(isSpelled)
}

// mayCome reports a node of the new form that only serves a new signature.
func (a aligner) mayCome(n *model.Node) bool {
	if n.Kind == model.Assign && nameOf(n) != "" {
		acts := func(inner *model.Node) bool {
			isOld := inner.Kind == model.Call && a.Now.dependsOn(inner, guarded) && !a.added.Names[inner.Called()]
			return isOld || hasClaim(inner)
		}
		return !n.Holds(acts)
	}
	isIdle := n.Is(model.Injected) && (n.Symbol == nil || len(n.Symbol.Reads) == 0) // It is a fixture that acts.
	return n.Kind == model.Import || isRow(n) || isParameter(n) && !isIdle || a.isArgument(n)
}

// hasMoved reports a member, or a text such as shop.clock.today, that names something which has left its place.
func (a aligner) hasMoved(n *model.Node) bool {
	if isText(n) {
		dot := strings.LastIndexByte(n.Text, '.')
		return dot > 0 && a.gone.Names[n.Text[dot+1:]]
	}
	return n.Kind == model.Member && importOf(n.Kids[0].Symbol) != nil && a.gone.Names[n.Text] && a.added.Names[n.Text]
}

// followsRename reports a text that hands a lost name to a library, and one in its place that hands it a new name.
func (a aligner) followsRename(old, now *model.Node) bool {
	isRename := isTextArgument(old) && isTextArgument(now) && a.gone.Names[old.Text] && a.added.Names[now.Text]
	return isRename && !a.gone.isDeclared(old.Parent)
}

// isResigned reports a call of a guarded function that has another signature, or another name.
func (a aligner) isResigned(n *model.Node) bool {
	return n.Called() != "" && a.before[n.Called()].head != a.after[n.Called()].head
}

// isArgument reports an argument of such a call, or of a helper that has other parameters for the sake of one.
func (a aligner) isArgument(n *model.Node) bool {
	if n.Role != model.Value || !n.Parent.Has(model.Call) {
		return false
	}
	return a.isResigned(n.Parent) || slices.ContainsFunc(helpersOf(n.Parent), func(helper *model.Node) bool {
		return a.isReshaped(helper) && helper.Holds(a.isResigned)
	})
}

// isReshaped reports a function of the test side whose parameters differ between the two forms of its file.
func (a aligner) isReshaped(helper *model.Node) bool {
	parametersIn := func(x *Index) (lists []string) {
		for _, function := range collect([]*model.Node{x.File(helper.File.Path).Root}, isOuterFunction) {
			if calledAs(function) == calledAs(helper) {
				lists = append(lists, parameterList(function))
			}
		}
		return lists
	}
	return !slices.Equal(parametersIn(a.Base), parametersIn(a.Now))
}

// isHandedOver reports a value in the call of a new signature, where it may have another unit or another place.
func (a aligner) isHandedOver(n *model.Node) bool {
	for outer := range n.Upward() {
		if outer.Role == model.Value && a.isResigned(outer.Parent) {
			return true
		}
	}
	return false
}

// inCheck reports a node in a statement that is a check.
func inCheck(n *model.Node) bool {
	statement := n.Statement()
	return statement != nil && statement.Kind != model.Function && !statement.Is(model.IsTest) && statement.Holds(hasClaim)
}

// layout returns the keys and the widths of the records in a spelled value. Code that reads it relies on those.
func layout(value *model.Node) string {
	var marks []string
	value.Walk(func(n *model.Node) bool {
		switch {
		case n.Kind == model.Pair:
			marks = append(marks, n.Text+strings.Join(texts(n.All(model.Target)), ""))
		case n.Kind == model.List && n != value:
			marks = append(marks, strconv.Itoa(len(n.Kids)))
		}
		return true
	})
	slices.Sort(marks)
	return strings.Join(slices.Compact(marks), "\n")
}

func hasClaim(n *model.Node) bool { return n.Claim != nil }

func isRow(n *model.Node) bool { return n.Parent.Is(model.Rows) || n.Parent.Is(model.Table) }

// isParameter reports a part of a function's head that is no decorator.
func isParameter(n *model.Node) bool {
	isCall := func(inner *model.Node) bool { return inner.Kind == model.Call }
	return n.Parent.Has(model.Function) && n.Role != model.Body && !n.Holds(isCall)
}

// isSpelled reports a literal, or a list of nothing else, that stands in the text.
func isSpelled(n *model.Node) bool {
	isOther := func(inner *model.Node) bool {
		return inner.Kind != model.Literal && inner.Kind != model.List && inner.Kind != model.Pair
	}
	return n.Kind != model.Pair && n.End > n.Start && !n.Holds(isOther)
}
