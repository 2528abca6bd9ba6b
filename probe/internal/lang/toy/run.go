package toy

import (
	"context"
	"slices"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// An audit runs tests under a switch, and reports on their checks.
type audit struct {
	*Language
	tests   []model.Test
	mutants []*model.Mutant
	points  map[model.Place]int // The ids of the check points.
}

func (a *audit) Tests() []model.Test { return a.tests }

func (a *audit) Mutants() []*model.Mutant { return a.mutants }

func (a *audit) Watch(points []*model.Point) {
	for _, point := range points {
		if point.Kind == model.CheckPoint {
			a.points[point.Node.Place()] = point.ID
		}
	}
}

func (a *audit) Run(_ context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	p := process{audit: a, watch: req.Watch, numbers: definitions(c.Tree)}
	p.Finished, p.Checked = true, map[int]model.Visit{}
	for _, n := range parseToRun(c.Tree, req.Tests[0].File).Root.Kids {
		if slices.ContainsFunc(req.Tests, func(test model.Test) bool { return test.Name == n.Text }) {
			p.Cases = append(p.Cases, p.runTest(n))
		}
	}
	if _, sabotaged := c.Tree.Mode("tests/fail"); sabotaged {
		return req.Each(model.Failed, "a helper failed"), nil
	}
	return p.Events, nil
}

// A process is one run.
type process struct {
	*audit
	model.Events
	watch   lang.Watch
	numbers map[string]*model.Node
}

func (p *process) runTest(test *model.Node) model.Case {
	result := model.Case{Test: test.Text, State: model.Passed}
	for _, n := range test.Kid(model.Body).Kids {
		if n.Kind == model.Return {
			result.State = model.Skipped
			break
		}
		holds, missing := p.evaluate(n.Kids[0])
		p.Checked[p.points[n.Place()]] = p.step()
		if len(missing) > 0 {
			p.Exit.Code = 1
			return model.Case{Test: test.Text, State: model.Crashed, At: n.Place(), Missing: missing}
		}
		if holds {
			continue
		}
		failure := model.Failure{Test: test.Text, Kind: model.CheckPoint, Frames: []model.Place{n.Place()}, Booked: true}
		failure.Masked = result.State == model.Failed
		p.Failures = append(p.Failures, failure)
		p.Exit.Code = 1
		result.State, result.Output = model.Failed, n.Source()+" does not hold"
		if !p.watch.Lenient {
			break
		}
	}
	return result
}

func (p *process) step() model.Visit {
	p.Steps++
	return model.Visit{First: uint32(p.Steps), Last: uint32(p.Steps)}
}

func (p *process) evaluate(comparison *model.Node) (holds bool, missing []string) {
	var values []int
	for _, operand := range comparison.Kids {
		switch {
		case operand.Kind == model.Literal:
			values = append(values, number(operand))
		case p.numbers[operand.Text] == nil:
			return false, []string{operand.Text}
		default:
			values = append(values, p.valueOf(operand.Text))
		}
	}
	if comparison.Text == ">" {
		return values[0] > values[1], nil
	}
	return values[0] == values[1], nil
}

func (p *process) valueOf(name string) int {
	value, visit := number(p.numbers[name]), p.step()
	for _, mutant := range p.mutants {
		if mutant.Scope != name {
			continue
		}
		if !slices.ContainsFunc(p.Reached, func(reach model.Reach) bool { return reach.Mutant == mutant }) {
			p.Reached = append(p.Reached, model.Reach{Mutant: mutant, Visit: visit})
		}
		if mutant == p.watch.Switch.Mutant {
			value = mutant.Handle.(int)
		}
	}
	return value
}
