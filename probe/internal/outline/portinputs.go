package outline

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// inputsOf returns what a call passes, by the names in lower case of its parameters, or nil if it cannot tell them.
func (s signature) inputsOf(call *model.Node) map[string]*model.Node {
	inputs, parameters := map[string]*model.Node{}, s.parameters
	if s.isMethod && len(parameters) > 0 {
		parameters = parameters[1:]
	}
	for i, argument := range call.All(model.Value) {
		switch text := textOf(argument); {
		case isNamedValue(argument):
			inputs[strings.ToLower(argument.Text)] = argument.Kid(model.Value)
		case s.hasNamesakes || i >= len(parameters) || strings.HasPrefix(text, "*") || strings.HasPrefix(text, "..."):
			return nil
		default:
			inputs[strings.ToLower(parameters[i])] = argument
		}
	}
	return inputs
}

// placesIn is inputsOf for the new form of an old call. It has the fields of the new objects that it spells out too,
// the outer ones first.
func (s signature) placesIn(now, old *model.Node) map[string]*model.Node {
	places := s.inputsOf(now)
	isOld := func(n *model.Node) bool {
		return slices.ContainsFunc(arguments(old), func(argument *model.Node) bool { return digest(argument) == digest(n) })
	}
	for queue := arguments(now); places != nil && len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if name := strings.ToLower(n.Text); isNamedValue(n) && places[name] == nil {
			places[name] = n.Kid(model.Value)
		}
		if !isOld(n) {
			queue = append(queue, n.Kids...)
		}
	}
	return places
}

func isNamedValue(n *model.Node) bool {
	return n.Kind == model.Pair && n.Text != "" && n.Kid(model.Value) != nil
}

// misfit says how badly a new call serves as the form of an old one: it has no place for an old input, or gives a
// value to a parameter that the old one left out. An input that is false, zero or empty needs no place.
func misfit(old, now *model.Node, was, is signature) (points int) {
	before, after := was.inputsOf(old), is.placesIn(now, old)
	if before == nil || after == nil {
		return 0
	}
	for _, parameter := range was.parameters {
		switch name := strings.ToLower(parameter); {
		case (before[name] == nil) == (after[name] == nil):
		case before[name] == nil:
			points += 2
		case !lang.Among(`0 "" '' false False nil None null undefined`, textOf(before[name])):
			points += 3
		}
	}
	return points
}

// lostInputs counts the arguments of an old call that a new one lacks, and that are more than a value to put back.
func lostInputs(old, now *model.Node) int {
	return len(lang.Where(strays(old, now), func(n *model.Node) bool { return unsigned(n).Kind != model.Literal }))
}

// restoreNamed gives each parameter of the old signature, wherever the new call spells it out, the value that the old
// call spelled out. One that the old call left out gets its default: the present one, or else the one that it had.
func (c *callPorter) restoreNamed(old, now *model.Node, was, is signature) (placed []*model.Node) {
	before, after := was.inputsOf(old), is.placesIn(now, old)
	for _, parameter := range was.parameters {
		input, place := before[strings.ToLower(parameter)], after[strings.ToLower(parameter)]
		isRenamed := place == nil && input != nil
		if isRenamed {
			place = renamedList(input, now, was, is)
		}
		value, wasOptional := was.defaults[parameter]
		if present, isOptional := is.defaults[parameter]; isOptional {
			value = present
		}
		switch {
		case before == nil || place == nil:
		case input == nil && wasOptional && value != "":
			c.spliced[place] = value
		case input == nil:
		case areValuesOfOneSort(input, place):
			c.spliced[place] = textOf(input)
			placed = append(placed, input)
		case areListsOfOneSort(input, place) && !givesUpItem(input, place, now):
			c.spliced[place] = c.retyped(input, place)
			c.isGuess = c.isGuess || (isRenamed || !haveOneType(input, place)) && itemsOf(input) != itemsOf(place)
			placed = append(placed, input)
		}
	}
	return placed
}

// areValuesOfOneSort reports two numbers, two texts or two other literals, with or without a sign.
func areValuesOfOneSort(a, b *model.Node) bool {
	a, b = unsigned(a), unsigned(b)
	return a.Kind == model.Literal && b.Kind == model.Literal &&
		a.Is(model.Number) == b.Is(model.Number) && a.Is(model.Text) == b.Is(model.Text)
}

func unsigned(n *model.Node) *model.Node {
	if n.Kind == model.Operator && n.Text == "-" && len(n.Kids) == 1 {
		return n.Kids[0]
	}
	return n
}

// restoreInputs puts each other old argument that the new call lacks in the place of a new one: a variable that the old
// test does not have, or a literal of its sort. The latter may be a new parameter's, unless all old ones are still there.
func (c *callPorter) restoreInputs(old, now *model.Node, was, is signature) {
	placed, keepsParameters := c.restoreNamed(old, now, was, is), keepsParameters(was, is)
	if from, to := old.Kid(model.Callee), now.Kid(model.Callee); from.Has(model.Member) && to.Has(model.Member) {
		if receiver := from.Kids[0]; receiver.Symbol != nil && importOf(receiver.Symbol) == nil {
			c.spliced[to.Kids[0]] = textOf(receiver)
		}
	}
	fresh := slices.DeleteFunc(strays(now, old), func(argument *model.Node) bool { return c.spliced[argument] != "" })
	for _, argument := range strays(old, now) {
		if slices.Contains(placed, argument) {
			continue
		}
		i := slices.IndexFunc(fresh, func(other *model.Node) bool {
			areLiterals := argument.Kind == model.Literal && other.Kind == model.Literal
			return keepsParameters && areLiterals && argument.Is(model.Number) == other.Is(model.Number) ||
				keepsParameters && other.Kind == model.Name && other.Symbol != nil && !c.known[other.Text] &&
					len(old.All(model.Value)) > slices.Index(arguments(now), other)
		})
		if i >= 0 {
			c.spliced[fresh[i]] = textOf(argument)
			fresh = slices.Delete(fresh, i, i+1)
		}
	}
}
