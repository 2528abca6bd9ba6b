package golang

import (
	"cmp"
	"path"
	"slices"

	"github.com/guardprobe/guardprobe/inject"
	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/golang/syntax"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

// folderOf returns the folder of the package that runs a test. A script lies elsewhere.
func folderOf(test model.Test) string {
	if isGo(test.File) {
		return path.Dir(test.File)
	}
	return test.Group
}

func (l *language) suitesOf(dir string) []syntax.Suite {
	return l.suites.Value(dir, func() []syntax.Suite { return syntax.Suites(l.index, dir) })
}

// suitesUnder returns the suites of a folder with some files changed, which may move its specs or take them away.
func (l *language) suitesUnder(changed []inject.File, dir string) []syntax.Suite {
	isTestFile := func(f inject.File) bool { return path.Dir(f.Path) == dir && source.IsTest(f.Path) }
	if len(l.suitesOf(dir)) == 0 || !slices.ContainsFunc(changed, isTestFile) {
		return l.suitesOf(dir)
	}
	return syntax.Suites(source.NewIndex(lang.Over(l.Tree, changed)), dir)
}

// specOf finds a test in some suites.
func specOf(suites []syntax.Suite, test model.Test) (syntax.Suite, *syntax.Spec) {
	for _, suite := range suites {
		if i := slices.IndexFunc(suite.Specs, func(spec syntax.Spec) bool { return spec.ID() == test.ID() }); i >= 0 {
			return suite, &suite.Specs[i]
		}
	}
	return syntax.Suite{}, nil
}

func runs(suite syntax.Suite, test model.Test) bool {
	return slices.ContainsFunc(suite.Runners, func(runner model.Test) bool { return runner.ID() == test.ID() })
}

// runnerOf returns the test that runs a suite, if possible one that the settings let run, and else why they do not.
func (l *language) runnerOf(tools *toolchain, suite syntax.Suite) (runner model.Test, excluded string) {
	excluded = "no test of the package is seen to run the suite"
	for _, runner = range suite.Runners {
		excluded = cmp.Or(l.constrained(tools, runner.File), tools.flags.leavesOut(runner.Name))
		if excluded == "" {
			break
		}
	}
	return runner, excluded
}

// withSpecs adds the specs of a folder to its other tests. A test that only runs those gathers them.
func (l *language) withSpecs(tools *toolchain, dir string, tests []model.Test) []model.Test {
	for _, suite := range l.suitesOf(dir) {
		for i, test := range tests {
			tests[i].Gathers = test.Gathers || runs(suite, test) && !suite.Open
		}
		_, excluded := l.runnerOf(tools, suite)
		for _, spec := range suite.Specs {
			own := tools.flags.leavesOut(spec.Name)
			if spec.Key != "" {
				own = l.constrained(tools, spec.File)
			}
			spec.Excluded = cmp.Or(spec.Excluded, excluded, own)
			tests = append(tests, spec.Test)
		}
	}
	return tests
}

// gathered returns some tests, with the specs in the place of each that only gathers them.
func (l *language) gathered(tools *toolchain, tests []model.Test) (all []model.Test) {
	for _, test := range tests {
		if !test.Gathers {
			all = append(all, test)
			continue
		}
		dir := folderOf(test)
		for _, spec := range l.withSpecs(tools, dir, nil) {
			if suite, _ := specOf(l.suitesOf(dir), spec); runs(suite, test) && spec.Excluded == "" {
				all = append(all, spec)
			}
		}
	}
	return all
}

// A target is a requested test, as the test binary knows it.
type target struct {
	model.Test            // The test or subtest of package testing that is it, or that runs it.
	name       string     // The name under which it was requested.
	runner     model.Test // The rest is set for a spec.
	suite      syntax.Suite
	spec       *syntax.Spec

	inner syntax.Suite // For a runner, the suite that it runs.
}

func (l *language) targets(c *lang.Copy, tools *toolchain, tests []model.Test) (targets []target) {
	suites := l.suitesUnder(c.Defect, folderOf(tests[0]))
	for _, test := range tests {
		t := target{Test: test, name: test.Name}
		t.suite, t.spec = specOf(suites, test)
		if t.spec != nil && len(t.suite.Runners) > 0 {
			t.runner, _ = l.runnerOf(tools, t.suite)
			t.Test = t.runner
		}
		if i := slices.IndexFunc(suites, func(suite syntax.Suite) bool { return runs(suite, test) }); i >= 0 {
			t.inner = suites[i]
		}
		if t.isScript() {
			t.Name, t.Holder = test.Name, t.runner.Name
		}
		targets = append(targets, t)
	}
	return targets
}

func (t target) isScript() bool { return t.spec != nil && t.spec.Key == "" }

// isKeyed reports a spec that only the hooks can select and report on.
func (t target) isKeyed() bool { return t.spec != nil && t.spec.Key != "" }

// wantedKeys returns the keys of the specs to run. None is all, as when their runner is asked for too.
func wantedKeys(targets []target) (keys []string) {
	for _, t := range targets {
		isRunner := func(other target) bool { return other.spec == nil && other.Name == t.runner.Name }
		if t.isKeyed() && slices.ContainsFunc(targets, isRunner) {
			return nil
		}
		if t.isKeyed() {
			keys = append(keys, t.spec.Key)
		}
	}
	return keys
}
