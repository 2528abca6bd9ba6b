package outline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

const (
	mostNumbers = 3    // Of those that an edit takes out, and of those that it puts in.
	mostSites   = 4    // The results that are nudged.
	mostDigits  = 15   // A whole number up to this may be a count of decimal places.
	rounding    = 1e-6 // To allow less than this in place of equality is only to allow for rounding.
)

// A Nudge moves one result of the guarded code in one direction.
type Nudge struct {
	Amounts []float64 // Those worth trying, from the least.

	site     site
	operator string // With * the amount is a share of the result.
}

// Nudges returns ways to move a result by an amount between a test's old and new tolerance or bound. The amounts come
// from the numbers that the edit changed, whatever they mean: runs show which of them fit. The leads are the old
// test's, and Now must have their files loaded.
func (d Diff) Nudges(old *model.Profile, heirs []model.Test, leads []model.Lead) (nudges []Nudge) {
	before := d.Base.closure(old.Test).all()
	var after []*model.Node
	for _, heir := range heirs {
		after = append(after, d.Now.closure(heir).all()...)
	}
	if !losesAnything(before, after) {
		return nil
	}
	was, is := numbers(before, old.Calls), numbers(after, old.Calls)
	amounts := amountsBetween(surplus(was, is), surplus(is, was))
	fractions := slices.DeleteFunc(slices.Clone(amounts), func(amount float64) bool { return amount >= 1 })
	wholes := amounts[len(fractions):]
	for _, site := range d.Now.results(leads) {
		nudges = append(nudges,
			Nudge{fractions, site, "+"}, Nudge{fractions, site, "-"}, Nudge{fractions, site, "*"},
			Nudge{wholes, site, "+"}, Nudge{wholes, site, "-"})
	}
	return nudges
}

// losesAnything reports whether some call, comparison or value of a test's old form is not in its new form.
func losesAnything(before, after []*model.Node) bool {
	isSimple := func(n *model.Node) bool {
		holdsBlock := n.Holds(func(inner *model.Node) bool { return inner.Kind == model.Block })
		return (n.Kind == model.Call || n.Kind == model.Operator || n.Kind == model.Assign) && !holdsBlock
	}
	kept := map[string]bool{}
	for _, n := range collect(after, isSimple) {
		kept[digest(n)] = true
	}
	return slices.ContainsFunc(collect(before, isSimple), func(n *model.Node) bool { return !kept[digest(n)] })
}

// numbers returns those that some code spells out, but for the ones that it hands straight to the guarded code.
func numbers(pieces []*model.Node, guarded map[string]bool) (all []float64) {
	for _, n := range collect(pieces, func(n *model.Node) bool { return n.Kind == model.Literal }) {
		if value, ok := numberOf(n); ok && !guarded[n.Parent.Called()] {
			all = append(all, value)
		}
	}
	return all
}

func numberOf(n *model.Node) (float64, bool) {
	if n.Kind != model.Literal || !n.Is(model.Number) {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(n.Text, "_", ""), 64)
	return value, err == nil && !math.IsInf(value, 0)
}

// surplus returns the first few numbers that one list has more often than another.
func surplus(numbers, others []float64) (more []float64) {
	others = slices.Clone(others)
	for _, number := range numbers {
		if i := slices.Index(others, number); i >= 0 {
			others = slices.Delete(others, i, i+1)
		} else if len(more) < mostNumbers && !slices.Contains(more, number) {
			more = append(more, number)
		}
	}
	return more
}

