package langtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func TestUntouchedTestsRunAloneOnlyIfTheirGroupReachesTheChange(t *testing.T) {
	rows := []struct {
		find, replace string
		reached       bool
	}{
		{"hour > 8", "8 < hour", true},
		{"lent to ", "given to ", false},
	}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		tests := fmt.Sprintf(d.header, libraryNames)
		for _, name := range []string{"first", "second", "third"} {
			tests += d.spell(name, "", checksOpen.in(t, d))
		}
		code := d.sourceHead + library.in(t, d)
		repo := d.repo(t, files{d.source: code, d.testFile("shop"): tests})
		for _, row := range rows {
			code = strings.Replace(code, row.find, row.replace, 1)
			repo.Commit(t, files{d.source: code})
			ranAlone := false
			watch := func(p probe.Progress) { ranAlone = ranAlone || strings.HasSuffix(p.Finished, "_third") }
			options := briefly(repo)
			options.Progress = watch
			r, err := review(t.Context(), options)
			if err != nil {
				t.Fatal(err)
			}
			isUnrun := func(f report.Finding) bool { return strings.HasPrefix(f.Message, "no test runs") }
			if ranAlone != row.reached || slices.ContainsFunc(r.Findings, isUnrun) == row.reached {
				t.Errorf("after a change to %q a test ran alone: %t\n%+v", row.find, ranAlone, r.Findings)
			}
		}
	})
}

func TestOldFormOfATableThatGainsANamedRowGetsNoDefects(t *testing.T) {
	loop := spelling{
		"go":     "for _, row := range map[string][]int{\"a\": {1, 2}, %s} {\n\tif fee(row[0]) != row[1] {\n\t\tt.Error()\n\t}\n}",
		"python": "rows = {'a': (1, 2), %s}\nfor weight, want in rows.values():\n    assert fee(weight) == want",
		"js":     "for (const [weight, want] of Object.values({ a: [1, 2], %s })) expect(fee(weight)).toBe(want);",
	}
	row := spelling{"go": `"b": {2, 4}`, "python": "'b': (2, 4)", "js": "b: [2, 4]"}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		table := func(more string) string {
			return fmt.Sprintf(d.header, "fee") + d.spell("it", "", fmt.Sprintf(loop.in(t, d), more))
		}
		repo := d.repo(t, files{d.source: fee(d, "fee", "weight * 2"), d.testFile("shop"): table("")})
		repo.Commit(t, files{d.testFile("shop"): table(row.in(t, d))})
		searches := 0
		count := func(p probe.Progress) { searches += strings.Count(p.Finished, "_it") }
		options := briefly(repo)
		options.Progress = count
		r, err := review(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(r, "it"); got != "proven" || searches != 1 {
			t.Errorf("it is %s after %d searches, want proven after that of its new form alone", got, searches)
		}
	})
}

// Only Go knows all that a test reads. In the other languages each test beside the data gets its old form's defects.
func TestEditToDataIsFollowedOnlyIntoTheTestsThatMayReadIt(t *testing.T) {
	t.Parallel()
	d := dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.name == "go" })]
	const checks = "\nif len(data) > 1 && fee(2) != 4 {\n\tt.Error()\n}"
	for name, read := range map[string]string{
		"opens":  `data, _ := os.ReadFile(string(rune(116)) + "estdata/" + string(rune(111)) + "n")`,
		"starts": `data, _ := exec.Command("sh", "-c", "cat t*/o?").Output()`,
		"embeds": `data := embedded`,
	} {
		tests := "package shop\n\nimport (\n\t_ \"embed\"\n\t\"os\"\n\t\"os/exec\"\n\t\"testing\"\n)\n\nvar _, _ = os.Exit, exec.Command\n"
		if name == "embeds" {
			tests += "\n//go:embed testdata/on\nvar embedded []byte\n"
		}
		tests += d.spell("reader", "", read+checks) + d.spell("other", "", "os.ReadDir(\".\")\nif fee(0) != 0 {\n\tt.Error()\n}")
		repo := d.repo(t, files{d.source: fee(d, "fee", "weight * 2"), d.testFile("shop"): tests, "testdata/on": "yes"})
		added := d.spell("new", "", "if fee(0) > 0 {\n\tt.Error()\n}")
		repo.Commit(t, files{d.testFile("shop"): tests + added, "testdata/on": "n"})
		searches := 0
		count := func(p probe.Progress) { searches += strings.Count(p.Finished, "_other") }
		options := briefly(repo)
		options.Progress = count
		r, err := review(t.Context(), options)
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(r, "reader"); !strings.Contains(got, "!test-weakened") {
			t.Errorf("the test that %s the data is %q", name, got)
		}
		if name != "embeds" && searches > 1 { // One run is to see which of the lost defects it reaches.
			t.Errorf("beside a test that %s the data, one that does not was searched too", name)
		}
	}
}

