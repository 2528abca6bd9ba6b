package js

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/guardprobe/guardprobe/probe/internal/lang"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/source"
	"github.com/guardprobe/guardprobe/probe/internal/lang/js/watch"
	"github.com/guardprobe/guardprobe/probe/internal/model"
	"github.com/guardprobe/guardprobe/scratch"
)

//go:embed mocha.cjs
var mochaScript []byte

// actsOnAll matches a file that may have a hook outside any group, or an .only. Under mocha both act on every file.
// A wrong match only has one more file loaded.
var actsOnAll = regexp.MustCompile(`(?m)^((before|after)(Each)?|setup|teardown|suiteSetup|suiteTeardown)\s*\(|\.only\(`)

// mochaOrders tell mocha.cjs what to run. Paths are absolute.
type mochaOrders struct {
	File     string   `json:"file"`
	Pattern  string   `json:"pattern"`
	Suite    bool     `json:"suite"`    // The tests of earlier files run too.
	Unneeded []string `json:"unneeded"` // Files of other tests, which are not to be loaded.
	Report   string   `json:"report"`
}

// mochaOrders leave out the other files of tests. Set-up files stay, since mocha takes those for tests like any other.
func (l *language) mochaOrders(c *lang.Copy, req lang.Request, pattern, report string) mochaOrders {
	root, own := lang.RealPath(c.Root), req.Tests[0].File
	orders := mochaOrders{File: filepath.Join(root, own), Pattern: pattern, Report: report}
	orders.Suite = req.Company == model.Suite
	for _, file := range l.selfContained() {
		if file != own && !orders.Suite {
			orders.Unneeded = append(orders.Unneeded, filepath.Join(root, file))
		}
	}
	return orders
}

// findSelfContained returns the files of tests that have no say in how mocha runs the others.
func (l *language) findSelfContained() []string {
	return lang.Where(l.testFiles(), func(file string) bool {
		return l.setupOf(file).kind == kindMocha && !actsOnAll.MatchString(lang.Content(l.Tree, file))
	})
}

var fileName = regexp.MustCompile(`[\w./-]+`)

// mochaSetUp returns the files that mocha may load beside a test's own: those that its settings name, and the code of
// the test side that does not only declare tests.
func (l *language) mochaSetUp() (files []string) {
	setups := map[string]setup{}
	for _, file := range l.testFiles() {
		if s := l.setupOf(file); s.kind == kindMocha {
			setups[s.dir] = s
		}
	}
	for dir, s := range setups {
		settings := strings.Join(s.flags, " ") + " " + string(l.index.Manifest(dir).Mocha)
		for _, name := range append([]string{"test/mocha.opts"}, configs[kindMocha]...) {
			settings += " " + lang.Content(l.Tree, path.Join(dir, name))
		}
		for _, name := range fileName.FindAllString(settings, -1) {
			files = append(files, l.index.Resolve(path.Join(dir, "package.json"), "./"+name))
		}
		files = append(files, lang.Where(lang.Below(l.Tree.Paths(), dir), l.isTestSide)...)
	}
	return lang.Where(files, func(file string) bool {
		return l.Owns(file) && !source.Foreign(file) && !slices.Contains(l.selfContained(), file)
	})
}

// mochaScriptIn returns a path through a node_modules, so that compilers leave the script alone.
func mochaScriptIn(c *lang.Copy) string { return filepath.Join(c.Store, "node_modules", "mocha.cjs") }

// withMochaScript returns mocha with the script that adapts it. Without a file of orders, that does nothing by itself.
func (t tool) withMochaScript(c *lang.Copy, ordersFile string) (tool, error) {
	setting, _ := json.Marshal(map[string]string{"pkg": t.pkg, "ordersFile": ordersFile}) // Strings always encode.
	t.lastEnv = slices.Concat(t.lastEnv, []string{"GUARDPROBE_MOCHA=" + string(setting)})
	own := []string{"--require=" + mochaScriptIn(c)}
	if t.atLeast("8") {
		own = append(own, "--no-parallel", "--no-watch")
	}
	t.flags = slices.Concat(own, t.flags)
	disk := filepath.Join(filepath.Dir(mochaScriptIn(c)), "disk.cjs")
	return t, errors.Join(c.Ensure(disk, watch.Disk), c.Ensure(mochaScriptIn(c), mochaScript))
}

