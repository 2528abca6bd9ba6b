package outline

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// mostBans bounds the texts that one check is taken to forbid.
const mostBans = 12

// describe fills in what a check's operands show about it.
func (r *Reader) describe(check *model.Check, operands []*model.Node) {
	if check.Must != nil {
		r.readDemand(check, check.Must, true)
		check.Setup = r.checksSetup(check.Must, true)
		check.Either = r.takesEither(check.Must)
	}
	claim := check.Node.Claim
	if check.Form == model.Asserts && check.Must == nil && claim.Negated && claim.Relation != model.Filled {
		check.OnError = claim.Relation == model.Throws
		r.ban(check, operands...)
	}
	check.Recorders = r.recorders(check.Node)
	switch check.Form {
	case model.Helper:
		r.readHelper(check, operands)
	case model.Tentative:
		check.OnError = true
	case model.Raises: // A test that starts itself as a child process exits there on an outside condition.
		decider := check.Must
		check.Setup = check.Setup || decider != nil && r.dependsOn(decider, outside) && r.staysOutside(decider)
	}
	check.Reads = check.Setup && readsSomething(check, operands)
	names := map[string]bool{}
	for _, operand := range operands {
		spelled, texts := mentions(operand)
		check.Texts = append(check.Texts, texts...)
		maps.Copy(names, spelled)
		for _, value := range looksAt(operand) {
			check.Values = append(check.Values, r.point(model.ValuePoint, value))
			if field := latest(value); field.Has(model.Member) && field.Text != "" {
				check.Fields = append(check.Fields, model.Field{Name: field.Text, Path: pathTo(field.Kids[0])})
			}
			if root := value.Root(); root != nil {
				given, _ := mentions(latest(root))
				maps.Copy(names, given)
			}
		}
	}
	check.Names = slices.Sorted(maps.Keys(names))
	if check.Must != nil && check.Gate != nil {
		check.Apart = r.standsApart(operands, check.Gate.Node)
	}
}

// pathTo returns the names and the texts by which an expression gets to its object, through variables too.
func pathTo(n *model.Node) (path []string) {
	const longest = 12
	for ; n != nil && len(path) < longest; n = stepBack(n) {
		path = append(path, n.Text)
		for _, kid := range n.Kids {
			if isText(kid) {
				path = append(path, spellings(kid)...)
			}
		}
	}
	return path
}

// stepBack returns the expression that another takes its value from, or nil.
func stepBack(n *model.Node) *model.Node {
	switch n.Kind {
	case model.Member:
		return n.Kids[0]
	case model.Call:
		return n.Kid(model.Callee)
	case model.Name:
		return latest(n)
	}
	return nil
}

// recorders returns, for a check that forbids the call of a mock's method, where those of that name record their calls.
func (r *Reader) recorders(n *model.Node) (calls []*model.Node) {
	if n.Claim == nil {
		return nil
	}
	for _, method := range r.methods[n.Claim.Bars] {
		calls = append(calls, collect(method.Writes, func(call *model.Node) bool { return call.Is(model.Records) })...)
	}
	return calls
}

// looksAt returns the variables, members and calls whose values an expression works with.
func looksAt(expression *model.Node) (values []*model.Node) {
	expression.Walk(func(n *model.Node) bool {
		switch {
		case n.Kind == model.Function, n.Kind == model.Block, n.Role == model.Target, n.Is(model.Builtin):
			return false
		case n.Kind == model.Call && n.Kid(model.Callee).Is(model.Builtin):
			return !n.Is(model.NotNegative) // Of what it measures, only the size is looked at.
		case n.Kind == model.Name, n.Kind == model.Member, n.Kind == model.Call, n.Kind == model.Await:
			if n.End > n.Start && !n.Is(model.Glanced) {
				values = append(values, n)
			}
			return false
		}
		return true
	})
	return values
}

// readDemand notes the errors and the values whose presence keeps a condition from having the wanted value.
func (r *Reader) readDemand(check *model.Check, condition *model.Node, want bool) {
	condition = condition.Resolved()
	if condition.Kind == model.Call && !want {
		r.ban(check, condition)
	}
	if condition.Kind != model.Operator {
		return
	}
	operands := condition.Kids
	switch equal := (condition.Text == "!=") != want; condition.Text {
	case "!":
		r.readDemand(check, operands[0], !want)
	case "&&", "||":
		for _, operand := range operands {
			r.readDemand(check, operand, want)
		}
	case "==", "!=", "is", "in":
		if inner, truth := comparedWithTruth(condition); inner != nil {
			r.readDemand(check, inner, truth == equal)
			return
		}
		if operands[1].Is(model.Nil) {
			check.OnError = check.OnError || equal && operands[0].Is(model.Error)
		} else if !equal {
			r.ban(check, operands...)
		}
		fallthrough
	default:
		if r.countsText(operands) {
			r.ban(check, operands[0].Resolved())
		}
	}
}

// comparedWithTruth returns the condition that a comparison holds against true or false, or nil, and which of the two.
func comparedWithTruth(comparison *model.Node) (condition *model.Node, truth bool) {
	for i, side := range comparison.Kids[:2] {
		other := comparison.Kids[1-i]
		if side.Has(model.Literal) && side.Is(model.Boolean) && other.Resolved().Has(model.Operator) {
			return other, side.Text == "true"
		}
	}
	return nil, false
}

