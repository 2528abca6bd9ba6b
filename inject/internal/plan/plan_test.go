package plan_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/inject/golang"
	"github.com/guardprobe/guardprobe/inject/python"
	"github.com/guardprobe/guardprobe/testdata/jstools"
	"github.com/guardprobe/guardprobe/testdata/memtree"
)

// A function is one in any language. Its parameters are "a", "a, b" or, with b optional, "a, b?".
type function struct{ name, params, result string }

// A language writes functions, and gives the steps of a revert of its one file.
type language struct {
	file, header, template string
	params                 map[string]string
	steps                  func(t *testing.T, base, subject memtree.Tree) steps
}

type steps struct {
	oldBodies, gutNew inject.Defect
	parts             []inject.Defect
}

var languages = []language{
	{"a.go", "package a\n", "\nfunc NAME(PARAMS) int {\n\treturn RESULT\n}\n",
		map[string]string{"a": "a int", "a, b": "a, b int", "a, b?": "a int, b ...int"}, goSteps},
	{"a.py", "", "\ndef NAME(PARAMS):\n    return RESULT\n",
		map[string]string{"a": "a", "a, b": "a, b", "a, b?": "a, b=0"}, pythonSteps},
	{"a.mjs", "", "\nexport function NAME(PARAMS) {\n  return RESULT;\n}\n",
		map[string]string{"a": "a", "a, b": "a, b", "a, b?": "a, b = 0"}, jsSteps},
}

func (l language) write(functions ...function) string {
	text := l.header
	for _, f := range functions {
		filled := strings.NewReplacer("NAME", f.name, "PARAMS", l.params[f.params], "RESULT", f.result)
		text += filled.Replace(l.template)
	}
	return text
}

// goSteps reverts under a test that calls F with two arguments if it can, as a test in another language may.
func goSteps(t *testing.T, base, subject memtree.Tree) (s steps) {
	subject["go.mod"] = "module a\n"
	call := "F(1, 2)"
	if strings.Contains(subject["a.go"], "F(a int)") {
		call = "F(1)"
	}
	subject["a_test.go"] = "package a\n\nimport \"testing\"\n\nfunc TestF(*testing.T) { " + call + " }\n"
	w := golang.Workspace{Root: t.TempDir()}
	for name, text := range subject {
		require.NoError(t, os.WriteFile(filepath.Join(w.Root, name), []byte(text), 0o600))
	}
	c := golang.Change{Subject: subject, Base: base, Source: []string{"a.go"}, Package: "."}
	var err error
	s.oldBodies, _, err = golang.OldBodies(t.Context(), w, c, []string{"TestF"})
	require.NoError(t, err)
	s.gutNew, err = golang.GutNew(c)
	require.NoError(t, err)
	s.parts, err = golang.Parts(c)
	require.NoError(t, err)
	return s
}

func pythonSteps(t *testing.T, base, subject memtree.Tree) (s steps) {
	_, err := exec.LookPath("python3")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("there is no python3")
	}
	run := func(ctx context.Context, args []string, stdin []byte) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "python3", args...)
		cmd.Stdin, cmd.Stderr = bytes.NewReader(stdin), os.Stderr
		return cmd.Output()
	}
	c := python.Change{Subject: subject, Base: base, Source: []string{"a.py"}}
	s.oldBodies, err = python.OldBodies(t.Context(), run, c)
	require.NoError(t, err)
	s.gutNew, err = python.GutNew(t.Context(), run, c)
	require.NoError(t, err)
	s.parts, err = python.Parts(t.Context(), run, c)
	require.NoError(t, err)
	return s
}

func jsSteps(t *testing.T, base, subject memtree.Tree) (s steps) {
	parser := jstools.Parser(t)
	c, err := parser.Compare(t.Context(), base, subject, []string{"a.mjs"})
	require.NoError(t, err)
	s.oldBodies, _, err = c.OldBodies()
	require.NoError(t, err)
	s.gutNew = c.GutNew()
	s.parts, err = parser.Parts(t.Context(), c)
	require.NoError(t, err)
	return s
}

var hazards = map[string]struct {
	base, subject, oldBodies []function
	gutted                   string // The function that GutNew edits.
	firstPart                []function
}{
	"an added optional parameter keeps its place over the old body": {
		base:      []function{{"F", "a", "1"}, {"G", "a", "F(3)"}},
		subject:   []function{{"F", "a, b?", "2"}, {"G", "a", "F(3, 4)"}},
		oldBodies: []function{{"F", "a, b?", "1"}, {"G", "a", "F(3)"}},
		gutted:    "F",
	},
	"an added required parameter keeps the function and its callers": {
		base:      []function{{"F", "a", "1"}, {"G", "a", "F(3)"}, {"H", "a", "5"}},
		subject:   []function{{"F", "a, b", "2"}, {"G", "a", "F(3, 4)"}, {"H", "a", "6"}},
		oldBodies: []function{{"F", "a, b", "2"}, {"G", "a", "F(3, 4)"}, {"H", "a", "5"}},
		gutted:    "F",
	},
	"a removed helper returns with the body that needs it, and a new function stays": {
		base:      []function{{"F", "a", "Gone(1)"}, {"Gone", "a", "7"}},
		subject:   []function{{"New", "a", "8"}, {"F", "a", "2"}},
		oldBodies: []function{{"New", "a", "8"}, {"F", "a", "Gone(1)"}, {"Gone", "a", "7"}},
		gutted:    "New",
	},
	"a part brings back the helper that it needs": {
		base:      []function{{"F", "a", "Gone(1)"}, {"Gone", "a", "7"}, {"H", "a", "5"}},
		subject:   []function{{"H", "a", "5"}, {"F", "a", "2"}},
		oldBodies: []function{{"H", "a", "5"}, {"F", "a", "Gone(1)"}, {"Gone", "a", "7"}},
		firstPart: []function{{"H", "a", "5"}, {"F", "a", "Gone(1)"}, {"Gone", "a", "7"}},
	},
	"a rename leaves nothing to revert": {
		base:      []function{{"Before", "a", "1"}},
		subject:   []function{{"F", "a", "1"}},
		oldBodies: []function{{"F", "a", "1"}},
		gutted:    "F",
	},
}

func TestEveryLanguageFollowsTheSamePlan(t *testing.T) {
	for name, h := range hazards {
		for _, l := range languages {
			t.Run(l.file+"/"+name, func(t *testing.T) {
				t.Parallel()
				subject := memtree.Tree{l.file: l.write(h.subject...)}
				under := func(d inject.Defect) []string {
					files, err := d.Apply(subject)
					require.NoError(t, err)
					data, err := inject.Over(subject, files...).ReadFile(l.file)
					require.NoError(t, err)
					return strings.Fields(string(data))
				}
				s := l.steps(t, memtree.Tree{l.file: l.write(h.base...)}, subject)
				require.Equal(t, strings.Fields(l.write(h.oldBodies...)), under(s.oldBodies))
				require.Equal(t, h.gutted, edited(l, h.subject, s.gutNew))
				if h.firstPart != nil {
					require.Equal(t, strings.Fields(l.write(h.firstPart...)), under(s.parts[0]))
				}
			})
		}
	}
}

// edited returns the names of the functions that hold a defect's edits.
func edited(l language, functions []function, d inject.Defect) (names string) {
	for i, f := range functions {
		start, end := len(l.write(functions[:i]...)), len(l.write(functions[:i+1]...))
		for _, e := range d.Edits {
			if start <= e.Start && e.Start < end {
				names += f.name
				break
			}
		}
	}
	return names
}
