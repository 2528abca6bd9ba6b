package python

import (
	"strings"

	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A use says at which step a library last made an object of one of the project's classes, or of an heir of it.
type use struct {
	File, Class string
	Step        uint32
}

// lastUse returns the last step at which a class around a mutant got an object, or zero.
func lastUse(uses []use, mutant *model.Mutant) (step uint32) {
	for _, u := range uses {
		if u.File == mutant.File && strings.HasPrefix(mutant.Scope+".", u.Class+".") {
			step = max(step, u.Step)
		}
	}
	return step
}

// lastCalls returns the last step in each function of a file, whose decorators and defaults act whenever it is called.
func lastCalls(lines lang.Lines, mutants []*model.Mutant) map[string]uint32 {
	steps := map[string]uint32{}
	for _, mutant := range mutants {
		if edit := mutant.Handle.(*python.Mutant); mutant.Kind == model.ErrorForced { // Each function has one.
			visit, _ := lines.Span(mutant.File, edit.From, edit.To)
			steps[mutant.Scope] = max(steps[mutant.Scope], visit.Last)
		}
	}
	return steps
}
