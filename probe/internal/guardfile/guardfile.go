// Package guardfile reads guardprobe.yaml and adds guards to it.
//
// The file may also be named guardprobe.yml. It is UTF-8, or UTF-16 with a byte-order mark, with any line ends.
// Anchors, aliases and << work, while tags and a second document do not. An unknown or repeated key is an error that
// gives its line and column, and so is a path that is absolute, enters .git or leaves the repository.
package guardfile

import (
	"errors"
	"fmt"
	"regexp"
)

// Name is the guard file's usual name, at the repository's root.
const Name = "guardprobe.yaml"

const shortName = "guardprobe.yml"

// A File holds the declared guards and the settings.
type File struct {
	Guards      []Guard
	Build       string   // A shell command that runs in the copy after each change to it.
	Gate        string   // The project's own test command, for a shell in the repository's root.
	Tests, Copy []string // Valid doublestar globs from the repository's root.
	Waive       []Waiver
	FailOn      []string // The kinds of warning that are errors.
	Go          GoSettings
	Python      PythonSettings
	JS          JSSettings
	Runners     []Runner
}

// A Guard is a test or a shell command, never both, with at least one defect that it must catch.
type Guard struct {
	Name, Test, Run string
	Expect          *regexp.Regexp // Nil if any failure counts.
	Env             []string       // KEY=value, sorted.
	Repeat          int            // For a race: the most runs under each defect. Zero for any other guard.
	Defects         []Defect
	Line            int
}

// A Defect is a change as the file declares it. Its Kind decides which other fields are set.
type Defect struct {
	Kind                           string // One of edit, patch, reverse, revert, gut, append, create and delete.
	File                           string // A clean path with slashes. For patch and reverse, the patch file.
	Find, Replace, Text, Func, Rev string
	TestSide                       bool // It may edit the test side, but for the guard's own file.
	Line                           int
}

// A Waiver excuses a test. Its Reason may be empty, which is for the caller to report.
type Waiver struct {
	Test, Reason string
	Line         int
}

// GoSettings are the build tags and further flags for go test.
type GoSettings struct {
	Tags, Flags []string
}

// PythonSettings name the interpreter, where the one that would be found is not the right one.
type PythonSettings struct {
	Interpreter string // A path from the repository's root, an absolute path, or a name on PATH.
}

// JSSettings name the test runner, where the one that would be found is not the right one.
type JSSettings struct {
	Runner string // bun, jest, mocha, node or vitest.
}

// A Runner runs the tests of any other language through a command that writes JUnit XML.
type Runner struct {
	Files   []string // Globs for the files that hold its tests.
	Command string   // With the placeholders {test} and {junit}.
}

// Find returns the name of the guard file among those that exist, or "" if there is none.
func Find(exists func(name string) bool) (string, error) {
	long, short := exists(Name), exists(shortName)
	switch {
	case long && short:
		return "", fmt.Errorf("both %s and %s exist; merge them into one", Name, shortName)
	case long:
		return Name, nil
	case short:
		return shortName, nil
	}
	return "", nil
}

// Parse reads a guard file. Its errors read "name:line:column: what is wrong; the cure".
func Parse(name string, data []byte) (*File, error) {
	file, _, err := parse(data)
	if err != nil {
		return nil, invalid{fmt.Errorf("%s:%w", name, err)}
	}
	return file, nil
}

func parse(data []byte) (*File, *node, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, nil, err
	}
	root, err := parseYAML(text)
	if err != nil {
		return nil, nil, err
	}
	var file File
	return &file, root, readFile(root, &file)
}

// A position is a line and a column, both from one.
type position struct {
	line, column int
}

func (p position) errorf(format string, args ...any) error {
	return fmt.Errorf("%d:%d: %s", p.line, p.column, fmt.Sprintf(format, args...))
}

// ErrInvalid is what every error of Parse is.
var ErrInvalid = errors.New("the guard file is not valid")

type invalid struct{ error }

func (invalid) Is(target error) bool { return target == ErrInvalid }
