package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

// longestText bounds a check's text in the report.
const longestText = 100

// A Reader finds the checks of tests, and the points at which runs must be watched to follow them.
type Reader struct {
	*Index
	Points []*model.Point

	points  map[pointKey]*model.Point
	checks  map[*model.Node]*model.Check
	helpers map[*model.Node]*findings
	focused lang.Memo[string, []*model.Node] // By file.
}

type pointKey struct {
	kind model.PointKind
	node *model.Node
}

// findings are what a stretch of code holds, with the helpers that it calls.
type findings struct {
	checks   []*model.Check
	hidden   []*model.Check // Checks in callbacks that may as well be stand-ins, whose errors are part of the test.
	opaque   bool
	survives bool // It waits for something, or says that nothing may be raised.
}

// NewReader returns a reader for an index that has the tests loaded.
func NewReader(x *Index) *Reader {
	return &Reader{
		Index:   x,
		points:  map[pointKey]*model.Point{},
		checks:  map[*model.Node]*model.Check{},
		helpers: map[*model.Node]*findings{},
	}
}

func (r *Reader) point(kind model.PointKind, node *model.Node) *model.Point {
	key := pointKey{kind, node}
	if node != nil && r.points[key] == nil {
		r.points[key] = &model.Point{ID: len(r.Points) + 1, Kind: kind, Node: node}
		r.Points = append(r.Points, r.points[key])
	}
	return r.points[key]
}

// find adds the checks in some code, but for those in the skipped nodes.
func (r *Reader) find(into *findings, code *model.Node, skip map[*model.Node]bool) {
	code.Walk(func(n *model.Node) bool {
		switch {
		case n != code && (skip[n] || isLocalHelper(n)):
			return false
		case n.Claim != nil && n.Claim.Form == model.Escapes:
			into.opaque = true
			return n.Kind != model.Function
		case n.Claim != nil && n.Claim.Form == model.Survives:
			into.survives = true
		case n.Claim != nil && n.Claim.Form == model.Unfinished && n.Kind == model.Operator && !standsPlainly(n):
			// A bare comparison may be there to raise an error.
		case n.Kind == model.Raise && !decides(n, code):
			into.hidden = append(into.hidden, r.check(n, model.Raises, nil))
		case n.Kind == model.Raise:
			into.add(r.check(n, model.Raises, nil))
		case r.onlyLogs(n):
			into.add(r.check(n, model.Logs, nil))
		case len(helpersOf(n)) > 0:
			r.addHelper(into, n)
		case n.Claim != nil:
			into.add(r.check(n, n.Claim.Form, nil))
		}
		return true
	})
}

// add takes in a check. Those on one line cannot be told apart in a stack, so they count as one.
func (f *findings) add(check *model.Check) {
	i := slices.IndexFunc(f.checks, func(other *model.Check) bool { return other.Place == check.Place })
	switch {
	case i < 0:
		f.checks = append(f.checks, check)
	case f.checks[i] != check:
		f.checks[i] = joined(f.checks[i], check)
	}
}

// joined returns two checks as one. That is set-up, apart or suspect only if both are.
func joined(a, b *model.Check) *model.Check {
	if a.Setup && !b.Setup {
		a, b = b, a
	}
	both := *a
	both.Twins = append(slices.Clone(a.Twins), b)
	both.Builds = a.Builds && b.Builds
	both.Prepares = a.Prepares && b.Prepares
	both.Apart = a.Apart && b.Apart
	both.MayRest = a.MayRest && b.MayRest
	both.Standby = a.Standby && b.Standby
	if b.Branch == nil {
		both.Branch, both.NeedsError = nil, false
	}
	both.Subjects = slices.Concat(a.Subjects, b.Subjects)
	if a.Demand != b.Demand && !b.Setup {
		both.Demand = model.Exact
	}
	both.OnError = a.OnError || b.OnError
	both.Forbids = a.Forbids || b.Forbids
	both.Bans = slices.Concat(a.Bans, b.Bans)
	both.Texts = slices.Concat(a.Texts, b.Texts)
	both.Numbers = slices.Concat(a.Numbers, b.Numbers)
	if b.Suspicion.Rule == "" {
		both.Suspicion = model.Suspicion{}
	}
	return &both
}

