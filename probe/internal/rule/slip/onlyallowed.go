package slip

import (
	"fmt"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

var onlyAllowed = &Rule{
	ID: "error-only-allowed",
	Explanation: "A row says that it expects an error, and the test asks it only once an error has come. So " +
		"nothing demands that error.",
	Cure: "Fail when such a row gets no error.",
	Fixtures: map[string]string{
		"go": "for _, c := range []struct {\n\tdays    int\n\twantErr bool\n}{{7, false}, {31, true}} {\n" +
			"\tif _, err := Lend(\"Al\", c.days); err != nil && !c.wantErr {\n\t\tt.Error(err)\n\t}\n}",
		"python": "for c in [{'days': 7, 'should_fail': False}, {'days': 31, 'should_fail': True}]:\n" +
			"    try:\n        lend('Al', c['days'])\n    except ValueError:\n        assert c['should_fail']",
		"js": "for (const c of [{ days: 7, shouldFail: false }, { days: 31, shouldFail: true }]) {\n" +
			"  try {\n    lend('Al', c.days);\n  } catch {\n    expect(c.shouldFail).toBe(true);\n  }\n}",
	},
	Propose: func(t Test) (slips []model.Slip) {
		for _, table := range t.tables() {
			for _, cell := range table.expectations() {
				reads := table.readsOf(t, keyOf(cell))
				if !cell.Kid(model.Value).Is(model.Boolean) || len(reads) != 1 {
					continue
				}
				if handler := handlerAround(reads[0]); handler != nil && isLastWord(t, handler, table) {
					return []model.Slip{{
						Place:  reads[0].Place(),
						Gate:   t.Watch(model.GatePoint, handler.Statement()),
						Detail: fmt.Sprintf("it reads %s only if there is an error, and so never demands one", keyOf(cell)),
					}}
				}
			}
		}
		return nil
	},
}

// handlerAround returns the handler, or the branch for an error, without which a node is not evaluated. It may be nil.
func handlerAround(n *model.Node) *model.Node {
	for inner := range n.Upward() {
		outer := inner.Parent
		switch {
		case outer == nil, outer.Kind == model.Function:
			return nil
		case outer.Kind == model.Catch:
			return outer
		case outer.Kind == model.If && inner.Role != model.Else && needsError(outer.Kid(model.Condition)):
			return outer
		}
	}
	return nil
}

// needsError reports a condition, which may be nil, that holds only if there is an error.
func needsError(condition *model.Node) bool {
	if !condition.Has(model.Operator) {
		return false
	}
	if condition.Text == "&&" {
		return slices.ContainsFunc(condition.Kids, needsError)
	}
	return condition.Text == "!=" && condition.Kids[0].Is(model.Error) && condition.Kids[1].Is(model.Nil)
}

// isLastWord reports whether a handler is about the guarded code, and nothing else would notice that no error came:
// no other arm, no later use of the error, and no check that stands with the call in a try.
func isLastWord(t Test, handler *model.Node, table table) bool {
	if handler.Kind == model.Catch {
		tried := handler.Parent.Kid(model.Body)
		checks := func(check *model.Check) bool { return check.Node.Within(table.code) && !check.Node.Within(handler) }
		return tried.Holds(t.GivesResult) && !slices.ContainsFunc(t.Checks, checks)
	}
	isError := func(n *model.Node) bool { return n.Is(model.Error) && t.IsResult(n) }
	errs := slices.DeleteFunc(variables(handler.Kid(model.Condition)), func(n *model.Node) bool { return !isError(n) })
	isElsewhere := func(read *model.Node) bool { return !read.Within(handler) }
	return handler.Kid(model.Else) == nil && len(errs) > 0 && !slices.ContainsFunc(errs[0].Symbol.Reads, isElsewhere)
}
