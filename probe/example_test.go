package probe_test

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/guardprobe/guardprobe/probe"
	"github.com/guardprobe/guardprobe/report"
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

func ExampleList() {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)

	ids, err := probe.List(context.Background(), probe.Options{Dir: dir})
	check(err)
	fmt.Println(ids)
	// Output:
	// [half_test.go::TestUp]
}

func ExampleExplain() {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)
	opts := probe.Options{Dir: dir}
	_, err := probe.Try(context.Background(), probe.TryOptions{Options: opts, File: "half.go", Gut: "Up"})
	check(err)

	r, err := probe.Explain(context.Background(), opts, "TestUp")
	check(err)
	fmt.Println(r.Guards[0].Verdict, "by", r.Guards[0].Trials[0].Defect.Kind)
	// Output:
	// proven by gut
}

func ExampleInit() {
	dir := newProject()
	defer os.RemoveAll(dir)

	path, err := probe.Init(context.Background(), probe.Options{Dir: dir})
	check(err)
	fmt.Println(filepath.Base(path))
	// Output:
	// guardprobe.yaml
}

func ExampleMerge() {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)
	var shards []*report.Report
	for _, shard := range []probe.Shard{{Index: 1, Count: 2}, {Index: 2, Count: 2}} {
		r, err := probe.Audit(context.Background(), probe.AuditOptions{Options: probe.Options{Dir: dir}, Shard: shard})
		check(err)
		shards = append(shards, r)
	}

	whole, err := probe.Merge(shards...)
	check(err)
	fmt.Println(len(whole.Guards), "test, exit", whole.Exit)
	// Output:
	// 1 test, exit 0
}

func ExampleVerify() {
	dir := newHalves("Up(4) != 2")
	defer os.RemoveAll(dir)
	public, _, err := ed25519.GenerateKey(nil)
	check(err)
	key, err := x509.MarshalPKIXPublicKey(public)
	check(err)
	write(dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: key})))
	write(dir, "receipt.json", "{}")

	opts := probe.VerifyOptions{Dir: dir, Receipt: filepath.Join(dir, "receipt.json"), Key: filepath.Join(dir, "key.pem")}
	v, err := probe.Verify(context.Background(), opts)
	check(err)
	fmt.Println("it holds:", v.Problem == "")
	// Output:
	// it holds: false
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
