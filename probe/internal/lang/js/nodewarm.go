package js

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"regexp"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/warm"
)

var (
	// actsOnProcess matches the flags that load a file of the project before the tests, or act on node's whole run.
	actsOnProcess = regexp.MustCompile(`(^|[\s='"])(\.{0,2}/|file:)|--test-`)
	asksToBeAlone = regexp.MustCompile(`\bonly\s*[(:]`)
)

// suitsWarmNode reports whether a file's tests can run as a suite in a process that goes on. That is started for one
// choice of tests, so a run of several would mostly be its last.
func (r watchedRun) suitsWarmNode() bool {
	return len(r.req.Tests) == 1 && len(r.req.Env) == 0 && !actsOnProcess.MatchString(r.tool.nodeOptions()) &&
		!asksToBeAlone.MatchString(lang.Content(r.Tree, r.req.Tests[0].File))
}

// askNode makes one run in a warm node.
func (r watchedRun) askNode(ctx context.Context, pattern string, shares bool) (transcript, reply, error) {
	file, report := filepath.Join(r.root, r.req.Tests[0].File), r.kit.Path("report")
	if err := r.openNode(ctx, file, pattern); err != nil {
		return transcript{}, reply{}, err
	}
	exit, answer, err := r.askReloader(ctx, file, map[string]any{"file": file, "report": report, "shares": shares})
	if err != nil {
		return transcript{}, answer, err
	}
	answer.Unclear = answer.Unclear || answer.Code == nil && !exit.TimedOut
	if answer.Unclear && r.req.Switch.Mutant == nil {
		return transcript{}, answer, warm.ErrRefused
	}
	data, _ := r.copy.ReadFile(report) // With no report, no test has a result.
	t := readNodeReport(runMark.ReplaceAll(data, nil))
	t.exit = exit
	t.exit.Output = runMark.ReplaceAllString(exit.Output, "")
	if r.req.Record && answer.InTests > 0 { // Its time is mostly that of the tests.
		t.exit.Elapsed = time.Duration(answer.InTests * float64(time.Millisecond))
		r.timedWarm.Store(r.req.Tests[0].File, nil)
	}
	return t, answer, nil
}

// openNode makes sure that a server runs for this choice of tests, and that there is no report of an earlier run.
func (r watchedRun) openNode(ctx context.Context, file, pattern string) (err error) {
	if r.tool, err = r.forTypeScript(r.tool, file); err != nil {
		return err
	}
	if err := r.copy.Ensure(r.kit.Path("reporter.mjs"), nodeReporter); err != nil {
		return err
	}
	if err := r.copy.WriteFile(r.kit.Path("report"), nil); err != nil {
		return err
	}
	r.req.Watch, r.req.Tests = lang.Watch{}, nil
	reporter := url.URL{Scheme: "file", Path: r.kit.Path("node-reporter.mjs")}
	command := r.hooked(r.settings()).command(r.copy, r.req,
		"--test-reporter="+reporter.String(),
		"--test-name-pattern=^guardprobe's anchor$",
		"--test-name-pattern="+cmp.Or(pattern, anyTest),
		r.kit.Path("node-server.cjs"),
	)
	return r.server(0).OpenInPlace(ctx, r.copy.Copy, command, r.copy.State+file)
}
