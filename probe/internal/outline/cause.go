package outline

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// refused is what a clause of the guarded code objects to, as paths such as request.level.
type refused struct {
	clause  *model.Node
	isCall  bool     // The clause is a call of the function that refused, with what hands its error on.
	locals  []string // The parameters and variables of its function.
	values  []string // What its condition looks at.
	derived []string // These, and whatever the function goes on to make of them.
}

// sequel says, for each line on which the function may be left after the clause, what an error is then about.
func (r refused) sequel() model.Sequel {
	causes := map[int]model.Cause{}
	r.clause.Around(model.Function).Kid(model.Body).Walk(func(n *model.Node) bool {
		passesOn := n.Kind == model.Catch && r.isCall && r.clause.Within(n.Parent)
		if n.Kind == model.Function || n.Is(model.Later) || passesOn {
			return false
		}
		if n.Start < r.clause.End || !n.Parent.Has(model.Block) || n.Kind == "" {
			return true
		}
		end := n.EndLine
		if body := n.Kid(model.Body); body != nil {
			end = body.Line
		}
		for line := n.Line; line <= end; line++ {
			causes[line] = r.causeAt(n)
		}
		return true
	})
	if _, isShared := causes[r.clause.Line]; !r.isCall && !isShared {
		causes[r.clause.Line] = r.causeAfter(r.clause)
	}
	return model.Sequel{File: r.clause.File.Path, Causes: causes}
}

// causeAt returns what an error is about, if a statement is the last that the function came to.
func (r refused) causeAt(statement *model.Node) model.Cause {
	switch {
	case r.failsFor(statement):
		return model.SameCause
	case endsWell(statement):
		return model.NoCause
	case statement.Kind == model.Return, statement.Kind == model.Raise, len(callsIn(head(statement))) > 0:
		return model.OtherCause
	}
	return r.causeAfter(statement)
}

// causeAfter goes by the statement after one that cannot throw, since one that throws may leave no trace of its own.
func (r refused) causeAfter(statement *model.Node) model.Cause {
	switch next := following(statement); {
	case r.failsFor(next):
		return model.SameCause
	case next == nil && statement.Parent.Parent.Has(model.Function), endsWell(next):
		return model.NoCause
	}
	return model.OtherCause
}

// endsWell reports a statement, which may be nil, that leaves its function and cannot give an error.
func endsWell(statement *model.Node) bool {
	mayFail := func(n *model.Node) bool {
		return n.Kind == model.Call || n.Kind == model.Await || isError(n) && !n.Is(model.Nil)
	}
	return statement.Has(model.Return) && !statement.Holds(mayFail)
}

// refusedBy returns what a clause objects to, given the code that looks at it, and those of its kids that do not count.
func refusedBy(clause, looking *model.Node, apart ...*model.Node) refused {
	r, function := refused{clause: clause}, clause.Around(model.Function)
	function.Walk(func(n *model.Node) bool {
		if n.Kind == model.Name && (n.Role == model.Target || n.Is(model.Declares)) {
			r.locals = append(r.locals, n.Text)
		}
		return true
	})
	r.values = r.localsIn(looking)
	if len(apart) > 0 {
		counted := slices.DeleteFunc(slices.Clone(looking.Kids), func(n *model.Node) bool { return slices.Contains(apart, n) })
		r.values = r.localsIn(counted...)
	}
	if source := lastAssignment(looking, r.values); source != nil {
		r.values = append(r.values, resultsOf(source)...) // As the value beside an ok is.
	}
	if looking.Parent.Has(model.Assign) {
		r.values = append(r.values, resultsOf(looking.Parent)...)
	}
	for loop := clause.Around(model.Loop); loop != nil; loop = loop.Around(model.Loop) {
		if mentionsAny(loop.All(model.Target), r.values) {
			r.values = append(r.values, r.localsIn(loop.Kid(model.Value))...) // To refuse an element is to refuse the whole.
		}
	}
	r.derived = slices.Clone(r.values)
	function.Walk(func(n *model.Node) bool {
		gives := n.Kind == model.Assign || n.Kind == model.Loop
		if gives && n.Start >= clause.End && mentionsAny(append(n.All(model.Value), r.deciders(n)...), r.derived) {
			r.derived = append(r.derived, pathsIn(n.All(model.Target)...)...)
		}
		return true
	})
	return r
}

// resultsOf returns what an assignment sets, other than an error.
func resultsOf(assignment *model.Node) []string {
	return pathsIn(slices.DeleteFunc(assignment.All(model.Target), isError)...)
}

