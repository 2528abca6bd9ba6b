package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var lastRound = &Rule{
	ID: "last-round",
	Explanation: "The check stands behind the loop over its cases. Each round overwrites the result and what is expected " +
		"of it, so only the last case is checked.",
	Cure: "Move the check into the loop.",
	Fixtures: map[string]string{
		"go": "var got, want int\nfor _, c := range [][2]int{{7, 0}, {9, 10}} {\n\tgot, _ = Lend(\"Al\", c[0])\n\twant = c[1]\n}\n" +
			"if got != want {\n\tt.Error(got)\n}",
		"python": "for days, due in [(7, 0), (9, 10)]:\n    got = lend('Al', days)\nassert got == due",
		"js": "let got, want;\nfor (const [days, due] of [[7, 0], [9, 10]]) {\n  got = lend('Al', days);\n  want = due;\n}\n" +
			"expect(got).toBe(want);",
	},
	Propose: ofEachCheck(func(t Test, check *model.Check) (found model.Slip) {
		for _, table := range t.tables() {
			loop := table.code
			if loop.Kind != model.Loop || !comesBefore(&model.Point{Node: loop}, check.Gate) || loop.Holds(endsOrChecks) {
				continue
			}
			read := variables(check.Must)
			standsAlone := func(call *model.Node) bool { return t.GivesResult(call) && !isOnVariable(call) }
			isResult := func(n *model.Node) bool { return isOverwritten(n, loop, standsAlone) }
			isExpected := func(n *model.Node) bool {
				isOfRow := func(value *model.Node) bool { return value.Root() != nil && table.declares(value.Root()) }
				return table.declares(n) && !isReadIn(n, loop) || isOverwritten(n, loop, isOfRow)
			}
			if slices.ContainsFunc(read, isResult) && slices.ContainsFunc(read, isExpected) {
				found.Detail = fmt.Sprintf("it checks only the last case of the loop on line %d", loop.Line)
			}
		}
		return found
	}),
}

func endsOrChecks(n *model.Node) bool {
	return n.Kind == model.Jump || n.Kind == model.Return || n.Claim != nil
}

// declares reports a name that has its value from a row, and from nothing else.
func (table table) declares(name *model.Node) bool {
	return name.Symbol != nil && len(name.Symbol.Writes) == 1 && slices.Contains(table.variables(), name.Symbol.Writes[0])
}

// isOverwritten reports a variable that each round of a loop gives a value of some sort, and that nothing reads there
// or assigns afterwards.
func isOverwritten(variable, loop *model.Node, isOfSort func(*model.Node) bool) bool {
	last := variable.Symbol.Writes[len(variable.Symbol.Writes)-1]
	if !isPlainWrite(last) || last.Statement().Parent != loop.Kid(model.Body) {
		return false
	}
	value, _ := last.Given()
	if value.Has(model.Await) {
		value = value.Kids[0]
	}
	return value != nil && isOfSort(value) && !isReadIn(variable, loop)
}

func isReadIn(variable, code *model.Node) bool {
	return slices.ContainsFunc(variable.Symbol.Reads, func(read *model.Node) bool { return read.Within(code) })
}

// isOnVariable reports the call of a method of an object that the test holds, which may remember the earlier rounds.
func isOnVariable(call *model.Node) bool {
	root := call.Root()
	return call.Kid(model.Callee).Has(model.Member) && root != nil && root.Symbol != nil &&
		!root.Symbol.Writes[0].Has(model.Import)
}
