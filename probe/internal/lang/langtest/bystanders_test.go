package langtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

func TestFixTriesNewTestsFirstAndThenEditedOnes(t *testing.T) {
	helper := spelling{"go": "var two = %s\n", "python": "two = %s\n", "js": "const two = %s;\n"}
	inEach(t, func(t *testing.T, d dialect) {
		d = d.quick()
		check := func(name, condition string) string {
			_, test, _ := strings.Cut(holds(d, "fee", condition), fmt.Sprintf(d.header, "fee"))
			return strings.Replace(test, "_it", "_"+name, 1)
		}
		head := func(two string) string {
			return fmt.Sprintf(d.header, "fee") + fmt.Sprintf(helper.in(t, d), two) + check("helped", "fee(two) == 4")
		}
		repo := d.repo(t, files{
			d.source:           fee(d, "fee", "weight + 2"),
			d.testFile("shop"): head("2") + check("edited", "fee(2) == 4"),
		})
		repo.Commit(t, files{
			d.source:           fee(d, "fee", "weight * 2"),
			d.testFile("shop"): head("1 + 1") + check("edited", "4 == fee(2)") + check("added", "fee(3) == 6"),
		})
		var order []string
		options := briefly(repo)
		options.Progress = func(p probe.Progress) {
			if p.Finished != "" {
				order = append(order, nameOf(p.Finished))
			}
		}
		if _, err := fix(t.Context(), options); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(slices.Compact(order), " "); got != "added edited helped" {
			t.Errorf("it tries %s", got)
		}
	})
}

// Only in JavaScript does an inner package bring a runner of its own.
func TestReviewGoesOnPastAPackageWhoseRunnerIsNotInstalled(t *testing.T) {
	t.Parallel()
	d := dialects[2].quick()
	repo := d.repo(t, with(sound, map[string]files{"js": {
		"demo/package.json":    `{"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "11.8.0"}}`,
		"demo/test/example.js": "it('serves', () => require('../../shop.js'));\n",
	}})(d, d.testFile("shop")))
	for _, step := range []struct {
		result string
		exit   int
	}{{"weight + weight", report.ExitNotVerified}, {"weight * 3", report.ExitFindings}} {
		repo.Commit(t, files{d.source: fee(d, "fee", step.result)})
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		namesIt := func(note string) bool { return strings.Contains(note, "demo/test/example.js") }
		if r.Exit != step.exit || !slices.ContainsFunc(r.Notes, namesIt) {
			t.Errorf("for %s it exits %d\n%+v\n%q", step.result, r.Exit, r.Findings, r.Notes)
		}
	}
}

// Only Go hands errors back for a test to check.
func TestACheckOfALibrarysErrorNeedNotRunInAStubOrFire(t *testing.T) {
	t.Parallel()
	const code = "package shop\n\nimport \"io\"\n\ntype Sink struct{}\n\n" +
		"func (Sink) Write(data []byte) (int, error) { return len(data), nil }\n\n" +
		"func Serve(key string, next func(io.Writer)) bool {\n\tif key != \"\" {\n\t\tnext(Sink{})\n\t}\n\treturn key != \"\"\n}\n"
	const body = "next := func(w io.Writer) {\n\tif _, err := w.Write(nil); err != nil {\n\t\tt.Error(err)\n\t}\n}\n" +
		"if Serve(\"\", next) {\n\tt.Error(\"served\")\n}"
	const reads = "data, err := io.ReadAll(strings.NewReader(fmt.Sprint(Serve(\"\", nil))))\n" +
		"if err != nil {\n\tt.Fatal(err)\n}\nif string(data) != \"false\" {\n\tt.Error(data)\n}"
	const validates = "next := func(w io.Writer) {\n\tif _, err := fmt.Sscan(fmt.Sprint(w, Sink{})); err != nil {\n" +
		"\t\tt.Error(err)\n\t}\n}\nif Serve(\"\", next) {\n\tt.Error(\"served\")\n}"
	d := dialects[0]
	tests := "package shop\n\nimport (\n\t\"fmt\"\n\t\"io\"\n\t\"strings\"\n\t\"testing\"\n)\n" +
		d.spell("stubs", "", body) + d.spell("reads", "", reads) + d.spell("validates", "", validates)
	repo := d.repo(t, files{d.source: code, d.testFile("shop"): tests})
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"stubs": "proven", "reads": "proven", "validates": "proven !never-checked"} {
		if got := outcome(r, name); got != want {
			t.Errorf("%s is %s", name, got)
		}
	}
}
