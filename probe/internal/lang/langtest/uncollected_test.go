package langtest

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
)

// uncollected has in each language the ways to write a test that never runs, each on a line with the word "lost", and
// things that only look like one.
var uncollected = spelling{
	"go": `
func testOpen(t *testing.T) { // lost: warning
	if !IsOpen(9) {
		t.Error("closed")
	}
}

func testHelper(t *testing.T) {
	if !IsOpen(10) {
		t.Error("closed")
	}
}

func BenchmarkOpen(b *testing.B) {
	if !IsOpen(9) {
		b.Error("closed")
	}
}

func Testclosed(t *testing.T) { // lost: warning
	t.Log(IsOpen(7))
}

func Testlate(t *testing.T) { // lost: warning
	if !IsOpen(11) {
		t.Error("closed")
	}
}

func Testdata(t *testing.T) string { return t.TempDir() }

func ExampleIsOpen() { // lost: warning
	os.Stdout.WriteString("open")
	// Output: shut

	// A remark.
}

func ExampleMotto() {
	// Output: "stderr" is the default.

	Motto() // It shows none.
}

func TestCallsIt(t *testing.T) { testHelper(t) }
`,
	"python": `

def test_open():  # lost: error
    assert is_open(9)


def test_open():
    assert is_open(10)


def tset_closed():  # lost: warning
    assert not is_open(7)


class Mixin:
    def test_inherited(self):
        assert is_open(11)


class TestHeir(Mixin):
    pass


class HoursChecks:  # lost: warning
    def test_late(self):
        assert is_open(12)
`,
	"js": `
test('shut out', () => expect(is_open(9)).toBe(true));

test.only('alone', () => expect(is_open(10)).toBe(true)); // lost: warning
`,
}

func TestTestsThatNeverRun(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		var want, got []string
		text := fmt.Sprintf(d.header, libraryNames) + uncollected.in(t, d)
		for i, line := range strings.Split(text, "\n") {
			if _, level, isLost := strings.Cut(line, "lost: "); isLost {
				want = append(want, fmt.Sprint(level, " test-never-runs ", i+1))
			}
		}
		for _, f := range auditLibrary(t, d, uncollected.in(t, d)).Findings {
			got = append(got, fmt.Sprint(f.Level, " ", f.Kind, " ", f.Line))
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the findings are %q, want %q", got, want)
		}
	})
}

func TestTestsInAMisnamedFile(t *testing.T) {
	inEach(t, func(t *testing.T, d dialect) {
		text := func(name string) string {
			return strings.Replace(holds(d, "fee", "fee(2) == 4"), "est_it", "est_"+name, 1)
		}
		lost := spelling{"go": "lost_tests.go", "python": "tests/tests_lost.py", "js": "lost.tests.js"}.in(t, d)
		used := strings.Replace(lost, "lost", "used", 1)
		listed := path.Join(path.Dir(lost), d.testFile("shop"))
		repo := d.repo(t, files{
			d.source:    fee(d, "fee", "weight * 2"),
			listed:      text("it") + spelling{"go": "\nvar _ = Test_used\n"}[d.name],
			"README.md": "Run " + used + " by hand.\n",
			lost:        text("lost"),
			used:        text("used"),
		})
		r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(r, "lost") + "," + outcome(r, "used"); got != "!test-never-runs," {
			t.Errorf("the two are %q: %+v", got, r.Findings)
		}
	})
}

func TestScanThatFindsNoFile(t *testing.T) {
	scans := spelling{
		"go":     "if found, _ := os.ReadDir(\"gone\"); len(found) > 0 {\n\tt.Error(found)\n}",
		"python": "import glob\nassert glob.glob('gone/*.py') == []",
		"js":     "const fs = await import('node:fs');\nexpect(fs.existsSync('gone') ? fs.readdirSync('gone') : []).toEqual([]);",
	}
	inEach(t, func(t *testing.T, d dialect) {
		r := auditLibrary(t, d, d.spell("scans", "", scans.in(t, d)))
		if got, want := outcome(r, "scans"), "inconclusive/external !never-checked"; got != want {
			t.Errorf("it is %s, want %s", got, want)
		}
	})
}

// Only Go leaves it to a function of the project to start the tests.
func TestMainThatStartsNoTest(t *testing.T) {
	t.Parallel()
	d := dialects[0]
	tests := holds(d, "fee", "fee(2) == 4")
	repo := d.repo(t, files{
		"idle/shop.go":      fee(d, "fee", "weight * 2"),
		"idle/shop_test.go": tests + "\nfunc TestMain(m *testing.M) { os.Exit(0) }\n",
		"busy/shop.go":      fee(d, "fee", "weight * 2"),
		"busy/shop_test.go": tests + "\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }\n",
	})
	r, err := probe.Audit(t.Context(), probe.AuditOptions{Options: briefly(repo)})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range r.Findings {
		if f.Kind == report.KindTestNeverRuns {
			got = append(got, f.Guard)
		}
	}
	if want := "idle/shop_test.go::TestMain"; strings.Join(got, " ") != want {
		t.Errorf("%q never run, want %s", got, want)
	}
}
