// Package titled is for frameworks whose tests are calls with titles, in groups that nest. A title may be computed,
// so the package matches the names that a runner reports with the declarations that the source shows.
package titled

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A File is what a file declares to its runner.
type File struct {
	Tests   []*Test
	Pending []*Test  // Titles with no code, which are not listed.
	Hooks   [][2]int // The first and the last line of each.
}

// InHook reports whether a line is in one of the file's hooks.
func (f *File) InHook(line int) bool {
	return slices.ContainsFunc(f.Hooks, func(hook [2]int) bool { return hook[0] <= line && line <= hook[1] })
}

// A Test is one call that declares a test, or the rows of one.
type Test struct {
	Name          string
	Titles        []Title
	Lender        string // The file whose function declares it, if that is another. Offset is then in that.
	ForOthers     bool   // A function declares it that nothing in its own file calls.
	Offset        int    // Negative if it stands for the whole file.
	Line, EndLine int
	Heads         []int // The lines of the statements around it, and its own.
}

// Unread returns a file that could not be parsed. One test stands for all that it may declare.
func Unread() *File {
	whole := &Test{Name: "*", Titles: []Title{{Parts: []string{"", ""}}}, Offset: -1, Line: 1}
	return &File{Tests: []*Test{whole}}
}

// Listed makes one test of the declarations of one name, since they can only run together.
func (f *File) Listed(file, name string) model.Test {
	namesakes := f.Named(name)
	test := model.Test{File: file, Name: namesakes[0].Name, Line: namesakes[0].Line, Group: file}
	for _, declared := range namesakes {
		if declared.Offset >= 0 {
			test.Bodies = append(test.Bodies, model.Position{File: cmp.Or(declared.Lender, file), Offset: declared.Offset})
		}
		for _, line := range declared.Heads {
			test.Heads = append(test.Heads, model.Place{File: file, Line: line})
		}
	}
	return test
}

// Row returns the row of a test with a computed title that an id names, by its full name or its own title.
func (f *File) Row(parent model.Test, id string) (model.Test, bool) {
	file, name, located := strings.Cut(id, "::")
	if !located {
		name = id
	} else if parent.File != file && !strings.HasSuffix(parent.File, "/"+file) {
		return parent, false
	}
	names := []string{name}
	if i := strings.LastIndex(parent.Name, Separator); i > 0 {
		names = append(names, parent.Name[:i]+Separator+name)
	}
	for n, name := range names {
		owner := f.Owner(name, 0)
		if owner == nil || owner.Name != parent.Name || !owner.Computed() {
			continue
		}
		// A title that is all computed fits any id, and would hide a slip of the pen.
		if strings.TrimSpace(strings.Join(owner.Titles[len(owner.Titles)-1].Parts, "")) != "" || located && n == 0 {
			parent.Holder, parent.Name = parent.Name, name
			return parent, true
		}
	}
	return parent, false
}

// Cases gives what a runner reported under some titles, at a line that may be zero, to each requested test that
// declared it. If there is none, the one case belongs to no test.
func (f *File) Cases(ended model.Case, titles []string, line int, tests []model.Test) (cases []model.Case) {
	name := joinTitles(titles)
	owner := f.Owner(name, line)
	fits := func(declared *Test) bool { return declared.Matches(name, Separator) }
	for _, test := range tests {
		own := ended
		own.Test = test.Name
		switch {
		case test.Holder != "" && test.Name == name, owner != nil && owner.Name == test.Name:
		case owner == nil && test.Holder == "" && ended.State != model.Skipped &&
			slices.ContainsFunc(f.Named(test.Name), fits):
			own.State = model.Unclear
		default:
			continue
		}
		if name != test.Name {
			own.Row = name
		}
		cases = append(cases, own)
	}
	if cases == nil {
		return []model.Case{ended}
	}
	return cases
}

// Lacks returns the name that a runner reported under some titles, if it is that of no declared test or its subtests.
func (f *File) Lacks(titles []string) (name string, lacks bool) {
	for n := len(titles); n > 0; n-- {
		outer := joinTitles(titles[:n])
		fits := func(t *Test) bool { return t.Matches(outer, Separator) }
		if slices.ContainsFunc(f.Tests, fits) || slices.ContainsFunc(f.Pending, fits) {
			return "", false
		}
	}
	return joinTitles(titles), len(titles) > 0
}

// OwnsSnapshot reports whether a stored value's name is the test's, perhaps with a hint or a subtest's title after it.
func (t *Test) OwnsSnapshot(name string) bool {
	end := max(strings.LastIndex(name, ": "), strings.LastIndex(name, Separator))
	return t.Matches(name, `(?: > | )`) || end >= 0 && t.OwnsSnapshot(name[:end])
}
