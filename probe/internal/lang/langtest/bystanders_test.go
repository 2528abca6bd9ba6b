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

// Go downloads what a module needs, so only the other languages have packages that are not installed.
func TestReviewPassesOverAnExampleThatIsNotInstalledUnlessItChanges(t *testing.T) {
	examples := map[string]files{
		"python": {
			"pytest.ini":           "[pytest]\npythonpath = .\nnorecursedirs = demo .venv\n",
			"demo/pyproject.toml":  "[project]\nname = 'demo'\ndependencies = ['web-kit']\n\n[tool.pytest.ini_options]\n",
			"demo/test_example.py": "import web_kit\n\n\ndef test_serves():\n    assert web_kit\n",
		},
		"js": {
			"demo/package.json":    `{"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "11.8.0"}}`,
			"demo/test/example.js": "it('serves', () => require('../../shop.js'));\n",
		},
	}
	inEach(t, func(t *testing.T, d dialect) {
		if examples[d.name] == nil {
			return
		}
		d = d.quick()
		repo := d.repo(t, files{})
		repo.Commit(t, with(sound, examples)(d, d.testFile("shop")))
		repo.Commit(t, files{d.source: fee(d, "fee", "weight + weight")})
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		namesIt := func(note string) bool { return strings.Contains(note, "not installed") }
		if r.Exit != report.ExitVerified || !slices.ContainsFunc(r.Notes, namesIt) {
			t.Errorf("it exits %d\n%+v\n%q", r.Exit, r.Findings, r.Notes)
		}
		for file, content := range examples[d.name] {
			if strings.Contains(file, "example") {
				repo.Commit(t, files{file: strings.Replace(content, "serves", "answers", 1)})
			}
		}
		if r, err := review(t.Context(), briefly(repo)); err == nil && r.Exit == report.ExitVerified {
			t.Errorf("it passes an edit of the example: %q", r.Notes)
		}
	})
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
	d := dialects[0]
	tests := "package shop\n\nimport (\n\t\"fmt\"\n\t\"io\"\n\t\"strings\"\n\t\"testing\"\n)\n" +
		d.spell("stubs", "", body) + d.spell("reads", "", reads)
	repo := d.repo(t, files{d.source: code, d.testFile("shop"): tests})
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"stubs", "reads"} {
		if got := outcome(r, name); got != "proven" {
			t.Errorf("%s is %s", name, got)
		}
	}
}
