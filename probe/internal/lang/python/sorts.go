package python

import (
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject/python"
)

// commonSorts are those that a value may be taken for where no run shows what it is.
var commonSorts = []string{"something", "truth", "number", "text", "sequence", "iterable", "clearable"}

// A meeting is an argument or a result of one type, as a run saw it.
type meeting struct {
	File, Value string
	Sorts       []string
}

// sorts holds all the sorts that each value had in a run, by its file and its name.
type sorts map[[2]string][]string

func sortsMet(meetings []meeting) sorts {
	met := sorts{}
	for _, m := range meetings {
		key := [2]string{m.File, m.Value}
		met[key] = append(met[key], m.Sorts...)
	}
	return met
}

// suit reports whether a defect can give a wrong value, where otherwise it only crashes or changes nothing. partial
// says that its line may also have run unseen.
func (s sorts) suit(file string, edit *python.Mutant, partial bool) bool {
	met, seen := s[[2]string{file, edit.Value}]
	return edit.Sort == "" || slices.Contains(met, edit.Sort) || (partial || !seen) && slices.Contains(commonSorts, edit.Sort)
}

// fitResult reports whether a defect changes a result, and was made for a sort that this result was seen to have.
func (s sorts) fitResult(file string, edit *python.Mutant) bool {
	changesResult := strings.HasSuffix(edit.Value, " return") && edit.Sort != "something"
	return changesResult && slices.Contains(s[[2]string{file, edit.Value}], edit.Sort)
}