// decides tells a raise that a condition leads to, or that ends the code itself, from the body of a callback.
func decides(raise, code *model.Node) bool {
	for outer := range raise.Upward() {
		switch {
		case outer == code, outer.Kind == model.If, outer.Kind == model.Catch, outer.Kind == model.Loop:
			return true
		case outer.Kind == model.Function:
			return outer.Parent.Is(model.IsTest) || outer.Parent.Has(model.Loop)
		}
	}
	return true
}

// helpersOf returns the test-side functions that a call calls, or that a test has for its body.
func helpersOf(n *model.Node) (functions []*model.Node) {
	named := n
	if n.Kind == model.Call {
		named = n.Kid(model.Callee)
	} else if n.Role != model.Value || !n.Parent.Is(model.IsTest) {
		return nil
	}
	if named.Symbol == nil || named.Kind == model.Function {
		return nil
	}
	for _, write := range named.Symbol.Writes {
		if value, exactly := write.Given(); exactly && value.Resolved().Kind == model.Function {
			functions = append(functions, value.Resolved())
		}
	}
	return functions
}

// isLocalHelper reports whether a function has a name and is only ever called by it, so that it is judged at each call.
func isLocalHelper(n *model.Node) bool {
	if n.Kind != model.Function {
		return false
	}
	symbol := n.Symbol
	if n.Parent.Has(model.Assign) && len(n.Parent.All(model.Target)) == 1 {
		symbol = n.Parent.Kid(model.Target).Symbol
	}
	isHandedOn := func(read *model.Node) bool { return read.Role != model.Callee && !read.Parent.Is(model.IsTest) }
	return symbol != nil && len(symbol.Reads) > 0 && !slices.ContainsFunc(symbol.Reads, isHandedOn)
}

// addHelper adds the call of a helper as one check. What is suspect in the helper is shown where it stands.
func (r *Reader) addHelper(into *findings, call *model.Node) {
	var live []*model.Check
	for _, function := range helpersOf(call) {
		inner := r.helpers[function]
		if inner == nil {
			inner = &findings{}
			r.helpers[function] = &findings{} // It is empty while it is being read, which ends a recursion.
			r.find(inner, function, nil)
			r.helpers[function] = inner
		}
		into.opaque = into.opaque || inner.opaque
		into.survives = into.survives || inner.survives
		into.hidden = append(into.hidden, inner.hidden...)
		for _, check := range inner.checks {
			if check.Suspicion.Rule != "" {
				into.add(check)
			} else {
				live = append(live, check)
			}
		}
	}
	if len(live) > 0 {
		into.add(r.check(call, model.Helper, live))
	}
}

// onlyLogs reports whether a node is a branch that is taken when a result of the guarded code is not what it is
// compared with, and that then does nothing but print, or build an error and drop it.
func (r *Reader) onlyLogs(n *model.Node) bool {
	if n.Kind != model.If || n.Kid(model.Else) != nil || n.Kid(model.Condition) == nil {
		return false
	}
	statements := n.Kid(model.Body).Kids
	does := func(statement *model.Node) bool { return !statement.Is(model.Prints) && !statement.Is(model.Useless) }
	if len(statements) == 0 || slices.ContainsFunc(statements, does) {
		return false
	}
	condition := n.Kid(model.Condition)
	return statements[0].Is(model.Useless) || isMismatch(condition, true) && r.dependsOn(condition, guarded)
}

// isMismatch reports whether a condition has the value when for a value that differs from another. That an error is
// not nil is no mismatch: tests often note a failed clean-up, or the error that they wanted.
func isMismatch(condition *model.Node, when bool) bool {
	condition = condition.Resolved()
	if condition.Kind != model.Operator || slices.ContainsFunc(condition.Kids, isNothing) {
		return false
	}
	switch condition.Text {
	case "!":
		return isMismatch(condition.Kids[0], !when)
	case "||":
		return slices.ContainsFunc(condition.Kids, func(kid *model.Node) bool { return isMismatch(kid, when) })
	case "==", "is", "in":
		return !when
	}
	return condition.Text == "!=" && when
}

func isNothing(n *model.Node) bool { return n.Is(model.Nil) || n.Kind == model.Literal && n.Text == "" }

