package outline

import (
	"cmp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

// Profiles reads some tests. The code of a test that lies within another's is not that other's. A test that only
// holds others is no guard, and gets no profile.
func (r *Reader) Profiles(tests []model.Test) (profiles []*model.Profile) {
	bodies := map[*model.Node]bool{}
	for _, test := range tests {
		for _, body := range r.declarations(test.Bodies) {
			bodies[body] = true
		}
	}
	for i, test := range tests {
		profile := r.profile(test, bodies)
		holdsOthers := i+1 < len(tests) && tests[i+1].TopID() == test.TopID() && extends(tests[i+1].Name, test.Name)
		asserts := func(check *model.Check) bool { return !check.Setup && check.Form != model.Tentative }
		if !holdsOthers || slices.ContainsFunc(profile.Checks, asserts) || r.isSibling(tests[i+1], test) {
			profiles = append(profiles, profile)
		}
	}
	return profiles
}

func extends(name, start string) bool { return len(name) > len(start) && name[:len(start)] == start }

// isSibling tells a test whose name merely starts with another's from a part of that other.
func (r *Reader) isSibling(test, other model.Test) bool {
	inner, outer := r.declarations(test.Bodies), r.declarations(other.Bodies)
	return len(inner) > 0 && len(outer) > 0 && inner[0].Kind != model.Function && !inner[0].Within(outer[0])
}

func (r *Reader) profile(test model.Test, parts map[*model.Node]bool) *model.Profile {
	c := r.closure(test)
	p := &model.Profile{Test: test, Place: model.Place{File: test.File, Line: test.Line}, Calls: map[string]bool{}}
	if len(c.bodies) == 0 {
		p.Opaque, p.Outward = true, true // It cannot be read, and running it will show why.
		return p
	}
	p.Place = c.bodies[0].Place()
	var found, around findings
	for _, body := range c.bodies {
		r.find(&found, body, parts)
	}
	for _, piece := range c.all() {
		if !piece.Is(model.IsTest) && !r.isHelperOf(piece, c.bodies) {
			r.find(&around, piece, parts)
		}
	}
	if !slices.ContainsFunc(found.checks, func(check *model.Check) bool { return !check.Setup }) {
		r.findTentative(&found, c.bodies)
	}
	p.Checks = found.checks
	excuseContrasts(p.Checks)
	slices.SortStableFunc(p.Checks, func(a, b *model.Check) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	p.Hidden = slices.Concat(found.hidden, around.checks, around.hidden)
	if len(p.Hidden) > 0 {
		p.Opening = r.point(model.GatePoint, firstStatement(c.bodies[0]))
	}
	p.Opaque = found.opaque || around.opaque
	onlyWaits := len(p.Checks) == 0 && c.bodies[0].Holds(r.waitsForCode)
	p.CrashGuard = found.survives || onlyWaits || test.Fuzzes || r.saysCrashGuard(test, c.bodies)
	p.Gated = test.Fuzzes || slices.ContainsFunc(c.used, func(piece *model.Node) bool { return r.gates(piece, c.bodies) })
	p.Direct, _ = mentions(c.bodies...)
	p.Names, _ = mentions(c.all()...)
	r.survey(p, c, parts)
	p.Dropped, p.ShutOutBy = r.dropped(p, p.Checks, c.bodies[0]), r.shutOutBy(c.bodies[0])
	p.Unchecked = r.dropped(p, lang.Where(p.Checks, func(check *model.Check) bool { return check.Builds }), c.bodies[0])
	p.Questions = r.questions(c.bodies[0], parts)
	p.Slips = r.slips(p.Checks, c, parts)
	p.Aims = namedInTitle(test.Name, p.Dropped)
	body := c.bodies[0]
	p.Survives = commentsOnCrash(body, max(body.Start, endOfChecks(p.Checks, body)))
	p.Delegates = body.Holds(func(n *model.Node) bool { return parts[n] && n != body && readsVariableOf(n, body) })
	p.Smoke = !r.givesInput(p, c.all()) || commentsOnCrash(body, body.Start) || r.sweeps(p, body)
	if slices.ContainsFunc(p.Checks, func(check *model.Check) bool { return check.Demand == model.Absence }) {
		p.Given = r.given(p, c.all())
	}
	return p
}

// firstStatement returns where the code of a test begins, or nil if it is not written in the test's declaration.
func firstStatement(test *model.Node) *model.Node {
	function := test
	for _, argument := range test.All(model.Value) {
		if test.Kind != model.Function && argument.Kind == model.Function {
			function = argument
		}
	}
	body := function.Kid(model.Body)
	if function.Kind != model.Function || body == nil {
		return nil
	}
	if body.Kind != model.Block {
		return body
	}
	for _, statement := range body.Kids {
		if statement.Kind != model.Literal { // A docstring does not run.
			return statement
		}
	}
	return nil
}

// isHelperOf reports whether a piece is a function whose checks are counted where it is called.
func (r *Reader) isHelperOf(piece *model.Node, bodies []*model.Node) bool {
	function := piece
	if piece.Kind == model.Assign {
		function = piece.Kid(model.Value)
	}
	if !function.Has(model.Function) || function.Is(model.Hook) {
		return false
	}
	return isLocalHelper(function) || slices.ContainsFunc(bodies, func(body *model.Node) bool {
		return body.Holds(func(n *model.Node) bool { return slices.Contains(helpersOf(n), function) })
	})
}

// gates reports whether a piece has a test branch on something that neither it nor the guarded code decides, such as
// the platform or a variable of the environment.
func (r *Reader) gates(piece *model.Node, bodies []*model.Node) bool {
	isOwn := slices.Contains(bodies, piece) || piece.Kind == model.If
	return isOwn && piece.Holds(func(n *model.Node) bool {
		if n.Kind == model.Catch {
			return n.Holds(func(inner *model.Node) bool { return inner.Kind == model.Return }) &&
				!r.dependsOn(n.Parent.Kid(model.Body), guarded)
		}
		condition := deciderOf(n)
		if condition == nil || r.dependsOn(condition, guarded) {
			return false
		}
		onlyFails := len(n.Kid(model.Body).Kids) > 0 && r.failsAtOnce(n.Kid(model.Body).Kids[0])
		return !onlyFails && r.dependsOn(condition, outside)
	})
}

// deciderOf returns the condition of a branch, or what the switch around an arm looks at. It is nil for any other node.
func deciderOf(n *model.Node) (decider *model.Node) {
	if n.Kind != model.If || n.Kid(model.Body) == nil {
		return nil
	}
	if condition := n.Kid(model.Condition); condition != nil {
		return condition
	}
	for _, kid := range n.Parent.Kids {
		if kid.Kind == model.If {
			break
		}
		decider = kid
	}
	return decider
}

func (r *Reader) failsAtOnce(statement *model.Node) bool {
	return statement.Claim != nil && statement.Claim.Form == model.Fails
}

// survey notes what a test calls, imports and spells out.
func (r *Reader) survey(p *model.Profile, c closure, parts map[*model.Node]bool) {
	for _, piece := range c.all() {
		isOwn := slices.Contains(c.used, piece)
		piece.Walk(func(n *model.Node) bool {
			if n != piece && parts[n] {
				return false
			}
			origin := r.originOf(n)
			if r.fetches(n) {
				p.Fetches = append(p.Fetches, n)
			}
			p.Outward = p.Outward || origin == outside || origin == guarded && !isCalled(n) && n.Kind != model.Import
			switch {
			case !isOwn:
			case n.Kind == model.Import && origin == guarded:
				p.Imports = append(p.Imports, n.Home)
			case n.Kind == model.Call && n.Claim == nil && !n.Is(model.IsTest):
				r.surveyCall(p, n)
			case n.Kind == model.List:
				p.Duplicates = append(p.Duplicates, rule.Duplicates(n)...)
			case isText(n) && !n.Parent.Is(model.IsTest) && !r.failsAtOnce(n.Parent) && !n.Parent.Is(model.Prints):
				p.Literals = append(p.Literals, spellings(n)...)
			}
			return true
		})
	}
}

// fetches reports a statement that keeps the result of a call which may be a library's, and that holds no check.
func (r *Reader) fetches(n *model.Node) bool {
	if n.Kind != model.Assign {
		return false
	}
	isCall := func(inner *model.Node) bool { return inner.Kind == model.Call }
	mayCheck := func(inner *model.Node) bool {
		return inner.Claim != nil || inner.Kind == model.Function || isCall(inner) && len(helpersOf(inner)) > 0
	}
	outermost := n.Kid(model.Value)
	for outermost.Has(model.Await) {
		outermost = outermost.Kids[0]
	}
	return outermost.Has(model.Call) && !r.callsGuarded(outermost) && !n.Holds(mayCheck)
}

func (r *Reader) surveyCall(p *model.Profile, call *model.Node) {
	if r.callsGuarded(call) {
		p.Calls[call.Called()] = true
		if imported := importOf(call.Kid(model.Callee).Symbol); imported != nil {
			p.Calls[imported.Member] = true
		}
		if callee := call.Kid(model.Callee); callee.Has(model.Member) && callee.Text != "" {
			p.Methods = append(p.Methods, model.Field{Name: callee.Text, Path: []string{declaredName(callee.Kids[0])}})
		}
	} else if listsFiles.MatchString(call.Called()) {
		p.Scan = call
	}
	if target := call.Kid(model.Value).Resolved(); call.Is(model.Replaces) && target.Has(model.Literal) {
		p.Replaces = append(p.Replaces, target.Member)
	}
	if r.givesResult(call) {
		p.Results = append(p.Results, r.point(model.ValuePoint, awaited(call)))
	}
}

// declaredName returns the name under which the guarded code declares what a test names, though that may rename it.
func declaredName(n *model.Node) string {
	if imported := importOf(n.Symbol); imported != nil && imported.Member != "default" {
		return imported.Member
	}
	return n.Text
}

// givesResult reports a call of the guarded code, or of a method of something that came from it.
func (r *Reader) givesResult(call *model.Node) bool {
	if !call.Has(model.Call) || call.Claim != nil || call.Is(model.IsTest) {
		return false
	}
	callee := call.Kid(model.Callee)
	return r.callsGuarded(call) || callee.Kind == model.Member && !callee.Is(model.Outside) && r.dependsOn(callee, guarded)
}