// ordered returns mocha, set to follow some orders.
func (t tool) ordered(c *lang.Copy, orders mochaOrders) (tool, error) {
	file := orders.Report + ".orders"
	data, _ := json.Marshal(orders) // Strings and booleans always encode.
	t, err := t.withMochaScript(c, file)
	return t, errors.Join(err, c.WriteFile(file, data))
}

// A mochaEvent is one line that mocha.cjs writes.
type mochaEvent struct {
	Files, Declaring []string // Those that the settings take, and those of them that declare tests.
	Started, End     bool
	Unchosen         [][]string // The titles of the file's tests that are not to run.

	Titles            []string
	State             model.State
	Message, Declared string // Declared is the stack of the test's declaration.
	InHook, Elsewhere bool
}

// collectMocha returns the files that mocha takes and that declare tests. Where they do not load, their looks decide.
func (l *language) collectMocha(ctx context.Context, c *lang.Copy, t tool) ([]string, error) {
	dir, err := os.MkdirTemp(c.Store, "js-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	report := filepath.Join(dir, "report")
	if t, err = t.ordered(c, mochaOrders{Pattern: noTest, Report: report}); err != nil {
		return nil, err
	}
	_, err = c.Run(ctx, t.command(c, lang.Request{Timeout: lang.ToolLimit, Memory: c.Memory}))
	data, _ := c.ReadFile(report)
	events := lang.JSONLines[mochaEvent](data)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	started := slices.IndexFunc(events, func(event mochaEvent) bool { return event.Started })
	files := []string{}
	for _, name := range events[0].Files {
		file, inside := lang.Inside(lang.RealPath(c.Root), lang.RealPath(name))
		declares := l.index.HoldsTests(file)
		if started >= 0 {
			declares = source.NamedAsTest(file) || slices.Contains(events[started].Declaring, name)
		}
		if inside && declares {
			files = append(files, file)
		}
	}
	return files, nil
}

// runMark is what a warm mocha adds to the addresses of modules, so that each run gets its own.
var runMark = regexp.MustCompile(`[?&]guardprobe=\d+`)

// readMochaReport reads what mocha.cjs wrote about a file, which is given by its absolute path.
func readMochaReport(data []byte, file string, exit scratch.Exit) (t transcript) {
	started := false
	for _, event := range lang.JSONLines[mochaEvent](runMark.ReplaceAll(data, nil)) {
		started = started || event.Started
		t.unchosen = append(t.unchosen, event.Unchosen...)
		t.finished = t.finished || event.End
		t.failed = t.failed || event.State == model.Failed
		switch {
		case event.Elsewhere:
			t.failedElsewhere = t.failedElsewhere || event.State == model.Failed
		case event.State != "":
			t.records = append(t.records, event.record(file))
		}
	}
	if !started && !exit.TimedOut && !exit.OutOfMemory {
		output := runMark.ReplaceAllString(model.Uncoloured(exit.Output), "")
		t.loadError = cmp.Or(strings.TrimSpace(output), "mocha ended before any test started.")
	}
	return t
}

func (e mochaEvent) record(file string) record {
	r := record{titles: e.Titles, state: e.State, output: model.Uncoloured(e.Message)}
	frames := lang.Places(stackFrame, e.Declared, func(name string) (string, bool) { return name, name == file })
	if len(frames) > 0 {
		r.line = frames[0].Line
	}
	if e.State == model.Failed {
		r.state = failure(r.output)
	}
	if e.InHook && r.state != model.Failed {
		r.state = model.Unprepared
	}
	return r
}