// countsText reports a comparison such as count(log, "secret") == 0, or indexOf("secret") < 0.
func (r *Reader) countsText(operands []*model.Node) bool {
	if len(operands) != 2 || operands[1].Kind != model.Literal {
		return false
	}
	call := operands[0].Resolved()
	isNone := slices.Contains([]string{"0", "-1", "false", ""}, operands[1].Text)
	return isNone && call.Kind == model.Call && !r.startsGuarded(call) && call.Holds(isText)
}

// startsGuarded tells a call of the guarded code from one that looks into its result, as in f().includes("secret").
func (r *Reader) startsGuarded(n *model.Node) bool {
	isCall := func(inner *model.Node) bool { return inner.Kind == model.Call && !inner.Is(model.Makes) }
	return r.callsGuarded(n) && (n.Kid(model.Callee).Home != "" || !n.Kid(model.Callee).Holds(isCall))
}

func isText(n *model.Node) bool {
	return n.Kind == model.Literal && (n.Is(model.Text) || n.Is(model.Pattern))
}

// ban takes the constants that some operands hold or come from, short of calls of the guarded code.
func (r *Reader) ban(check *model.Check, operands ...*model.Node) {
	check.Forbids = true
	for _, operand := range operands {
		r.sources(operand, func(n *model.Node) bool {
			if n.Kind == model.Function || r.startsGuarded(n) || len(check.Bans) >= mostBans {
				return false
			}
			if _, err := strconv.ParseInt(n.Text, 10, 32); err == nil && n.Is(model.Number) {
				check.Numbers = append(check.Numbers, n.Text)
			}
			if isText(n) && n.Text != "" {
				check.Bans = append(check.Bans, spellings(n)...)
			}
			return true
		})
	}
}

// spellings returns the texts that a literal may stand for.
func spellings(literal *model.Node) []string {
	if literal.Is(model.Pattern) {
		return examples("(" + literal.Text + ")")[1:]
	}
	return examples(literal.Text)
}

// checksSetup reports whether a condition has the wanted value just when calls outside the guarded code succeed.
func (r *Reader) checksSetup(condition *model.Node, want bool) bool {
	succeeded := func(outcome *model.Node) bool {
		call := latest(outcome)
		return call.Has(model.Call) && r.staysOutside(call)
	}
	if condition.Kind != model.Operator {
		isSecondResult := condition.Kind == model.Name && condition.Is(model.Boolean) && condition.Resolved() == condition
		return want && isSecondResult && succeeded(condition)
	}
	switch operands := condition.Kids; condition.Text {
	case "!":
		return r.checksSetup(operands[0], !want)
	case "&&":
		return r.checksSetup(operands[0], want) && (!want || r.checksSetup(operands[1], want))
	case "||":
		return r.checksSetup(operands[0], want) && r.checksSetup(operands[1], want)
	case "==", "!=":
		wantsNil := (condition.Text == "==") == want
		// A call may also say with nil what others say with an error.
		failure := operands[0].Is(model.Error) == wantsNil &&
			(wantsNil || operands[0].Is(model.Inert) && !r.dependsOn(operands[0], guarded))
		return operands[1].Is(model.Nil) && failure && !operands[0].Resolved().Is(model.NeverNil) && succeeded(operands[0])
	}
	return false
}

// readsSomething tells a check of set-up that has a library read or parse something from one that only has it act.
func readsSomething(check *model.Check, operands []*model.Node) bool {
	if errors := collect(append(slices.Clip(operands), check.Must), isError); len(errors) > 0 {
		return slices.ContainsFunc(errors, reads)
	}
	return check.Form != model.Helper || slices.ContainsFunc(check.Inner, func(c *model.Check) bool { return c.Reads })
}

// reads reports an error whose call gives a result beside it, or is handed the address of a variable.
func reads(err *model.Node) bool {
	call := latest(err)
	if !call.Has(model.Call) {
		return false
	}
	isAddress := func(n *model.Node) bool { return strings.HasPrefix(n.Source(), "&") }
	return len(call.Parent.All(model.Target)) > 1 || slices.ContainsFunc(call.All(model.Value), isAddress)
}

// mayBeCompared reports an argument that may hold a result or an expected value.
func (r *Reader) mayBeCompared(argument *model.Node) bool {
	return r.dependsOn(argument, guarded) || r.comesFrom(argument, isSpelled)
}

// readHelper describes the call of a helper by the checks that it holds.
func (r *Reader) readHelper(check *model.Check, arguments []*model.Node) {
	every := func(holds func(*model.Check) bool) bool {
		return !slices.ContainsFunc(check.Inner, func(inner *model.Check) bool { return !holds(inner) })
	}
	call := check.Node
	errors := slices.DeleteFunc(slices.Clone(arguments), func(n *model.Node) bool { return !n.Is(model.Error) })
	onOutsideError := len(errors) == 1 && latest(errors[0]) != nil && r.staysOutside(latest(errors[0])) &&
		every(func(inner *model.Check) bool { return inner.OnError })
	builds := call.Statement() != call && !call.Parent.Has(model.Return) && !call.Parent.Has(model.Await) &&
		!r.dependsOn(call, guarded) &&
		every(func(inner *model.Check) bool { return inner.Form == model.Raises || inner.Setup })
	check.Builds = call.Statement().Has(model.Assign) && !slices.ContainsFunc(arguments, r.mayBeCompared)
	check.Setup = onOutsideError || builds || every(func(inner *model.Check) bool { return inner.Setup })
	check.OnError = len(errors) > 0 || every(func(inner *model.Check) bool { return inner.OnError })
	for _, inner := range check.Inner {
		if inner.Forbids && !check.Forbids {
			r.ban(check, arguments...)
		}
		check.Bans = append(check.Bans, inner.Bans...)
	}
}
