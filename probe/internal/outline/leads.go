package outline

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// mostUnnamed bounds the leads in code that ran only while files were loaded, and that nothing in the test leads to.
const mostUnnamed = 40

// Leads returns the mutants that could affect a test, given what its clean run reached. The index must have the
// reached files loaded.
//
// What ran during the test counts. What ran only before it, as constants and top-level values do, counts if the test
// or the code that it ran names it, directly or through another such declaration. So does a class that got an object.
func (x *Index) Leads(p *model.Profile, reached []model.Reach) (leads []model.Lead) {
	named := x.namedBy(p, reached)
	wantsNaN := slices.ContainsFunc(slices.Concat(p.Checks, p.Hidden), asksForNumber)
	filled := filledBy(p, reached)
	var unnamed []model.Lead
	for _, reach := range reached {
		owner, _, _ := strings.Cut(reach.Scope, ".")
		name := reach.Function()
		lead := model.Lead{Mutant: reach.Mutant, Visit: reach.Visit, Written: reach.Written, Reloads: reach.Reloads}
		lead.Apt, lead.Used = reach.Apt, reach.Used
		lead.Direct = p.Direct[name] || p.Calls[name] || isSpecial(name) && (p.Direct[owner] || p.Calls[owner])
		isKnown := owner == name || p.Names[owner] || reach.Used > 0 || filled[owner]
		lead.Direct = lead.Direct && (isKnown || reach.Kind != model.DecoratorDropped) // A stand-in may be its namesake.
		lead.Spelled = reach.Loading && isKnown && (p.Direct[name] || slices.Contains(p.Literals, name))
		lead.Kin = reach.Loading && filled[owner]
		switch {
		case reach.Kind == model.NaNReturned && !wantsNaN:
		case reach.Sets != nil && len(p.FieldsOf(reach.Mutant)) == 0:
		case !reach.Loading:
			lead.Reserve = reach.Written || reach.Costly
			x.readClauses(p, &lead, reached)
			leads = append(leads, lead)
		case named[name] || named[owner] || reach.Used > 0 || reach.Reloads && filled[owner]:
			lead.Reserve = reach.Written || reach.Costly || !lead.Direct
			leads = append(leads, lead)
		case !reach.Written && (len(unnamed) == 0 || unnamed[len(unnamed)-1].Place != lead.Place):
			lead.Reserve = true
			unnamed = append(unnamed, lead)
		}
	}
	slices.SortStableFunc(unnamed, func(a, b model.Lead) int { return cmp.Compare(a.Rank, b.Rank) })
	return append(leads, unnamed[:min(len(unnamed), mostUnnamed)]...)
}

// filledBy returns the classes with a field whose name a test spells out as a text, as it does in a request's body.
// A library may check that against the class, and run none of the project's code.
func filledBy(p *model.Profile, reached []model.Reach) map[string]bool {
	filled := map[string]bool{}
	for _, reach := range reached {
		if reach.Loading && reach.Reloads && reach.Owner() != "" && slices.Contains(p.Literals, reach.Function()) {
			filled[reach.Owner()] = true
		}
	}
	return filled
}

// numberTests matches the library functions that tell a number from NaN.
var numberTests = regexp.MustCompile(`(?i)^(is|not)_?(nan|finite|inf|na|null)$`)

// asksForNumber reports a check that is there to notice NaN. Any other test goes without that defect: NaN differs from
// itself, so it would fire a comparison of a result with itself.
func asksForNumber(check *model.Check) bool {
	isSuspect := check.Suspicion.Rule != "" || check.Echoes
	return !isSuspect && slices.ContainsFunc(check.Names, numberTests.MatchString)
}

// isSpecial reports a method that the language calls for whoever uses the class.
func isSpecial(name string) bool { return strings.HasPrefix(name, "__") || name == "constructor" }