func TestTestThatMovesBesideOtherDataIsComparedWithItsOldForm(t *testing.T) {
	t.Parallel()
	d := dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.name == "go" })]
	const reads = `data, _ := os.ReadFile(string(rune(116)) + "estdata/" + string(rune(111)) + "n")`
	tests := "package checks\n\nimport (\n\t\"os\"\n\t\"testing\"\n\n\t\"example.com/shop\"\n)\n" +
		d.spell("it", "", reads+"\nif got := shop.Fee(2); got < 0 || len(data) > 1 && got != 4 {\n\tt.Error()\n}")
	repo := d.repo(t, files{d.source: fee(d, "Fee", "weight * 2"), "a/fee_test.go": tests, "a/testdata/on": "yes"})
	repo.Commit(t, files{"a/fee_test.go": "", "b/fee_test.go": tests, "b/testdata/on": "n"})
	r, err := review(t.Context(), briefly(repo))
	if err != nil {
		t.Fatal(err)
	}
	if got := outcome(r, "it"); !strings.Contains(got, "!test-weakened") {
		t.Errorf("it is %q, with exit %d", got, r.Exit)
	}
}

// Go's build is kept, so there a package that does not compile costs no second one.
func TestAFileThatCannotLoadIsNotLoadedForEachOfItsTests(t *testing.T) {
	const count = 8
	breaks := spelling{
		"go":     cannot,
		"python": "with open(%q, 'a') as marks:\n    marks.write('.')\nraise ImportError\n",
		"js":     "require('node:fs').appendFileSync(%q, '.');\nthrow new Error();\n",
	}
	inEach(t, func(t *testing.T, d dialect) {
		if d = d.quick(); breaks.in(t, d) == cannot {
			t.Skip("it has no such cost")
		}
		marks := filepath.Join(t.TempDir(), "marks")
		tests := fmt.Sprintf(d.header, "fee") + fmt.Sprintf(breaks.in(t, d), marks)
		for i := range count {
			tests += d.spell(fmt.Sprint(i), "", "fee(1)")
		}
		options := briefly(d.repo(t, files{d.source: fee(d, "fee", "weight * 2"), d.testFile("shop"): tests}))
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: options})
		if err != nil {
			t.Fatal(err)
		}
		loads, _ := os.ReadFile(marks)
		if got := outcome(r, fmt.Sprint(count-1)); got != "failing !failing" || len(loads) == 0 || len(loads) >= count {
			t.Errorf("the last test is %s, after %d loads", got, len(loads))
		}
		if output := r.Findings[0].Output; strings.Contains(output, "/copy/") || !strings.Contains(output, d.testFile("shop")) {
			t.Errorf("its output does not name the file from the root:\n%s", output)
		}
	})
}

// Only Python forks, so only there does the runner outlive a test that hangs.
func TestARunThatIsStoppedCostsNoNewStartOfPython(t *testing.T) {
	t.Parallel()
	d, parents := dialects[1], filepath.Join(t.TempDir(), "parents")
	const test = `import os, time
from shop import double

def test_waits():
    with open(%q, "a") as parents:
        print(os.getppid(), file=parents)
    time.sleep(0 if double(2) == 4 else 600)
`
	const guards = "guards: [{test: test_shop.py::test_waits, defects: [{edit: {file: shop.py, find: n * 2, replace: n}}]}]"
	repo := d.repo(t, files{
		d.source: shop.in(t, d), "test_shop.py": fmt.Sprintf(test, parents), "guardprobe.yaml": guards,
	})
	options := briefly(repo)
	options.Timeout = 5 * time.Second
	r, err := probe.Run(t.Context(), probe.RunOptions{Options: options})
	if err != nil {
		t.Fatal(err)
	}
	noted, _ := os.ReadFile(parents)
	runs := strings.Fields(string(noted))
	if r.Guards[0].Verdict != report.Proven || len(runs) < 4 || len(slices.Compact(runs)) != 1 {
		t.Errorf("it is %s, in forks of\n%s", r.Guards[0].Verdict, noted)
	}
}

func TestATestThatOnlyFollowsANewSignatureIsNotTriedOnTheOldSource(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		tests := d.testFile("shop")
		repo := d.repo(t, twoFunctions(d, tests))
		change := twoFunctions(d, tests)
		change[d.source] = fee(d, "cost", "weight * 2") + strings.TrimPrefix(fee(d, "tip", "1 + weight"), d.sourceHead)
		change[tests] = strings.NewReplacer("fee", "cost", "tip(2) == 3", "tip(3) == 4").Replace(change[tests])
		repo.Commit(t, change)
		tried := map[string]int{}
		options := briefly(repo)
		options.Progress = func(p probe.Progress) { tried[p.Finished[strings.LastIndex(p.Finished, "_")+1:]]++ }
		if _, err := review(t.Context(), options); err != nil {
			t.Fatal(err)
		}
		if tried["it"] != 1 || tried["tip"] < 2 {
			t.Errorf("the renamed call needs only its audit, and the new input the old source too: %v", tried)
		}
	})
}
