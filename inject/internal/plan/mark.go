package plan

import (
	"slices"

	"github.com/guardprobe/guardprobe/inject"
)

// A Marking is one file of a defect, with the markers that show whether it ran.
type Marking struct {
	Text     string // Empty if the file could not be marked.
	Complete bool   // Each of its changes has a marker.
}

// Mark returns a defect with markers in its files of code. mark gets those as they are without the defect and with it,
// and returns a marking for each. complete is false if one is not, or if the defect deletes a file of code.
func (l Language) Mark(
	tree inject.Tree, d inject.Defect, mark func(before, after []inject.File) ([]Marking, error),
) (marked inject.Defect, complete bool, err error) {
	before, after, err := Applied(tree, d)
	if err != nil {
		return marked, false, err
	}
	var old, code []inject.File
	complete = true
	for i, f := range after {
		complete = complete && (!f.Absent || !l.IsCode(before[i]))
		if l.IsCode(f) {
			old, code = append(old, before[i]), append(code, f)
		}
	}
	markings, err := mark(old, code)
	if err != nil {
		return marked, false, err
	}
	for i, marking := range markings {
		complete = complete && marking.Complete
		if marking.Text != "" {
			code[i].Data = []byte(marking.Text)
		}
	}
	marked, err = Rewrite(d.Kind, tree, append(slices.DeleteFunc(after, l.IsCode), code...))
	return marked, complete, err
}
