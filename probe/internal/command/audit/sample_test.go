package audit

import (
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/probe/internal/judge"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// onLines returns a study whose sample has one defect on each line of a function, and takes two.
func onLines(fates ...judge.Fate) *Study {
	a := &Study{Fates: judge.Fates{}, pursuit: newPursuit()}
	var mutants []*model.Mutant
	for line, fate := range fates {
		mutant := &model.Mutant{Place: model.Place{File: "a", Line: line}, Scope: "f", Handle: line}
		mutants, a.Fates[mutant] = append(mutants, mutant), fate
	}
	a.sample = sample{mutants, setOf(mutants), 2}
	return a
}

func TestOnlyTheFirstOpenDefectsOfAFunctionAreDue(t *testing.T) {
	a := onLines(judge.Caught, judge.Survived, judge.Unknown, judge.Unrun, judge.Unrun)
	var lines []int
	for mutant := range a.sample.due(a.Fates) {
		lines = append(lines, mutant.Line)
	}
	if slices.Sort(lines); !slices.Equal(lines, []int{1, 3}) {
		t.Errorf("the lines %v are due", lines)
	}
}

func TestADefectThatWasPassedOverIsNotSaidToBeUnrun(t *testing.T) {
	a := onLines(judge.Unrun, judge.Unrun, judge.Unrun)
	reached := a.sample.mutants[2]
	a.reachers = []reacher{{leads: []model.Lead{{Mutant: reached}}}}
	a.closeSample()
	if told := a.Fates.Telling(a.sample.mutants); !slices.Equal(told, a.sample.mutants[:2]) {
		t.Errorf("%d defects are told, and the one that a test reaches has the fate %d", len(told), a.Fates[reached])
	}
}
