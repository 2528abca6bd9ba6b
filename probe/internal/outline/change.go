package outline

import (
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Change is the difference between a base and a subject, sorted by side.
type Change struct {
	Base     lang.Tree
	Source   []string // The changed files that are not the tests'.
	Code     []string // Those of them that are not prose.
	TestSide []string
	Declared []string // The guard file and its patches.

	MaybeFixtures []string // Those of the source files that are data, and that only tests name.
	NewCases      []string // Those that are new data, in a folder that only tests name.
}

// Sort sorts the files that differ. A file that the subject no longer has is placed by the base's rules.
func Sort(base, subject *Sides, changed []string, declares func(file string) bool) Change {
	change := Change{Base: base.Tree}
	for _, file := range changed {
		sides := subject
		if _, exists := subject.Tree.Mode(file); !exists {
			sides = base
		}
		switch side := sides.Side(file); {
		case declares(file):
			change.Declared = append(change.Declared, file)
		case side == model.TestSide:
			change.TestSide = append(change.TestSide, file)
		case side == model.Prose:
			change.Source = append(change.Source, file)
		default:
			change.Source = append(change.Source, file)
			change.Code = append(change.Code, file)
		}
	}
	change.carryFixtures(subject)
	return change
}
