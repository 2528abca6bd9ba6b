package mutate

import (
	"slices"
	"strings"
	"testing"
)

const doors = `package p

type State string

const (
	Ajar   State = "open"
	Closed State = "closed"
	Open   State = "open"
)

func Start() State { return Open }

func Hidden(Closed int) State { return Ajar }

func Keys(keys []int) []int { return keys }
`

func TestResultsThatLookRight(t *testing.T) {
	s := newSpecimen(t, doors, "go1.22")
	s.checkAll(t, s.Mutants)
	var lines []string
	for _, m := range s.Mutants {
		lines = append(lines, strings.Split(s.edited(t, m, ""), "\n")[m.Line-1])
	}
	for _, want := range []string{
		"func Start() State { return Closed }",
		"func Keys(keys []int) []int { return keys[:len(keys)/2] }",
		"func Keys(keys []int) []int { return append(keys, 0) }",
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no defect gives %s", want)
		}
	}
}
