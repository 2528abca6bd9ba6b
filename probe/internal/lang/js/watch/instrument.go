package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/js"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// Instrument returns a file of the test side with calls of the global __gp at its points, on the same lines.
func Instrument(file *model.File, points []*model.Point, observe bool) string {
	var w writer
	end := "\n;__gp.start();"
	file.Root.Walk(func(n *model.Node) bool {
		if n.Kind == model.Function && n.Parent.Is(model.IsTest) {
			w.before(n.Kid(model.Body), "__gp.start()")
		}
		if n.Kind == model.Import && n.Parent == file.Root && n.Member == "default" && n.Home != "" &&
			!js.IsCode(n.Home) && !n.Is(model.Exported) {
			end += fmt.Sprintf("__gp.imported(%q,%s);", n.Home, n.Text)
		}
		return true
	})
	// Of two additions around one node, the first is the outer.
	order := []model.PointKind{model.GatePoint, model.LogPoint, model.RaisePoint, model.CheckPoint, model.ValuePoint}
	for _, kind := range order {
		for _, point := range points {
			if point.Kind == kind && (observe || kind != model.ValuePoint) && !within(point.Node, isHoisted) {
				w.add(point)
			}
		}
	}
	return string(w.Apply([]byte(js.NewSource(file.Path, file.Data).Text))) + end + "\n"
}

type writer struct{ lang.Splice }

func (w *writer) add(point *model.Point) {
	switch n, id := point.Node, point.ID; {
	case point.Kind == model.GatePoint:
		w.before(n, fmt.Sprintf("__gp.arm(%d)", id))
	case point.Kind == model.LogPoint:
		w.before(n, fmt.Sprintf("__gp.raise(%d)", id))
	case point.Kind == model.RaisePoint:
		w.pass(n.Kids[len(n.Kids)-1], "raise", id)
	case point.Kind == model.ValuePoint && isResolved(n):
		w.pass(n, "seeLater", id)
	case point.Kind == model.ValuePoint:
		w.pass(n, "see", id)
	case within(n.Parent, expectsThrow) || ownHolds(n, isYield):
		w.Wrap(n, fmt.Sprintf(" __gp.id((__gp.arm(%d),", id), "))")
	default:
		w.check(n, id)
	}
}

// before has a call made ahead of a statement, or first in a block.
func (w *writer) before(n *model.Node, call string) {
	switch {
	case n.Is(source.Expression):
		w.Wrap(n, " __gp.id(("+call+",", "))")
	case n.Kind == model.Block:
		w.Insert(n.Start+1, call+";")
	case n.Is(source.Declaration), n.Is(model.Declares), n.Is(model.Exported):
		w.Insert(n.Start, call+";")
	default:
		w.Wrap(n, "{"+call+";", "}")
	}
}

// pass hands the value of an expression through a method of __gp.
func (w *writer) pass(n *model.Node, method string, id int) {
	if n.Kind == "" && n.Text == "..." {
		n = n.Kids[0]
	}
	key := ""
	if n.Is(source.Shorthand) {
		key = n.Text + ":"
	}
	if !n.Is(source.Fixed) {
		w.Wrap(n, fmt.Sprintf(" %s__gp.%s(%d,(", key, method, id), "))")
	}
}

// check puts a check inside a call of __gp.check, and arms it when its last operand has been worked out.
func (w *writer) check(n *model.Node, id int) {
	whole, role := n, roleOf(n)
	if n.Parent.Has(model.Await) {
		whole = n.Parent
	}
	last, arm := lastOperand(n), ""
	if last == nil {
		arm = fmt.Sprintf("__gp.arm(%d),", id)
	}
	follow := n.Parent.Has(model.Return) || n.Parent.Has(model.List) || n.Parent.Has(model.Block) && role == "helper"
	follow = follow || n.Parent.Has(model.Member) && n.Parent.Text == "notify"
	site := fmt.Sprintf("{id:%d,role:%q,follow:%t,fatal:%t}", id, role, follow, isFatal(whole))
	if ownHolds(whole, func(inner *model.Node) bool { return inner.Kind == model.Await }) {
		w.Wrap(whole, " __gp.first(await __gp.checkLater("+site+",async()=>[("+arm, ")]))")
	} else {
		w.Wrap(whole, " __gp.check("+site+",()=>("+arm, "))")
	}
	if last != nil {
		w.pass(last, "arm", id)
	}
}

// roleOf says whose errors a check owns: its own, those of the checks in its helper, or a package's complaints. A ban
// does not own the error by which its matcher says that there is nothing to look at.
func roleOf(n *model.Node) string {
	if n.Is(source.Guessed) || n.Is(source.PassesOn) {
		return "foreign"
	}
	if n.Claim != nil && n.Claim.Negated && n.Claim.Relation == "" {
		return "ban"
	}
	if n.Claim != nil {
		return "assertion"
	}
	symbol := n.Kid(model.Callee).Symbol
	if symbol != nil && symbol.Writes[0].Kind != model.Import && !symbol.Writes[0].Is(model.Injected) {
		return "helper"
	}
	return "foreign"
}

func lastOperand(n *model.Node) (last *model.Node) {
	operands := n.All(model.Value)
	if n.Claim != nil {
		operands = slices.Concat(operands, n.Claim.Operands)
	}
	for _, operand := range operands {
		if operand.End > 0 && (last == nil || operand.End > last.End) {
			last = operand
		}
	}
	if len(operands) > 0 && operands[0].Parent.Has(model.Member) && last == operands[0] {
		return last.Parent // The member is read from it, and that may crash too.
	}
	return last
}

// isFatal reports whether a statement's failure can do nothing but end its test in red.
func isFatal(n *model.Node) bool {
	function := n.Around(model.Function)
	if !n.Parent.Has(model.Block) || function == nil || !function.Parent.Is(model.IsTest) {
		return false
	}
	inverted := strings.Contains(function.Parent.Kid(model.Callee).Source(), ".fail")
	return !inverted && n.Around(model.Try) == nil
}

// isResolved reports the promise in expect(promise).resolves, whose value is what the check looks at.
func isResolved(n *model.Node) bool {
	return n.Role == model.Value && n.Parent.Has(model.Call) && n.Parent.Parent.Has(model.Member) &&
		n.Parent.Parent.Text == "resolves"
}

func within(n *model.Node, test func(*model.Node) bool) bool {
	return slices.ContainsFunc(slices.Collect(n.Upward()), test)
}

// ownHolds is Holds, outside the functions in a node.
func ownHolds(n *model.Node, test func(*model.Node) bool) bool {
	return n.Holds(func(inner *model.Node) bool {
		return test(inner) && inner.Around(model.Function) == n.Around(model.Function)
	})
}

func isHoisted(n *model.Node) bool    { return n.Is(source.Hoisted) }
func isYield(n *model.Node) bool      { return n.Kind == "" && strings.HasPrefix(n.Text, "YieldExpression") }
func expectsThrow(n *model.Node) bool { return n.Claim != nil && n.Claim.Relation == model.Throws }
