package outline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A portedCall is the new form of a call in an old test.
type portedCall struct {
	text    string
	model   *model.Node   // The call of an edited test that shows the form.
	imports []*model.Node // What the text needs of that test's file.
	awaits  bool
	isLossy bool // It has a list of the edited test, which is not the old one in another shape.
	isGuess bool // It has an old list under a new name or type, with which its meaning may have changed.
}

// A callPorter gives one old call the form of a new one.
type callPorter struct {
	portedCall
	known   map[string]bool // The names that the old test has, and its texts in quotes.
	spliced map[*model.Node]string
	taken   []*model.Node // What the text takes from the edited test.
}

// likest returns the call that best fits an old one's inputs, of those the one that shares most arguments with it, and
// of those the nearest to a position.
func likest(old *model.Node, calls []*model.Node, position int, was, is signature) *model.Node {
	distance := func(call *model.Node) []int {
		i := slices.Index(calls, call)
		return []int{lostInputs(old, call), misfit(old, call, was, is), len(strays(old, call)), max(i-position, position-i)}
	}
	return slices.MinFunc(calls, func(a, b *model.Node) int { return slices.Compare(distance(a), distance(b)) })
}

// arguments returns what a call passes, without the keywords.
func arguments(call *model.Node) (values []*model.Node) {
	for _, argument := range call.All(model.Value) {
		if argument.Kind == model.Pair && argument.Kid(model.Value) != nil {
			argument = argument.Kid(model.Value)
		}
		values = append(values, argument)
	}
	return values
}

// strays returns the arguments of a call that another does not have anywhere in its own.
func strays(call, other *model.Node) []*model.Node {
	return slices.DeleteFunc(arguments(call), func(argument *model.Node) bool {
		wanted := digest(argument)
		return len(collect(arguments(other), func(n *model.Node) bool { return digest(n) == wanted })) > 0
	})
}

// portCall returns an old call in the form of a new one, with its own inputs. It fails if that form needs something
// which the old test does not have.
func portCall(old, now *model.Node, was, is signature, known map[string]bool) (portedCall, bool) {
	c := callPorter{portedCall: portedCall{model: now}, known: known, spliced: map[*model.Node]string{}}
	c.restoreInputs(old, now, was, is)
	if is.isAsync && !was.isAsync && throwCheckOf(old) != nil {
		text, ok := c.spell(now)
		c.text, c.awaits = "(await "+text+")", true
		return c.ported(old), ok
	}
	whole := now
	if is.isAsync && !was.isAsync && !old.Parent.Has(model.Await) {
		whole = now.Parent
		c.awaits = whole.Kind == model.Await
		runsIt := whole.Kind == model.Call && whole.Claim == nil && len(whole.All(model.Value)) == 1
		if !c.awaits && !runsIt {
			return portedCall{}, false
		}
	}
	if was.isAsync && !is.isAsync && !old.Parent.Has(model.Await) {
		return portedCall{}, false
	}
	text, ok := c.spell(whole)
	if c.awaits {
		text = "(" + text + ")"
	}
	c.text = text
	return c.ported(old), ok
}

// spell returns a node's text for use in the old test. A variable that only the new test has gives way to its value.
func (c *callPorter) spell(n *model.Node) (string, bool) {
	if text, ok := c.spliced[n]; ok {
		return text, true
	}
	c.taken = append(c.taken, n)
	switch imported := importOf(n.Symbol); {
	case n.Kind == model.Name && imported != nil:
		c.imports = append(c.imports, imported)
	case n.Kind == model.Name && n.Symbol != nil && !n.Is(model.Declares) && !c.known[n.Text]:
		value := n.Resolved()
		isShorthand := n.Parent.Has(model.Pair) && n.Parent.Start == n.Start
		if value == n || isShorthand || value.Kind == model.Function || value.Kind == model.Class {
			return "", false
		}
		c.spliced[n] = "" // A value that names itself ends here.
		defer delete(c.spliced, n)
		return c.spell(value)
	case n.Kind == model.Member && n.Role != model.Callee && c.isNewKey(n):
		if root := n.Root(); root != nil && root.Symbol != nil && importOf(root.Symbol) == nil {
			return "", false // A new column of a table, say.
		}
	}
	var text strings.Builder
	at := n.Start
	for _, kid := range placedKids(n) {
		if kid.Start < at || kid.End > n.End {
			continue
		}
		inner, ok := c.spell(kid)
		if !ok {
			return "", false
		}
		text.Write(n.File.Data[at:kid.Start])
		text.WriteString(inner)
		at = kid.End
	}
	text.Write(n.File.Data[at:n.End])
	return text.String(), true
}

// isNewKey reports a member, or an element under a text, that the old test does not mention.
func (c *callPorter) isNewKey(member *model.Node) bool {
	if member.Text != "" {
		return !c.known[member.Text]
	}
	key := member.Kids[len(member.Kids)-1]
	return isText(key) && !c.known[key.Text] && !c.known[strconv.Quote(key.Text)]
}

// placedKids returns a node's kids in the order of the text. A made-up one gives way to its own.
func placedKids(n *model.Node) (kids []*model.Node) {
	for _, kid := range n.Kids {
		if kid.End > kid.Start {
			kids = append(kids, kid)
		} else {
			kids = append(kids, placedKids(kid)...)
		}
	}
	slices.SortStableFunc(kids, func(a, b *model.Node) int { return cmp.Compare(a.Start, b.Start) })
	return kids
}

func textOf(n *model.Node) string { return string(n.File.Data[n.Start:n.End]) }

// moreResults returns the targets of an old assignment once its call gives more results, as the edited test takes
// them. It is "" if there are no more.
func moreResults(old, now *model.Node) string {
	if !old.Parent.Has(model.Assign) || !now.Parent.Has(model.Assign) || len(now.Parent.All(model.Value)) != 1 {
		return ""
	}
	before, after := old.Parent.All(model.Target), now.Parent.All(model.Target)
	if len(before) == 0 || len(before) >= len(after) {
		return ""
	}
	targets := slices.Repeat([]string{"_"}, len(after))
	for i, target := range before {
		place := slices.IndexFunc(after, func(n *model.Node) bool { return n.Text == target.Text })
		if place < 0 {
			place = i
		}
		targets[place] = textOf(target)
	}
	return strings.Join(targets, ", ")
}
