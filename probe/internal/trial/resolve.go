package trial

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// ErrNoSuchTest is what every NoSuchTest error is.
var ErrNoSuchTest = errors.New("no such test")

// A NoSuchTest error says that an id names no test, or more than one.
type NoSuchTest struct {
	ID        string
	Ambiguous bool
	Hints     []string
	Unlisted  string // Why the tests of its file are not known.
}

// Is lets errors.Is know it.
func (*NoSuchTest) Is(target error) bool { return target == ErrNoSuchTest }

func (e *NoSuchTest) Error() string {
	hints := strings.Join(e.Hints, ", ")
	switch {
	case e.Ambiguous:
		return fmt.Sprintf("%q names several tests; use one of: %s", e.ID, hints)
	case e.Unlisted != "":
		return fmt.Sprintf("cannot find %q: %s", e.ID, strings.ReplaceAll(e.Unlisted, "\n", ". "))
	case len(e.Hints) > 0 && strings.HasSuffix(e.Hints[0], "::"):
		return fmt.Sprintf("no test is named %q; write FILE::NAME, with a name that the file spells, as in %sNAME",
			e.ID, e.Hints[0])
	case hints == "":
		return fmt.Sprintf("no test is named %q, and none was found at all; `guardprobe list` shows what guardprobe sees",
			e.ID)
	}
	return fmt.Sprintf("no test is named %q; the nearest are: %s", e.ID, hints)
}

// resolve finds the test that an id names: exactly, or by a unique suffix, or as a subtest of such a test.
func resolve(tests []model.Test, id string, owner func(file string) lang.Language) (model.Test, error) {
	id = strings.TrimPrefix(id, "./")
	found := match(tests, id, wholeWords)
	if len(found) == 0 {
		found = matchWithin(tests, id, owner)
	}
	if len(found) == 0 && id != "" {
		found = match(tests, id, strings.HasSuffix)
	}
	if len(found) == 0 {
		found = matchRows(tests, id, owner)
	}
	switch len(found) {
	case 0:
		return model.Test{}, &NoSuchTest{ID: id, Hints: inject.Nearest(ids(tests), id), Unlisted: whyUnlisted(tests, id, owner)}
	case 1:
		return found[0], nil
	}
	return model.Test{}, &NoSuchTest{ID: id, Ambiguous: true, Hints: ids(found[:min(len(found), 8)])}
}

// whyUnlisted returns why a language that lists its tests could not list those of an id's file, or of any file.
func whyUnlisted(tests []model.Test, id string, owner func(file string) lang.Language) string {
	file, _, _ := strings.Cut(id, "::")
	listsSome := slices.ContainsFunc(tests, func(t model.Test) bool { return t.Name != "" })
	for _, t := range tests {
		if _, lists := owner(t.File).(lang.Auditor); lists && t.Name == "" && (t.File == file || !listsSome) {
			return t.Unsupported
		}
	}
	return ""
}

// Index returns the position of the id that an exact or unique suffix names, among ids that need not be tests.
func Index(all []string, id string) (int, error) {
	tests := make([]model.Test, len(all))
	for i, name := range all {
		tests[i] = model.Test{Name: name, Line: i}
	}
	test, err := resolve(tests, id, func(string) lang.Language { return nil })
	return test.Line, err
}

func match(tests []model.Test, id string, endsWith func(full, suffix string) bool) []model.Test {
	var found []model.Test
	for _, t := range tests {
		if t.ID() == id {
			return []model.Test{t}
		}
		if endsWith(t.ID(), id) {
			found = append(found, t)
		}
	}
	included := slices.DeleteFunc(slices.Clone(found), func(t model.Test) bool { return t.Excluded != "" })
	if len(included) > 0 {
		return included
	}
	return found
}

func wholeWords(full, suffix string) bool {
	head, ok := strings.CutSuffix(full, suffix)
	return ok && (strings.HasSuffix(head, "::") || strings.HasSuffix(head, "/") || strings.HasSuffix(head, " > "))
}

// matchWithin finds the shortest start of the id that names a test which can hold the rest.
// A nameless test, FILE::, stands for a file whose tests can't be listed.
func matchWithin(tests []model.Test, id string, owner func(string) lang.Language) []model.Test {
	for i := 1; i < len(id); i++ {
		if !strings.ContainsRune("/[ ", rune(id[i])) && !strings.HasSuffix(id[:i], "::") {
			continue
		}
		var found []model.Test
		for _, parent := range match(tests, id[:i], wholeWords) {
			if language := owner(parent.File); language != nil {
				if inner, ok := language.Within(parent, id[i:]); ok {
					found = append(found, listedOr(tests, inner))
				}
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func matchRows(tests []model.Test, id string, owner func(string) lang.Language) []model.Test {
	var found []model.Test
	for _, parent := range tests {
		if finder, ok := owner(parent.File).(lang.RowFinder); ok {
			if row, ok := finder.Row(parent, id); ok {
				found = append(found, row)
			}
		}
	}
	return found
}

func listedOr(tests []model.Test, t model.Test) model.Test {
	if i := slices.IndexFunc(tests, func(listed model.Test) bool { return listed.ID() == t.ID() }); i >= 0 {
		return tests[i]
	}
	return t
}

func ids(tests []model.Test) []string {
	out := make([]string, len(tests))
	for i, t := range tests {
		out[i] = t.ID()
	}
	return out
}