// namedBy returns the names that a test mentions, or the code that it ran, or the declarations that those name.
func (x *Index) namedBy(p *model.Profile, reached []model.Reach) map[string]bool {
	named, ran := maps.Clone(p.Names), map[string]map[string]bool{}
	if named == nil {
		named = map[string]bool{}
	}
	for _, reach := range reached {
		if ran[reach.File] == nil {
			ran[reach.File] = map[string]bool{}
		}
		name := reach.Function()
		ran[reach.File][name] = ran[reach.File][name] || !reach.Loading
	}
	var pending []usage
	for _, file := range slices.Sorted(maps.Keys(ran)) {
		for _, u := range x.usages(file) {
			scopeRan, reachedAtAll := ran[file][u.name]
			if scopeRan {
				maps.Copy(named, u.names)
			} else if reachedAtAll || !u.isFunction {
				pending = append(pending, u)
			}
		}
	}
	for before := -1; before != len(pending); {
		before = len(pending)
		pending = slices.DeleteFunc(pending, func(u usage) bool {
			if named[u.name] {
				maps.Copy(named, u.names)
			}
			return named[u.name]
		})
	}
	return named
}

// A usage is the names that one declaration of the guarded code mentions.
type usage struct {
	name       string
	names      map[string]bool
	isFunction bool
}

func (x *Index) usages(file string) []usage {
	usages, _ := x.used.Get(file, func() (usages []usage, _ error) {
		x.File(file).Root.Walk(func(n *model.Node) bool {
			u := usage{name: n.Text[strings.LastIndexByte(n.Text, '.')+1:], isFunction: n.Kind == model.Function}
			switch {
			case n.Kind == model.Function, n.Kind == model.Pair:
				u.names, _ = mentions(n)
			case n.Kind == model.Class:
				u.names, _ = mentions(n.All(model.Value)...)
			case n.Kind == model.Name && n.Is(model.Declares):
				value, _ := n.Given()
				u.names, _ = mentions(value)
				u.isFunction = value.Has(model.Function)
			default:
				return true
			}
			usages = append(usages, u)
			return n.Kind != model.Function
		})
		return usages, nil
	})
	return usages
}

// readClauses marks a changed condition in a function that a test calls directly, if it disables the clause by which
// the test leaves that function, or if the function returns nothing and may reject what it is given.
func (x *Index) readClauses(p *model.Profile, lead *model.Lead, reached []model.Reach) {
	asserts := slices.ContainsFunc(p.Checks, func(c *model.Check) bool { return !c.Setup && c.Form != model.Tentative })
	if asserts || !lead.Direct || !lead.Operator().ChangesCondition() {
		return
	}
	at := lead.Defect(model.Payload{}).Edits[0].Start
	var branch *model.Node
	x.File(lead.File).Root.Walk(func(n *model.Node) bool {
		if decider := n.Kid(model.Condition); n.Kind == model.If && decider != nil && n.Start <= at && at <= decider.End {
			branch = n
		}
		return n.Start <= at && at <= n.End
	})
	if branch == nil || branch.Around(model.Function) == nil {
		return
	}
	function, arm := branch.Around(model.Function), branch.Kid(model.Body)
	ran := func(from, to int) bool {
		return slices.ContainsFunc(reached, func(reach model.Reach) bool {
			if reach.File != lead.File || reach.Line < function.Line || reach.Line > function.EndLine || reach.Loading {
				return false
			}
			start := reach.Defect(model.Payload{}).Edits[0].Start
			return from <= start && start < to
		})
	}
	taken := ran(arm.Start, arm.End)
	statements := function.Kid(model.Body).Kids
	returns := len(arm.Kids) > 0 && arm.Kids[len(arm.Kids)-1].Kind == model.Return
	returnsEarly := returns && (taken || !ran(branch.End, function.End)) // A bare return has no mutant to be reached.
	skipsTheRest := !taken && branch.Kid(model.Else) == nil && statements[len(statements)-1] == branch
	lead.GuardClause = returnsEarly || skipsTheRest
	if !function.Holds(func(n *model.Node) bool { return n.Kind == model.Return && len(n.Kids) > 0 }) {
		for _, raise := range collect([]*model.Node{function}, func(n *model.Node) bool { return n.Kind == model.Raise }) {
			for line := raise.Line; line <= raise.EndLine; line++ {
				lead.Rejections = append(lead.Rejections, model.Place{File: lead.File, Line: line})
			}
		}
	}
}
