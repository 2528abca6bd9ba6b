package outline

import (
	"slices"
	"unicode"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A demand is how much a condition asks, and of which results.
type demand struct {
	kind     model.Demand
	subjects []model.Subject
}

// weigh notes how much a check asks.
func (r *Reader) weigh(check *model.Check, operands []*model.Node) {
	var d demand
	switch claim := check.Node.Claim; {
	case check.Form == model.Helper:
		d = r.helperDemand(check, operands)
		check.Prepares = d.kind == model.Exact && !slices.ContainsFunc(operands, r.isResult) &&
			!slices.ContainsFunc(check.Inner, mayPin)
	case check.Must != nil:
		d = r.conditionDemand(check.Must, true)
	case check.Form == model.Asserts:
		d = r.claimDemand(check.Node, claim)
	}
	if d.kind == model.Exact && check.Forbids && len(check.Bans) > 0 {
		d.kind = model.Absence
		for _, point := range check.Values {
			d.subjects = append(d.subjects, model.Subject{Point: point})
		}
	}
	check.Demand, check.Subjects = d.kind, d.subjects
}

// mayPin reports a check that may ask more than that some work went through.
func mayPin(check *model.Check) bool {
	return !check.Setup && !check.Prepares && check.Demand != model.NoError && check.Demand != model.Presence
}

// helperDemand knows only the helper that is handed an error, and asks that there is none.
func (r *Reader) helperDemand(check *model.Check, arguments []*model.Node) demand {
	asksMore := func(inner *model.Check) bool { return !inner.OnError }
	i := slices.IndexFunc(arguments, isError)
	if i < 0 || slices.ContainsFunc(check.Inner, asksMore) {
		return demand{}
	}
	return r.noError(latest(arguments[i]))
}

func isError(n *model.Node) bool { return n.Is(model.Error) }

func (r *Reader) claimDemand(n *model.Node, claim *model.Claim) demand {
	switch {
	case claim.Relation == model.Throws && claim.Negated:
		calls := collect(claim.Operands, r.givesResult)
		if len(calls) == 1 {
			return r.noError(calls[0])
		}
	case claim.Relation == model.Throws:
		details := claim.Operands
		if context := n.Kid(model.Value); n.Kid(model.Body) != nil && context != nil {
			details = context.All(model.Value)
		}
		if !slices.ContainsFunc(details, describesError) {
			return demand{kind: model.SomeError}
		}
	case claim.Negated:
	case claim.Relation == model.Filled:
		return r.presence(model.Presence, claim.Operands[0])
	case claim.Relation == model.OfType:
		return r.typeDemand(claim.Operands[0], claim.Operands[1])
	case claim.Relation == model.Receives:
		return r.callDemand(claim.Operands)
	}
	return demand{}
}

// callDemand is presence if a mock takes a call whatever its arguments are.
func (r *Reader) callDemand(arguments []*model.Node) (d demand) {
	for _, argument := range arguments {
		if !argument.Is(model.Wildcard) {
			return demand{}
		}
		d = demand{model.Presence, append(d.subjects, model.Subject{Point: r.point(model.ValuePoint, argument)})}
	}
	return d
}

// describesError reports an operand that says more of an expected error than its class.
func describesError(operand *model.Node) bool {
	if operand.Is(model.Remark) {
		return false
	}
	switch resolved := operand.Resolved(); resolved.Kind {
	case model.Literal, model.Pair, model.List:
		return true
	case model.Name, model.Member:
		return resolved.Text == "" || !unicode.IsUpper([]rune(resolved.Text)[0])
	}
	return false
}

// conditionDemand returns what it takes for a condition to have the wanted value.
func (r *Reader) conditionDemand(n *model.Node, want bool) demand {
	if resolved := n.Resolved(); resolved.Kind == model.Operator {
		n = resolved
	}
	arguments := n.All(model.Value)
	switch {
	case n.Kind == model.Operator:
	case !want:
		return demand{}
	case n.Is(model.AsksType) && len(arguments) > 0:
		return r.typeDemand(arguments[0], arguments[1:]...)
	case n.Is(model.Boolean):
		return demand{}
	default:
		return r.presence(model.Truthiness, n)
	}
	switch {
	case n.Text == "!":
		return r.conditionDemand(n.Kids[0], !want)
	case n.Text == "&&", n.Text == "||":
		isEither := (n.Text == "||") == want
		allowsNone := func(way *model.Node) bool { return isEither && asksForNil(way, want) }
		return r.jointDemand(slices.DeleteFunc(slices.Clone(n.Kids), allowsNone), want)
	case len(n.Kids) != 2:
		return demand{}
	}
	return r.comparisonDemand(n, want)
}

// asksForNil reports a condition that has the wanted value if something other than an error is nil.
func asksForNil(condition *model.Node, want bool) bool {
	plain, holds := plainly(condition, want)
	return holds && plain.Has(model.Operator) && plain.Text == "nil" && !isError(plain.Kids[0])
}

// jointDemand asks as much as the most exacting of some conditions.
func (r *Reader) jointDemand(conditions []*model.Node, want bool) (joint demand) {
	for _, condition := range conditions {
		d := r.conditionDemand(condition, want)
		if d.kind == model.Exact || d.kind == model.SomeError {
			return demand{}
		}
		joint = demand{max(joint.kind, d.kind), append(joint.subjects, d.subjects...)}
	}
	return joint
}

var (
	mirrored = map[string]string{"==": "==", "is": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
	negated  = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">": "<=", "<=": ">", ">=": "<"}
)

func (r *Reader) comparisonDemand(n *model.Node, want bool) demand {
	value, bound, relation := n.Kids[0], n.Kids[1], mirrored[mirrored[n.Text]]
	if value.Kind == model.Literal {
		value, bound, relation = bound, value, mirrored[n.Text]
	}
	if !want {
		relation = negated[relation]
	}
	isEmpty := isNothing(bound) || bound.Kind == model.List && len(bound.All(model.Value)) == 0
	number := ""
	if bound.Is(model.Number) {
		number = bound.Text
	}
	switch {
	case n.Is(model.AsksType) && want:
		return r.typeDemand(value, bound)
	case value.Is(model.AsksType) && relation == "==" && len(value.Kids) > 0:
		return r.typeDemand(value.Kids[len(value.Kids)-1], bound)
	case isError(value) && bound.Is(model.Nil) && relation == "==":
		return r.noError(latest(value))
	case isError(value) && bound.Is(model.Nil):
		return demand{kind: model.SomeError}
	case relation+number == "!=0" && !value.Resolved().Is(model.NotNegative):
		return demand{} // A status that is not zero is an error, and that may be all there is to know.
	case isEmpty && relation == "!=", slices.Contains([]string{"!=0", ">0", ">=0", ">=1"}, relation+number):
		return r.presence(model.Presence, value)
	}
	return demand{}
}

// typeDemand is presence if the types belong to the language, or if the test itself made an object of one. Which of the
// project's classes a function gives may be the very thing to pin.
func (r *Reader) typeDemand(value *model.Node, types ...*model.Node) demand {
	d := r.presence(model.Presence, value)
	for _, name := range collect(types, func(n *model.Node) bool { return n.Kind == model.Name }) {
		if !name.Is(model.Builtin) && (d.subjects == nil || d.subjects[0].Callee != name.Text) {
			return demand{}
		}
	}
	return d
}

func (r *Reader) noError(call *model.Node) demand {
	if !r.givesResult(call) {
		return demand{}
	}
	return demand{model.NoError, []model.Subject{r.subject(awaited(call), call)}}
}

// presence returns a demand on a value, or on its length, if that is a result of the guarded code or a part of one.
func (r *Reader) presence(kind model.Demand, value *model.Node) demand {
	if length := value.Resolved(); length.Is(model.NotNegative) && length.Has(model.Call) && !r.givesResult(length) {
		value, kind = length.Kids[len(length.Kids)-1], model.Presence
	} else if length.Is(model.NotNegative) && length.Has(model.Member) && !length.Is(model.Copied) {
		value, kind = length.Kids[0], model.Presence
	}
	call := value
	for steps := 0; call != nil && call.Kind != model.Call; steps++ {
		const longestPath = 16 // Two variables may be each other's value.
		switch {
		case steps < longestPath && call.Kind == model.Name:
			call = latest(call)
		case call.Kind == model.Member, call.Kind == model.Await:
			call = call.Kids[0]
		default:
			call = nil
		}
	}
	if !r.givesResult(call) || value.End == value.Start {
		return demand{}
	}
	return demand{kind, []model.Subject{r.subject(value, call)}}
}

func (r *Reader) subject(value, call *model.Node) model.Subject {
	s := model.Subject{Point: r.point(model.ValuePoint, value), Call: call, Callee: call.Called()}
	if imported := importOf(call.Kid(model.Callee).Symbol); imported != nil && imported.Member != "default" {
		s.Callee = imported.Member
	}
	return s
}

// awaited returns what gives a call's result: the call, or the wait for it.
func awaited(call *model.Node) *model.Node {
	if call.Parent.Has(model.Await) {
		return call.Parent
	}
	return call
}
