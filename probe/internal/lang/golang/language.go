// Package golang runs, reads and audits Go tests.
//
// Declared defects are real files, because an overlay would hide them from tests that read source. Where a replace or
// use directive, or a go.work above the repository, leads to the checkout, the copy's version leads to the copy.
// A program that a test builds gets the audit's switch through GOFLAGS. If the test replaces that, and runs no code of
// the project itself, it gets written defects. A child with a cleared environment finds the switch only on Linux.
//
// # Frameworks
//
// A framework that runs tests of its own is a value in hooks.Frameworks, which says where its source gets calls of the
// hooks, and a file in package syntax, which finds its tests and its claims. The go command allows no overlay in the
// module cache, so the overlay also has a replace directive that leads to a link to the same version.
//
// The test that calls RunSpecs, TestingT or testscript.Run is not listed, and its own checks are not audited. It is
// listed, and judged as a whole too, where it may run tests that the package's source does not show: specs from another
// package or behind GinkgoHelper, or a suite that a function makes or that embeds another package's type.
//
// In Ginkgo, a DescribeTable is one test whose entries are its rows, and so is an It in a loop or in a function that
// several groups call. An edit to a group's BeforeEach does not touch the specs that such a function declares there.
// Two late failures are the spec's own: a check in a DeferCleanup that it registers, and a call that a mock of gomock
// or testify misses. What a function that Gomega polls asserts is part of its Eventually.
//
// In gomock, each expectation is an assertion, but for a stub that takes any arguments any number of times. A test
// whose expectations have only gomock.Any() is weak if it accepts another argument.
//
// In testscript, each line with cmp, cmpenv, exists, grep, stdout, stderr or ttyout is an assertion. A line with exec,
// wait or a custom command counts once a defect fires it, as a program that crashes does. A script with an exec that
// nothing fires is inconclusive, never vacuous.
package golang

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// A language is Go in one project.
type language struct {
	lang.Project
	index *source.Index

	tests         lang.Memo[string, []lang.Part]    // By file.
	suites        lang.Memo[string, []syntax.Suite] // By folder.
	mains         lang.Memo[string, string]         // For a program, the package that it was built from.
	installations lang.Memo[string, installation]
	toolchains    lang.Memo[string, *toolchain]
	binaries      lang.Binaries
	reversals     lang.Memo[string, reversal]
}

// New returns Go for a project, or nil if it has no Go files.
func New(project lang.Project) lang.Language {
	l := &language{Project: project}
	if !slices.ContainsFunc(project.Tree.Paths(), isGo) {
		return nil
	}
	l.index = source.NewIndex(project.Tree)
	return l
}

func isGo(file string) bool { return strings.HasSuffix(file, ".go") }

func (l *language) Owns(file string) bool { return isGo(file) || l.index.IsScript(file) }

// Side places Go files and the files that they embed.
func (l *language) Side(file string) model.Side {
	switch {
	case l.index.TestSide(file):
		return model.TestSide
	case l.Owns(file) || l.index.Embedded(file):
		return model.SourceSide
	}
	return model.Unknown
}

// Outline reads files without their types, so it needs no toolchain.
func (l *language) Outline(_ context.Context, _ *lang.Copy, tree lang.Tree, files []string) ([]*model.File, error) {
	index := source.NewIndex(tree)
	outlines := make([]*model.File, len(files))
	for i, file := range files {
		if isGo(file) {
			outlines[i] = syntax.Source{File: index.File(file), Index: index}.Outline()
		} else {
			outlines[i] = syntax.ScriptOutline(index, file, []byte(lang.Content(tree, file)))
		}
	}
	return outlines, nil
}

// List returns the tests, fuzz targets and examples with output, the subtests whose names are spelled out, and the
// tests that frameworks run within those.
func (l *language) List(ctx context.Context, c *lang.Copy) ([]model.Test, error) {
	tests, err := l.list(ctx, c, l.index.Dirs(l.index.HasTests))
	for _, file := range l.index.Hidden {
		for _, test := range l.testsIn(file) {
			test.Excluded = "./... passes over names that start with a dot or an underscore"
			tests = append(tests, test.Test)
		}
	}
	return tests, err
}

// Affected returns the tests of the packages that hold these files or import them, directly or not.
func (l *language) Affected(ctx context.Context, c *lang.Copy, files []string) ([]model.Test, error) {
	tests, err := l.list(ctx, c, l.index.Dependents(files))
	return slices.DeleteFunc(tests, func(t model.Test) bool { return t.Excluded != "" || t.Holder != "" }), err
}

func (l *language) list(ctx context.Context, c *lang.Copy, dirs []string) (tests []model.Test, err error) {
	for _, dir := range dirs {
		tools, err := l.toolchain(ctx, c, dir, nil)
		if err != nil {
			return nil, err
		}
		var own []model.Test
		for _, file := range l.index.Files(dir, true) {
			excluded := l.constrained(tools, file)
			for _, test := range l.testsIn(file) {
				test.Excluded = cmp.Or(excluded, tools.flags.leavesOut(test.Name))
				own = append(own, test.Test)
			}
		}
		for _, test := range l.withSpecs(tools, dir, own) {
			if l.index.Ignored(dir) {
				test.Excluded = "an ignore directive in go.mod leaves " + dir + " out"
			}
			tests = append(tests, test)
		}
	}
	return tests, nil
}

func (l *language) testsIn(file string) []lang.Part {
	return l.tests.Value(file, syntax.Source{File: l.index.File(file), Index: l.index}.Tests)
}

// constrained says why build constraints leave a file out, with the cure. It is empty if they do not.
func (l *language) constrained(tools *toolchain, file string) string {
	if tools.includes(l.Tree, file) {
		return ""
	}
	return "build constraints leave " + file + " out (set `go: {tags: [...]}` in the guard file, or the guard's `env`)"
}

func (l *language) Within(parent model.Test, rest string) (model.Test, bool) {
	name, ok := strings.CutPrefix(rest, "/")
	_, spec := specOf(l.suitesOf(folderOf(parent)), parent)
	return syntax.Within(parent, name), ok && name != "" && spec == nil
}

// Members returns the methods of the testify suite that a test runs.
func (l *language) Members(test model.Test) (members []model.Test, isAll bool) {
	if !isGo(test.File) {
		return nil, false
	}
	return syntax.Source{File: l.index.File(test.File), Index: l.index}.SuiteMethods(test)
}

// IsGeneratedMock reports a mock that a tool has written.
func (l *language) IsGeneratedMock(file string) bool { return l.index.IsGeneratedMock(file) }