// check reads one check, once.
func (r *Reader) check(n *model.Node, form model.Form, inner []*model.Check) *model.Check {
	if r.checks[n] != nil {
		return r.checks[n]
	}
	check := &model.Check{Place: n.Place(), Text: n.Source(), Form: form, Node: n, Inner: inner}
	operands := n.All(model.Value)
	switch form {
	case model.Fails, model.Raises, model.Logs:
		operands = r.readBranch(check)
	case model.Helper, model.Tentative:
		check.Gate = r.watch(n)
	case model.Afterwards, model.Compiles:
		operands = nil
	default:
		operands = n.Claim.Operands
		check.Must = condition(n.Claim)
		check.Gate = r.watch(n)
		if n.Kid(model.Body) != nil && n.Kid(model.Value) != nil {
			check.Text = n.Kid(model.Value).Source()
		}
	}
	r.describe(check, operands)
	r.weigh(check, operands)
	check.MayRest, check.Inverted = r.mayRest(check, operands), r.seemsInverted(check)
	check.Spare, check.Sifts = r.isSpare(check), r.sifts(check, operands)
	check.Branch, check.Standby = r.branchOf(check), standsBy(check)
	check.OfResult = r.isResult(n) || slices.ContainsFunc(operands, r.isResult)
	if arm := n.Parent; arm.Parent.Has(model.If) && r.failsByHelper(arm, check) {
		check.Gate = r.point(model.GatePoint, arm.Parent.Statement()) // It is made where the arm is chosen.
	}
	check.Pins = r.pins(check)
	check.Equates = r.equatesResult(check)
	check.NeedsError = needsError(check.Branch) && !toleratesError(check)
	check.Insists = check.Inverted && form == model.Fails && check.Must.Holds(isExpected)
	check.Protests = form == model.Logs && protests(n.Kid(model.Body))
	if runes := []rune(check.Text); len(runes) > longestText {
		check.Text = string(runes[:longestText-3]) + "..."
	}
	check.Suspicion = rule.Suspect(check)
	check.Echoes = check.Suspicion.Rule == "" && rule.Echoes(check)
	r.checks[n] = check
	return check
}

// watch returns the point at which a call or a statement counts as checked.
func (r *Reader) watch(n *model.Node) *model.Point {
	if n.Kind == model.Name {
		return r.point(model.GatePoint, n.Statement())
	}
	return r.point(model.CheckPoint, n)
}

// readBranch finds what decides whether a statement that always fails is run, and returns the condition, if there is
// one.
func (r *Reader) readBranch(check *model.Check) []*model.Node {
	arm := check.Node.Kid(model.Body)
	switch check.Form {
	case model.Logs:
		r.point(model.LogPoint, arm.Kids[0])
	case model.Raises:
		r.point(model.RaisePoint, check.Node)
	default:
		r.point(model.CheckPoint, check.Node)
	}
	if check.Form != model.Logs {
		arm = check.Node
		for arm.Parent != nil && (arm.Role != model.Body && arm.Role != model.Else || arm.Parent.Kind == "") {
			arm = arm.Parent
		}
	}
	branch := arm.Parent
	if branch == nil || branch.Kind == model.Function && (branch.Is(model.Declares) || branch.Parent.Parent == nil) {
		return nil // Nothing but the end of the function leads to it, so it is checked whenever that is called.
	}
	if !branch.Parent.Is(model.IsTest) {
		check.Gate = r.point(model.GatePoint, branch.Statement())
	}
	if branch.Kind == model.Catch {
		check.OnError = true
		check.Setup = r.staysOutside(branch.Parent.Kid(model.Body))
		check.Errors = texts(branch.All(model.Value))
	}
	decider := branch.Kid(model.Condition)
	if branch.Kind != model.If || decider == nil {
		return nil
	}
	check.Place, check.Text, check.Must = branch.Place(), "if "+decider.Source(), not(decider)
	if arm.Role == model.Else {
		check.Place, check.Text, check.Must = arm.Place(), "else of "+check.Text, decider
	}
	return []*model.Node{decider}
}

func not(n *model.Node) *model.Node { return operator("!", n) }

func operator(text string, operands ...*model.Node) *model.Node {
	return &model.Node{Kind: model.Operator, Text: text, Kids: operands}
}

// condition returns what a claim demands as an expression, or nil if that is not known.
func condition(claim *model.Claim) (must *model.Node) {
	switch operands := claim.Operands; claim.Relation {
	case "", model.Throws, model.Filled, model.OfType, model.Receives:
		return nil
	case model.True:
		must = operands[0]
	case model.IsNil:
		must = operator("==", operands[0], &model.Node{Kind: model.Literal, Facts: []model.Fact{model.Nil}})
	case model.Contains:
		must = operator("in", operands[1], operands[0])
	default:
		must = operator(string(claim.Relation), operands...)
	}
	if claim.Negated {
		return not(must)
	}
	return must
}
