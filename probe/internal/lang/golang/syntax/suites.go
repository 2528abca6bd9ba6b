package syntax

import (
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A Suite is the tests that a framework runs within a test of package testing.
type Suite struct {
	Runners []model.Test // The tests of package testing. Each runs them all.
	Specs   []Spec
	Open    bool // The runners may run more than the source shows.
}

// A Spec is a spec of Ginkgo, a method of a gocheck suite or a script.
type Spec struct {
	model.Test
	Key   string // What the hooks know it by. It is empty for a subtest, which needs none.
	Title string // Its own title, if the hooks report one and the source spells it out.

	EndLine     int  // Where a spec of Ginkgo ends.
	Table       bool // Its key is that of a group, whose specs are its rows.
	Conditional bool // A branch or a loop decides whether it is declared.
}

// A specFramework is one whose tests are unknown to package testing.
type specFramework struct {
	packages []string
	entries  string // The functions that run the specs.
	read     func(files []Source) (specs []Spec, open bool)
}

// Suites returns those of a folder.
func Suites(index *source.Index, dir string) (suites []Suite) {
	files := testFiles(index, dir)
	for _, framework := range []specFramework{
		{ginkgoPackages, ginkgoEntries, readGinkgoSuite},
		{gocheckPackages, gocheckEntries, readGocheckSuite},
	} {
		if slices.ContainsFunc(files, func(s Source) bool { return s.Imports(framework.packages...) }) {
			suite := Suite{Runners: runners(files, framework.packages, framework.entries)}
			suite.Specs, suite.Open = framework.read(files)
			suites = append(suites, suite)
		}
	}
	for _, runner := range index.ScriptRunners() {
		if path.Dir(runner.File) == dir {
			suites = append(suites, readScriptSuite(index, runner))
		}
	}
	suites = lang.Where(suites, func(suite Suite) bool { return len(suite.Specs) > 0 })
	numberNamesakes(files, suites)
	return suites
}

func testFiles(index *source.Index, dir string) (files []Source) {
	for _, name := range index.Files(dir, true) {
		files = append(files, Source{File: index.File(name), Index: index})
	}
	return files
}

// numberNamesakes gives each spec a name that no other test of its folder has, as package testing does for subtests.
func numberNamesakes(files []Source, suites []Suite) {
	seen := map[string]int{}
	for _, s := range files {
		for _, test := range s.File.Tests() {
			seen[test.Name.Name] = 1
		}
	}
	for _, suite := range suites {
		for i, spec := range suite.Specs {
			if count := seen[spec.Name]; count > 0 && spec.Key != "" {
				suite.Specs[i].Name = fmt.Sprintf("%s#%02d", spec.Name, count)
			}
			seen[spec.Name]++
		}
	}
}

// runners returns the tests that call one of a framework's entries, themselves or through a function beside them.
func runners(files []Source, packages []string, entries string) (tests []model.Test) {
	leads := map[string]bool{}
	calls := func(s Source, function *ast.FuncDecl) bool {
		for n := range ast.Preorder(function.Body) {
			call, ok := n.(*ast.CallExpr)
			if ok && (leads[source.NameOf(call.Fun)] || lang.Among(entries, s.Imported(call.Fun, packages...))) {
				return true
			}
		}
		return false
	}
	for _, s := range files {
		for _, function := range s.Functions() {
			if function.Recv == nil && calls(s, function) {
				leads[function.Name.Name] = true
			}
		}
	}
	for _, s := range files {
		for _, test := range s.File.Tests() {
			if takes(test.Type, "T") && calls(s, test) {
				tests = append(tests, model.Test{File: s.Path, Name: test.Name.Name, Group: path.Dir(s.Path)})
			}
		}
	}
	return tests
}

// runsSpecs reports a function that calls the entry of a framework. What it sets up acts on every spec.
func (s Source) runsSpecs(function *ast.FuncDecl) bool {
	if function.Body == nil || function.Recv != nil || !s.usesSpecs() {
		return false
	}
	for n := range ast.Preorder(function.Body) {
		call, ok := n.(*ast.CallExpr)
		if ok && (lang.Among(ginkgoEntries, s.Imported(call.Fun, ginkgoPackages...)) ||
			lang.Among(gocheckEntries, s.Imported(call.Fun, gocheckPackages...))) {
			return true
		}
	}
	return false
}

func (s Source) usesSpecs() bool {
	return s.Imports(ginkgoPackages...) || s.Imports(gocheckPackages...)
}

// runnersBeyond returns the files that run a file's specs from the other package of its folder.
func (s Source) runnersBeyond() (files []string) {
	if !source.IsTest(s.Path) || !s.usesSpecs() {
		return nil
	}
	for _, other := range testFiles(s.Index, path.Dir(s.Path)) {
		if other.IsExternal() != s.IsExternal() && slices.ContainsFunc(other.Functions(), other.runsSpecs) {
			files = append(files, other.Path)
		}
	}
	return files
}

// Owner returns the spec for which the hooks reported some keys, outermost first, or nil.
func (suite Suite) Owner(keys []string) *Spec {
	for level, key := range slices.Backward(keys) {
		place, title, _ := strings.Cut(key, "\t")
		for i, spec := range suite.Specs {
			if spec.Key == place && (spec.Title == "" || spec.Title == title) && spec.Table == (level < len(keys)-1) {
				return &suite.Specs[i]
			}
		}
	}
	return nil
}
