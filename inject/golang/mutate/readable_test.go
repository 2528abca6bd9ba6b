package mutate

import (
	"go/format"
	"slices"
	"strings"
	"testing"
)

const ordinary = `package p

import (
	"strconv"
	"strings"
)

func Split(text string) ([]string, error) {
	if _, err := strconv.Atoi(text); err != nil {
		return nil, err
	}
	println(text,
		1)
	if text == "" {
		return nil, nil
	}
	return strings.Fields(text), nil
}
`

func TestADefectIsShownAsAPersonWouldWriteIt(t *testing.T) {
	var shown []string
	for _, m := range newSpecimen(t, ordinary, "go1.22").Mutants {
		text := m.Readable("").Edits[0].Text
		if madeUp.MatchString(text) || strings.Contains(text, "\n\n\t") || strings.Contains(text, "\t{\n") {
			t.Errorf("%s is shown with scaffolding:\n%s", m.Kind, text)
		}
		if tidy, _ := format.Source([]byte(text)); string(tidy) != text {
			t.Errorf("%s is not shown as gofmt would leave it:\n%s", m.Kind, text)
		}
		shown = append(shown, text)
	}
	for _, want := range []string{
		"error) {\n\treturn nil, nil\n\tif _, err",
		"import (\n\t\"errors\"\n\t\"strconv\"",
		"\t}\n\tif text == \"\" {",
		"\tif false {\n\t\treturn nil, nil",
		"\tresult := strings.Fields(text)\n\tif len(result) > 0 {\n\t\tresult = result[1:]\n\t}\n\treturn result, nil\n",
	} {
		if !slices.ContainsFunc(shown, func(text string) bool { return strings.Contains(text, want) }) {
			t.Errorf("no defect is shown with\n%s", want)
		}
	}
}

func TestADefectIsShownWithTheUsersOwnWords(t *testing.T) {
	const code = `package p

import errors "strconv"
import stderrors "errors"

var _ = stderrors.New

func Number() (int, error) { return errors.Atoi("gp1") }

func Name(text string) string { return text }
`
	s := newSpecimen(t, code, "go1.22")
	s.checkAll(t, s.Mutants)
	for _, m := range s.Mutants {
		runs, shown := s.edited(t, m, "gp2"), m.Readable("gp2").Edits[0].Text
		for _, word := range []string{`"gp1"`, `"gp2"`} {
			if strings.Count(runs, word) != strings.Count(shown, word) {
				t.Errorf("%s has lost %s:\n%s", m.Kind, word, shown)
			}
		}
	}
}
