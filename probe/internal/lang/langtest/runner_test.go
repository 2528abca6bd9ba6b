package langtest

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
	"github.com/guardprobe/guardprobe/testdata/gitrepo"
	"github.com/guardprobe/guardprobe/testdata/jstools"
	"github.com/guardprobe/guardprobe/testdata/pytools"
)

// runnerHazards are the ways in which a runner can change a test's identity, its result or the exit code. Each is a
// folder under testdata, with at least one form for every language. testdata/README.md has the format.
var runnerHazards = []string{
	"namesake",          // Another test has the same name, or one that starts with it.
	"library-namesake",  // A folder of the project has the name of a library that it uses.
	"odd-name",          // The name has characters that the runner escapes, formats or matches as a pattern.
	"shared-tests",      // Another file declares tests, which a group takes in beside its own.
	"left-out",          // Settings, tags or marks keep a test of the source from running.
	"uninstalled",       // An inner package has tests of its own, and nobody has installed its dependencies.
	"only-compiled",     // The compiler reads code that the test never runs.
	"unloadable",        // One file of tests does not build or load, so the runner comes to none of its tests.
	"package-set-up",    // The settings have the runner load a file of an installed package before the tests.
	"retry",             // The runner gives a test several tries.
	"expected-failure",  // The runner turns a result into its opposite, or into a skip.
	"hook-crash",        // A hook or a fixture goes wrong, and not the test.
	"hook-check",        // A hook or a fixture asserts, for every test around it alike.
	"library-assertion", // A library checks itself or the code, with the same error that a test's check raises.
	"caught-check",      // A failed check is caught like any error: by the code that called it, or to skip the test.
	"suite-failure",     // Every test passes, and the runner exits non-zero.
	"result-discarded",  // A test is red, and the runner exits 0.
	"early-exit",        // The process ends in the middle of a test.
	"late-exit",         // A neighbour ends the process after the test has passed, and before the runner's last word.
	"left-running",      // A red test never gets to stop its server or its thread, which keeps the process alive.
	"slow-start",        // The time limit ends the process before any test has started.
	"forks",             // Tests run in other processes, or side by side.
	"order",             // Tests are shuffled, need each other, or stop at the first failure.
	"own-snapshot",      // A test's expected value lies in a file, which is nothing that the test guards.
	"fake-disk",         // A test has a fake file system in the place of the real one.
	"surroundings",      // A test looks at its streams, its deadline or its environment.
}

// A form is one hazard as one runner shows it.
type form struct {
	files    files
	packages []string
	timeout  time.Duration
	claims   []claim
}

// A claim is what a command must say of a test.
type claim struct {
	command, test, want string
}

func readForm(t *testing.T, name string) form {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	f := form{files: files{}}
	for _, file := range archive.Files {
		f.files[file.Name] = string(file.Data)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		test, want, _ := strings.Cut(rest, " => ")
		switch verb {
		case "", "#":
		case "cannot":
			t.Skip(rest)
		case "pip", "npm":
			f.packages = strings.Fields(rest)
		case "timeout":
			if f.timeout, err = time.ParseDuration(rest); err != nil {
				t.Fatal(err)
			}
		case "run", "audit", "note", "finding", "silent":
			f.claims = append(f.claims, claim{verb, test, want})
		default:
			t.Fatalf("%s has a line that is not understood: %s", name, line)
		}
	}
	if len(f.claims) == 0 {
		t.Fatalf("%s claims nothing", name)
	}
	return f
}

// repo lays a form over the shop, and declares a guard against a wrong double for each test that run is asked about.
func (f form) repo(t *testing.T, d dialect) string {
	t.Helper()
	content := files{d.source: d.sourceHead + shop.in(t, d)}
	maps.Copy(content, d.settings)
	maps.Copy(content, f.files)
	guards := ""
	for i, c := range f.claims {
		if c.command == "run" {
			const guard = "  - {name: g%d, test: %q, defects: [{edit: {file: %s, find: n * 2, replace: n * 3}}]}\n"
			guards += fmt.Sprintf(guard, i, c.test, d.source)
		}
	}
	if guards != "" {
		content["guardprobe.yaml"] += "guards:\n" + guards
	}
	root := string(gitrepo.New(t, content))
	switch {
	case f.packages == nil:
		d.install(t, root)
	case d.name == "js":
		linkModules(t, jstools.With(t, f.packages...), root)
	default:
		link(t, pytools.With(t, append(f.packages, pytools.Pytest)...), filepath.Join(root, ".venv"))
	}
	return root
}

// said returns what a report says to one of a form's claims.
func said(r *report.Report, i int, c claim) string {
	notes, findings := strings.Join(r.Notes, "\n"), fmt.Sprint(r.Findings)
	if text, isText := map[string]string{"note": notes, "finding": findings, "silent": notes + findings}[c.command]; isText {
		if strings.Contains(text, c.test) == (c.command == "silent") {
			return "this: " + text
		}
		return ""
	}
	for _, guard := range r.Guards {
		if guard.Name == fmt.Sprint("g", i) || c.command == "audit" && guard.ID == c.test {
			return strings.TrimSuffix(string(guard.Verdict)+"/"+string(guard.Reason), "/")
		}
	}
	return "no entry"
}

func (f form) check(t *testing.T, d dialect) {
	t.Helper()
	options := briefly(gitrepo.Repo(f.repo(t, d)))
	options.Timeout = f.timeout
	var ran, audited *report.Report
	for i, c := range f.claims {
		var err error
		if c.command == "run" && ran == nil {
			ran, err = probe.Run(t.Context(), probe.RunOptions{Options: options})
		}
		if c.command != "run" && audited == nil {
			audited, err = probe.Audit(t.Context(), probe.AuditOptions{Options: options})
		}
		if err != nil {
			t.Fatal(err)
		}
		r := audited
		if c.command == "run" {
			r = ran
		}
		if got := said(r, i, c); got != c.want {
			t.Errorf("%s says of %s: %s, want %s\n%+v", c.command, c.test, got, cmp.Or(c.want, "other notes"), r.Findings)
		}
	}
}

func TestRunnerHazards(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		for _, hazard := range runnerHazards {
			forms, _ := filepath.Glob(filepath.Join("testdata", hazard, d.name+"-*.txtar"))
			if len(forms) == 0 {
				t.Errorf("%s has no form in %s", hazard, d.name)
			}
			for _, name := range forms {
				t.Run(hazard+"/"+strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
					t.Parallel()
					readForm(t, name).check(t, d)
				})
			}
		}
	})
}

func TestEveryFormIsOfAKnownHazard(t *testing.T) {
	forms, _ := filepath.Glob(filepath.Join("testdata", "*", "*"))
	for _, name := range forms {
		language, _, _ := strings.Cut(filepath.Base(name), "-")
		isIts := func(d dialect) bool { return d.name == language }
		if !slices.Contains(runnerHazards, filepath.Base(filepath.Dir(name))) || !slices.ContainsFunc(dialects, isIts) {
			t.Errorf("%s would never run", name)
		}
	}
}