// amountsBetween returns, from the least, amounts just beyond each old number and just within each new one. A number
// is taken for a tolerance, for a count of decimal places, and for a bound.
func amountsBetween(lost, gained []float64) (amounts []float64) {
	places := func(number float64) float64 {
		if number != math.Trunc(number) || number > mostDigits {
			return 0
		}
		return math.Pow(10, -number)
	}
	for _, number := range gained {
		amounts = append(amounts, 0.9*number, number, 0.4*places(number))
		for _, other := range lost {
			amounts = append(amounts, math.Abs(number-other))
		}
	}
	for _, number := range lost {
		amounts = append(amounts, 1.5*number, places(number))
	}
	for i, amount := range amounts {
		amounts[i] = rounded(amount)
	}
	amounts = slices.DeleteFunc(amounts, func(amount float64) bool {
		return amount == 0 || len(lost) == 0 && amount < rounding
	})
	return slices.Compact(slices.Sorted(slices.Values(amounts)))
}

// rounded returns a whole number, which suits any type of result, or else a fraction with three digits.
func rounded(amount float64) float64 {
	short, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", amount), 64)
	if short >= 1 {
		return math.Floor(amount)
	}
	return short
}

// Halfway returns an amount between two others, if there is one.
func Halfway(low, high float64) (float64, bool) {
	middle := rounded((low + high) / 2)
	return middle, low < middle && middle < high
}

// A site is an expression of the guarded code that may be a number.
type site struct {
	*model.Node
	scope string
}

// results returns a few such expressions on the lines of some leads, in their order: what is returned, and sums.
func (x *Index) results(leads []model.Lead) (sites []site) {
	seen := map[model.Place]bool{}
	for _, lead := range leads {
		if seen[lead.Place] || len(sites) >= mostSites {
			continue
		}
		seen[lead.Place] = true
		x.File(lead.File).Root.Walk(func(n *model.Node) bool {
			fits := n.Line == lead.Line && n.End > n.Start && mayBeResult(n)
			if fits {
				sites = append(sites, site{n, lead.Scope})
			}
			return !fits
		})
	}
	return sites[:min(len(sites), mostSites)]
}

func mayBeResult(n *model.Node) bool {
	_, isNumber := numberOf(n)
	switch {
	case n.Kind == model.Operator:
		isSum := slices.Contains(strings.Fields("+ - * / ** Add Sub Mult Div FloorDiv Pow"), n.Text)
		return isSum && !n.Holds(func(inner *model.Node) bool { return inner.Is(model.Text) })
	case isNumber:
		return n.Parent.Has(model.Return) || n.Parent.Has(model.Assign) && n.Around(model.Function) == nil
	}
	return n.Parent.Has(model.Return) && n == n.Parent.Kids[0] &&
		slices.Contains([]model.Kind{model.Call, model.Name, model.Member}, n.Kind)
}

// By returns the defect that moves the result by an amount.
func (n Nudge) By(amount float64) *model.Mutant {
	spelled := func(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }
	s, by := n.site, cmp.Or(map[string]float64{"*": 1 + amount}[n.operator], amount)
	text := fmt.Sprintf("((%s) %s %s)", textOf(s.Node), n.operator, spelled(by))
	readable := s.beside(n.operator + " " + spelled(by))
	if value, ok := numberOf(s.Node); ok {
		text = spelled(map[string]float64{"+": value + by, "-": max(value-by, 0), "*": value * by}[n.operator])
		readable = text
	}
	return &model.Mutant{
		Place: s.Place(), Kind: model.ValueChanged, Scope: s.scope, Defect: s.becomes(text), Readable: s.becomes(readable),
	}
}

// beside returns the site's code with an operation after it, and only the parentheses that this may need.
func (s site) beside(operation string) string {
	text := textOf(s.Node)
	if s.Kind == model.Operator {
		text = "(" + text + ")"
	}
	if s.Parent.Has(model.Return) || s.Parent.Has(model.Assign) {
		return text + " " + operation
	}
	return "(" + text + " " + operation + ")"
}

func (s site) becomes(text string) func(model.Payload) inject.Defect {
	edit := inject.Edit{File: s.File.Path, Start: s.Start, End: s.End, Text: text}
	return func(model.Payload) inject.Defect {
		return inject.Defect{Kind: model.ValueChanged, Edits: []inject.Edit{edit}}
	}
}
