package js

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/model"
)

//go:embed reporter.mjs
var nodeReporter []byte

// The patterns that select every test, and none, so that a run only loads the file.
const anyTest, noTest = "^", "^(?!)"

var jestFlags = []string{
	"--testLocationInResults", "--ci", "--updateSnapshot=false", "--runInBand", "--coverage=false", "--watchman=false",
	"--bail=0",
}

// Run runs tests of one file in a fresh process.
func (l *language) Run(ctx context.Context, c *lang.Copy, req lang.Request) (model.Events, error) {
	if l.setupOf(req.Tests[0].File).kind == "" {
		return req.Each(model.Absent, "No runner takes this file."), nil
	}
	t, err := l.toolFor(ctx, c, req.Tests[0].File)
	if err != nil {
		return model.Events{}, err
	}
	ran, err := l.runOnce(ctx, c, req, t)
	return l.events(c, req, ran), err
}

func (l *language) runOnce(ctx context.Context, c *lang.Copy, req lang.Request, t tool) (transcript, error) {
	pattern, err := l.selection(ctx, c, req, t)
	if err != nil {
		return transcript{}, err
	}
	ran, err := l.start(ctx, c, req, t, pattern)
	if err != nil || ran.finished || ran.loadError != "" {
		return ran, err
	}
	// The process died. Only if the file loads when no test is selected did that happen in a test.
	loading, err := l.start(ctx, c, req, t, noTest)
	if !loading.finished || loading.loadError != "" {
		ran.loadError = strings.TrimSpace(ran.exit.Output + "\nThe process ended, or was stopped, before any test started.")
	}
	return ran, err
}

// selection returns the pattern that selects the request's tests, or "" for the whole file.
func (l *language) selection(ctx context.Context, c *lang.Copy, req lang.Request, t tool) (string, error) {
	if err := l.index.Read(ctx, l.parser(c), req.Tests[0].File); err != nil || req.Company >= model.Group {
		return "", err
	}
	var patterns []string
	for _, test := range req.Tests {
		for _, declared := range l.index.File(test.File).Named(test.Name) {
			pattern := declared.Pattern(`[\s>]*`)
			if t.kind == kindNode { // The last title is all that node 20 matches.
				pattern = declared.Titles[len(declared.Titles)-1].Pattern()
			}
			patterns = append(patterns, pattern)
		}
	}
	return `^\s*(?:` + strings.Join(patterns, "|") + `)\s*$`, nil
}

// start runs the runner and reads the report that it wrote, in a folder that did not exist before.
func (l *language) start(
	ctx context.Context, c *lang.Copy, req lang.Request, t tool, pattern string,
) (transcript, error) {
	dir, err := os.MkdirTemp(c.Store, "js-")
	if err != nil {
		return transcript{}, err
	}
	defer os.RemoveAll(dir)
	root := lang.RealPath(c.Root)
	file, out := filepath.Join(root, req.Tests[0].File), filepath.Join(dir, "report")
	if t.kind == kindNode {
		t, err = l.forTypeScript(t, file)
		err = errors.Join(err, c.WriteFile(reporterFor(out), nodeReporter))
	}
	if t.kind == kindMocha {
		t, err = t.ordered(c, l.mochaOrders(c, req, pattern, out))
	}
	if err != nil {
		return transcript{}, err
	}
	exit, err := c.Run(ctx, t.command(c, req, t.arguments(file, out, pattern, req.Usual)...))
	data, _ := c.ReadFile(out)
	ran := readReport(t.kind, data, file, filepath.Join(root, t.dir), exit)
	ran.exit = exit
	settings := lang.Content(l.Tree, path.Join(t.dir, "bunfig.toml"))
	if t.kind == kindBun && !ran.failed && strings.Contains(settings, "coverageThreshold") {
		ran.exit.Code = 0 // Nothing turns bun's threshold off, and it is meant for the whole suite.
	}
	if t.kind == kindNode && ran.failed {
		ran.exit.Code = cmp.Or(exit.Code, 1) // node --test goes by the report too.
	}
	return ran, err
}

// arguments returns what follows the runner's name. The file is given by its absolute path.
func (t tool) arguments(file, out, pattern string, usual time.Duration) (args []string) {
	pattern = cmp.Or(pattern, anyTest)
	switch t.kind {
	case kindBun:
		return []string{"test", file, "--reporter=junit", "--reporter-outfile=" + out, "--test-name-pattern=" + pattern}
	case kindNode: // --test would add a process, and report a file that ran no test as one that passed.
		reporter := url.URL{Scheme: "file", Path: reporterFor(out), RawQuery: fmt.Sprint("usual=", usual.Milliseconds())}
		args = []string{"--test-reporter=" + reporter.String(), "--test-reporter-destination=" + out}
		return append(args, "--test-name-pattern="+pattern, file)
	case kindMocha: // It has its orders.
		return nil
	case kindJest:
		args = append([]string{"--runTestsByPath", file, "--json", "--forceExit", "--reporters=default"}, jestFlags...)
	case kindVitest:
		args = []string{"run", file, "--reporter=json", "--coverage.enabled=false", "--allowOnly", "--bail=0"}
		if t.atLeast("3") {
			args = append(args, "--includeTaskLocation", "--typecheck.enabled=false")
		}
		if t.atLeast("4.1") {
			args = append(args, "--update=none")
		} else if t.atLeast("1") { // Later versions take "false" for a mode, and update.
			args = append(args, "--update=false")
		}
	}
	return append(args, "--outputFile="+out, "--passWithNoTests", "--testNamePattern="+pattern)
}

// reporterFor returns where node finds the reporter that writes this report.
func reporterFor(out string) string { return out + ".mjs" }

var loaderFlag = regexp.MustCompile(`-(r|require|import|loader|types|env-file)\b`)

// forTypeScript returns node with tsx, if it needs that to load the file and the project names no loader.
func (l *language) forTypeScript(t tool, file string) (tool, error) {
	hasLoader := loaderFlag.MatchString(strings.Join(t.nodeFlags, " ")) || t.env != nil || os.Getenv("NODE_OPTIONS") != ""
	if hasLoader || t.atLeast("22.18") || !strings.Contains(path.Ext(file), "t") {
		return t, nil
	}
	if l.installed(t.dir, "tsx").pkg == "" {
		return t, fmt.Errorf("node %s cannot run TypeScript such as %s; use Node.js 22.18 or later, or install tsx",
			t.version, filepath.Base(file))
	}
	t.nodeFlags = slices.Concat(t.nodeFlags, []string{"--import", "tsx"})
	return t, nil
}
