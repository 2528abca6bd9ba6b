package probe_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/guardprobe/guardprobe/probe"
)

func ExampleRun() {
	dir := newProject()
	defer os.RemoveAll(dir)
	write(dir, "door.conf", "state=locked\n")
	write(dir, "guardprobe.yaml", `
guards:
  - name: door-is-locked
    run: grep locked door.conf
    defects:
      - edit: {file: door.conf, find: locked, replace: unlocked}
`)

	r, err := probe.Run(context.Background(), probe.RunOptions{Options: probe.Options{Dir: dir}})
	check(err)
	for _, guard := range r.Guards {
		fmt.Println(guard.ID, guard.Verdict, guard.Reason)
	}
	fmt.Println("exit", r.Exit)
	// Output:
	// door-is-locked blind survived
	// exit 1
}

func ExampleFix() {
	dir := newProject()
	defer os.RemoveAll(dir)
	write(dir, "go.mod", "module example.com/half\n")
	write(dir, "half.go", "package half\n\nfunc Up(n int) int { return n / 2 }\n")
	git(dir, "add", ".")
	git(dir, "commit", "-m", "Halve numbers")

	// The fix and its test are not committed yet.
	write(dir, "half.go", "package half\n\nfunc Up(n int) int { return (n + 1) / 2 }\n")
	write(dir, "half_test.go", `package half

import "testing"

func TestOddRoundsUp(t *testing.T) {
	if Up(3) != 2 {
		t.Fail()
	}
}
`)

	r, err := probe.Fix(context.Background(), probe.FixOptions{Options: probe.Options{Dir: dir}})
	check(err)
	for _, guard := range r.Guards {
		fmt.Println(guard.ID, guard.Verdict)
	}
	fmt.Println(r.Fix.Status)
	// Output:
	// half_test.go::TestOddRoundsUp proven
	// verified
}

func ExampleTry() {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)

	opts := probe.TryOptions{Options: probe.Options{Dir: dir}, File: "half.go", Find: "n / 2", Replace: "n - 2"}
	r, err := probe.Try(context.Background(), opts)
	check(err)
	for _, guard := range r.Guards {
		fmt.Println(guard.ID, guard.Verdict)
	}
	// Output:
	// half_test.go::TestUp blind
}

func ExampleHistory() {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)
	write(dir, "half.go", "package half\n\nfunc Up(n int) int { return (n + 1) / 2 }\n")
	git(dir, "commit", "-am", "Fix rounding")

	r, err := probe.History(context.Background(), probe.HistoryOptions{Options: probe.Options{Dir: dir}})
	check(err)
	for _, fix := range r.History {
		fmt.Println(fix.Subject, "is", fix.Status)
	}
	// Output:
	// Fix rounding is unguarded
}

func ExampleAudit() {
	dir := newHalves("Up(4) == 0")
	defer os.RemoveAll(dir)

	r, err := probe.Audit(context.Background(), probe.AuditOptions{Options: probe.Options{Dir: dir}})
	check(err)
	for _, guard := range r.Guards {
		fmt.Println(guard.ID, guard.Verdict)
	}
	// Output:
	// half_test.go::TestUp proven
}

func ExampleReview() {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)
	write(dir, "half_test.go", "package half\n")
	write(dir, "other_test.go", "package half\n\nimport \"testing\"\n\nfunc TestRuns(t *testing.T) { Up(4) }\n")

	r, err := probe.Review(context.Background(), probe.ReviewOptions{Options: probe.Options{Dir: dir}, Base: "HEAD"})
	check(err)
	fmt.Println("exit", r.Exit)
	// Output:
	// exit 1
}

// newHalves returns a repository with one function, whose test fails on a condition.
func newHalves(wrong string) string {
	dir := newProject()
	write(dir, "go.mod", "module example.com/half\n")
	write(dir, "half.go", "package half\n\nfunc Up(n int) int { return n / 2 }\n")
	write(dir, "half_test.go", "package half\n\nimport \"testing\"\n\n"+
		"func TestUp(t *testing.T) {\n\tif "+wrong+" {\n\t\tt.Fail()\n\t}\n}\n")
	git(dir, "add", ".")
	git(dir, "commit", "-m", "Halve numbers")
	return dir
}

func newProject() string {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	git(dir, "init")
	return dir
}

func write(dir, name, content string) {
	check(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
}

func git(dir string, args ...string) {
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
	check(cmd.Run())
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
