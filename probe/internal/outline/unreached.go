package outline

import (
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

// mayRest reports whether a sound test may pass without evaluating a check.
func (r *Reader) mayRest(check *model.Check, operands []*model.Node) bool {
	failsByBranch := check.Form == model.Fails || check.Form == model.Raises
	switch {
	case check.Gate == nil, check.Form != model.Asserts && check.Form != model.Helper && !failsByBranch:
		return true
	case failsByBranch && (check.Must == nil || !slices.ContainsFunc(operands, r.mayComeFromCode)):
		return true // It is an arm that only fails, or one more condition of the check around it.
	case checksStub(check):
		return true
	}
	for inner := range check.Gate.Node.Upward() {
		if inner.Is(model.IsTest) || inner.Parent == nil {
			break
		}
		if (inner.Role == model.Body || inner.Role == model.Else) && r.isQuietArm(inner, check) {
			return true
		}
	}
	return false
}

// branchOf returns the outermost handler, branch, loop or callback around a check that the guarded code decides, or
// nil. A check that only bans something is rightly content with nothing to look at.
func (r *Reader) branchOf(check *model.Check) (branch *model.Node) {
	if check.Gate == nil || check.Forbids || check.Form == model.Logs || check.Form == model.Tentative {
		return nil
	}
	for inner := range check.Gate.Node.Upward() {
		outer := inner.Parent
		if outer == nil || inner.Is(model.IsTest) {
			break
		}
		decider := outer.Kid(model.Condition)
		switch outer.Kind {
		case model.Catch:
			decider = outer.Parent.Kid(model.Body)
		case model.Loop:
			decider = outer.Kid(model.Value)
		case model.Function:
			if r.onlyListens(outer) {
				decider = outer.Parent
			}
		}
		isTable := decider != nil && decider.Resolved().Has(model.List)
		isDecided := decider != nil && !isTable && r.comesFrom(decider, r.givesOutcome)
		if inner.Role == model.Body && (isDecided || hasIdleRival(outer) && check.Must != nil && !check.OnError) {
			branch = outer
		}
	}
	return branch
}

// hasIdleRival reports an arm that races with one in which nothing can fail.
func hasIdleRival(arm *model.Node) bool {
	fails := func(n *model.Node) bool { return n.Claim != nil && n.Claim.Form != model.Logs || n.Kind == model.Raise }
	return arm.Parent.Is(model.Races) && slices.ContainsFunc(arm.Parent.Kids, func(rival *model.Node) bool {
		return rival != arm && !rival.Holds(fails)
	})
}

// standsBy reports a check that a defect need not be able to fire: an arm of a race that only fails, as a time-out
// does, a check of a library's error, one that is itself expected to throw, or the call of a helper that only returns a
// function which checks.
func standsBy(check *model.Check) bool {
	expectsError := func(n *model.Node) bool { return n.Claim != nil && n.Claim.Relation == model.Throws }
	if libraryCall(check) != nil || slices.ContainsFunc(slices.Collect(check.Node.Parent.Upward()), expectsError) {
		return true
	}
	if check.Form == model.Fails {
		return check.Must == nil && check.Gate != nil && check.Gate.Node.Is(model.Races)
	}
	isDirect := func(inner *model.Check) bool {
		function := inner.Node.Around(model.Function)
		return function == nil || !function.Parent.Has(model.Return)
	}
	return check.Form == model.Helper && len(check.Inner) > 0 && !slices.ContainsFunc(check.Inner, isDirect)
}

// onlyListens reports a callback that is handed to the guarded code, and does nothing but check what it is given. One
// that works with it, as in a transaction, is the test proper.
func (r *Reader) onlyListens(callback *model.Node) bool {
	works := func(n *model.Node) bool {
		if n.Kind != model.Call {
			return n.Kind == model.Assign
		}
		statement := n.Statement()
		startsCheck := statement != nil && statement.Claim != nil && statement.Root() == n.Root()
		return n.Claim == nil && !startsCheck && !n.Root().Is(model.Builtin)
	}
	return callback.Role == model.Value && r.givesResult(callback.Parent) && !callback.Holds(works)
}

// givesOutcome reports a call that gives a result of the guarded code, or what that panicked with.
func (r *Reader) givesOutcome(call *model.Node) bool {
	return r.givesResult(call) || call.Is(model.Recovers)
}

// needsError reports a handler, or a branch that asks only whether there is an error or a panic. It may be nil.
func needsError(branch *model.Node) bool {
	if !branch.Has(model.If) {
		return branch.Has(model.Catch)
	}
	asked := branch.Kid(model.Condition)
	if !asked.Has(model.Operator) || asked.Text != "!=" || !asked.Kids[1].Is(model.Nil) {
		return false
	}
	return isError(asked.Kids[0]) || asked.Kids[0].Resolved().Is(model.Recovers)
}

// toleratesError reports a check that names an error of a library, as one does that lets the end of a file pass.
func toleratesError(check *model.Check) bool {
	isOfLibrary := func(n *model.Node) bool { return n.Kind == model.Member && isError(n) && n.Is(model.Outside) }
	return check.Must.Holds(isOfLibrary) || check.Node.Holds(isOfLibrary)
}

func (r *Reader) mayComeFromCode(operand *model.Node) (may bool) {
	r.sources(operand, func(n *model.Node) bool {
		may = may || r.originOf(n) == guarded
		if n.Kind == model.Name && n.Symbol != nil && importOf(n.Symbol) == nil {
			value, _ := n.Symbol.Writes[0].Given()
			may = may || value == nil || len(n.Symbol.Writes) > 1
		}
		return !may
	})
	return may
}

// isQuietArm reports an arm around a check that is taken only when something has gone wrong, and a loop whose check
// bans something, which no element at all satisfies too.
func (r *Reader) isQuietArm(arm *model.Node, check *model.Check) bool {
	branch := arm.Parent
	if branch.Kind == model.Loop {
		return check.Forbids
	}
	if branch.Kind != model.If && branch.Kind != model.Catch {
		return false
	}
	fails := func(n *model.Node) bool { return r.failsAtOnce(n) || n.Kind == model.Raise }
	if check.OnError || slices.ContainsFunc(arm.Kids, fails) || bothArmsFail(check.Gate.Node, fails) {
		return true
	}
	if branch.Kind == model.If && (failsIn(arm, check) || r.failsByHelper(arm, check)) {
		return true
	}
	if branch.Kind == model.Catch {
		return check.Node.Claim != nil && check.Node.Claim.Relation == model.IsNil && !check.Node.Claim.Negated
	}
	condition := branch.Kid(model.Condition)
	return condition != nil && isMismatch(condition, arm.Role == model.Body) && r.dependsOn(condition, guarded)
}

// failsIn reports an assertion that is only a way to fail in an arm: it looks at nothing but constants, or demands the
// opposite of what leads there.
func failsIn(arm *model.Node, check *model.Check) bool {
	if check.Form != model.Asserts || check.Node.Parent != arm {
		return false
	}
	operands := check.Node.Claim.Operands
	isVariable := func(n *model.Node) bool {
		return n.Kind == model.Member || n.Kind == model.Name && !n.Is(model.Builtin)
	}
	if len(operands) > 0 && len(collect(operands, isVariable)) == 0 {
		return true
	}
	condition := arm.Parent.Kid(model.Condition)
	if condition == nil {
		return false
	}
	if claim := check.Node.Claim; claim.Relation == model.Filled {
		value, isFilled := fillingOf(condition, arm.Role == model.Body)
		return value != nil && isFilled == claim.Negated && rule.SameShape(value, operands[0])
	}
	if check.Must == nil {
		return false
	}
	found, holds := plainly(condition, arm.Role == model.Body)
	demanded, mustHold := plainly(check.Must, true)
	return holds != mustHold && rule.SameShape(found, demanded)
}

// failsByHelper is failsIn for a helper: beside the test, it gets only constants and looks at nothing else, or
// it gets nil to compare with what has won a race. An error that is to be nil is a sign of success, and no ban.
func (r *Reader) failsByHelper(arm *model.Node, check *model.Check) bool {
	given := slices.DeleteFunc(check.Node.All(model.Value), func(n *model.Node) bool { return n.Is(model.Reporter) })
	if check.Form != model.Helper || check.Node.Parent != arm || len(given) == 0 {
		return false
	}
	isNil := func(n *model.Node) bool { return n.Is(model.Nil) }
	if arm.Parent.Parent.Is(model.Races) && slices.ContainsFunc(given, isNil) {
		return !slices.ContainsFunc(given, isError)
	}
	isOpen := func(n *model.Node) bool { return n.Kind != model.Literal }
	looksFurther := func(helper *model.Node) bool {
		return helper.Holds(func(n *model.Node) bool {
			isOuter := n.Symbol != nil && importOf(n.Symbol) == nil && !n.Symbol.Writes[0].Within(helper)
			return r.callsGuarded(n) || n.Kind == model.Name && isOuter
		})
	}
	return !slices.ContainsFunc(given, isOpen) && !slices.ContainsFunc(helpersOf(check.Node), looksFurther)
}

// fillingOf returns the value of which a condition asks only whether it is empty, or nil, and whether that value is
// filled when the condition has some truth.
func fillingOf(condition *model.Node, truth bool) (value *model.Node, isFilled bool) {
	comparison, holds := plainly(condition, truth)
	if comparison.Has(model.Operator) && comparison.Text == "nil" {
		return comparison.Kids[0], !holds
	}
	if !comparison.Has(model.Operator) || comparison.Text != "==" && comparison.Text != ">" {
		return nil, false
	}
	value, bound := comparison.Kids[0], comparison.Kids[1]
	if !isNothing(bound) && (!bound.Is(model.Number) || bound.Text != "0") {
		return nil, false
	}
	if value.Is(model.NotNegative) && value.Has(model.Call) {
		value = value.Kids[len(value.Kids)-1] // What a length is of.
	}
	return value, holds == (comparison.Text == ">")
}

// plainly returns a condition without negations, and the value that it has when the whole has another.
func plainly(condition *model.Node, value bool) (*model.Node, bool) {
	switch {
	case condition.Has(model.Operator) && condition.Text == "!":
		return plainly(condition.Kids[0], !value)
	case condition.Has(model.Operator) && condition.Text == "!=":
		return plainly(operator("==", condition.Kids...), !value)
	case condition.Has(model.Operator) && mirrored[condition.Text] == "==" && condition.Kids[1].Is(model.Nil):
		return operator("nil", condition.Kids[0]), value
	}
	return condition, value
}

// sifts reports a ban of some text or number in a loop over a result of the guarded code. A ban of an empty value is
// none: it asks that each element is filled, and so expects some.
func (r *Reader) sifts(check *model.Check, operands []*model.Node) bool {
	isOther := func(number string) bool { return number != "0" }
	isEmptyText := func(n *model.Node) bool { return isText(n) && n.Text == "" }
	bans := len(check.Bans) > 0 || slices.ContainsFunc(check.Numbers, isOther)
	if !bans || len(collect(operands, isEmptyText)) > 0 || check.Setup || check.Form == model.Logs {
		return false
	}
	isResult := false
	for outer := range check.Node.Upward() {
		if outer.Kind == model.Loop && outer.Kid(model.Value) != nil {
			r.sources(outer.Kid(model.Value), func(n *model.Node) bool {
				isResult = isResult || r.givesResult(n)
				return !isResult && n.Kind != model.List
			})
		}
	}
	return isResult
}

// isSpare reports a check in one of two arms, between which only the row at hand decides, as by wanting an error.
func (r *Reader) isSpare(check *model.Check) bool {
	if check.Gate == nil {
		return false
	}
	branch := check.Gate.Node.Around(model.If)
	if branch == nil || branch.Kid(model.Condition) == nil || branch.Kid(model.Else) == nil && !leaves(branch) {
		return false
	}
	isRow := func(n *model.Node) bool {
		if n.Symbol == nil || !n.Symbol.Writes[0].Has(model.Name) || n.Symbol.Writes[0].Is(model.Injected) {
			return false
		}
		holder := n.Symbol.Writes[0].Parent
		return holder.Has(model.Function) || holder.Has(model.Loop) && holder.Kid(model.Value).Resolved().Has(model.List)
	}
	isOther := func(n *model.Node) bool { return n.Kind == model.Name && !n.Is(model.Builtin) && !isRow(n) }
	return branch.Kid(model.Condition).Holds(isRow) && !branch.Kid(model.Condition).Holds(isOther)
}

// leaves reports a branch that ends its round or its function, so that what follows it is its other arm.
func leaves(branch *model.Node) bool {
	statements := branch.Kid(model.Body).Kids
	if len(statements) == 0 {
		return false
	}
	last := statements[len(statements)-1]
	return last.Kind == model.Return || last.Kind == model.Jump
}

func bothArmsFail(branch *model.Node, fails func(*model.Node) bool) bool {
	other := branch.Kid(model.Else)
	return other != nil && other.Holds(fails) && branch.Kid(model.Body).Holds(fails) && other.Kind == model.Block
}

// listsFiles matches the functions of the languages' libraries that list a folder.
var listsFiles = regexp.MustCompile(`(?i)^([ri]?glob|walk|(walk|list|scan|iter|read)dir)(sync)?$`)
