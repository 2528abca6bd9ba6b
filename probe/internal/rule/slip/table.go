package slip

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A table is a spelled list of cases that one test runs, in a loop or through its framework.
type table struct {
	rows *model.Node
	code *model.Node // The loop or the function that gets each row.
}

// tables returns those of a test that no other test uses.
func (t Test) tables() (tables []table) {
	add := func(rows, code *model.Node) {
		isShared := rows.Has(model.Name) && rows.Symbol != nil && len(rows.Symbol.Reads) > 1
		if rows = rows.Resolved(); rows.Has(model.List) && len(rows.All(model.Value)) > 1 && !isShared && code != nil {
			tables = append(tables, table{rows, code})
		}
	}
	for _, loop := range slices.AppendSeq(slices.Clone(t.Statements), t.Body.Upward()) {
		if loop.Has(model.Loop) {
			add(loop.Kid(model.Value), loop)
		}
	}
	function := t.Body
	for _, argument := range t.Body.All(model.Value) {
		if t.Body.Kind == model.Call && argument.Kind == model.Function {
			function = argument
		}
	}
	declaration := t.Body
	if t.Body.Parent.Is(model.IsTest) {
		declaration = t.Body.Parent
	}
	declaration.Walk(func(n *model.Node) bool {
		if n.Is(model.Rows) {
			add(n, function)
		}
		return n.Kind != model.Block
	})
	return tables
}

// variables returns those that get a row, its parts or its key.
func (table table) variables() (found []*model.Node) {
	for _, target := range table.code.All(model.Target) {
		found = append(found, variables(target)...)
	}
	return slices.DeleteFunc(found, func(n *model.Node) bool { return n.Is(model.Injected) })
}

// cells returns the entries of the rows that have a key.
func (table table) cells() (cells []*model.Node) {
	for _, row := range table.rows.All(model.Value) {
		if row.Kind == model.Pair {
			row = row.Kid(model.Value)
		}
		for _, cell := range row.All(model.Value) {
			if row.Has(model.List) && cell.Kind == model.Pair {
				cells = append(cells, cell)
			}
		}
	}
	return cells
}

func keyOf(cell *model.Node) string { return cmp.Or(cell.Kid(model.Target), cell).Text }

// expectation matches the names of what a row expects. It can only lead to a warning.
var expectation = regexp.MustCompile(`^([Ww]ant(ed|s)?|[Ee]xpect(ed)?|[Ss]hould)[A-Z_]|^(?i:want|expected)$`)

// expectations returns the cells in which a row expects something other than a zero value.
func (table table) expectations() []*model.Node {
	return slices.DeleteFunc(table.cells(), func(cell *model.Node) bool {
		return !expectation.MatchString(keyOf(cell)) || isZero(cell.Kid(model.Value))
	})
}

func isZero(value *model.Node) bool {
	isEmptyList := value.Has(model.List) && len(value.All(model.Value)) == 0
	isFalse := value != nil && value.Is(model.Boolean) && value.Text == "false"
	return isEmptyList || isFalse || value.Is(model.Nil) || value.Has(model.Literal) && (value.Text == "" || value.Text == "0")
}

// readsOf returns where a test's code may read a column: as a member, by its key, or in a pattern.
func (table table) readsOf(t Test, key string) (reads []*model.Node) {
	for _, piece := range append(slices.Clip(t.Pieces), table.code) {
		piece.Walk(func(n *model.Node) bool {
			isPattern := n.Kind == model.Pair && len(n.Kids) == 0
			if n.Text == key && (n.Kind == model.Member || isText(n) || isPattern) && !slices.Contains(reads, n) {
				reads = append(reads, n)
			}
			return n != table.rows
		})
	}
	return reads
}
