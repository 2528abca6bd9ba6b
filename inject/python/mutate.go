package python

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/internal/plan"
)

// A payload that starts with one of these is code. Any other is text to plant.
const (
	PayloadValue = "\x00value " // An expression to return.
	PayloadRaise = "\x00raise " // The name of an exception class to raise.
)

// A Mutant is a generated defect: one edit of one file.
type Mutant struct {
	Kind       string
	Rank       int // From 0, the likeliest to be noticed.
	Line       int
	From, To   int    // It can take effect only if one of these lines runs.
	Scope      string // The dotted name of the function or declaration that holds it.
	Start, End int
	Text       string
	// Slot is the edit's text with a NUL where a payload's statement goes, or for "fields-changed" a keyword argument,
	// or for "method-stubbed" a name. It is empty if the mutant takes none.
	Slot string
	// Unit is the first and the last line of the outermost function around it. It is zero outside functions.
	Unit [2]int
	// Sort is set if it suits only values of one sort, such as "number" or "time". Value then says which value that is:
	// the first line of its function, a space, and a parameter's name or "return".
	Sort, Value string
}

// Mutants returns the generated defects of each file. A file that does not parse, or is not UTF-8, has none.
func Mutants(ctx context.Context, run Interpreter, tree inject.Tree, paths []string) (map[string][]Mutant, error) {
	files, err := plan.ReadAll(tree, paths)
	if err != nil {
		return nil, err
	}
	code, mutants := codeOf(files), map[string][]Mutant{}
	answers, err := Each[struct{ Mutants []Mutant }](ctx, run, "guardprobe_inject.mutate.mutants", code, nil)
	for i, answer := range answers {
		if answer.Mutants != nil {
			mutants[code[i].Path] = answer.Mutants
		}
	}
	return mutants, err
}

// Edit returns the mutant as an edit of its file. An empty payload is the default one.
func (m Mutant) Edit(file, payload string) inject.Edit {
	edit := inject.Edit{File: file, Start: m.Start, End: m.End, Text: m.Text}
	if payload == "" || m.Slot == "" {
		return edit
	}
	statement := "return " + strconv.Quote(payload)
	if value, ok := strings.CutPrefix(payload, PayloadValue); ok {
		statement = "return " + value
	} else if class, ok := strings.CutPrefix(payload, PayloadRaise); ok {
		statement = "raise " + class + `("forced")`
	} else if m.Kind == "error-forced" {
		statement = fmt.Sprintf(`print(%q); print(%[1]q, file=__import__("sys").stderr)`, payload)
	}
	edit.Text = strings.Replace(m.Slot, "\x00", statement, 1)
	return edit
}
