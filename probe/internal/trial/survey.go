package trial

import (
	"cmp"
	"context"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/runner"
	"github.com/guardprobe/guardprobe/report"
)

// A Suite is a group of tests that passed together on the clean tree.
type Suite struct {
	tests   []runner.Test
	elapsed time.Duration
}

// RunSuite runs a group of tests in one process, among their neighbours, on the copy as it stands.
func (b *Bench) RunSuite(ctx context.Context, tests []runner.Test) ([]runner.Result, error) {
	return b.Run(ctx, runner.Request{Tests: tests, Suite: true, Timeout: cmp.Or(b.lab.site.limits.Timeout, cleanLimit)}, false)
}

// Green returns those of a group's tests that pass on the clean tree.
func (b *Bench) Green(ctx context.Context, tests []runner.Test) (Suite, error) {
	results, err := b.RunSuite(ctx, tests)
	var suite Suite
	for i, result := range results {
		if result.Result == report.ResultPass {
			suite.tests, suite.elapsed = append(suite.tests, tests[i]), max(suite.elapsed, result.Elapsed)
		}
	}
	return suite, err
}

// Notices runs suites under a defect until one of their tests does not pass. It proves no test, so it takes no
// controls: it answers only whether the defect builds, and whether it gets past them all.
func (b *Bench) Notices(ctx context.Context, suites []Suite, d Defect) (noticed, built bool, err error) {
	files, err := d.Apply(b.lab.Tree)
	if err != nil || len(files) == 0 {
		return false, false, err
	}
	b.generated = d.Mutant != nil
	if err := b.Lay(ctx, files); err != nil {
		return false, false, err
	}
	for _, suite := range suites {
		if len(suite.tests) == 0 {
			continue
		}
		limit := cmp.Or(b.lab.site.limits.Timeout, slowdown*suite.elapsed+testRoom)
		results, err := b.Run(ctx, runner.Request{Tests: suite.tests, Suite: true, Timeout: limit}, false)
		if err != nil || results[0].Result == report.ResultBuildError {
			return false, false, err
		}
		b.lab.site.count(d)
		for _, result := range results {
			if result.Result != report.ResultPass {
				return true, true, nil
			}
		}
	}
	return false, b.holdsDefect(), nil
}

// RunAlone runs one test in a process of its own, on the copy as it stands.
func (b *Bench) RunAlone(ctx context.Context, test runner.Test) (runner.Result, error) {
	results, err := b.Run(ctx, runner.Request{Tests: []runner.Test{test}, Timeout: cmp.Or(b.lab.site.limits.Timeout, cleanLimit)}, false)
	if err != nil {
		return runner.Result{}, err
	}
	return results[0], nil
}

// SuiteOf returns a suite of tests that are known to pass together in about this time.
func SuiteOf(tests []runner.Test, elapsed time.Duration) Suite { return Suite{tests, elapsed} }