// failsFor reports whether an error from a statement, which may be nil, would be about the refused value: the
// function's own later check of it, its last resort, or a call that judges the value.
func (r refused) failsFor(statement *model.Node) bool {
	if statement == nil {
		return false
	}
	deciders := r.deciders(statement)
	if makesError(statement) {
		return len(deciders) == 0 || mentionsAny(deciders, r.derived)
	}
	sources := head(statement)
	if handler := statement.Around(model.Catch); handler != nil {
		sources = []*model.Node{handler.Parent.Kid(model.Body)}
	} else if i := slices.IndexFunc(deciders, func(n *model.Node) bool { return n.Holds(isError) }); i >= 0 {
		sources = []*model.Node{lastAssignment(deciders[i], pathsIn(deciders[i]))}
	}
	return slices.ContainsFunc(callsIn(sources), r.judges)
}

// judges reports a call of a method of the refused value, one that hands it to a library, and one that has nothing but
// what was made of it to fail for.
func (r refused) judges(call *model.Node) bool {
	callee := call.Kid(model.Callee)
	isLibrary := callee.Is(model.Outside) || callee.Is(model.Builtin)
	if mentionsAny([]*model.Node{callee}, r.values) {
		return true
	}
	isOther := func(path string) bool { return !startsWithAny(path, r.derived) }
	return isLibrary && mentionsAny(call.Kids, r.values) ||
		mentionsAny(call.Kids, r.derived) && !slices.ContainsFunc(r.localsIn(call), isOther)
}

// localsIn returns the paths in some code that start at a parameter or a variable of the function.
func (r refused) localsIn(code ...*model.Node) []string {
	return slices.DeleteFunc(pathsIn(code...), func(path string) bool { return !startsWithAny(path, r.locals) })
}

// head returns a statement without the statements that it holds.
func head(statement *model.Node) []*model.Node {
	if statement.Kid(model.Body) == nil {
		return []*model.Node{statement}
	}
	return slices.DeleteFunc(slices.Clone(statement.Kids), func(kid *model.Node) bool {
		return kid.Role == model.Body || kid.Role == model.Else || kid.Kind == model.Catch
	})
}

func callsIn(code []*model.Node) []*model.Node {
	return collect(code, func(n *model.Node) bool { return n.Kind == model.Call && !n.Is(model.Prints) })
}

// makesError reports a statement that is sure to end its function with an error of its own.
func makesError(statement *model.Node) bool {
	if len(statement.Kids) == 0 {
		return false
	}
	last := statement.Kids[len(statement.Kids)-1]
	if statement.Kind == model.Return && last.Is(model.Useless) {
		return !slices.ContainsFunc(last.All(model.Value), isError)
	}
	return raisesAfresh(statement) && (statement.Kind == model.Raise || last.Is(model.Error) && !last.Is(model.Nil))
}

// deciders returns the conditions and ranges after the clause that lead to a node, from the inside out.
func (r refused) deciders(n *model.Node) (deciders []*model.Node) {
	for outer := range n.Parent.Upward() {
		if outer.Start < r.clause.End {
			break
		}
		if outer.Kind == model.Loop {
			deciders = append(deciders, outer.All(model.Value)...)
		}
		if decider := deciderOf(outer); decider != nil {
			deciders = append(deciders, decider)
		}
	}
	return deciders
}

// following returns the next statement of the same block, or nil.
func following(statement *model.Node) *model.Node {
	siblings := statement.Parent.Kids
	if next := slices.Index(siblings, statement) + 1; next < len(siblings) {
		return siblings[next]
	}
	return nil
}

// lastAssignment returns the last assignment to one of some paths that its function makes before a node, or nil.
func lastAssignment(before *model.Node, paths []string) (last *model.Node) {
	before.Around(model.Function).Walk(func(n *model.Node) bool {
		if n.Kind == model.Assign && n.End <= before.Start && mentionsAny(n.All(model.Target), paths) {
			last = n
		}
		return true
	})
	return last
}

// mentionsAny reports whether some code uses one of some paths, or a part of one.
func mentionsAny(code []*model.Node, paths []string) bool {
	return slices.ContainsFunc(pathsIn(code...), func(used string) bool { return startsWithAny(used, paths) })
}

func startsWithAny(path string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(path+".", start+".") })
}

// pathsIn returns the variables and their fields that some code names. For a method it has the receiver.
func pathsIn(code ...*model.Node) (paths []string) {
	for _, piece := range code {
		piece.Walk(func(n *model.Node) bool {
			path := pathOf(n)
			if path == "" || path == "_" || n.Role == model.Callee {
				return true
			}
			paths = append(paths, path)
			return false
		})
	}
	return paths
}

func pathOf(n *model.Node) string {
	if n.Kind == model.Name {
		return n.Text
	}
	if n.Kind == model.Member && n.Text != "" && pathOf(n.Kids[0]) != "" {
		return pathOf(n.Kids[0]) + "." + n.Text
	}
	return ""
}
