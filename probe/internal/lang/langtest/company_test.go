package langtest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
)

// Go builds all of a package's tests, and vitest gives each file its own modules, so only Python can write this.
func TestTestThatNeedsAnotherFilesImportRunsWithoutItsTests(t *testing.T) {
	t.Parallel()
	d := dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.name == "python" })]
	log := filepath.Join(t.TempDir(), "log")
	repo := d.repo(t, files{
		"shop/__init__.py": "",
		"shop/fees.py":     "def fee(weight):\n    return weight * 2\n",
		"test_a.py":        fmt.Sprintf("import shop.fees\n\n\ndef test_other():\n    open(%q, 'w').close()\n", log),
		"test_b.py":        "import shop\n\n\ndef test_it():\n    assert shop.fees.fee(2) == 4\n",
	})
	opts := probe.AuditOptions{Paths: []string{"test_b.py"}, AllowWrite: []string{filepath.Dir(log)}}
	opts.Dir = string(repo)
	r, err := probe.Audit(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	if got := outcome(r, "it"); got != "proven" {
		t.Errorf("it is %s", got)
	}
	if _, err := os.Stat(log); err == nil {
		t.Error("the other file's test ran")
	}
}

func TestRenameIsNoNewExpectationOfATestThatNeedsAnotherFilesImport(t *testing.T) {
	t.Parallel()
	d := dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.name == "python" })]
	priced := func(name string, factor int) files {
		return files{
			"shop/fees.py": fmt.Sprintf("def %s(weight):\n    return weight * %d\n", name, factor),
			"test_b.py":    fmt.Sprintf("import shop\n\n\ndef test_it():\n    assert shop.fees.%s(2) == %d\n", name, 2*factor),
		}
	}
	for factor, want := range map[int]string{2: "proven", 3: "proven !expectation-changed"} {
		content := priced("fee", 2)
		content["shop/__init__.py"] = "# The shop.\n"
		content["test_a.py"] = "import shop.fees\n\n\ndef test_other():\n    assert shop.fees\n"
		repo := d.repo(t, content)
		repo.Commit(t, priced("price", factor))
		r, err := review(t.Context(), briefly(repo))
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(r, "it"); got != want {
			t.Errorf("with the factor %d it is %q, want %q\n%+v", factor, got, want, r.Findings)
		}
	}
}
