package outline

import (
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/probe/internal/rule"
)

// takesEither reports a condition that holds in several ways, which look at different results.
func (r *Reader) takesEither(must *model.Node) bool {
	var first []*model.Node
	for _, way := range ways(must, true) {
		results := lang.Where(looksAt(way), r.isResult)
		if len(first) == 0 {
			first = results
		} else if len(results) > 0 && !slices.EqualFunc(first, results, rule.SameShape) {
			return true
		}
	}
	return false
}

// ways returns the parts of a condition that each give it the wanted value alone.
func ways(condition *model.Node, want bool) (parts []*model.Node) {
	if !condition.Has(model.Operator) || len(condition.Kids) == 0 {
		return []*model.Node{condition}
	}
	last := condition.Kids[len(condition.Kids)-1]
	switch operator := condition.Text; {
	case operator == "!":
		return ways(last, !want)
	case (operator == "==" || operator == "is") && last.Has(model.Literal) && last.Is(model.Boolean):
		return ways(condition.Kids[0], want == (last.Text == "true"))
	case operator == "||" && want, operator == "&&" && !want:
		for _, part := range condition.Kids {
			parts = append(parts, ways(part, want)...)
		}
		return parts
	}
	return []*model.Node{condition}
}
